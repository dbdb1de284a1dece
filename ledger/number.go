package ledger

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

// parseDecimal reads an unsigned 64-bit number that has no leading zero.
func parseDecimal(text []byte) (n uint64, ok bool) {
	const maxUint64 = "18446744073709551615"
	if len(text) == 0 || text[0] == '0' && len(text) > 1 ||
		len(text) > len(maxUint64) || len(text) == len(maxUint64) && string(text) > maxUint64 {
		return 0, false
	}
	return parseDigits(text)
}

// parseDigits takes no more digits than fit.
func parseDigits(text []byte) (n uint64, ok bool) {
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
