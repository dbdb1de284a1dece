package folder

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/argus/argus/internal/unpack"
	"github.com/argus/argus/verifier/report"
)

// maxDirectorySize fits [MaxFiles] entries with long names.
const maxDirectorySize = 24 << 20

var methods = map[uint16]unpack.Format{zip.Store: unpack.Plain, zip.Deflate: unpack.Deflate, 93: unpack.Zstd}

// An entry is a file or folder of a zip, and where its stored bytes start.
type entry struct {
	*zip.File
	// name is the path that it would be unpacked to.
	name   string
	offset int64
}

// addEntries lists a zip. Its directory is the one account of it that counts, so whatever
// another tool might unpack differently is refused.
func (w *walk) addEntries(ctx context.Context, input *Input, index int, prefix string) error {
	entries, err := readDirectory(input)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.Mode().IsDir() && e.UncompressedSize64 == 0 {
			continue
		}
		file := &File{Name: prefix + e.name, Kind: report.KindUnknown, Input: index, Size: int64(e.CompressedSize64)}
		file.entry = &Stored{e.offset, file.Size, methods[e.Method], contentSum{e.UncompressedSize64, e.CRC32}}
		file.stored = w.entryOpener(input, file.entry)
		if err := w.add(ctx, file, true); err != nil {
			return err
		}
		if file.Kind == report.KindArchive && file.Problem == nil {
			file.Problem = unpack.DamageError("it is an archive within an archive: unpack the outer one")
		}
	}
	return nil
}

var errDamagedZip = errors.New("the zip is cut short or damaged")

func readDirectory(input *Input) (entries []entry, err error) {
	if input.Size == Stream {
		return nil, errors.New("a zip cannot be read from a pipe: give it as a file")
	}
	stored, closer, err := openAt(input)
	if err != nil {
		return nil, err
	}
	defer closer.Close()
	limited := &limitedAt{ReaderAt: stored, left: maxDirectorySize}
	archive, err := zip.NewReader(limited, input.Size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, asZipError(err)
	}
	if len(archive.File) >= MaxFiles {
		return nil, ErrTooManyFiles
	}
	limited.left = maxDirectorySize
	seen := map[string]bool{}
	for _, listed := range archive.File {
		e := entry{File: listed, name: path.Clean(strings.ReplaceAll(listed.Name, `\`, "/"))}
		if err := e.check(seen[e.name]); err != nil {
			return nil, fmt.Errorf("its entry %.200s %w", e.Name, err)
		}
		if e.offset, err = e.DataOffset(); err != nil {
			return nil, asZipError(err)
		}
		entries, seen[e.name] = append(entries, e), true
	}
	if err := checkLayout(stored, input.Size, slices.Clone(entries)); err != nil {
		return nil, asZipError(err)
	}
	return entries, asZipError(checkEnd(stored, input.Size, archive.Comment))
}

func asZipError(err error) error {
	if errors.Is(err, zip.ErrFormat) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errDamagedZip
	}
	return err
}

// checkLayout holds the directory to what a tool sees that reads the zip from its start: the same entries
// under the same names, one after the other, and then the directory.
func checkLayout(stored io.ReaderAt, size int64, entries []entry) error {
	const headerSize, longestDescriptor = 30, 24
	errUnlisted := errors.New("it holds data that its directory does not list")
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.offset, b.offset) })
	end := int64(0)
	for _, e := range entries {
		if e.offset < end+headerSize || e.CompressedSize64 > uint64(size) {
			return fmt.Errorf("its entry %.200s overlaps another", e.Name)
		}
		before := make([]byte, min(e.offset-end, longestDescriptor+headerSize+2*math.MaxUint16))
		if _, err := stored.ReadAt(before, end); err != nil {
			return err
		}
		// The signature may occur by chance in the descriptor of the entry before, so the header is the one that fits.
		fits := func(at int) bool {
			header := before[min(at, len(before)):]
			return len(header) >= headerSize && string(header[:4]) == "PK\x03\x04" &&
				end+int64(at+headerSize+uint16At(header, 26)+uint16At(header, 28)) == e.offset
		}
		gaps := []int{0, 12, 16, 20, longestDescriptor}
		gap := slices.IndexFunc(gaps, fits)
		if gap < 0 {
			return errUnlisted
		}
		if header := before[gaps[gap]:]; string(header[headerSize:][:uint16At(header, 26)]) != e.Name {
			return fmt.Errorf("its entry %.200s goes by two names", e.Name)
		}
		end = e.offset + int64(e.CompressedSize64)
	}
	after := make([]byte, max(min(size-end, longestDescriptor+4), 0))
	if _, err := stored.ReadAt(after, end); err != nil {
		return err
	}
	if len(entries) > 0 && !bytes.Contains(after, []byte("PK\x01\x02")) {
		return errUnlisted
	}
	return nil
}

func uint16At(data []byte, offset int) int { return int(binary.LittleEndian.Uint16(data[offset:])) }

// checkEnd makes sure that the record which closes the directory also closes the file.
func checkEnd(stored io.ReaderAt, size int64, comment string) error {
	const endRecordSize = 22
	signature := make([]byte, 4)
	if _, err := stored.ReadAt(signature, size-endRecordSize-int64(len(comment))); err != nil {
		return err
	}
	if string(signature) != "PK\x05\x06" {
		return errors.New("other data follows the zip")
	}
	return nil
}

func openAt(input *Input) (io.ReaderAt, io.Closer, error) {
	stored, err := input.Open()
	if err != nil {
		return nil, nil, err
	}
	at, seeks := stored.(io.ReaderAt)
	if !seeks {
		return nil, nil, errors.Join(errors.New("the host cannot read it out of order, as a zip needs"), stored.Close())
	}
	return at, stored, nil
}

// limitedAt ends the reading of a directory before it has filled the memory.
type limitedAt struct {
	io.ReaderAt
	left int
}

func (l *limitedAt) ReadAt(p []byte, offset int64) (int, error) {
	l.left -= len(p)
	if l.left < 0 {
		return 0, ErrTooManyFiles
	}
	return l.ReaderAt.ReadAt(p, offset)
}

// check ends a sentence about an entry that cannot be taken.
func (e *entry) check(repeated bool) error {
	const encrypted = 1
	_, known := methods[e.Method]
	hasDrive := len(e.name) > 1 && e.name[1] == ':'
	climbs := slices.Contains(strings.Split(strings.ReplaceAll(e.Name, `\`, "/"), "/"), "..")
	switch {
	case path.IsAbs(e.name) || hasDrive || climbs || strings.Contains(e.name, "\x00"):
		return errors.New("has a name that leads out of the archive")
	case repeated:
		return errors.New("appears twice, so what it holds depends on the tool that unpacks it")
	case e.Mode()&fs.ModeSymlink != 0:
		return errors.New("is a symbolic link, and not the file")
	case e.Flags&encrypted != 0:
		return errors.New("is encrypted: unpack the archive with its password")
	case !known:
		return fmt.Errorf("is compressed by method %d, and only deflate and zstd are read: unpack the archive", e.Method)
	default:
		return nil
	}
}

// entryOpener reads an entry through a handle of its own, so that none stays open between reads.
func (w *walk) entryOpener(input *Input, e *Stored) func() (io.ReadCloser, *unpack.Meter, error) {
	return func() (io.ReadCloser, *unpack.Meter, error) {
		stored, closer, err := openAt(input)
		if err != nil {
			return nil, nil, err
		}
		meter := w.budget.Meter(io.NewSectionReader(stored, e.Offset, e.Size))
		content := meter.Unpack(e.Format, meter)
		return layered{&summed{Reader: content, want: e.Content}, []io.Closer{content, closer}}, meter, nil
	}
}

type contentSum struct {
	Size uint64
	CRC  uint32
}

// summed holds an entry to the size and checksum in the directory.
type summed struct {
	io.Reader
	got, want contentSum
}

func (s *summed) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	s.got = contentSum{Size: s.got.Size + uint64(n), CRC: crc32.Update(s.got.CRC, crc32.IEEETable, p[:n])}
	if s.got.Size > s.want.Size || errors.Is(err, io.EOF) && s.got != s.want {
		return 0, unpack.DamageError("it differs from the size and checksum in its zip's directory")
	}
	return n, err
}
