package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/argus/argus/ledger"
)

// maxLockAttempts is how often a file may be rotated away while we wait for its lock.
const maxLockAttempts = 16

// ErrRollbackFailed marks the one error after which the ledger may have changed: a
// write failed, and so did removing it. The unacknowledged events may be in the
// file, in whole or in part; the next append moves a partial record aside.
var ErrRollbackFailed = errors.New("the failed write could not be removed, so the end of the ledger needs recovery")

// A durableFile is the part of os.File through which a ledger changes.
type durableFile interface {
	io.WriteSeeker
	Sync() error
	Truncate(size int64) error
}

// commit appends drafts under the file's lock. Everything that can refuse them
// comes before the first change to the file.
func (w *Writer) commit(drafts []*ledger.Draft) ([]ledger.Anchor, error) {
	file, info, err := openLocked(w.path)
	if err != nil {
		return nil, err
	}
	defer release(file)
	end, err := readTail(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", w.path, err)
	}
	heads, err := w.seal(end, drafts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", w.path, err)
	}
	if err := w.secure(file, info); err != nil {
		return nil, err
	}
	disk := w.wrap(file)
	if len(end.torn) > 0 {
		if err := CreateFile(sidecarPath(w.path, end.length, w.now()), end.torn, privateFile); err != nil {
			return nil, fmt.Errorf("saving the torn record at the end of %s: %w", w.path, err)
		}
		if err := truncateDurably(disk, end.length); err != nil {
			return nil, err
		}
	}
	return heads, appendDurably(disk, end.length, w.records)
}

// seal fills w.records with what is to follow end.
func (w *Writer) seal(end tail, drafts []*ledger.Draft) ([]ledger.Anchor, error) {
	if err := w.chain.Resume(end.lastLine); err != nil {
		return nil, fmt.Errorf("cannot append after the last line: %w", err)
	}
	w.records = w.records[:0]
	if end.unterminated {
		w.records = append(w.records, '\n')
	}
	now := w.now()
	heads := make([]ledger.Anchor, len(drafts))
	for i, draft := range drafts {
		var err error
		if w.records, err = w.chain.AppendDraft(w.records, draft, now); err != nil {
			return nil, err
		}
		heads[i] = w.chain.Head()
	}
	return heads, nil
}

// secure makes the file private and its name durable. Whoever created it may have
// been killed before doing so.
func (w *Writer) secure(file *os.File, info fs.FileInfo) error {
	if openToOthers(info) {
		if err := file.Chmod(info.Mode().Perm() & privateDirectory); err != nil {
			return err
		}
	}
	if w.directorySynced && info.Size() > 0 {
		return nil
	}
	err := syncDirectory(filepath.Dir(w.path))
	w.directorySynced = err == nil
	return err
}

// openLocked returns the file that path names, locked, creating it if need be.
func openLocked(path string) (*os.File, fs.FileInfo, error) {
	for range maxLockAttempts {
		file, opened, err := openOrCreate(path)
		if err != nil {
			return nil, nil, err
		}
		if err := lock(file, exclusiveLock); err != nil {
			return nil, nil, errors.Join(err, file.Close())
		}
		named, err := os.Lstat(path)
		if err == nil && os.SameFile(opened, named) {
			return file, named, nil
		}
		release(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, err
		}
	}
	return nil, nil, fmt.Errorf("%s was replaced %d times while waiting for its lock", path, maxLockAttempts)
}

// release unlocks explicitly, since a child being started may hold a copy of the
// descriptor. Nothing unsynced is left, so an error here could only mislead.
func release(file *os.File) {
	_ = unlock(file)
	_ = file.Close()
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

// appendDurably writes records at length, the end of the file, or leaves it as it was.
func appendDurably(file durableFile, length int64, records []byte) error {
	if _, err := file.Seek(length, io.SeekStart); err != nil {
		return err
	}
	_, err := file.Write(records)
	if err == nil {
		err = file.Sync()
	}
	if err == nil {
		return nil
	}
	if undoErr := truncateDurably(file, length); undoErr != nil {
		return fmt.Errorf("%w; %w: %w", err, ErrRollbackFailed, undoErr)
	}
	return err
}

func truncateDurably(file durableFile, length int64) error {
	if err := file.Truncate(length); err != nil {
		return err
	}
	return file.Sync()
}
