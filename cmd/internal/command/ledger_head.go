package command

// OWNER: tools (placeholder)

import (
	"github.com/urfave/cli/v3"
)

// ledgerReadCommands are head, show and diff.
func ledgerReadCommands() []*cli.Command { return nil }
