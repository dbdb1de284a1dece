package ledger

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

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
	// copied is the index in src up to which out is written.
	copied int
	// entries is a stack of the members of the open objects.
	entries []entry
	// keys backs the keys that had escapes.
	keys []byte
	// moved holds an object while its members are put in order.
	moved []byte
}

// An entry is a member of an object. Lines are far shorter than 2 GiB.
type entry struct {
	// prefix orders most keys without a look at their bytes.
	prefix uint64
	// The decoded key is in src or, if keyStart is negative, in keys at ^keyStart.
	keyStart, keySize int32
	// start and end bound the member in out, counted from the start of its object.
	start, end int32
}

func (p *parser) payload(i int) int {
	if byteAt(p.src, i) != '{' {
		return p.fail(i, "the payload is not an object")
	}
	p.copied, p.entries, p.keys = i, p.entries[:0], p.keys[:0]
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

// token moves on to the next token and returns its first byte.
func (p *parser) token(i int) (byte, int) {
	if c := byteAt(p.src, i); c > ' ' {
		return c, i
	}
	return p.dropSpace(i)
}

func (p *parser) dropSpace(i int) (byte, int) {
	next := skipSpace(p.src, i)
	p.leaveOut(i, next)
	return byteAt(p.src, next), next
}

func (p *parser) value(i, depth int) int {
	c, i := p.token(i)
	switch c {
	case '"':
		return p.canonicalString(i)
	case '{', '[':
		if depth == maxDepth {
			return p.fail(i, "the payload is nested more than 127 deep")
		}
		if c == '{' {
			return p.object(i, depth+1)
		}
		return p.array(i, depth+1)
	case 't':
		return p.literal(i, "true")
	case 'f':
		return p.literal(i, "false")
	case 'n':
		return p.literal(i, "null")
	default:
		return p.number(i)
	}
}

func (p *parser) canonicalString(i int) int {
	next := p.scanString(i)
	if p.respelt && next != failed {
		p.leaveOut(i, next)
		p.out = appendUnescaped(p.out, p.src[i:next], appendCanonicalRune)
	}
	return next
}

func (p *parser) array(i, depth int) int {
	c, i := p.token(i + 1)
	if c == ']' {
		return i + 1
	}
	for {
		if i = p.value(i, depth); i == failed {
			return failed
		}
		if c, i = p.token(i); c == ']' {
			return i + 1
		}
		if c != ',' {
			return p.fail(i, "expected ',' or ']'")
		}
		i++
	}
}

func (p *parser) object(open, depth int) int {
	first, base, sorted := len(p.entries), p.outIndex(open), true
	c, i := p.token(open + 1)
	if c == '}' {
		return i + 1
	}
	for {
		if c != '"' {
			return p.fail(i, "expected a key in quotes")
		}
		start := p.outIndex(i) - base
		if i = p.key(i); i == failed {
			return failed
		}
		last := len(p.entries) - 1
		if c, i = p.token(i); c != ':' {
			return p.fail(i, "expected ':'")
		}
		if i = p.value(i+1, depth); i == failed {
			return failed
		}
		p.entries[last].start, p.entries[last].end = int32(start), int32(p.outIndex(i)-base)
		sorted = sorted && (last == first || p.before(&p.entries[last-1], &p.entries[last]))
		if c, i = p.token(i); c != ',' {
			break
		}
		c, i = p.token(i + 1)
	}
	if c != '}' {
		return p.fail(i, "expected ',' or '}'")
	}
	if !sorted && !p.sortObject(p.entries[first:], base, i) {
		return p.fail(open, "a key is repeated in the object")
	}
	p.entries = p.entries[:first]
	return i + 1
}

// key reads a key and pushes its entry.
func (p *parser) key(i int) int {
	next := p.canonicalString(i)
	if next == failed {
		return failed
	}
	start, key := i+1, p.src[i+1:next-1]
	if p.escaped {
		start = ^len(p.keys)
		p.keys = appendUnescaped(p.keys, key, utf8.AppendRune)
		key = p.keys[^start:]
	}
	p.entries = append(p.entries, entry{prefix: keyPrefix(key), keyStart: int32(start), keySize: int32(len(key))})
	return next
}

// keyPrefix returns the first eight bytes, filled up with zeros, as a number that sorts as they do.
func keyPrefix(key []byte) uint64 {
	if cap(key) < 8 {
		var padded [8]byte
		copy(padded[:], key)
		return binary.BigEndian.Uint64(padded[:])
	}
	return binary.BigEndian.Uint64(key[:8]) &^ (^uint64(0) >> (8 * uint(len(key))))
}

func (p *parser) keyOf(e *entry) []byte {
	if e.keyStart < 0 {
		return p.keys[^e.keyStart:][:e.keySize]
	}
	return p.src[e.keyStart:][:e.keySize]
}

func (p *parser) before(a, b *entry) bool {
	return a.prefix < b.prefix || a.prefix == b.prefix && p.compareKeys(a, b) < 0
}

func (p *parser) compareKeys(a, b *entry) int { return bytes.Compare(p.keyOf(a), p.keyOf(b)) }

// sortObject puts in order the members of the object that starts at out[base]
// and closes at src[i]. It fails if two have the same key.
func (p *parser) sortObject(entries []entry, base, i int) bool {
	p.sortEntries(entries)
	p.copyUpTo(i)
	p.moved = append(p.moved[:0], p.out[base:]...)
	out := p.out[:base+1]
	for k := range entries {
		if k > 0 {
			if !p.before(&entries[k-1], &entries[k]) {
				return false
			}
			out = append(out, ',')
		}
		out = append(out, p.moved[entries[k].start:entries[k].end]...)
	}
	return true
}

func (p *parser) sortEntries(entries []entry) {
	// Most objects are small, and there the library's calls cost more than the sorting.
	const small = 12
	if len(entries) > small {
		slices.SortFunc(entries, func(a, b entry) int {
			if a.prefix != b.prefix {
				return cmp.Compare(a.prefix, b.prefix)
			}
			return p.compareKeys(&a, &b)
		})
		return
	}
	for k := 1; k < len(entries); k++ {
		for j := k; j > 0 && p.before(&entries[j], &entries[j-1]); j-- {
			entries[j], entries[j-1] = entries[j-1], entries[j]
		}
	}
}
