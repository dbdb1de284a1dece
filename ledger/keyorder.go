package ledger

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// An entry is a member of an object. With so few fields it is moved in registers, which spares a sort the stalls of overlapping copies.
type entry struct {
	// prefix is eight bytes of the key, filled up with zeros, as a number that sorts as they do.
	prefix uint64
	key    keyPlace
	// first and last are the member's pieces.
	first, last int32
}

// A keyPlace finds a decoded key in src or, if start is negative, in keys at ^start.
type keyPlace struct{ start, size int32 }

// keepKey decodes the key src[from:to] into p.keys.
func (p *parser) keepKey(from, to int) keyPlace {
	if p.respelt {
		p.respell(from, to)
	}
	start := len(p.keys)
	p.keys = appendUnescaped(p.keys, p.src[from+1:to-1], utf8.AppendRune)
	return keyPlace{int32(^start), int32(len(p.keys) - start)}
}

func prefixOf(key []byte) uint64 {
	var padded [8]byte
	copy(padded[:], key)
	return binary.BigEndian.Uint64(padded[:])
}

func (p *parser) keyOf(key keyPlace) []byte {
	if key.start < 0 {
		return p.keys[^key.start:][:key.size]
	}
	return p.src[key.start:][:key.size]
}

func (p *parser) compareKeys(a, b keyPlace) int { return bytes.Compare(p.keyOf(a), p.keyOf(b)) }

// sortObject links the pieces of the object that has just closed in the order of their keys. It fails if two are the same.
func (p *parser) sortObject(entries []entry) bool {
	pieces := p.pieces
	before, tail := entries[0].first-1, entries[0].first-1
	pieces[before+1].lead = ','
	if ranks := p.rank(entries); ranks != nil {
		for _, rank := range ranks {
			e := &entries[byte(rank)]
			pieces[tail].next, tail = e.first, e.last
		}
	} else {
		p.sortEntries(entries, 0)
		for k := range entries {
			e := &entries[k]
			if k > 0 && e.prefix == entries[k-1].prefix && p.compareKeys(entries[k-1].key, e.key) == 0 {
				return false
			}
			pieces[tail].next, tail = e.first, e.last
		}
	}
	pieces[tail].next = int32(len(pieces) - 1)
	pieces[pieces[before].next].lead = '{'
	return true
}

// fewEntries is how many are sorted by insertion.
const fewEntries = 24

// rank sorts a few entries without moving them: it returns their prefixes in order, each
// with the entry's index for a last byte. It returns nil if seven bytes do not tell the keys apart.
func (p *parser) rank(entries []entry) []uint64 {
	if len(entries) > fewEntries {
		return nil
	}
	ranks := p.ranks[:len(entries)]
	for k := range entries {
		rank, j := entries[k].prefix&^0xff|uint64(k), k
		for ; j > 0 && ranks[j-1] > rank; j-- {
			ranks[j] = ranks[j-1]
		}
		if j > 0 && ranks[j-1]^rank <= 0xff {
			return nil
		}
		ranks[j] = rank
	}
	return ranks
}

// sortEntries takes keys that share their first offset bytes, and whose prefixes
// hold the eight after. It is a radix sort, since slices.SortFunc took most of the time of a wide object.
func (p *parser) sortEntries(entries []entry, offset int) {
	const maxOffset = 1 << 10
	if len(entries) <= fewEntries {
		p.insertionSort(entries)
		return
	}
	differing, shortest := uint64(0), entries[0].key.size
	for k := range entries {
		differing, shortest = differing|(entries[k].prefix^entries[0].prefix), min(shortest, entries[k].key.size)
	}
	switch {
	case differing != 0:
		p.distribute(entries, offset, max(bits.Len64(differing)-8, 0))
	case int(shortest) < offset+8 || offset > maxOffset:
		// Zeros in a prefix may be filling or part of a key, and recursion must end.
		slices.SortFunc(entries, func(a, b entry) int { return p.compareKeys(a.key, b.key) })
	default:
		offset += 8
		for k := range entries {
			entries[k].prefix = prefixOf(p.keyOf(entries[k].key)[offset:])
		}
		p.sortEntries(entries, offset)
	}
}

// distribute sorts by the eight bits of the prefixes from shift up, and then each bucket.
func (p *parser) distribute(entries []entry, offset, shift int) {
	var places [256]int32
	for k := range entries {
		places[byte(entries[k].prefix>>shift)]++
	}
	next := int32(0)
	for bucket, size := range places {
		places[bucket], next = next, next+size
	}
	p.spare = append(p.spare[:0], entries...)
	for _, e := range p.spare {
		place := &places[byte(e.prefix>>shift)]
		entries[*place] = e
		*place++
	}
	start := int32(0)
	for _, end := range places {
		if end > start+1 {
			p.sortEntries(entries[start:end], offset)
		}
		start = end
	}
}

func (p *parser) insertionSort(entries []entry) {
	for k := 1; k < len(entries); k++ {
		e, j := entries[k], k
		for ; j > 0; j-- {
			if before := &entries[j-1]; e.prefix > before.prefix || e.prefix == before.prefix && p.compareKeys(e.key, before.key) >= 0 {
				break
			}
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}
