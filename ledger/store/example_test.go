package store_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/argus/argus/ledger"
	"github.com/argus/argus/ledger/store"
)

func temporaryLedger() (path string, remove func()) {
	folder, err := os.MkdirTemp("", "ledger")
	if err != nil {
		log.Fatal(err)
	}
	return filepath.Join(folder, "audit.jsonl"), func() { _ = os.RemoveAll(folder) }
}

func Example() {
	path, remove := temporaryLedger()
	defer remove()

	type refund struct {
		Order string `json:"order"`
		Cents int    `json:"cents"`
	}
	writer := store.NewWriter(path, nil)
	defer writer.Close()
	head, err := writer.Append(ledger.Entry{Type: "payment.refund", Actor: "agent_1", Payload: refund{"A-20931", 48900}})
	fmt.Println("durable up to event", head.Sequence, err)

	for event, err := range store.Events(path) {
		fmt.Println(event.Type, string(event.Payload), err)
	}
	// Output:
	// durable up to event 1 <nil>
	// payment.refund {"cents":48900,"order":"A-20931"} <nil>
}

func ExampleWriter_AppendBatch() {
	path, remove := temporaryLedger()
	defer remove()

	writer := store.NewWriter(path, nil)
	defer writer.Close()
	_, err := writer.AppendBatch([]ledger.Entry{
		{Type: "cart.open", Actor: "agent_1"},
		{Type: "cart.add", Actor: "agent_1", Payload: map[string]any{"item": map[string]any{"price": 9.99}}},
	})
	fmt.Println(err)
	// Output:
	// entry 1: payload member "/item/price" is a float, which languages print differently; write it as a string, or as an integer in a smaller unit
}
