package command

// OWNER: ots (placeholder)

import (
	"github.com/urfave/cli/v3"
)

func otsCommands() []*cli.Command { return nil }

// bitcoinFlags are --btc-headers, --trusted-block and --trusted-blocks.
func bitcoinFlags() []cli.Flag { return nil }

func applyBitcoinFlags(_ *cli.Command, _ *job) error { return nil }

// stampedFileFlags are -f and -d.
func stampedFileFlags() []cli.Flag { return nil }

// applyStampedFileFlags also falls back to the name of the proof less ".ots" when the job has no input.
func applyStampedFileFlags(_ *cli.Command, _ *job) error { return nil }
