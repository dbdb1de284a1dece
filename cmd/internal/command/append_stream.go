package command

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/argus/argus/ledger"
	"github.com/argus/argus/ledger/store"
)

// streamBufferSize is the most input that shares one sync, unless a line is longer.
const streamBufferSize = 256 << 10

// appendStream commits all the whole lines that have arrived, and only then waits for
// more: a fast producer gets large batches, and a slow one is answered at once.
func appendStream(writer *store.Writer, input io.Reader) error {
	arrivals := bufio.NewScanner(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	arrivals.Buffer(make([]byte, streamBufferSize), ledger.MaxLineSize)
	arrivals.Split(scanWholeLines)
	stream := entryStream{writer: writer}
	for arrivals.Scan() {
		if err := stream.commit(arrivals.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(arrivals.Err(), bufio.ErrTooLong) {
		return badLine(stream.line+1, fmt.Errorf("longer than the limit of %d MiB", ledger.MaxLineSize>>20))
	}
	return arrivals.Err()
}

func scanWholeLines(data []byte, atEOF bool) (int, []byte, error) {
	end := bytes.LastIndexByte(data, '\n') + 1
	if atEOF {
		end = len(data)
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

type entryStream struct {
	writer *store.Writer
	line   int // the last one read
}

// commit appends the entries of text, as far as its first bad line.
func (s *entryStream) commit(text []byte) error {
	var entries []ledger.Entry
	var lineOf []int
	var stop error
	for line := range bytes.Lines(text) {
		if s.line++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		entry, err := parseEntry(line)
		if err != nil {
			stop = badLine(s.line, err)
			break
		}
		entries, lineOf = append(entries, entry), append(lineOf, s.line)
	}
	err := acknowledge(s.writer.AppendBatch(entries))
	if refused, ok := errors.AsType[*store.EntryError](err); ok {
		stop = badLine(lineOf[refused.Index], refused.Err)
		err = acknowledge(s.writer.AppendBatch(entries[:refused.Index]))
	}
	return cmp.Or(err, stop)
}

func badLine(number int, cause error) error {
	return fmt.Errorf("standard input, line %d: %w; nothing was added from that line on", number, cause)
}

// parseEntry refuses unknown members: a misspelt payload must not be dropped in silence.
func parseEntry(line []byte) (ledger.Entry, error) {
	var members struct {
		Type    string         `json:"event_type"`
		Actor   string         `json:"actor"`
		ID      string         `json:"event_id"`
		Payload jsontext.Value `json:"payload"`
	}
	if err := json.Unmarshal(line, &members, json.RejectUnknownMembers(true)); err != nil {
		return ledger.Entry{}, explainEntry(err)
	}
	entry := ledger.Entry{Type: members.Type, Actor: members.Actor, ID: members.ID}
	if members.Payload != nil {
		entry.Payload = members.Payload
	}
	return entry, nil
}

func explainEntry(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fmt.Errorf("the member %.80q appears twice", syntax.JSONPointer)
		}
		return fmt.Errorf("not one JSON object on one line (column %d: %w)", syntax.ByteOffset+1, syntax.Err)
	}
	meaning, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok || meaning.JSONPointer == "":
		return errors.New("not a JSON object")
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("unknown member %.80q (expected event_type, actor, payload and event_id)", meaning.JSONPointer.LastToken())
	default:
		return fmt.Errorf("%s must be a string", meaning.JSONPointer.LastToken())
	}
}
