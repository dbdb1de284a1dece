package ledger

import (
	"bytes"
	"io"
	"iter"
)

// Select is [Lines] for the events whose stored numbers run from first to last.
// It reads the whole ledger, since a damaged one can hold a number twice or out
// of order. A line that has no number counts as following the line before.
func Select(r io.Reader, first, last uint64) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		var sequence uint64
		for line, err := range Lines(r) {
			sequence = storedSequence(line.Text, sequence+1)
			if (err != nil || first <= sequence && sequence <= last) && !yield(line, err) {
				return
			}
		}
	}
}

// storedSequence needs only the start of a line as writers spell it, so a damaged record keeps its number.
func storedSequence(line []byte, otherwise uint64) uint64 {
	if rest, ok := bytes.CutPrefix(line, []byte(`{"sequence":`)); ok {
		end := skipDigits(rest, 0)
		if sequence, ok := parseDecimal(rest[:end]); ok && byteAt(rest, end) == ',' {
			return sequence
		}
	}
	if event, err := ParseEvent(line); err == nil {
		return event.Sequence
	}
	return otherwise
}
