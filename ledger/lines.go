package ledger

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
)

// A Line is a line of a ledger that is not blank.
type Line struct {
	// Number counts all lines from 1, and Position those that are not blank.
	Number, Position uint64
	// Text has no line feed, and is valid until the next line is read.
	Text []byte
}

// Lines reads a ledger line by line, for [ParseEvent]. It ends after an error.
func Lines(r io.Reader) iter.Seq2[Line, error] { return readLines(r, 1, true) }

// LinesAfter is [Lines] for a reader that starts anywhere in a file. It begins after the
// first line feed, with the line numbered first, from which Position counts too.
func LinesAfter(r io.Reader, first uint64) iter.Seq2[Line, error] {
	return readLines(&rangeReader{in: r, left: math.MaxInt64, skipping: true}, first, false)
}

func readLines(r io.Reader, first uint64, atStart bool) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		lines := newLineReader(r, first, atStart)
		for lines.advance() {
			if !yield(lines.line, nil) {
				return
			}
		}
		if err := lines.err(); err != nil {
			yield(Line{}, err)
		}
	}
}

// A lineReader stands at one line.
type lineReader struct {
	chunks      chunker
	chunk, rest []byte
	line        Line
}

func newLineReader(r io.Reader, first uint64, atStart bool) lineReader {
	return lineReader{chunks: chunker{in: r, size: chunkSize, atStart: atStart}, line: Line{Number: first - 1}}
}

// advance reports whether there is another line.
func (r *lineReader) advance() bool {
	for {
		if len(r.rest) == 0 {
			if r.chunk = r.chunks.next(r.chunk); len(r.chunk) == 0 {
				return false
			}
			r.rest = r.chunk
		}
		r.line.Number++
		r.line.Text, r.rest, _ = bytes.Cut(r.rest, []byte("\n"))
		if skipMargin(r.line.Text, 0) < len(r.line.Text) {
			r.line.Position++
			r.line.Text = slices.Clip(r.line.Text)
			return true
		}
	}
}

// err says why there are no more lines, unless that is a clean end.
func (r *lineReader) err() error {
	if r.chunks.ended() {
		return nil
	}
	return fmt.Errorf("line %d: %w", r.line.Number+1, r.chunks.err)
}
