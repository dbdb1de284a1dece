package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/argus/argus/testdata/testenv"
)

// TestScripts runs testdata/*.txtar against the built commands. A script finds
// the project's samples in $SAMPLES and the module in $MODULE, and asserts an
// exit code with `exits CODE COMMAND...`.
func TestScripts(t *testing.T) {
	bin := filepath.Dir(testenv.Command(t, "argus"))
	module, cache := testenv.Module(t), filepath.Join(bin, "cache")
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", strings.Join([]string{bin, os.Getenv("PATH")}, string(os.PathListSeparator)))
			env.Setenv("SAMPLES", filepath.Join(testenv.Root(t), "testdata"))
			env.Setenv("MODULE", module)
			env.Setenv("XDG_CACHE_HOME", cache)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": testenv.Exits},
	})
}
