package command

// OWNER: chain (placeholder)

import (
	"github.com/argus/argus/verifier"
	"github.com/urfave/cli/v3"
)

func captureCommands() []*cli.Command { return nil }

// networkHost lends the check a Fetcher, and shows the progress of a long walk.
func networkHost(_ *cli.Command) verifier.Host { return verifier.Host{} }
