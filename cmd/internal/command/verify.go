package command

import (
	"bytes"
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
		Flags:  flagsFor(verifier.KindLedger, verifier.KindCertificate, verifier.KindOTS),
		Action: verifyFiles,
	}
}

func evidencePaths(cmd *cli.Command) ([]string, error) {
	paths := cmd.Args().Slice()
	if len(paths) == 0 {
		return nil, usageError("name at least one file, or - for standard input")
	}
	named := slices.Clone(paths)
	for _, flag := range cmd.Flags {
		named = append(named, flagValues(flag)...)
	}
	if first := slices.Index(named, standardInput); first >= 0 && slices.Contains(named[first+1:], standardInput) {
		return nil, usageError("standard input can be read only once")
	}
	return paths, nil
}

func verifyFiles(ctx context.Context, cmd *cli.Command) error {
	paths, err := evidencePaths(cmd)
	if err != nil {
		return err
	}
	files, problems := make([]verifier.File, len(paths)), make([]error, len(paths))
	for i, path := range paths {
		files[i], problems[i] = recognise(path)
	}
	var jobs []job
	var kinds []verifier.Kind
	for _, planned := range verifier.Plan(files, cmd.Bool("joined")) {
		job := job{name: paths[planned.Subject], request: verifier.Request{Kind: planned.Kind}, problem: problems[planned.Subject]}
		if job.problem == nil {
			job.problem = job.follow(cmd, planned, paths)
		}
		jobs, kinds = append(jobs, job), append(kinds, planned.Kind)
	}
	if !slices.ContainsFunc(jobs, func(j job) bool { return j.problem != nil }) {
		if err := refuseIdleFlags(cmd, kinds); err != nil {
			return err
		}
	}
	return runJobs(ctx, cmd, jobs...)
}

func recognise(path string) (verifier.File, error) {
	head, err := peek(path, verifier.RecogniseSize)
	if err != nil {
		return verifier.File{Name: path, Kind: verifier.KindUnknown}, err
	}
	return verifier.Recognise(path, bytes.NewReader(head))
}

// follow fills the job from the files that the plan gives it, and then from the flags.
func (j *job) follow(cmd *cli.Command, planned verifier.Job, paths []string) (err error) {
	if planned.Problem != "" {
		return errors.New(planned.Problem)
	}
	for _, i := range planned.Inputs {
		j.inputs = append(j.inputs, paths[i])
	}
	members := map[string]*[]byte{
		verifier.AttachCertificate: &j.request.Certificate, verifier.AttachEvidence: &j.request.Evidence,
		verifier.AttachCheckpoint: &j.request.Checkpoint, verifier.AttachProof: &j.request.OTSProof,
	}
	for member, i := range planned.Attach {
		if *members[member], err = readFile(paths[i], maxOptionFileSize); err != nil {
			return err
		}
	}
	return j.applyFlags(cmd)
}
