package folder

import (
	"io"
	"math"

	"github.com/argus/argus/internal/unpack"
)

// A Place says how to get a file's content out of its input, for a thread that has not made the [Walk].
type Place struct {
	// Entry is nil unless the input is an archive.
	Entry   *Stored
	Packing unpack.Format
}

// Stored is where an archive keeps an entry, and what its directory says of it.
type Stored struct {
	Offset, Size int64
	Format       unpack.Format
	Content      contentSum
}

// Place returns where the file is within its input.
func (f *File) Place() Place { return Place{f.entry, f.packing} }

// IsPlain reports whether the content is the input as it stands.
func (p Place) IsPlain() bool { return p == Place{} }

// Open reads the content from byte start, which must be 0 unless the place is plain. It has
// no share in the walk's allowance, so it fails on a file that expands far.
func (p Place) Open(input *Input, start int64) (io.ReadCloser, error) {
	if p.IsPlain() {
		stored, closer, err := openAt(input)
		return layered{io.NewSectionReader(stored, start, math.MaxInt64-start), []io.Closer{closer}}, err
	}
	w := &walk{budget: unpack.SpentBudget()}
	file := &File{stored: w.inputOpener(input.Open), packing: p.Packing}
	if p.Entry != nil {
		file.stored = w.entryOpener(input, p.Entry)
	}
	return file.Open()
}
