package issuer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/argus/argus/verifier/certificate"
	"github.com/argus/argus/verifier/certificate/issuer"
)

// JUnit.Results is a [issuer.Runner], for [issuer.Folder.Run]. Here it is called directly.
func ExampleJUnit() {
	var reports issuer.JUnit
	if err := reports.Add([]byte(`<testsuite><testcase name="cart"/></testsuite>`)); err != nil {
		log.Fatal(err)
	}
	sealed := []certificate.SealedFile{{ID: "cart", Path: "cart.py"}, {ID: "pay", Path: "pay.py"}}
	results, err := reports.Results(context.Background(), "run", sealed)
	if err != nil {
		log.Fatal(err)
	}
	verdict, _ := issuer.Tally(results)
	fmt.Println(verdict, "because of pay:", results[1].Detail)
	// Output: failed because of pay: no test case has this id
}
