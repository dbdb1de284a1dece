package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// maxLockAttempts is how often a file may be rotated away while we wait for its lock.
const maxLockAttempts = 16

// A ledgerFile is whichever file a path names at the time of an append.
type ledgerFile struct {
	path string

	// Of the file that the path last named, if it is still open.
	open        *os.File
	identity    fs.FileInfo
	nameDurable bool
}

// lock opens the file if need be, creating it if it is missing, and waits for its lock.
func (f *ledgerFile) lock() (info fs.FileInfo, err error) {
	for range maxLockAttempts {
		if f.open == nil {
			if f.open, f.identity, err = openOrCreate(f.path); err != nil {
				return nil, err
			}
		}
		if err := lock(f.open, exclusiveLock); err != nil {
			return nil, errors.Join(err, f.close())
		}
		if info, err = os.Lstat(f.path); err == nil && os.SameFile(f.identity, info) {
			return info, nil
		}
		f.unlock()
		_ = f.close()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s was replaced %d times while waiting for its lock", f.path, maxLockAttempts)
}

// unlock reports nothing: the append has succeeded or failed already, and closing unlocks too.
func (f *ledgerFile) unlock() {
	if unlock(f.open) != nil || !openFilesCanBeRotated {
		_ = f.close()
	}
}

func (f *ledgerFile) close() error {
	file := f.open
	if *f = (ledgerFile{path: f.path}); file == nil {
		return nil
	}
	return file.Close()
}

// secure makes the file private and its name durable. Whoever created it may have
// been killed before doing so.
func (f *ledgerFile) secure(info fs.FileInfo) error {
	if openToOthers(info) {
		if err := f.open.Chmod(info.Mode().Perm() & privateDirectory); err != nil {
			return err
		}
	}
	if f.nameDurable {
		return nil
	}
	err := syncDirectory(filepath.Dir(f.path))
	f.nameDurable = err == nil
	return err
}

func openOrCreate(path string) (*os.File, fs.FileInfo, error) {
	file, info, err := openRegular(path, openForAppending|os.O_CREATE)
	if errors.Is(err, fs.ErrNotExist) {
		if err := MakeDirectory(filepath.Dir(path)); err != nil {
			return nil, nil, err
		}
		file, info, err = openRegular(path, openForAppending|os.O_CREATE)
	}
	if err != nil {
		// Systems report a refused link as a loop, or worse.
		if named, statErr := os.Lstat(path); statErr == nil && !named.Mode().IsRegular() {
			err = requireRegular(path, named)
		}
	}
	return file, info, err
}

// MakeDirectory is [os.MkdirAll] with mode 0700, and each new name made durable.
func MakeDirectory(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return err
	}
	if err := MakeDirectory(parent); err != nil {
		return err
	}
	if err := os.Mkdir(path, privateDirectory); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncDirectory(parent)
}
