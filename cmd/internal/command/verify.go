package command

import (
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/argus/argus/verifier"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "recognise each file and verify it",
		ArgsUsage: "FILE...",
		Description: `Files that belong together are paired: a certificate with its evidence file, a
reveal with its certificate, a ledger with its checkpoint, a file with its .ots.
Keys, anchors, signer lists and trusted hashes count only when given by a flag.

Examples:
  argus verify audit.jsonl
  argus verify certificate.json evidence.json --trusted-blocks blocks.txt
  argus verify report.pdf.ots --btc-headers headers.bin`,
		Flags: slices.Concat(reportFlags(), inCategory("Ledgers", ledgerFlags()), inCategory("Checkpoints", checkpointFlags()),
			inCategory("Certificates and reveals", certificateFlags()), inCategory("Timestamps", stampedFileFlags()),
			inCategory("Bitcoin and trusted blocks", bitcoinFlags())),
		Action: verifyFiles,
	}
}

func inCategory(name string, flags []cli.Flag) []cli.Flag {
	for _, flag := range flags {
		flag.(cli.CategorizableFlag).SetCategory(name)
	}
	return flags
}

func verifyFiles(ctx context.Context, cmd *cli.Command) error {
	paths := cmd.Args().Slice()
	if len(paths) == 0 {
		return usageError("name at least one file")
	}
	files, problems := make([]verifier.File, len(paths)), make([]error, len(paths))
	for i, path := range paths {
		files[i], problems[i] = recognise(path)
	}
	var jobs []job
	for _, planned := range verifier.Plan(files, cmd.Bool("joined")) {
		job := job{name: paths[planned.Subject], request: verifier.Request{Kind: planned.Kind}, problem: problems[planned.Subject]}
		for _, i := range planned.Inputs {
			job.inputs = append(job.inputs, paths[i])
		}
		if job.problem == nil && planned.Problem != "" {
			job.problem = errors.New(planned.Problem)
		}
		if job.problem == nil {
			job.problem = job.prepare(cmd, planned.Attach, paths)
		}
		jobs = append(jobs, job)
	}
	return runJobs(ctx, cmd, jobs...)
}

func recognise(path string) (verifier.File, error) {
	in, err := openInputs([]string{path})
	if err != nil {
		return verifier.File{Name: path, Kind: verifier.KindUnknown}, err
	}
	defer in.close()
	return verifier.Recognise(path, in.readers[0])
}

// prepare fills the request from the paired files, and then from the flags of its kind.
func (j *job) prepare(cmd *cli.Command, attach map[string]int, paths []string) (err error) {
	members := map[string]*[]byte{
		verifier.AttachCertificate: &j.request.Certificate, verifier.AttachEvidence: &j.request.Evidence,
		verifier.AttachCheckpoint: &j.request.Checkpoint, verifier.AttachProof: &j.request.OTSProof,
	}
	for member, i := range attach {
		if *members[member], err = readFile(paths[i], maxOptionFileSize); err != nil {
			return err
		}
	}
	appliers := map[verifier.Kind][]func(*cli.Command, *job) error{
		verifier.KindLedger:      {applyLedgerFlags, applyCheckpointFlags, applyBitcoinFlags},
		verifier.KindEvent:       {applyCheckpointFlags},
		verifier.KindCertificate: {applyCertificateFlags, applyBitcoinFlags},
		verifier.KindReveal:      {applyCertificateFlags, applyBitcoinFlags},
		verifier.KindOTS:         {applyStampedFileFlags, applyBitcoinFlags},
	}
	for _, apply := range appliers[j.request.Kind] {
		if err := apply(cmd, j); err != nil {
			return err
		}
	}
	return nil
}
