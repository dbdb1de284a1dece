package command

import "github.com/urfave/cli/v3"

func captureCommands() []*cli.Command { return nil }
