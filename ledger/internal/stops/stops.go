// Package stops finds, with vector instructions, where the plain bytes of JSON strings end. It knows
// nothing of where strings start, and judges nothing: its caller reads the byte at each stop.
package stops

import (
	"encoding/binary"
	"math/bits"
)

// An Index has a bit for each byte of a text, twice over. Take a place inside a string that is within neither a
// character nor an escape. The bytes from there to the next stop are whole, valid characters that need no escape.
// The end of the text is a stop. The zero Index is empty.
type Index struct {
	// Plain stops at every backslash.
	Plain Bits
	// Escaped also passes over the escapes \" \\ \n \r \t and \f.
	Escaped Bits

	// edge holds a group at either end of the text, with zeros for what a kernel reads beyond.
	edge  [behind + groupSize + ahead]byte
	state state
}

// Bits has bit i%8 of byte i/8 set if byte i of the text is a stop.
type Bits []byte

// Near returns the first stop at or after i. It may return -1 instead if that is 56 bytes on or more, and does if b is empty.
func (b Bits) Near(i int) int {
	if at := uint(i) / 8; at+8 <= uint(len(b)) {
		if w := binary.LittleEndian.Uint64(b[at:at+8]) >> (uint(i) % 8); w != 0 {
			return i + bits.TrailingZeros64(w)
		}
	}
	return -1
}

// NoneIn64 reports whether there is no stop among the 64 bytes from i, all of which must be in the text.
func (b Bits) NoneIn64(i int) bool {
	nine, shift := (*[9]byte)(b[uint(i)/8:]), uint(i)%8
	return binary.LittleEndian.Uint64(nine[:])>>shift|uint64(nine[8])&(1<<shift-1) == 0
}

// Next returns the first stop at or after i, which must not be past the end of the text.
func (b Bits) Next(i int) int {
	at := uint(i) / 8
	w := binary.LittleEndian.Uint64(b[at:at+8]) >> (uint(i) % 8)
	for w == 0 {
		at += 8
		i, w = int(8*at), binary.LittleEndian.Uint64(b[at:at+8])
	}
	return i + bits.TrailingZeros64(w)
}

const (
	groupSize     = 256
	behind, ahead = 3, 1
)

// A Kernel is generated assembly for one kind of CPU.
type Kernel struct {
	Name string
	// mark writes the bits of whole groups. It checks no bounds, and reads some bytes behind and ahead of them.
	mark func(plain, escaped, text *byte, groups int, s *state)
}

// Best returns the fastest of [Kernels], or nil if there is none.
func Best() *Kernel {
	if len(Kernels) == 0 {
		return nil
	}
	return Kernels[0]
}

// A state passes from one group to the next.
type state struct {
	// carried is 1 if the next byte is escaped.
	carried uint64 //nolint:unused // the kernels use it
	// faults is all zero while the text is UTF-8.
	faults [64]byte
}

// Build makes x the index of text. It leaves x empty if there is no kernel, or if the text is not UTF-8.
func (x *Index) Build(k *Kernel, text []byte) {
	x.Plain, x.Escaped = x.Plain[:0], x.Escaped[:0]
	if k == nil {
		return
	}
	// The last word is only ever read along with the stop at the end of the text.
	size := (len(text)/groupSize+1)*groupSize/8 + 8
	if cap(x.Plain) < size {
		// The next text may well be longer.
		x.Plain, x.Escaped = make(Bits, 0, size+min(2*size, 32<<10)), make(Bits, 0, size+min(2*size, 32<<10))
	}
	plain, escaped := x.Plain[:size], x.Escaped[:size]
	x.state = state{}
	for start := 0; start <= len(text); {
		from, groups := &x.edge[behind], 1
		if inner := (len(text) - ahead - start) / groupSize; start > 0 && inner > 0 {
			from, groups = &text[start], inner
		} else {
			clear(x.edge[:])
			before := min(start, behind)
			copy(x.edge[behind-before:], text[start-before:])
		}
		k.mark(&plain[start/8], &escaped[start/8], from, groups, &x.state)
		start += groups * groupSize
	}
	if x.state.faults != [64]byte{} {
		size = 0
	}
	x.Plain, x.Escaped = plain[:size], escaped[:size]
}
