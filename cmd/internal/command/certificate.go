package command

// OWNER: cert (placeholder)

import (
	"github.com/urfave/cli/v3"
)

// certificateCommands are `certificate` (verify, and captureCommands) and `anchor`.
func certificateCommands() []*cli.Command { return captureCommands() }

// certificateFlags leave out reportFlags and bitcoinFlags.
func certificateFlags() []cli.Flag { return nil }

func applyCertificateFlags(_ *cli.Command, _ *job) error { return nil }
