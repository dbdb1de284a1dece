package ledger

import (
	"bytes"
	"fmt"
	"io"
)

// MaxLineSize is the longest line that is read. Writers stay near 1 MiB, though
// early ones had no limit. A longer line gets no verdict.
const MaxLineSize = 64 << 20

// ErrLineTooLong is the cause of an error about a line past [MaxLineSize].
var ErrLineTooLong = fmt.Errorf("the line is longer than the limit of %d MiB", MaxLineSize>>20)

// maxOpenMembers is five times what fits into the 1 MiB that writers allow a payload.
const maxOpenMembers = 1_000_000

// errLineTooCostly is for a line that would take more than eight times its size in memory.
var errLineTooCostly = fmt.Errorf("%w in canonical form, or has more than %d members in an object and those around it",
	ErrLineTooLong, maxOpenMembers)

// largeChunk is the size past which a chunk goes into one buffer that all workers share in turn.
const largeChunk = 8 << 20

// chunkSize keeps a chunk and its hash input in a core's own cache.
const chunkSize = 384 << 10

// A chunk of long lines grows by up to maxRoom at a time, so that they too reach the hash lanes several
// together. longChunk is enough for that with any line that a writer makes.
const (
	maxRoom   = 4 << 20
	longChunk = maxRoom + 5<<18
)

const byteOrderMark = "\xef\xbb\xbf"

// A chunker cuts a stream into runs of whole lines.
type chunker struct {
	in   io.Reader
	size int
	// atStart is true until the place where a byte-order mark may stand is passed.
	atStart bool
	// partial is the start of the line that the last chunk stopped before.
	partial []byte
	// large is made when a line first needs it.
	large []byte
	// err ends the stream, once the lines before it are handed out.
	err error
}

// next returns the following lines, in buffer if they fit. Only the stream's
// last line may lack its line feed. The chunk is empty once c.err is all that is left.
func (c *chunker) next(buffer []byte) []byte {
	if c.err != nil {
		return nil
	}
	chunk := buffer[:0]
	chunk = append(chunk, c.partial...)
	end := 0
	for end == 0 && c.err == nil {
		chunk, end = c.fill(chunk)
	}
	if c.ended() {
		end = len(chunk)
	}
	c.partial = append(c.partial[:0], chunk[end:]...)
	return chunk[:end]
}

// isLarge reports whether a chunk lies in the shared buffer, and so must be done with before the next is read.
func isLarge(chunk []byte) bool { return cap(chunk) > MaxLineSize }

// ended reports a clean end. An error that only wraps io.EOF is a stream cut short.
func (c *chunker) ended() bool { return c.err == io.EOF } //nolint:errorlint // see above

// fill reads more onto chunk, which holds no line feed yet, and returns where its last whole line ends.
func (c *chunker) fill(chunk []byte) (filled []byte, end int) {
	start := len(chunk)
	size := min(start+max(c.size, min(8*start, maxRoom)), MaxLineSize+1)
	if cap(chunk) < size && size > largeChunk {
		if c.large == nil {
			c.large = make([]byte, 0, MaxLineSize+1)
		}
		chunk = append(c.large, chunk...)
	} else if cap(chunk) < size {
		room := max(size+size/8, chunkSize+chunkSize/8)
		if size > 2*chunkSize {
			room = max(room, longChunk)
		}
		chunk = append(make([]byte, 0, room), chunk...)
	}
	for len(chunk) < size && c.err == nil {
		var n int
		n, c.err = c.in.Read(chunk[len(chunk):size])
		chunk = chunk[:len(chunk)+n]
	}
	if c.atStart && (len(chunk) >= formSize || c.err != nil) {
		c.atStart, start = false, 0
		if err := checkForm(chunk); err != nil {
			c.err = err
			return nil, 0
		}
		if bytes.HasPrefix(chunk, []byte(byteOrderMark)) {
			chunk = append(chunk[:0], chunk[len(byteOrderMark):]...)
		}
	}
	if last := lastLineFeed(chunk[start:]); last >= 0 {
		c.atStart = false
		return chunk, start + last + 1
	}
	if len(chunk) > MaxLineSize {
		c.err = ErrLineTooLong
	}
	return chunk, 0
}

// lastLineFeed is bytes.LastIndexByte, which goes a byte at a time, made fast on long lines.
func lastLineFeed(text []byte) int {
	const step = 256
	for len(text) > step && bytes.IndexByte(text[len(text)-step:], '\n') < 0 {
		text = text[:len(text)-step]
	}
	return bytes.LastIndexByte(text, '\n')
}

// A rangeReader passes on the lines of one byte range of a file: those after
// the first line feed at or past the range's start, up to and including the
// first one at or past its end. Neighbouring ranges so share no line and lose none.
type rangeReader struct {
	in io.Reader
	// left is how far the end of the range lies ahead.
	left     int64
	skipping bool
	done     bool
}

func (r *rangeReader) Read(p []byte) (int, error) {
	if r.done {
		return 0, io.EOF
	}
	n, err := r.in.Read(p)
	if n > 0 && int64(n) > r.left {
		from := int(max(r.left, 0))
		if last := bytes.IndexByte(p[from:n], '\n'); last >= 0 {
			n, r.done = from+last+1, true
		}
	}
	r.left -= int64(n)
	if r.skipping {
		_, rest, found := bytes.Cut(p[:n], []byte("\n"))
		// With no line feed in the range, no line starts in it.
		r.skipping, r.done = !found, r.done || !found && r.left <= 0
		n = copy(p, rest)
	}
	return n, err
}
