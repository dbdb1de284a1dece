//go:build tools

package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// file returns the path of an input file, which write makes the first time.
func (b *bench) file(name string, write func(io.Writer) error) string {
	path := must(filepath.Abs(filepath.Join(b.data, name)))
	if _, err := os.Stat(path); err == nil {
		return path
	}
	// An interrupted run must leave nothing under the final name.
	file := must(os.Create(path + ".part"))
	buffered := bufio.NewWriterSize(file, 1<<20)
	// The sync keeps the kernel from writing back during a measurement.
	check(errors.Join(write(buffered), buffered.Flush(), file.Sync(), file.Close()))
	check(os.Rename(file.Name(), path))
	return path
}

// scratch returns an empty folder, and clears what the last call with this name left.
func (b *bench) scratch(name string) string {
	path := must(filepath.Abs(filepath.Join(b.data, "scratch", name)))
	check(os.RemoveAll(path))
	check(os.MkdirAll(path, 0o750))
	return path
}
