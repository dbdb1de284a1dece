package ledger_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/argus/argus/ledger"
)

func ExampleVerify() {
	file, err := os.Open("../testdata/ledger/edited.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	result, err := ledger.Verify(context.Background(), file, ledger.Policy{})
	file.Close()
	if err != nil {
		log.Fatal(err) // no verdict
	}
	fmt.Println(result.Valid(), result.BrokenSequence, result.Break.Kind)
	// Output: false 7 edited
}
