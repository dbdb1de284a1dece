package verifier_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/argus/argus/verifier"
)

// The history in this file was edited and hashed again, which only the caller's own anchor can show.
func ExampleVerify() {
	file, err := os.Open("../testdata/ledger/rewritten.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	request := &verifier.Request{Kind: verifier.KindLedger}
	request.Anchors = []string{"12:4739055938bb08519e4902b26fd60a980f3411bbc2eceef298da8db4c6669d9a"}
	report, err := verifier.Verify(context.Background(), request, verifier.Host{Workers: 4}, file)
	file.Close()
	if err != nil {
		log.Fatal(err) // no verdict
	}
	fmt.Println(report.Verified, report.Outcome, report.Claim(verifier.Anchored).Status)
	// Output: false mismatch refuted
}
