// Package unpack reads gzip and zstd as streams, within a limit on their expansion.
// [Reader] serves one file; a [Budget] serves many under one limit.
package unpack

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"
)

const (
	// maxRatio is how many times its own size a stream may give. Every event holds a
	// hash that does not compress, so real ledgers stay far below it.
	maxRatio = 250
	// Allowance is what all the streams of a [Budget] together may give beyond that.
	Allowance = 256 << 20
	// maxWindow is the memory that zstd may ask for, as with the zstd command.
	maxWindow = 128 << 20

	// readSize makes the cost of a read, which in the module is a call to the host, small.
	readSize = 64 << 10
)

// ErrTooLarge marks a stream that expands past the limit.
var ErrTooLarge = fmt.Errorf("it expands to more than %d times its size, which is past the limit", maxRatio)

// A DamageError says what is wrong with a compressed stream.
type DamageError string

func (e DamageError) Error() string { return string(e) }

// A Format is a way to compress.
type Format string

// The formats. Deflate has no signature, and is known only from a zip's directory.
const (
	Plain   Format = ""
	Gzip    Format = "gzip"
	Zstd    Format = "zstd"
	Deflate Format = "deflate"
)

// SignatureSize is how many bytes [Detect] needs.
const SignatureSize = 4

// Detect tells the format from the start of a file.
func Detect(start []byte) Format {
	isSkippableFrame := len(start) >= SignatureSize && start[0]&0xf0 == 0x50 && string(start[1:4]) == "\x2a\x4d\x18"
	switch {
	case bytes.HasPrefix(start, []byte("\x1f\x8b\x08")):
		return Gzip
	case bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd")) || isSkippableFrame:
		return Zstd
	default:
		return Plain
	}
}

// Reader returns the content of a file that may be compressed. Closing it leaves r open.
func Reader(r io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReader(r)
	start, err := buffered.Peek(SignatureSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	meter := new(Budget).Meter(buffered)
	return meter.Unpack(Detect(start), meter), nil
}

// A Budget limits the expansion of many streams. It is safe for concurrent use.
type Budget struct {
	overdrawn atomic.Int64
	// rooms keeps the buffers of closed streams, since an archive may have thousands of small ones.
	rooms sync.Pool
}

// SpentBudget returns a budget with no allowance left.
func SpentBudget() *Budget {
	b := new(Budget)
	b.overdrawn.Store(Allowance)
	return b
}

// A room is the memory of one stream.
type room struct {
	buffered *bufio.Reader
	gzip     members
	flate    io.ReadCloser
}

// A Meter reads the stored bytes of one file, and holds what is unpacked from them, in
// however many layers, to its budget.
type Meter struct {
	stored io.Reader
	budget *Budget
	// credit is what may still be unpacked without drawing on the allowance.
	credit int64
}

// Meter starts on a file.
func (b *Budget) Meter(stored io.Reader) *Meter { return &Meter{stored: stored, budget: b} }

func (m *Meter) Read(p []byte) (int, error) {
	n, err := m.stored.Read(p)
	m.credit += maxRatio * int64(n)
	return n, err
}

func (m *Meter) charge(size int) error {
	m.credit -= int64(size)
	if m.credit >= 0 {
		return nil
	}
	overdrawn := m.budget.overdrawn.Add(-m.credit)
	m.credit = 0
	if overdrawn > Allowance {
		return ErrTooLarge
	}
	return nil
}

// Unpack decodes packed, which is the meter or a layer over it. A stream that is cut
// short, damaged or followed by other data ends in a [DamageError], never in [io.EOF].
func (m *Meter) Unpack(format Format, packed io.Reader) io.ReadCloser {
	if format == Plain {
		return io.NopCloser(packed)
	}
	s := &stream{meter: m, format: format, source: source{Reader: packed}}
	s.room, _ = m.budget.rooms.Get().(*room)
	if s.room == nil {
		s.room = &room{buffered: bufio.NewReaderSize(nil, readSize)}
	}
	s.buffered.Reset(&s.source)
	s.decoder, s.err = s.newDecoder(format)
	return s
}

func (r *room) newDecoder(format Format) (io.ReadCloser, error) {
	switch format {
	case Gzip:
		return io.NopCloser(&r.gzip), r.gzip.start(r.buffered)
	case Deflate:
		if r.flate == nil {
			r.flate = flate.NewReader(r.buffered)
		}
		return r.flate, r.flate.(flate.Resetter).Reset(r.buffered, nil)
	}
	decoder, err := zstd.NewReader(r.buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// A source remembers its own failure, which is no damage to the stream.
type source struct {
	io.Reader
	err error
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if err != io.EOF {
		s.err = err
	}
	return n, err
}

type stream struct {
	meter  *Meter
	format Format
	source source
	*room
	decoder io.ReadCloser
	err     error
}

func (s *stream) Read(p []byte) (n int, err error) {
	if s.room == nil {
		return 0, fs.ErrClosed
	}
	if s.err == nil {
		n, s.err = s.decoder.Read(p)
	}
	if err := s.meter.charge(n); err != nil {
		return 0, err
	}
	return n, s.explain()
}

// explain puts the decoder's error in plain words.
func (s *stream) explain() error {
	ended := errors.Is(s.err, io.EOF) && s.decoder != nil
	if ended {
		if rest, _ := s.buffered.Peek(1); len(rest) > 0 {
			s.err = errTrailing
		}
	}
	switch {
	case s.err == nil:
		return nil
	case s.source.err != nil:
		return s.source.err
	case errors.Is(s.err, errTrailing), errors.Is(s.err, zstd.ErrMagicMismatch):
		return DamageError(fmt.Sprintf("other data follows its %s stream", s.format))
	case ended:
		return io.EOF
	case errors.Is(s.err, io.EOF), errors.Is(s.err, io.ErrUnexpectedEOF):
		return DamageError(fmt.Sprintf("its %s stream is cut short", s.format))
	case errors.Is(s.err, zstd.ErrWindowSizeExceeded), errors.Is(s.err, zstd.ErrDecoderSizeExceeded):
		return DamageError(fmt.Sprintf("its zstd window is past the limit of %d MiB", maxWindow>>20))
	default:
		return DamageError(fmt.Sprintf("its %s stream is damaged", s.format))
	}
}

func (s *stream) Close() error {
	if s.room == nil {
		return nil
	}
	if s.decoder != nil {
		_ = s.decoder.Close() // it only repeats the error of the last read
	}
	s.meter.budget.rooms.Put(s.room)
	s.room = nil
	return nil
}
