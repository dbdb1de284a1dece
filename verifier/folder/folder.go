// Package folder lists the evidence among a caller's files. [Walk] looks into zips and
// compressed files, and tells the kind of each from its content. It extracts nothing,
// and opens nothing itself: the caller hands over each [Input], for which [Inputs] serves.
package folder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/argus/argus/internal/unpack"
	"github.com/argus/argus/internal/words"
	"github.com/argus/argus/verifier/report"
)

// MaxFiles is the most files that one walk takes: over ten years of hourly ones.
const MaxFiles = 100_000

// ErrTooManyFiles marks a folder or archive past [MaxFiles].
var ErrTooManyFiles = fmt.Errorf("there are more files than the limit of %s", words.Grouped(MaxFiles))

// Stream is the size of an input that can be opened only once.
const Stream = -1

// An Input is a file as a host hands it over.
type Input struct {
	// Name is its path within the audit, with slashes.
	Name string `json:"name"`
	// Size is its length in bytes, or [Stream].
	Size int64 `json:"size"`
	// Open reads it from the start, and may be called concurrently. For a zip, the
	// result must also be an [io.ReaderAt].
	Open func() (io.ReadCloser, error) `json:"-"`
	// StampedBy, if set, names the timestamp that the file is given for. It is then
	// only hashed, whatever it holds.
	StampedBy string `json:"stamped_by,omitzero"`
	// Trusted marks a file that the caller has also named as its own trust.
	Trusted bool `json:"trusted,omitzero"`
}

// Inputs lists the files of a file system, such as an [os.Root]'s. Anything but a regular
// file or a folder is an error.
func Inputs(files fs.FS) (inputs []Input, err error) {
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		switch {
		case err != nil:
			return err
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is not a regular file", name)
		case len(inputs) == MaxFiles:
			return ErrTooManyFiles
		}
		inputs = append(inputs, Input{Name: name, Size: info.Size(), Open: func() (io.ReadCloser, error) { return files.Open(name) }})
		return nil
	})
	return inputs, err
}

// A File is an input, or an entry of an archive among the inputs.
type File struct {
	Name string      `json:"name"`
	Kind report.Kind `json:"kind"`
	// RunID is the run that a certificate, reveal or evidence file names. It is
	// unchecked, and serves only to pair files.
	RunID string `json:"run_id,omitzero"`
	// Input is the index of the input that is or holds it.
	Input int `json:"input"`
	// Size is how many bytes it takes where it is stored, or [Stream].
	Size int64 `json:"-"`
	// Problem says why a file that is, or is named like, evidence cannot be read as such.
	Problem error `json:"-"`

	// stored opens the file under a meter, and packing is how the bytes that gives are compressed.
	stored  func() (io.ReadCloser, *unpack.Meter, error)
	packing unpack.Format
	entry   *Stored
}

// OpenStored reads the file as it was handed over, compressed or not.
func (f *File) OpenStored() (io.ReadCloser, error) {
	stored, _, err := f.stored()
	return stored, err
}

// Compressed reports whether [File.Open] gives other bytes than [File.OpenStored].
func (f *File) Compressed() bool { return f.packing != unpack.Plain }

// Open reads the file's content, unpacked. [IsDamage] tells whose fault an error is.
func (f *File) Open() (io.ReadCloser, error) {
	stored, meter, err := f.stored()
	if err != nil || !f.Compressed() {
		return stored, err
	}
	content := meter.Unpack(f.packing, stored)
	return layered{content, []io.Closer{content, stored}}, nil
}

// ReadAll returns the file's content, and refuses one longer than limit.
func (f *File) ReadAll(limit int64) ([]byte, error) {
	content, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	tooLong := unpack.DamageError(fmt.Sprintf("it is longer than the limit of %d MiB for its kind", limit>>20))
	if f.Size > limit {
		return nil, tooLong
	}
	whole := bytes.NewBuffer(make([]byte, 0, max(f.Size, 0)+bytes.MinRead))
	if _, err := whole.ReadFrom(io.LimitReader(content, limit+1)); err != nil {
		return nil, err
	}
	if int64(whole.Len()) > limit {
		return nil, tooLong
	}
	return whole.Bytes(), nil
}

// IsDamage reports whether a read failed for what the file holds, and not for the host or a limit on the whole walk.
func IsDamage(err error) bool {
	_, damaged := errors.AsType[unpack.DamageError](err)
	return damaged
}

// layered reads the top one of several layers, and closes all.
type layered struct {
	io.Reader
	closers []io.Closer
}

func (l layered) Close() (err error) {
	for _, closer := range l.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// rereadable keeps that a file can be read again, which spares its check the Merkle tree.
type rereadable struct {
	io.ReadCloser
	io.ReaderAt
}

// Walk lists the inputs, each archive followed by its entries. A file that cannot be read
// has a Problem. An error means that an archive is unsafe or damaged, or that a limit is passed.
func Walk(ctx context.Context, inputs []Input) ([]*File, error) {
	w := &walk{budget: new(unpack.Budget)}
	for i := range inputs {
		if err := w.addInput(ctx, inputs, i); err != nil {
			return nil, err
		}
	}
	return w.files, nil
}

type walk struct {
	budget *unpack.Budget
	files  []*File
	// look is the buffer for the start of a file.
	look bytes.Buffer
}

func (w *walk) addInput(ctx context.Context, inputs []Input, index int) error {
	input := &inputs[index]
	open := input.Open
	var once *replay
	if input.Size == Stream {
		once = &replay{open: input.Open, looking: true}
		open = once.Open
	}
	file := &File{Name: input.Name, Kind: report.KindUnknown, Input: index, Size: input.Size}
	file.stored = w.inputOpener(open)
	err := w.add(ctx, file, input.StampedBy == "")
	if once != nil {
		once.looking = false
	}
	if err != nil || file.Kind != report.KindArchive || file.Problem != nil {
		return err
	}
	// The entries of a lone archive are named as the files of a lone folder are.
	prefix := ""
	if len(inputs) > 1 {
		prefix = input.Name + "/"
	}
	if err := w.addEntries(ctx, input, index, prefix); err != nil {
		return fmt.Errorf("%s: %w", input.Name, err)
	}
	return nil
}

func (w *walk) inputOpener(open func() (io.ReadCloser, error)) func() (io.ReadCloser, *unpack.Meter, error) {
	return func() (io.ReadCloser, *unpack.Meter, error) {
		stored, err := open()
		if err != nil {
			return nil, nil, err
		}
		meter := w.budget.Meter(stored)
		content := layered{meter, []io.Closer{stored}}
		if at, seeks := stored.(io.ReaderAt); seeks {
			return rereadable{content, at}, meter, nil
		}
		return content, meter, nil
	}
}

func (w *walk) add(ctx context.Context, file *File, recognise bool) error {
	if len(w.files) == MaxFiles {
		return ErrTooManyFiles
	}
	w.files = append(w.files, file)
	if recognise && !isWritersOwn(file.Name) {
		file.Problem = w.recognise(file)
	}
	if errors.Is(file.Problem, unpack.ErrTooLarge) {
		return fmt.Errorf("%s: %w", file.Name, file.Problem)
	}
	return ctx.Err()
}

// A replay lets the start of a stream be looked at, any number of times, before the one read of all of it.
type replay struct {
	open    func() (io.ReadCloser, error)
	stream  io.ReadCloser
	start   bytes.Buffer
	looking bool
	spent   bool
}

func (r *replay) Open() (_ io.ReadCloser, err error) {
	if r.spent {
		return nil, errors.New("a pipe can be read only once, and this check needs it twice: give it as a file")
	}
	if r.stream == nil {
		if r.stream, err = r.open(); err != nil {
			r.stream = nil
			return nil, err
		}
	}
	start := bytes.NewReader(r.start.Bytes())
	if r.looking {
		return io.NopCloser(io.MultiReader(start, io.TeeReader(r.stream, &r.start))), nil
	}
	r.spent = true
	return layered{io.MultiReader(start, r.stream), []io.Closer{r.stream}}, nil
}
