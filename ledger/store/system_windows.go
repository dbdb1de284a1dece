package store

import (
	"io"
	"io/fs"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

const (
	sharedLock    = 0
	exclusiveLock = windows.LOCKFILE_EXCLUSIVE_LOCK
)

const (
	openWithoutBlocking = 0
	// A handle opened with O_APPEND may not truncate, so the writer seeks instead.
	openForAppending = os.O_RDWR | windows.O_FILE_FLAG_OPEN_REPARSE_POINT

	openFilesCanBeRotated = false
)

// A dataFile is a ledger opened with openForAppending.
type dataFile struct{ *os.File }

func (f dataFile) Write(p []byte) (int, error) {
	if _, err := f.Seek(0, io.SeekEnd); err != nil {
		return 0, err
	}
	return f.File.Write(p)
}

// lockedByte lies past the end of any file. Windows locks are mandatory, so locking
// the content would make every append fail the reads of an open Snapshot.
func lockedByte() *windows.Overlapped { return &windows.Overlapped{OffsetHigh: math.MaxInt32} }

func lock(file *os.File, kind uint32) error {
	if err := windows.LockFileEx(windows.Handle(file.Fd()), kind, 0, 1, 0, lockedByte()); err != nil {
		return &fs.PathError{Op: "lock", Path: file.Name(), Err: err}
	}
	return nil
}

func unlock(file *os.File) error {
	if err := windows.UnlockFileEx(windows.Handle(file.Fd()), 0, 1, 0, lockedByte()); err != nil {
		return &fs.PathError{Op: "unlock", Path: file.Name(), Err: err}
	}
	return nil
}

// openToOthers cannot tell: access comes from the folder's ACL, not from mode bits.
func openToOthers(fs.FileInfo) bool { return false }

// syncDirectory has nothing to do: NTFS journals names, and flushes its journal
// with the file.
func syncDirectory(string) error { return nil }
