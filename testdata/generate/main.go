//go:build tools

// Command generate remakes the samples in testdata/. The same source always gives
// the same bytes, which a test checks. From the top of the repository:
//
//	go run -tags tools ./testdata/generate [-out DIR] [FOLDER...]
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// files maps a slash-separated name within one folder of samples to its content.
type files map[string][]byte

// generators holds the maker of each folder, and is filled by the file that defines it.
// A maker may use no clock and no unseeded randomness.
var generators = map[string]func() (files, error){}

func main() {
	log.SetFlags(0)
	out := flag.String("out", "testdata", "the `folder` to write under")
	flag.Parse()
	folders := flag.Args()
	if len(folders) == 0 {
		folders = slices.Sorted(maps.Keys(generators))
	}
	for _, folder := range folders {
		if err := remake(*out, folder); err != nil {
			log.Fatalf("%s: %v", folder, err)
		}
	}
}

func remake(out, folder string) error {
	generate, known := generators[folder]
	if !known {
		return fmt.Errorf("the folders of samples are %v", slices.Sorted(maps.Keys(generators)))
	}
	samples, err := generate()
	if err != nil {
		return err
	}
	for name, content := range samples {
		path := filepath.Join(out, folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
