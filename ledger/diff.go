package ledger

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
)

// A Difference says where two copies of a ledger part.
type Difference struct {
	// Common counts the events, from the first, that are the same in both.
	Common uint64
	// Next is the line that follows those in each copy, or nil where the copy ends.
	Next [2]*Line
	// Members names what differs, in written order, if both lines are records.
	Members []string
	// Extra counts the further events of the longer copy, if the other just ends.
	Extra uint64
	// Withheld counts, for each copy, the common events whose payload it withholds and the other shows.
	Withheld [2]uint64
}

// Same reports whether the copies hold the same events.
func (d *Difference) Same() bool { return d.Next == [2]*Line{} }

// A CopyError is a failure to read one of the copies given to [Diff].
type CopyError struct {
	// Copy is 0 for the first and 1 for the second.
	Copy int
	Err  error
}

func (e *CopyError) Error() string { return fmt.Sprintf("copy %d: %v", e.Copy+1, e.Err) }

// Unwrap returns the cause.
func (e *CopyError) Unwrap() error { return e.Err }

// Diff reads two copies up to the first event in which they differ. Spelling is no
// difference: line ends, blank lines, a byte-order mark, spaces, escapes and the
// order of members. Nor is a withheld payload, if its digest is that of the other copy's.
// Diff checks no hash, so it cannot say which copy is right.
func Diff(first, second io.Reader) (*Difference, error) {
	var copies [2]copyReader
	for i, r := range []io.Reader{first, second} {
		copies[i] = copyReader{index: i, lineReader: newLineReader(r, 1, true)}
	}
	a, b := &copies[0], &copies[1]
	d := new(Difference)
	for ; ; d.Common++ {
		if err := cmp.Or(a.advance(), b.advance()); err != nil {
			return nil, err
		}
		if !a.present || !b.present || !a.sameEvent(b, d) {
			break
		}
	}
	for i := range copies {
		if err := copies[i].conclude(d, a.present != b.present); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// A copyReader stands at one line of a copy.
type copyReader struct {
	index int
	lineReader
	present bool

	parser parser
	record record
}

func (c *copyReader) advance() error {
	if c.present = c.lineReader.advance(); !c.present && c.err() != nil {
		return &CopyError{Copy: c.index, Err: c.err()}
	}
	return nil
}

func (c *copyReader) parse() (isRecord bool) {
	p := &c.parser
	p.src = c.line.Text
	p.out, p.decoded = p.out[:0], p.decoded[:0]
	return p.line(skipMargin(p.src, 0), &c.record) != failed
}

// sameEvent parses the lines only if their bytes differ, and then notes in d which members do.
func (c *copyReader) sameEvent(other *copyReader, d *Difference) bool {
	if bytes.Equal(trimMargins(c.line.Text), trimMargins(other.line.Text)) {
		return true
	}
	if !c.parse() || !other.parse() {
		return false
	}
	a, b := &c.record, &other.record
	for m, same := range [...]bool{
		memberSequence:  a.sequence == b.sequence,
		memberID:        bytes.Equal(a.id, b.id),
		memberTimestamp: bytes.Equal(a.timestamp, b.timestamp),
		memberKind:      bytes.Equal(a.kind, b.kind),
		memberActor:     bytes.Equal(a.actor, b.actor),
		memberPayload:   c.samePayload(other),
		memberPrevHash:  bytes.Equal(a.prevHash, b.prevHash),
		memberHash:      bytes.Equal(a.hash, b.hash),
		memberSignature: bytes.Equal(a.signature, b.signature),
		memberVersion:   a.legacy == b.legacy,
	} {
		if !same {
			d.Members = append(d.Members, memberNames[m])
		}
	}
	if d.Members == nil && (a.withheld == nil) != (b.withheld == nil) {
		d.Withheld[count(b.withheld != nil)]++
	}
	return d.Members == nil
}

// samePayload takes a withheld payload for the one that gives its digest.
func (c *copyReader) samePayload(other *copyReader) bool {
	if c.record.withheld == nil && other.record.withheld == nil {
		return bytes.Equal(c.parser.out, other.parser.out)
	}
	return bytes.Equal(digestOf(&c.record, c.parser.out), digestOf(&other.record, other.parser.out))
}

// conclude notes this copy's side of the parting.
func (c *copyReader) conclude(d *Difference, otherEnded bool) error {
	if !c.present {
		return nil
	}
	text := bytes.Clone(c.line.Text)
	d.Next[c.index] = &Line{Number: c.line.Number, Position: c.line.Position, Text: text}
	// A copy that was laid out anew may hold the very same events.
	_, err := ParseEvent(append(text, '\n'))
	if syntax, ok := errors.AsType[*SyntaxError](err); ok && syntax.Layout && c.line.Position == 1 {
		return &CopyError{Copy: c.index, Err: fmt.Errorf("%s, and a ledger has one record a line", syntax.Cause)}
	}
	if syntax, ok := errors.AsType[*SyntaxError](err); ok && syntax.Limit {
		return &CopyError{Copy: c.index, Err: fmt.Errorf("line %d: %w", c.line.Number, errLineTooCostly)}
	}
	for otherEnded && c.present {
		d.Extra++
		if err := c.advance(); err != nil {
			return err
		}
	}
	return nil
}

// trimMargins takes a line that is not blank.
func trimMargins(line []byte) []byte {
	end := len(line)
	for skipMargin(line, end-1) >= end {
		end--
	}
	return line[skipMargin(line, 0):end]
}
