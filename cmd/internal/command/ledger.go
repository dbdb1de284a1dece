package command

// OWNER: lead (placeholder)

import (
	"github.com/urfave/cli/v3"
)

func ledgerCommand() *cli.Command {
	return &cli.Command{Name: "ledger", Usage: "verify, read and write ledgers", Commands: append(ledgerReadCommands(), ledgerWriteCommands()...)}
}

func ledgerFlags() []cli.Flag { return nil }

func applyLedgerFlags(_ *cli.Command, _ *job) error { return nil }
