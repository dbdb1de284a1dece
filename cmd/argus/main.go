// Command argus verifies ledgers, certificates and timestamps, and writes them.
package main

import (
	"context"
	"os"

	"github.com/argus/argus/cmd/internal/command"
)

func main() {
	os.Exit(command.Run(context.Background(), os.Args))
}
