package ledger

import (
	"bytes"
	"math"
	"strconv"
)

// maxIntegerDigits is Python's limit on converting an integer to or from text.
const maxIntegerDigits = 4300

const causeBadNumber = "invalid number"

// number reads a number of a payload. An integer never passes through a machine number.
func (p *parser) number(start int) int {
	src, digits := p.src, start
	if byteAt(src, digits) == '-' {
		digits++
	}
	i := skipDigits(src, digits)
	switch c := byteAt(src, i); {
	case i == start:
		return p.fail(i, "expected a value")
	case i == digits || src[digits] == '0' && i > digits+1:
		return p.fail(digits, causeBadNumber)
	case c == '.' || c|0x20 == 'e':
		return p.float(start, i)
	case i == len(src):
		return p.fail(i, causeEndsEarly) // "-0" may have been going on to a fraction
	case digits > start && src[digits] == '0':
		return p.fail(start, "the integer -0 has no canonical form")
	case i-digits > maxIntegerDigits:
		return p.fail(start, "an integer has more than 4300 digits")
	default:
		return i
	}
}

// float reads on from the end of a float's whole part, at i.
func (p *parser) float(start, i int) int {
	src := p.src
	if src[i] == '.' {
		fraction := i + 1
		if i = skipDigits(src, fraction); i == fraction {
			return p.fail(i, causeBadNumber)
		}
	}
	if byteAt(src, i)|0x20 == 'e' {
		exponent := i + 1
		if c := byteAt(src, exponent); c == '+' || c == '-' {
			exponent++
		}
		if i = skipDigits(src, exponent); i == exponent {
			return p.fail(i, causeBadNumber)
		}
	} else if isCanonicalDecimal(src[start:i]) {
		return i
	}
	value, err := parseFloat(src[start:i])
	if err != nil {
		return p.fail(start, "a float is too large")
	}
	p.leaveOut(start, i)
	p.out = appendFloat(p.out, value)
	return i
}

// isCanonicalDecimal spots plain decimals that would be printed as they stand:
// a double gives back any 15 digits, so only spare zeros or a tiny value could differ.
func isCanonicalDecimal(token []byte) bool {
	token = bytes.TrimPrefix(token, []byte("-"))
	last := len(token) - 1
	return len(token) <= len("0.")+14 && (token[last] != '0' || token[last-1] == '.') && !bytes.HasPrefix(token, []byte("0.0000"))
}

// parseFloat rounds a token to the nearest double. strconv alone can misplace
// the point in a token of hundreds of digits, so a long one is first rewritten
// as 0.DIGITSeEXPONENT, with no leading zeros.
func parseFloat(token []byte) (float64, error) {
	const safeLength = 32 // also the most that converts to a string without allocating
	if len(token) <= safeLength {
		return strconv.ParseFloat(string(token), 64)
	}
	sign, exponent := "", int64(0)
	if token[0] == '-' {
		sign, token = "-", token[1:]
	}
	if e := bytes.IndexAny(token, "eE"); e >= 0 {
		// Out of range, ParseInt gives the nearest limit, which no line is long enough to offset.
		exponent, _ = strconv.ParseInt(string(token[e+1:]), 10, 32)
		token = token[:e]
	}
	whole, fraction, _ := bytes.Cut(token, []byte("."))
	digits := bytes.TrimLeft(bytes.Join([][]byte{whole, fraction}, nil), "0")
	exponent += int64(len(digits) - len(fraction))
	return strconv.ParseFloat(sign+"0."+string(digits)+"0e"+strconv.FormatInt(exponent, 10), 64)
}

// appendFloat prints as Python's repr does, since Python wrote the hashes.
func appendFloat(dst []byte, value float64) []byte {
	if size := math.Abs(value); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.AppendFloat(dst, value, 'e', -1, 64)
	}
	dst = strconv.AppendFloat(dst, value, 'f', -1, 64)
	if value == math.Trunc(value) {
		dst = append(dst, ".0"...)
	}
	return dst
}

// parseDecimal reads an unsigned 64-bit number that has no leading zero.
func parseDecimal(text []byte) (n uint64, ok bool) {
	const maxUint64 = "18446744073709551615"
	if len(text) == 0 || text[0] == '0' && len(text) > 1 ||
		len(text) > len(maxUint64) || len(text) == len(maxUint64) && string(text) > maxUint64 {
		return 0, false
	}
	for ; len(text) >= 8; text = text[8:] {
		digits := word(text) - '0'*eachByte
		if (digits|(digits+0x76*eachByte))&highBits != 0 {
			return 0, false
		}
		// Each step joins neighbouring digits, then pairs, then fours.
		digits = (digits * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
		digits = (digits * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
		n = n*1e8 + digits*(10000<<32+1)>>32
	}
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + uint64(c-'0')
	}
	return n, true
}
