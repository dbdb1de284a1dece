package inspect

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/argus/argus/ledger/record"
)

// A phrase is text to be found in a payload.
type phrase struct {
	folded []byte
	// rough is set for plain ASCII, which can be ruled out without decoding the payload.
	rough []byte
}

func parsePhrases(text string) (phrases []phrase, err error) {
	parts := strings.Split(text, `"`)
	for i, part := range parts {
		found := strings.Fields(part)
		if i%2 == 1 && part != "" {
			found = []string{part}
		}
		for _, word := range found {
			p := phrase{folded: appendFolded(nil, []byte(word), false)}
			if neverEscaped(p.folded) && len(word) == utf8.RuneCountInString(word) {
				p.rough = appendRough(nil, p.folded)
			}
			phrases = append(phrases, p)
		}
	}
	if len(parts)%2 == 0 || phrases == nil {
		return nil, malformed("text", text, `is no search: write words, or a phrase between two quotes, such as 'refund "order 17"'`)
	}
	return phrases, nil
}

// search looks for the filter's phrases in the keys and values of an event.
func (m *matcher) search(e *entry) match {
	if e.isHidden() {
		return undecided
	}
	m.text = e.value().Append(m.text[:0])
	m.folded = appendRough(m.folded[:0], m.text)
	plainlyThere := true
	for _, p := range m.phrases {
		at := bytes.Index(m.folded, p.rough)
		if at < 0 && e.spellsOut(m.text) {
			return missed
		}
		plainlyThere = plainlyThere && at >= 0 && p.standsAt(m.text, at)
	}
	if plainlyThere {
		return matched
	}
	m.folded = appendFolded(m.folded[:0], m.text, e.value().Form != record.Text)
	for _, p := range m.phrases {
		if !bytes.Contains(m.folded, p.folded) {
			return missed
		}
	}
	return matched
}

// standsAt reports whether a rough match is a true one, and no part of an escape.
func (p *phrase) standsAt(text []byte, at int) bool {
	before := text[max(at-len(`\u000`), 0):at]
	return p.rough != nil && bytes.EqualFold(text[at:at+len(p.rough)], p.folded) && bytes.IndexByte(before, '\\') < 0
}

// appendRough appends text with the bit set that makes a letter lower case, in every byte.
func appendRough(dst, text []byte) []byte {
	dst = append(dst, text...)
	rest := dst[len(dst)-len(text):]
	for ; len(rest) >= 8; rest = rest[8:] {
		binary.LittleEndian.PutUint64(rest, binary.LittleEndian.Uint64(rest)|0x2020202020202020)
	}
	for i := range rest {
		rest[i] |= 0x20
	}
	return dst
}

// appendFolded appends text in lower case and, if it is JSON, with its escapes decoded. No other letter becomes an ASCII one.
func appendFolded(dst, text []byte, isJSON bool) []byte {
	for len(text) > 0 {
		if len(text) >= 8 {
			lower, plain := foldWord(binary.LittleEndian.Uint64(text))
			dst, text = binary.LittleEndian.AppendUint64(dst, lower)[:len(dst)+plain], text[plain:]
			if plain == 8 {
				continue
			}
		}
		r, size := rune(text[0]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(text)
		} else if r == '\\' && isJSON {
			r, size = decodeEscape(text)
		}
		if lower := unicode.ToLower(r); r < utf8.RuneSelf || lower >= utf8.RuneSelf {
			r = lower
		}
		dst, text = utf8.AppendRune(dst, r), text[size:]
	}
	return dst
}

// foldWord puts eight bytes in lower case, as far as they are ASCII and no backslash, and counts those.
func foldWord(w uint64) (lower uint64, plain int) {
	const eachByte, highBits = 0x0101010101010101, 0x8080808080808080
	upper := (w + (0x80-'A')*eachByte) &^ (w + (0x7f-'Z')*eachByte) & highBits
	return w | upper>>2, bits.TrailingZeros64((w|((w^'\\'*eachByte)-eachByte))&highBits) / 8
}

// decodeEscape reads the escape that starts a rest of valid JSON.
func decodeEscape(text []byte) (r rune, size int) {
	const long = len(`\u0000`)
	unit := func(at int) rune {
		value, _ := strconv.ParseUint(string(text[at+2:at+long]), 16, 16)
		return rune(value)
	}
	if i := strings.IndexByte("bfnrt", text[1]); i >= 0 {
		return rune("\b\f\n\r\t"[i]), 2
	}
	if text[1] != 'u' {
		return rune(text[1]), 2
	}
	if bytes.HasPrefix(text[long:], []byte(`\u`)) {
		if pair := utf16.DecodeRune(unit(0), unit(long)); pair != utf8.RuneError {
			return pair, 2 * long
		}
	}
	return unit(0), long
}
