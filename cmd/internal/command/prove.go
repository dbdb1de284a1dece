package command

import (
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/argus/argus/ledger"
	"github.com/argus/argus/verifier"
)

func proveCommand() *cli.Command {
	return &cli.Command{
		Name:      "prove",
		Usage:     "write a proof of one event that discloses no other",
		ArgsUsage: "FILE SEQ",
		Description: `Writes a C2SP tlog-proof that carries the event and a checkpoint: one signed
earlier, or a new one. 'argus verify PROOF --checkpoint-key KEY' checks it.

Examples:
  argus ledger prove audit.jsonl 7 --checkpoint audit.checkpoint -o event-7.tlog-proof
  argus ledger prove audit.jsonl 7 --key audit.key`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "checkpoint", Usage: "prove against the checkpoint in `FILE`", TakesFile: true, OnlyOnce: true},
		}, signingFlags("or sign a new checkpoint")...),
		Action: writeProof,
	}
}

func writeProof(ctx context.Context, cmd *cli.Command) error {
	if cmd.NArg() != 2 {
		return usageError("name a ledger, and the number of the event to prove")
	}
	sequence, err := ledger.ParseSequence(cmd.Args().Get(1))
	if err != nil {
		return usageError("the event to prove: %v", err)
	}
	policy, err := policyFromFlags(cmd)
	if err != nil {
		return err
	}
	output := outputPath(cmd)
	if holdsSomething(output) {
		if file, err := recognise(output); err != nil || file.Kind != verifier.KindEvent {
			return fmt.Errorf("%s exists and is not an event proof, so it is left as it is", output)
		}
	}
	checkpoint, err := checkpointToProve(ctx, cmd, policy)
	if err != nil {
		return err
	}
	proof, err := fromLedger(cmd.Args().First(), func(input io.Reader) ([]byte, error) {
		return verifier.ProveEvent(ctx, input, policy, checkpoint, sequence)
	})
	if err != nil {
		return err
	}
	// It holds an event, so it starts as private as the ledger.
	return writeOutput(output, proof, 0o600)
}

func checkpointToProve(ctx context.Context, cmd *cli.Command, policy ledger.Policy) ([]byte, error) {
	switch {
	case cmd.IsSet("checkpoint") == cmd.IsSet("key"):
		return nil, usageError("a proof rests on a signed checkpoint: give one with --checkpoint, or a private key with --key")
	case cmd.IsSet("checkpoint") && cmd.IsSet("origin"):
		return nil, usageError("--origin goes with --key: a checkpoint has its own")
	case cmd.IsSet("checkpoint"):
		saved, _, err := readCheckpointFile(cmd.String("checkpoint"))
		return saved, err
	case isStream(cmd.Args().First()):
		return nil, usageError("--key reads the ledger twice, so it takes a file; with a pipe, use --checkpoint")
	default:
		return signCheckpoint(ctx, cmd, policy, cmd.String("origin"))
	}
}
