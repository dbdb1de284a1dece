//go:build tools

// Command build writes argus.wasm: what `go build` makes of package wasm, with
// its functions tidied and its data joined. The plain module gives the same
// reports, but is larger and slower.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

func main() {
	output := flag.String("o", "dist/argus.wasm", "the `file` to write")
	names := flag.Bool("names", false, "keep function names, for a profiler")
	flag.Parse()
	if err := build(*output, *names); err != nil {
		log.Fatal(err)
	}
}

func build(output string, names bool) error {
	if err := os.MkdirAll(filepath.Dir(output), 0o755); err != nil {
		return err
	}
	// A folder beside the output lets the result be renamed into place, whole.
	scratch, err := os.MkdirTemp(filepath.Dir(output), ".build")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "argus.wasm")
	compile := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-buildmode=c-shared",
		"-tags="+withoutCurveTable, "-ldflags=-s=false -w -buildid=", "-o", path, "github.com/argus/argus/wasm")
	compile.Env, compile.Stderr = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0"), os.Stderr
	if err := compile.Run(); err != nil {
		return fmt.Errorf("go build: %w", err)
	}
	module, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if module, err = tune(module, names); err != nil {
		return err
	}
	if err := blankCurveTable(module); err != nil {
		return err
	}
	if err := os.WriteFile(path, module, 0o644); err != nil {
		return err
	}
	return os.Rename(path, output)
}
