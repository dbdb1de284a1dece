package store

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/argus/argus/ledger"
)

const (
	recordStart   = `{"sequence":`
	byteOrderMark = "\uFEFF"
	blanks        = " \t\r\n"

	// firstTailWindow holds a typical record, so that one read is usually enough.
	firstTailWindow = 2048
	// maxFileName is the limit of common file systems, in bytes.
	maxFileName = 255
)

var (
	errForeignTail = errors.New("the file ends in text that is neither a record nor the start of one; is it a ledger, in UTF-8?")
	errLongTail    = fmt.Errorf("no whole line in the last %d MiB; is it a ledger?", ledger.MaxLineSize>>20)
)

// A tail is what an append must know about the end of a ledger.
type tail struct {
	length       int64  // of the file without torn
	torn         []byte // a record that a crash cut short
	lastLine     []byte // the last one before that which is not blank, if any
	unterminated bool   // the next record needs a line feed before it
}

// readTail reads backwards, so its cost does not grow with the file. The result points into buffer.
func readTail(file io.ReaderAt, size int64, buffer *[]byte) (tail, error) {
	for window := int64(firstTailWindow); window < 4*ledger.MaxLineSize; window *= 4 {
		start := max(0, size-window)
		*buffer = slices.Grow((*buffer)[:0], int(size-start))
		text := (*buffer)[:size-start]
		if _, err := file.ReadAt(text, start); err != nil {
			return tail{}, err
		}
		if start == 0 {
			return parseTail(bytes.TrimPrefix(text, []byte(byteOrderMark)), size)
		}
		// The window may start in mid-line.
		if _, lines, found := bytes.Cut(text, []byte("\n")); found {
			if end, err := parseTail(lines, size); err != nil || len(end.lastLine) > 0 {
				return end, err
			}
		}
	}
	return tail{}, errLongTail
}

// parseTail examines text, which runs from the start of a line to the end of a file
// of the given size.
func parseTail(text []byte, size int64) (tail, error) {
	end := tail{length: size}
	fragment := afterLastLineFeed(text)
	switch trimmed := bytes.Trim(fragment, blanks); {
	case len(trimmed) == 0 || isRecord(trimmed):
		end.unterminated = len(fragment) > 0
	case strings.HasPrefix(recordStart, string(fragment[:min(len(fragment), len(recordStart))])):
		end.torn = fragment
		end.length -= int64(len(fragment))
		text = text[:len(text)-len(fragment)]
	default:
		return tail{}, errForeignTail
	}
	end.lastLine = bytes.TrimLeft(afterLastLineFeed(bytes.TrimRight(text, blanks)), blanks)
	return end, nil
}

func afterLastLineFeed(text []byte) []byte { return text[bytes.LastIndexByte(text, '\n')+1:] }

func isRecord(line []byte) bool {
	_, err := ledger.ParseEvent(line)
	return err == nil
}

// sidecarPath names the file for a torn record, as the original writer does.
func sidecarPath(ledgerPath string, offset int64, now time.Time) string {
	directory, name := filepath.Split(ledgerPath)
	now = now.UTC()
	suffix := fmt.Sprintf(".torn-%d-%s%06dZ", offset, now.Format("20060102T150405"), now.Nanosecond()/1000)
	if len(name)+len(suffix) > maxFileName {
		digest := sha256.Sum256([]byte(name))
		suffix = fmt.Sprintf("~%x%s", digest[:8], suffix)
		for len(name)+len(suffix) > maxFileName {
			_, width := utf8.DecodeLastRuneInString(name)
			name = name[:len(name)-width]
		}
	}
	return directory + name + suffix
}
