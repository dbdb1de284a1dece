//go:build tools

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

// The probe enters functions in every way that the runtime can: after a stack
// has grown, a goroutine switch, a collection, and a recovered panic.
const probe = `package main

import "runtime"

var table = [...]int{1: 7, 100: 8, 9000: 9}

func deep(n int) int {
	if n == 0 {
		runtime.GC()
		return 0
	}
	return deep(n-1) + n%3
}

func recovered(i int) (result int) {
	for k := range 2 {
		defer func() {
			if recover() != nil {
				result -= 1 + k
			}
		}()
	}
	return table[i]
}

func main() {
	numbers := make(chan int)
	go func() {
		for _, i := range []int{1, 100, 9000, 9001} {
			numbers <- recovered(i)
		}
		close(numbers)
	}()
	for n := range numbers {
		print(n, " ")
	}
	print(deep(30000))
}
`

func TestATunedProgramRunsAsBefore(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "probe.go"), []byte(probe), 0o644); err != nil {
		t.Fatal(err)
	}
	compile := exec.Command("go", "build", "-trimpath", "-o", "probe.wasm", "probe.go")
	compile.Dir, compile.Env = dir, append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	plain, _ := os.ReadFile(filepath.Join(dir, "probe.wasm"))
	tuned, err := tune(plain)
	dispatch := []byte{opLocalSet, localPC, opBr}
	if before, after := bytes.Count(plain, dispatch), bytes.Count(tuned, dispatch); err != nil || after > before/2 {
		t.Fatalf("%d jumps through the dispatcher became %d: %v", before, after, err)
	}
	runtime := wazero.NewRuntime(t.Context())
	defer runtime.Close(t.Context())
	wasi_snapshot_preview1.MustInstantiate(t.Context(), runtime)
	var printed bytes.Buffer
	_, err = runtime.InstantiateWithConfig(t.Context(), tuned, wazero.NewModuleConfig().WithStderr(&printed))
	if want := "7 8 9 -2 30000"; err != nil || printed.String() != want {
		t.Errorf("printed %q (%v), want %q", &printed, err, want)
	}
}
