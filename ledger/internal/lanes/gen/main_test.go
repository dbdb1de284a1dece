//go:build tools

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestCommittedKernelsAreCurrent(t *testing.T) {
	for name, want := range kernelFiles() {
		if got, err := os.ReadFile(filepath.Join("..", name)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is stale: run go generate ./ledger/... (%v)", name, err)
		}
	}
}
