package lanes

// SumNested hashes inner, whose digest is a part of outer, and then outer, whose
// digest replaces its start. Both messages are spoilt. It serves a writer, which has
// only these two at a time: with two lanes, the start of outer costs nothing extra.
func (h *Hasher) SumNested(arena []byte, inner, outer Message) {
	h.sumNested(kernels, arena, inner, outer)
}

func (h *Hasher) sumNested(kernels []*kernel, arena []byte, inner, outer Message) {
	rest := outer.start + inner.blocks*blockSize
	if len(kernels) == 0 || kernels[len(kernels)-1].lanes != 2 || inner.Digest < rest || inner.blocks >= outer.blocks {
		h.sum(kernels, arena, []Message{inner})
		h.sum(kernels, arena, []Message{outer})
		return
	}
	// The kernels check no bounds.
	_, _, _ = arena[inner.start+inner.blocks*blockSize-1], arena[outer.start+outer.blocks*blockSize-1], arena[inner.Digest+digestSize-1]
	k := kernels[len(kernels)-1]
	h.at[0], h.at[1] = inner.start, outer.start
	k.compress(&h.running, &k.initial, &arena[0], &h.at, int(inner.blocks))
	// Each time, the lane that has no digest to give writes over text already read.
	h.to[0], h.to[1] = inner.Digest, outer.start
	k.emit(&h.running, &arena[0], &h.to)
	h.at[0], h.at[1] = rest, rest
	k.compress(&h.running, &h.running, &arena[0], &h.at, int(outer.blocks-inner.blocks))
	h.to[0] = inner.start
	k.emit(&h.running, &arena[0], &h.to)
}
