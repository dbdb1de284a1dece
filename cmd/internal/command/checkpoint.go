package command

// OWNER: store (placeholder)

import (
	"github.com/urfave/cli/v3"
)


// ledgerWriteCommands are append, checkpoint and prove.
func ledgerWriteCommands() []*cli.Command { return []*cli.Command{appendCommand()} }

// checkpointFlags are --checkpoint, --checkpoint-key, the timestamp of the checkpoint, --state and --init (see job.passed).
func checkpointFlags() []cli.Flag { return nil }

func applyCheckpointFlags(_ *cli.Command, _ *job) error { return nil }
