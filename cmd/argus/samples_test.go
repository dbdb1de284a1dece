package main

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/argus/argus/testdata/testenv"
)

func TestGeneratorRemakesTheSamples(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	generate := exec.Command("go", "run", "-trimpath", "-tags", "tools", "./testdata/generate", "-out", out)
	generate.Dir = testenv.Root(t)
	if output, err := generate.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	compared := 0
	err := fs.WalkDir(os.DirFS(out), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		remade, err := os.ReadFile(filepath.Join(out, name))
		if kept, _ := os.ReadFile(filepath.Join(generate.Dir, "testdata", name)); !bytes.Equal(kept, remade) {
			t.Errorf("testdata/%s is stale: go run -tags tools ./testdata/generate", name)
		}
		compared++
		return err
	})
	if err != nil || compared == 0 {
		t.Fatalf("compared %d files: %v", compared, err)
	}
}
