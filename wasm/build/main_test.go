//go:build tools

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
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

// tangled has a loop with two entrances, within loops that are put aside at each call.
func tangled(n int) (sum int) {
	for i := range n {
		for j := 0; j < 3; j++ {
			k := 0
			if (i+j)%2 == 0 {
				goto second
			}
		first:
			sum += deep(40 * i)
			runtime.Gosched()
		second:
			if sum, k = sum*3%1009+k, k+1; k <= j {
				goto first
			}
		}
		runtime.Gosched()
	}
	return sum
}

func isNil(p *[2]int) (caught bool) {
	defer func() { caught = recover() != nil }()
	return p[1] < 0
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
	print(deep(30000), " ", isNil(nil), " ", isNil(new([2]int)), " ", tangled(9))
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
	tuned, err := tune(plain, false)
	if err != nil {
		t.Fatal(err)
	}
	dispatch := []byte{opLocalSet, localPC, opBr}
	if before, after := bytes.Count(plain, dispatch), bytes.Count(tuned, dispatch); after > before/10 {
		t.Fatalf("%d jumps through the dispatcher became %d", before, after)
	}
	before, after := printedBy(t, plain), printedBy(t, tuned)
	if before != after || !strings.HasPrefix(after, "7 8 9 -2 30000 true false ") {
		t.Errorf("printed %q, and %q before", after, before)
	}
}

func printedBy(t *testing.T, program []byte) string {
	runtime := wazero.NewRuntime(t.Context())
	defer runtime.Close(t.Context())
	wasi_snapshot_preview1.MustInstantiate(t.Context(), runtime)
	var printed strings.Builder
	if _, err := runtime.InstantiateWithConfig(t.Context(), program, wazero.NewModuleConfig().WithStderr(&printed)); err != nil {
		t.Fatalf("%v, after printing %q", err, &printed)
	}
	return printed.String()
}

func TestEveryComparisonHasItsOpposite(t *testing.T) {
	// In the order of their opcodes, as their results on less, equal and greater, and on -1 against 0.
	results := []byte{0b0100, 0b1011, 0b1001, 0b1000, 0b0010, 0b0011, 0b1101, 0b1100, 0b0110, 0b0111}
	for _, equal := range []byte{opI32Eqz + 1, opI64Eqz + 1} {
		for i, result := range results {
			if opposite := opposites[equal+byte(i)]; results[opposite-equal] != result^0b1111 {
				t.Errorf("%#x is no opposite of %#x", opposite, equal+byte(i))
			}
		}
	}
}
