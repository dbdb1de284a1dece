package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/argus/argus/cmd/internal/render"
	"github.com/argus/argus/ledger/store"
	"github.com/argus/argus/verifier"
)

func captureCommands() []*cli.Command {
	notEvidence := slices.DeleteFunc(certificateFlags(), func(flag cli.Flag) bool { return flag.Names()[0] == "evidence" })
	return []*cli.Command{{
		Name:      "capture",
		Usage:     "save the chain data that a certificate or reveal needs, to verify it with no network",
		ArgsUsage: "DOCUMENT",
		Description: `Exit code 0 means that the document verifies with the saved files alone.
No file is ever overwritten, since the chain it came from may be gone.

Examples:
  argus certificate capture certificate.json --rpc URL -o evidence.json --pin blocks.txt
  argus certificate capture reveal.json --rpc URL --btc-headers https://blockstream.info/api -o evidence.json`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the evidence to this new `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "pin", Usage: "write the block hashes that your sources gave to this new `FILE`, for --trusted-blocks", TakesFile: true},
		}, notEvidence, bitcoinFlags()),
		Action: runCapture,
	}}
}

func runCapture(ctx context.Context, cmd *cli.Command) error {
	output, pin := cmd.String("output"), cmd.String("pin")
	if cmd.NArg() != 1 {
		return usageError("name exactly one certificate or reveal")
	}
	if err := checkCapturePaths(output, pin); err != nil {
		return err
	}
	job := job{name: cmd.Args().First(), inputs: cmd.Args().Slice()}
	if err := errors.Join(applyCertificateFlags(cmd, &job), applyBitcoinFlags(cmd, &job)); err != nil {
		return err
	}
	inputs, err := openInputs(job.inputs)
	if err != nil {
		return err
	}
	defer inputs.close()
	captured, err := verifier.Capture(ctx, &job.request, networkHost(cmd), inputs.readers[0])
	if err != nil {
		return noVerdict(job, err)
	}
	if !captured.Report.Verified {
		fmt.Printf("%s\n", render.Report(captured.Report, job.inputs, render.StyleFor(os.Stdout)))
	}
	if captured.Evidence == "" {
		return failure{errors.New("nothing was saved, since your sources did not confirm the document"), exitNotVerified}
	}
	if err := saveCapture(captured, output, pin); err != nil {
		return err
	}
	return describeCapture(captured, output, pin)
}

// checkCapturePaths refuses before a long walk what would fail after it.
func checkCapturePaths(output, pin string) error {
	if output == "" {
		return usageError("name the evidence file with -o")
	}
	if pin != "" && filepath.Clean(pin) == filepath.Clean(output) {
		return usageError("-o and --pin must be two files: evidence is never trusted")
	}
	for _, path := range []string{output, pin} {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s exists: name a new file, or move that one away", path)
		}
	}
	return nil
}

// saveCapture writes both files or neither.
func saveCapture(captured *verifier.Captured, output, pin string) error {
	if err := store.CreateFile(output, []byte(captured.Evidence), 0o666); err != nil || pin == "" {
		return err
	}
	if err := store.CreateFile(pin, []byte(captured.TrustedBlocks), 0o666); err != nil {
		return errors.Join(err, os.Remove(output))
	}
	return nil
}

func describeCapture(captured *verifier.Captured, output, pin string) error {
	fmt.Printf("Saved %s and %s in %s.\n",
		verifier.Count(captured.Records, "record"), verifier.Count(captured.BitcoinHeaders, "Bitcoin header"), verifier.Printable(output))
	if pin != "" {
		fmt.Printf("Pinned their block hashes in %s. Keep that file apart from the evidence.\n", verifier.Printable(pin))
	}
	for _, gap := range captured.Gaps {
		fmt.Println("gap:", gap)
	}
	if !captured.VerifiesOffline {
		return failure{errors.New("the document does not verify with this evidence"), exitNotVerified}
	}
	fmt.Println("The document verifies offline, for anyone who trusts those blocks' hashes.")
	return nil
}
