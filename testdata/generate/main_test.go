//go:build tools

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestSamplesAreWhatTheGeneratorMakes(t *testing.T) {
	t.Chdir(filepath.Join("..", ".."))
	for folder, generate := range generators {
		t.Run(folder, func(t *testing.T) {
			samples, err := generate()
			if err != nil || len(samples) == 0 {
				t.Fatalf("made %d files: %v", len(samples), err)
			}
			for name, remade := range samples {
				path := filepath.Join("testdata", folder, name)
				if kept, err := os.ReadFile(path); err != nil || !bytes.Equal(kept, remade) {
					t.Errorf("%s is stale: run make generate", path)
				}
			}
		})
	}
}
