//go:build unix

package store

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// A dataFile is a ledger opened with openForAppending.
type dataFile struct{ *os.File }

// The original writers use flock, which fcntl's record locks would not exclude.
const (
	sharedLock    = unix.LOCK_SH
	exclusiveLock = unix.LOCK_EX
)

const (
	openWithoutBlocking = unix.O_NONBLOCK
	openForAppending    = os.O_RDWR | os.O_APPEND | unix.O_NOFOLLOW

	openFilesCanBeRotated = true
)

func lock(file *os.File, kind int) error {
	for {
		switch err := unix.Flock(int(file.Fd()), kind); {
		case err == nil:
			return nil
		case errors.Is(err, unix.ENOLCK):
			return &fs.PathError{Op: "lock", Path: file.Name(), Err: errors.ErrUnsupported}
		case !errors.Is(err, unix.EINTR):
			return &fs.PathError{Op: "lock", Path: file.Name(), Err: err}
		}
	}
}

func unlock(file *os.File) error { return lock(file, unix.LOCK_UN) }

func openToOthers(info fs.FileInfo) bool { return info.Mode().Perm()&0o077 != 0 }

// syncDirectory makes the names in a directory durable.
func syncDirectory(path string) error {
	directory, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(directory.Sync(), directory.Close())
}
