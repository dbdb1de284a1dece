//go:build tools

package main

import "slices"

// A localSet has a bit for each local that may yet be read. Those past the last bit always may.
type localSet uint64

func (s localSet) has(local int) bool { return local <= localSP || local >= 64 || s>>local&1 != 0 }

// dropCopies leaves a value on the stack, where it is put into a local only to be read back once.
func (f *function) dropCopies() {
	for _, b := range f.blocks {
		if slices.ContainsFunc(b.code, func(in instruction) bool { return in.op == opLoop || in.op == opBrTable }) {
			return // assembly
		}
	}
	read := map[*label]localSet{}
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(f.blocks) {
			live := walkBack(b, read, func(int, localSet) {})
			read[b.label], changed = live, changed || live != read[b.label]
		}
	}
	for _, b := range f.blocks {
		dropped := map[int]bool{}
		walkBack(b, read, func(i int, after localSet) {
			if in := b.code[i]; in.op == opLocalGet && i > 0 && b.code[i-1].is(opLocalSet, in.operand()) && !after.has(in.operand()) {
				dropped[i-1], dropped[i] = true, true
			}
		})
		i := -1
		b.code = slices.DeleteFunc(b.code, func(instruction) bool { i++; return dropped[i] })
	}
}

// walkBack visits each instruction with the locals that may be read after it, and returns those for the block's start.
func walkBack(b *block, read map[*label]localSet, visit func(i int, after localSet)) (live localSet) {
	nesting := 0
	for i, in := range slices.Backward(b.code) {
		visit(i, live)
		switch {
		case in.op == opEnd:
			nesting++
		case in.opens():
			nesting--
		case in.branches():
			live |= read[in.labels[0]]
		case in.op == opLocalGet:
			live |= 1 << in.operand()
		case (in.op == opLocalSet || in.op == opLocalTee) && nesting == 0:
			live &^= 1 << in.operand()
		}
	}
	return live
}
