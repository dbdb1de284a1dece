package ledger_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"time"

	"github.com/argus/argus/ledger"
)

func ExampleChain() {
	// A real seed is 32 bytes from crypto/rand.
	key, err := ledger.NewPrivateKey(bytes.Repeat([]byte{7}, 32))
	if err != nil {
		log.Fatal(err)
	}
	chain := ledger.Chain{Signer: key}
	var text []byte
	for _, command := range []string{"build", "test"} {
		entry := ledger.Entry{Type: "tool.exec", Actor: "agent_1", Payload: map[string]string{"command": command}}
		if text, err = chain.Append(text, entry, time.Now()); err != nil {
			log.Fatal(err)
		}
	}

	policy := ledger.Policy{Key: key.Public(), Anchors: []ledger.Anchor{chain.Head()}}
	result, err := ledger.Verify(context.Background(), bytes.NewReader(text), policy)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Valid(), result.TotalEvents)
	// Output: true 2
}
