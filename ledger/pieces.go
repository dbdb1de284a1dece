package ledger

import "slices"

// A piece is a run of a payload's text that stays together when members are put in order. It starts at the
// brace or comma before a member, or at a closing brace, and ends where the next piece in the list starts.
//
// Sorting an object only links its pieces anew. The text is moved once, however deep the objects nest.
type piece struct {
	// start is counted in out from payloadAt, as if nothing were moved. Lines are far shorter than 2 GiB.
	start int32
	// next is the piece that follows in canonical order.
	next int32
	// lead is written in place of the first byte.
	lead byte
}

// maxPieces is how many may wait for the end of the payload. Past that, each object is moved as it closes.
const maxPieces = 1 << 14

// cut starts a piece at out[at], which is not written yet.
func (p *parser) cut(at int, lead byte) {
	p.pieces = append(p.pieces, piece{start: int32(at - p.payloadAt), next: int32(len(p.pieces) + 1), lead: lead})
}

// arrange writes the object that closes at src[i] in the order of its pieces, from first on, and drops them.
func (p *parser) arrange(first, i int) {
	pieces := p.pieces
	open, closing := pieces[first].start, int32(len(pieces)-1)
	base, size := p.payloadAt+int(open), int(pieces[closing].start-open)
	var text []byte
	if ahead := base - len(p.out); ahead >= 0 {
		// Nothing in the object is respelt, so its text is in src.
		if ahead > 0 {
			p.copyUpTo(p.copied + ahead)
		}
		text = p.src[p.copied:]
	} else {
		p.copyUpTo(i)
		p.moved = append(p.moved[:0], p.out[base:]...)
		text = p.moved[:cap(p.moved)]
	}
	p.out, p.copied = slices.Grow(p.out[:base], size+64)[:base+size], i
	rest := p.out[base : base+size+64]
	for k := pieces[first-1].next; k != closing; k = pieces[k].next {
		from, size := text[pieces[k].start-open:], int(pieces[k+1].start-pieces[k].start)
		if size <= 64 && len(from) >= 64 {
			copy64(rest, from)
		} else {
			copy(rest, from[:size])
		}
		rest[0], rest = pieces[k].lead, rest[size:]
	}
	pieces[first-1].next = int32(first)
	p.pieces = pieces[:first]
}
