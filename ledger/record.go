package ledger

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A record is a parsed line. Its slices point into the parser's buffers, and
// its strings are decoded.
type record struct {
	sequence                   uint64
	id, timestamp, kind, actor []byte
	prevHash, hash             []byte
	signature                  []byte // nil if absent or null
	legacy                     bool   // format 1
}

// A member is one of a record's names, numbered in written order.
type member uint8

const (
	memberSequence member = iota
	memberID
	memberTimestamp
	memberKind
	memberActor
	memberPayload
	memberPrevHash
	memberHash
	memberSignature
	memberVersion
	memberCount

	requiredMembers = 1<<memberSignature - 1
)

var memberNames = [memberCount]string{
	"sequence", "event_id", "timestamp", "event_type", "actor", "payload", "prev_hash", "event_hash", "signature", "hash_version",
}

// An opening is the text that writers put before a member's value, such as
// `,"actor":`, as two words and their masks.
type opening struct {
	text, mask [2]uint64
	size       int
}

// openings ends with one that matches nothing, to be guessed after the last member.
var openings = func() (all [memberCount + 1]opening) {
	for m, name := range memberNames {
		text := `,"` + name + `":`
		if m == int(memberSequence) {
			text = "{" + text[1:]
		}
		all[m].size = len(text)
		for i := range len(text) {
			all[m].text[i/8] |= uint64(text[i]) << (i % 8 * 8)
			all[m].mask[i/8] |= 0xff << (i % 8 * 8)
		}
	}
	all[memberCount].text[0] = 1
	return all
}()

func (o *opening) standsAt(src []byte, i int) bool {
	if i+16 > len(src) {
		return false
	}
	words := (*[16]byte)(src[i : i+16])
	return (binary.LittleEndian.Uint64(words[:8])&o.mask[0]^o.text[0])|(binary.LittleEndian.Uint64(words[8:])&o.mask[1]^o.text[1]) == 0
}

// line reads the record that starts at i, appends its canonical payload to
// p.out, and returns the index of the line's end.
func (p *parser) line(i int, r *record) int {
	src, seen := p.src, uint(0)
	r.signature, r.legacy = nil, true
	// Each member is first guessed to be the one that writers put next.
	for m := memberSequence; ; m++ {
		if o := &openings[m]; o.standsAt(src, i) {
			i = skipSpace(src, i+o.size)
		} else if i = skipSpace(src, i); byteAt(src, i) == '}' && seen != 0 {
			break
		} else if m, i = p.name(i, seen == 0); i == failed {
			return failed
		}
		if seen&(1<<m) != 0 {
			return p.fail(i, "member "+memberNames[m]+" is repeated")
		}
		seen |= 1 << m
		if i = p.memberValue(i, m, r); i == failed {
			return failed
		}
	}
	if missing := requiredMembers &^ seen; missing != 0 {
		return p.fail(i, "member "+memberNames[bits.TrailingZeros(missing)]+" is missing")
	}
	if i = skipMargin(src, i+1); byteAt(src, i) != '\n' {
		return p.fail(i, "text after the record")
	}
	return i
}

// name reads from the brace or comma before a member up to its value.
func (p *parser) name(i int, first bool) (member, int) {
	if first && byteAt(p.src, i) != '{' {
		return 0, p.fail(i, "expected a JSON object")
	}
	if !first && byteAt(p.src, i) != ',' {
		return 0, p.fail(i, "expected ',' or '}'")
	}
	if i = skipSpace(p.src, i+1); byteAt(p.src, i) != '"' {
		return 0, p.fail(i, "expected a member name in quotes")
	}
	name, next := p.text(i)
	if next == failed {
		return 0, failed
	}
	m := slices.IndexFunc(memberNames[:], func(known string) bool { return known == string(name) })
	if m < 0 {
		return 0, p.fail(i, "unknown member")
	}
	return member(m), p.colon(next)
}

func (p *parser) memberValue(i int, m member, r *record) int {
	var field *[]byte
	switch m {
	case memberSequence:
		return p.sequence(i, r)
	case memberPayload:
		return p.payload(i)
	case memberVersion:
		return p.version(i, r)
	case memberID:
		field = &r.id
	case memberTimestamp:
		field = &r.timestamp
	case memberKind:
		field = &r.kind
	case memberActor:
		field = &r.actor
	case memberPrevHash:
		field = &r.prevHash
	case memberHash:
		field = &r.hash
	default:
		if field = &r.signature; byteAt(p.src, i) == 'n' {
			return p.literal(i, "null")
		}
	}
	if byteAt(p.src, i) != '"' {
		return p.fail(i, "member "+memberNames[m]+" is not a string")
	}
	*field, i = p.text(i)
	return i
}

func (p *parser) sequence(i int, r *record) int {
	next := skipDigits(p.src, i)
	var ok bool
	if r.sequence, ok = parseDecimal(p.src[i:next]); !ok {
		return p.fail(i, "sequence is not a whole number below 2^64")
	}
	return next
}

func (p *parser) version(i int, r *record) int {
	c := byteAt(p.src, i)
	if c != '1' && c != '2' || byteAt(p.src, i+1)-'0' <= 9 {
		return p.fail(i, "hash_version is neither 1 nor 2")
	}
	r.legacy = c == '1'
	return i + 1
}
