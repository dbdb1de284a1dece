package rawjson

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"runtime"
)

// SkipSpace returns the offset of the first byte from i on that is not white space.
func SkipSpace(text []byte, i int) int {
	for i < len(text) && isSpace(text[i]) {
		i++
	}
	return i
}

// TrimSpace cuts JSON's white space from both ends of text.
func TrimSpace(text []byte) []byte {
	for len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text[SkipSpace(text, 0):]
}

// SkipValue returns the offset after the value that starts at i.
func SkipValue(text []byte, i int) int {
	switch byteAt(text, i) {
	case '"':
		return skipString(text, i)
	case '{', '[':
		return skipContainer(text, i)
	}
	for i < len(text) && text[i] != ',' && text[i] != '}' && text[i] != ']' && !isSpace(text[i]) {
		i++
	}
	return i
}

func skipContainer(text []byte, i int) int {
	for depth := 0; i < len(text); {
		switch text[i] {
		case '"':
			i = skipString(text, i)
			continue
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		i++
		if depth == 0 {
			break
		}
	}
	return i
}

func skipString(text []byte, i int) int {
	for i++; i < len(text); i++ {
		if i = nextQuote(text, i); i == len(text) {
			break
		}
		escapes := 0
		for text[i-escapes-1] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return i + 1
		}
	}
	return len(text)
}

// nextQuote returns the end of text if there is none.
func nextQuote(text []byte, i int) int {
	const eachByte = 0x0101010101010101
	// Most strings end before a vector search would pay, and WebAssembly has none.
	for short := i + 16; i+8 <= len(text) && (i < short || runtime.GOARCH == "wasm"); i += 8 {
		w := binary.LittleEndian.Uint64(text[i:i+8]) ^ '"'*eachByte
		if quotes := (w - eachByte) &^ w & (0x80 * eachByte); quotes != 0 {
			return i + bits.TrailingZeros64(quotes)/8
		}
	}
	if at := bytes.IndexByte(text[i:], '"'); at >= 0 {
		return i + at
	}
	return len(text)
}

// Enter calls visit for each member or element of the object or array that starts at i,
// with its key in quotes (nil in an array) and the offset of its value. Visit returns the
// offset after that value, and Enter the offset after the whole.
func Enter(text []byte, i int, visit func(key []byte, at int) int) int {
	isObject := text[i] == '{'
	for {
		i = SkipSpace(text, i+1)
		if i == len(text) || text[i] == '}' || text[i] == ']' {
			break
		}
		var key []byte
		if isObject {
			end := SkipValue(text, i)
			key, i = text[i:end], SkipSpace(text, end)
			if byteAt(text, i) != ':' {
				break
			}
			i = SkipSpace(text, i+1)
		}
		i = SkipSpace(text, visit(key, i))
		if byteAt(text, i) != ',' {
			break
		}
	}
	return min(i+1, len(text))
}

// Members calls visit with each decoded key of an object, and the text of its value.
// It does nothing for any other value.
func Members(object []byte, visit func(key, value []byte)) {
	if byteAt(object, 0) == '{' {
		Enter(object, 0, func(key []byte, at int) int {
			end := SkipValue(object, at)
			visit(Unquote(key), object[at:end])
			return end
		})
	}
}

// Compact returns a value without the white space between its tokens: text itself, if it has none.
func Compact(text []byte) []byte {
	var compact []byte
	copied := 0
	for i := 0; i < len(text); {
		switch {
		case text[i] == '"':
			i = skipString(text, i)
		case isSpace(text[i]):
			if compact == nil {
				compact = make([]byte, 0, len(text))
			}
			compact = append(compact, text[copied:i]...)
			i = SkipSpace(text, i)
			copied = i
		default:
			i++
		}
	}
	if compact == nil {
		return text
	}
	return append(compact, text[copied:]...)
}
