package ledger

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// An entry is a member of an object. Lines are far shorter than 2 GiB.
type entry struct {
	// prefix is eight bytes of the key, filled up with zeros, as a number that sorts as they do.
	prefix uint64
	// The decoded key is in src or, if keyStart is negative, in keys at ^keyStart.
	keyStart, keySize int32
	// start and end bound the member in out, counted from the start of its object.
	start, end int32
}

// keepKey decodes the key src[from:to] into p.keys, and returns the fields of its entry.
func (p *parser) keepKey(from, to int) (keyStart, keySize int, prefix uint64) {
	if p.respelt {
		p.respell(from, to)
	}
	start := len(p.keys)
	p.keys = appendUnescaped(p.keys, p.src[from+1:to-1], utf8.AppendRune)
	return ^start, len(p.keys) - start, prefixOf(p.keys[start:])
}

func prefixOf(key []byte) uint64 {
	var padded [8]byte
	copy(padded[:], key)
	return binary.BigEndian.Uint64(padded[:])
}

func (p *parser) keyOf(e *entry) []byte {
	if e.keyStart < 0 {
		return p.keys[^e.keyStart:][:e.keySize]
	}
	return p.src[e.keyStart:][:e.keySize]
}

func (p *parser) compareKeys(a, b *entry) int { return bytes.Compare(p.keyOf(a), p.keyOf(b)) }

// sortObject puts in order the members of the object that starts at out[base]
// and closes at src[i]. It fails if two have the same key.
func (p *parser) sortObject(entries []entry, base, i int) bool {
	p.sortEntries(entries, 0)
	p.copyUpTo(i)
	p.moved = append(p.moved[:0], p.out[base:]...)
	moved, rest := p.moved, p.out[base+1:]
	for k := range entries {
		e := &entries[k]
		if k > 0 {
			if e.prefix == entries[k-1].prefix && p.compareKeys(&entries[k-1], e) == 0 {
				return false
			}
			rest[0], rest = ',', rest[1:]
		}
		rest = rest[copy(rest, moved[e.start:e.end]):]
	}
	return true
}

// sortEntries takes keys that share their first offset bytes, and whose prefixes
// hold the eight after. It is a radix sort, since slices.SortFunc took most of the time of a wide object.
func (p *parser) sortEntries(entries []entry, offset int) {
	const small, maxOffset = 24, 1 << 10
	if len(entries) <= small {
		p.insertionSort(entries)
		return
	}
	differing, shortest := uint64(0), entries[0].keySize
	for k := range entries {
		differing, shortest = differing|(entries[k].prefix^entries[0].prefix), min(shortest, entries[k].keySize)
	}
	switch {
	case differing != 0:
		p.distribute(entries, offset, max(bits.Len64(differing)-8, 0))
	case int(shortest) < offset+8 || offset > maxOffset:
		// Zeros in a prefix may be filling or part of a key, and recursion must end.
		slices.SortFunc(entries, func(a, b entry) int { return p.compareKeys(&a, &b) })
	default:
		offset += 8
		for k := range entries {
			entries[k].prefix = prefixOf(p.keyOf(&entries[k])[offset:])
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
			if before := &entries[j-1]; e.prefix > before.prefix || e.prefix == before.prefix && p.compareKeys(&e, before) >= 0 {
				break
			}
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}
