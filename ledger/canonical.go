package ledger

import "math/bits"

// maxDepth is the deepest nesting that the original readers accept. The payload is level 1.
const maxDepth = 127

// AppendCanonical appends the canonical form of a payload, which is what gets
// hashed: no white space, keys sorted by their UTF-8 bytes, the fewest escapes,
// integers as they stand and floats as Python prints them. The payload must be
// one JSON object on one line. The error is a [*SyntaxError].
func AppendCanonical(dst, payload []byte) ([]byte, error) {
	p := parser{src: payload, canonicalState: canonicalState{out: dst}}
	i := p.payload(skipSpace(payload, 0))
	if i != failed {
		if i = skipSpace(payload, i); i == len(payload) {
			return p.out, nil
		}
		p.cause, p.faultAt = "text after the payload", i
	}
	return dst, &SyntaxError{Cause: p.cause, Column: p.faultAt + 1}
}

// canonicalState is the parser's output while it reads a payload. Text that is
// canonical already is copied in long runs, at best in one.
type canonicalState struct {
	out []byte
	// payloadAt is where the payload starts in out.
	payloadAt int
	// copied is the index in src up to which out is written.
	copied int
	// entries is a stack of the members of the open objects.
	entries []entry
	// keys backs the keys that had escapes.
	keys []byte
	// pieces starts with one that only links to the next.
	pieces []piece
	// moved holds an object while its pieces are put in order.
	moved []byte
	// spare is the other half of a radix sort.
	spare []entry
	ranks [fewEntries]uint64
}

func (p *parser) payload(i int) int {
	if byteAt(p.src, i) != '{' {
		return p.fail(i, "the payload is not an object")
	}
	p.copied, p.payloadAt = i, len(p.out)
	p.entries, p.keys = p.entries[:0], p.keys[:0]
	p.pieces = append(p.pieces[:0], piece{next: 1})
	if i = p.object(i, 1); i != failed {
		p.copyUpTo(i)
	}
	return i
}

func (p *parser) copyUpTo(i int) {
	p.out = append(p.out, p.src[p.copied:i]...)
	p.copied = i
}

// leaveOut keeps src[from:to] out of the output, for the caller to respell or drop.
func (p *parser) leaveOut(from, to int) {
	p.copyUpTo(from)
	p.copied = to
}

// outIndex is where src[i] lands in out.
func (p *parser) outIndex(i int) int { return len(p.out) + i - p.copied }

// dropSpace moves on to the next token.
func (p *parser) dropSpace(i int) int {
	next := skipSpace(p.src, i)
	if next > i {
		p.leaveOut(i, next)
	}
	return next
}

// seek moves on to the next token, which must be one of two bytes. Callers look
// for the usual byte themselves first, since stored payloads seldom have spaces.
func (p *parser) seek(i int, either, or byte, cause string) int {
	if i = p.dropSpace(i); byteAt(p.src, i) != either && byteAt(p.src, i) != or {
		return p.fail(i, cause)
	}
	return i
}

func (p *parser) value(i, depth int) int {
	switch c := byteAt(p.src, i); {
	case c == '"':
		next := i + 1
		if len(p.stops.Escaped) > 0 {
			if next = p.stops.Escaped.Next(next); byteAt(p.src, next) == '"' {
				return next + 1
			}
		}
		return p.text(i, next)
	case c-'0' <= 9:
		return p.number(i)
	case (c == '{' || c == '[') && depth == maxDepth:
		return p.fail(i, "the payload is nested more than 127 deep")
	case c == '{':
		return p.object(i, depth+1)
	case c == '[':
		return p.array(i, depth+1)
	case c == 't':
		return p.literal(i, "true")
	case c == 'f':
		return p.literal(i, "false")
	case c == 'n':
		return p.literal(i, "null")
	case c == ' ' || c == '\t':
		return p.value(p.dropSpace(i), depth)
	default:
		return p.number(i)
	}
}

// text reads on from src[i] in the string that opens at quote.
func (p *parser) text(quote, i int) int {
	if i = p.scanStringFrom(i, p.stops.Escaped); p.respelt && i != failed {
		p.respell(quote, i)
	}
	return i
}

// respell writes the string src[from:to] with canonical escapes.
func (p *parser) respell(from, to int) {
	p.leaveOut(from, to)
	p.out = appendUnescaped(p.out, p.src[from:to], appendCanonicalRune)
}

func (p *parser) array(i, depth int) int {
	src := p.src
	if i = p.dropSpace(i + 1); byteAt(src, i) == ']' {
		return i + 1
	}
	for ; ; i++ {
		if i = p.value(i, depth); i == failed {
			return failed
		}
		if byteAt(src, i) == ',' {
			continue
		}
		if i = p.seek(i, ',', ']', "expected ',' or ']'"); i == failed {
			return failed
		}
		if src[i] == ']' {
			return i + 1
		}
	}
}

// object reads the usual member without a call, which costs WebAssembly as much as the reading does.
func (p *parser) object(open, depth int) int {
	src, sorted := p.src, true
	first, firstPiece := len(p.entries), len(p.pieces)
	i, previous := open+1, uint64(0)
	if byteAt(src, i) != '"' {
		if i = p.dropSpace(i); byteAt(src, i) == '}' {
			return i + 1
		}
	}
	for lead := byte('{'); ; lead, i = ',', i+1 {
		p.cut(p.outIndex(i)-1, lead)
		e, quote := entry{first: int32(len(p.pieces) - 1)}, i
		end := p.stops.Plain.Near(i + 1)
		if uint(end) < uint(len(src)) && len(src)-end > 8 && src[i] == '"' && src[end] == '"' && src[end+1] == ':' {
			e.key = keyPlace{int32(i + 1), int32(end - i - 1)}
			e.prefix = bits.ReverseBytes64(word(src[i+1:i+9])) &^ (^uint64(0) >> (8 * uint(e.key.size)))
			i = end + 2
		} else if e.key, e.prefix, i = p.key(i); i == failed {
			return failed
		}
		if byteAt(src, i) != '"' || len(p.stops.Escaped) == 0 {
			i = p.value(i, depth)
		} else if end = p.stops.Escaped.Next(i + 1); byteAt(src, end) == '"' {
			i = end + 1
		} else {
			i = p.text(i, end)
		}
		if i == failed {
			return failed
		}
		last := len(p.entries)
		if last == maxOpenMembers {
			return p.fail(skipSpace(src, quote), causeTooCostly)
		}
		if e.prefix <= previous && last > first {
			sorted = sorted && e.prefix == previous && p.compareKeys(p.entries[last-1].key, e.key) < 0
		}
		e.last, previous = int32(len(p.pieces)-1), e.prefix
		p.entries = append(p.entries, e)
		if byteAt(src, i) == ',' {
			continue
		}
		if byteAt(src, i) != '}' {
			if i = p.seek(i, ',', '}', "expected ',' or '}'"); i == failed {
				return failed
			}
		}
		if src[i] == '}' {
			break
		}
	}
	entries := p.entries[first:]
	p.entries = p.entries[:first]
	if sorted && len(p.pieces) == firstPiece+len(entries) {
		p.pieces = p.pieces[:firstPiece]
		return i + 1
	}
	p.cut(p.outIndex(i), '}')
	if !sorted && !p.sortObject(entries) {
		return p.fail(open, "a key is repeated in the object")
	}
	if depth == 1 || len(p.pieces) > maxPieces {
		p.arrange(firstPiece, i)
	}
	return i + 1
}

// key reads a member of an object up to its value.
func (p *parser) key(i int) (key keyPlace, prefix uint64, next int) {
	if i = p.seek(i, '"', '"', "expected a key in quotes"); i == failed {
		return key, 0, failed
	}
	if next = p.scanString(i); next == failed {
		return key, 0, failed
	}
	key = keyPlace{int32(i + 1), int32(next - i - 2)}
	if p.escaped {
		key = p.keepKey(i, next)
	}
	if next = p.seek(next, ':', ':', "expected ':'"); next == failed {
		return key, 0, failed
	}
	return key, prefixOf(p.keyOf(key)), next + 1
}
