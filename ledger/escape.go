package ledger

import (
	"bytes"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	hexDigits         = "0123456789abcdef"
	unicodeEscapeSize = len(`\u0000`)
)

// shortEscapes maps the letter of each two-byte escape of canonical JSON to its
// character, and escapeLetters maps it back.
var (
	shortEscapes  = [256]byte{'"': '"', '\\': '\\', 'b': '\b', 't': '\t', 'n': '\n', 'f': '\f', 'r': '\r'}
	escapeLetters = [utf8.RuneSelf]byte{'"': '"', '\\': '\\', '\b': 'b', '\t': 't', '\n': 'n', '\f': 'f', '\r': 'r'}
)

// scanLongEscape checks an escape that is not among shortEscapes.
func (p *parser) scanLongEscape(i int) int {
	if byteAt(p.src, i+1) == '/' {
		p.respelt = true
		return i + 2
	}
	r, next := unicodeEscape(p.src, i)
	switch {
	case r < 0:
		return p.fail(next, causeBadEscape)
	case r >= 0xd800 && r < 0xdc00:
		low, end := unicodeEscape(p.src, next)
		if low < 0 {
			return p.fail(end, causeSurrogate)
		}
		if low < 0xdc00 || low > 0xdfff {
			return p.fail(i, causeSurrogate)
		}
		next = end
	case utf16.IsSurrogate(r):
		return p.fail(i, causeSurrogate)
	}
	if r >= ' ' || escapeLetters[r] != 0 || p.src[next-1] != hexDigits[r&0xf] {
		p.respelt = true
	}
	return next
}

// unicodeEscape reads \uXXXX at i. If there is none it returns -1 and the index of the first wrong byte.
func unicodeEscape(src []byte, i int) (r rune, next int) {
	if byteAt(src, i) != '\\' {
		return -1, i
	}
	if byteAt(src, i+1) != 'u' {
		return -1, i + 1
	}
	for next = i + 2; next < i+unicodeEscapeSize; next++ {
		digit := hexValues[byteAt(src, next)]
		if digit == 0 {
			return -1, next
		}
		r = r<<4 | rune(digit-1)
	}
	return r, next
}

// hexValues holds each digit's value plus one, leaving zero for other bytes.
var hexValues = func() (values [256]byte) {
	for i := range byte(len(hexDigits)) {
		values[hexDigits[i]], values["0123456789ABCDEF"[i]] = i+1, i+1
	}
	return values
}()

// appendUnescaped copies the inside of a checked string, handing the character
// of each escape to write.
func appendUnescaped(dst, text []byte, write func([]byte, rune) []byte) []byte {
	for len(text) > 0 {
		if text[0] != '\\' {
			plain := bytes.IndexByte(text, '\\')
			if plain < 0 {
				break
			}
			dst, text = append(dst, text[:plain]...), text[plain:]
		}
		r, size := rune(shortEscapes[text[1]]), 2
		switch text[1] {
		case '/':
			r = '/'
		case 'u':
			if r, size = unicodeEscape(text, 0); utf16.IsSurrogate(r) {
				var low rune
				low, size = unicodeEscape(text, size)
				r = utf16.DecodeRune(r, low)
			}
		}
		dst, text = write(dst, r), text[size:]
	}
	return append(dst, text...)
}

// appendCanonicalRune writes one character of a string as canonical JSON does.
func appendCanonicalRune(dst []byte, r rune) []byte {
	switch {
	case r < utf8.RuneSelf && escapeLetters[r] != 0:
		return append(dst, '\\', escapeLetters[r])
	case r < ' ':
		return append(dst, '\\', 'u', '0', '0', hexDigits[r>>4], hexDigits[r&0xf])
	default:
		return utf8.AppendRune(dst, r)
	}
}

// appendQuoted writes a whole string as canonical JSON does.
func appendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	plain, i := 0, 0
	for i+8 <= len(text) && specialBytes(word(text[i:]))&highBits == 0 {
		i += 8
	}
	for ; i < len(text); i++ {
		if c := text[i]; c < ' ' || c == '"' || c == '\\' {
			dst = appendCanonicalRune(append(dst, text[plain:i]...), rune(c))
			plain = i + 1
		}
	}
	return append(append(dst, text[plain:]...), '"')
}
