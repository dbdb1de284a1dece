package store

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

// Sync covers the content and the length, and does not wait for the file's times.
func (f dataFile) Sync() error {
	for {
		if err := unix.Fdatasync(int(f.Fd())); err == nil {
			return nil
		} else if !errors.Is(err, unix.EINTR) {
			return &fs.PathError{Op: "sync", Path: f.Name(), Err: err}
		}
	}
}
