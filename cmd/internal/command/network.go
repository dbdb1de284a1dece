package command

import (
	"fmt"
	"os"
	"time"

	"github.com/urfave/cli/v3"
	"golang.org/x/term"

	"github.com/argus/argus/verifier"
	"github.com/argus/argus/verifier/source/httpfetch"
)

// networkDeadline is how long a host may keep a command waiting without an
// answer. OneDroid's CLI allows the same.
const networkDeadline = 2 * time.Minute

// progressStep keeps the walks of ordinary certificates silent.
const progressStep = 20

// networkHost lends the check a Fetcher, and shows the progress of a long walk.
func networkHost(_ *cli.Command) verifier.Host {
	host := verifier.Host{Fetcher: httpfetch.New(networkDeadline)}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		host.Progress = func(records int) {
			if records%progressStep == 0 {
				// The cursor goes back, and the report's first line is longer.
				fmt.Fprintf(os.Stderr, "%s read\r", verifier.Count(records, "record"))
			}
		}
	}
	return host
}
