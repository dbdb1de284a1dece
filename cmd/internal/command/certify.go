package command

// OWNER: issuer (placeholder)

import (
	"github.com/urfave/cli/v3"
)

// issuerCommands are replay and certify.
func issuerCommands() []*cli.Command { return nil }
