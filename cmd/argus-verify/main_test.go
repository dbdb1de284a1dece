package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/argus/argus/testdata/testenv"
	"github.com/argus/argus/verifier"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"argus-verify": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("SAMPLES", filepath.Join(testenv.Root(t), "testdata", "ledger"))
			env.Setenv("VERSION", verifier.Version)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": testenv.Exits},
	})
}
