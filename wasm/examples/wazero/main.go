// Command wazero verifies a ledger inside argus.wasm and prints the report:
//
//	go run ./wasm/examples/wazero dist/argus.wasm audit.jsonl
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/go-json-experiment/json"

	"github.com/argus/argus/verifier"
	"github.com/argus/argus/wasm/host"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: wazero MODULE LEDGER")
		os.Exit(2)
	}
	verified, err := verify(context.Background(), os.Args[1], os.Args[2])
	if err != nil {
		fmt.Fprintln(os.Stderr, "no verdict:", err)
		os.Exit(2)
	}
	if !verified {
		os.Exit(1)
	}
}

func verify(ctx context.Context, modulePath, ledgerPath string) (bool, error) {
	wasm, err := os.ReadFile(modulePath)
	if err != nil {
		return false, err
	}
	module, err := host.Compile(ctx, wasm, "")
	if err != nil {
		return false, err
	}
	defer module.Close(ctx)
	ledger, err := os.Open(ledgerPath)
	if err != nil {
		return false, err
	}
	defer ledger.Close()

	text, err := module.Verify(ctx, &verifier.Request{Kind: verifier.KindLedger}, nil, ledger)
	if err != nil {
		return false, err
	}
	fmt.Printf("%s", text)
	var report verifier.Report
	err = json.Unmarshal(text, &report)
	return report.Verified, err
}
