//go:build tools

package main

import (
	"maps"
	"slices"
)

// A part is one block, or a loop of parts that starts with its head.
type part struct {
	head  *block
	inner []*part
	// blocks are all that it holds.
	blocks []*block
}

// nest writes the function with its jumps as direct branches, and its loops as loops.
//
// A block that is resumed within a loop is reached through the loop's start, which looks at the PC. So is the
// second entrance of a loop that has two. Each branch back to that start sets the PC to zero.
func (f *function) nest() []instruction {
	w := writer{function: f, way: map[*block][]instruction{}}
	parts := f.arrange(f.blocks, nil)
	// Should a block be resumed that was not thought to be, the module traps, which is "no verdict".
	trap := new(label)
	w.code = append(slices.Clone(f.before), open(opBlock, f.exit), open(opBlock, trap))
	w.sequence(parts, trap)
	return slices.Concat(w.code, []instruction{to(opEnd, trap), plain(opUnreachable), to(opEnd, f.exit)}, f.after)
}

// arrange orders blocks so that every jump among them goes forward, or back to head, or stays within a loop.
func (f *function) arrange(blocks []*block, head *block) (parts []*part) {
	partOf := f.cycles(blocks, head)
	waits, entrances := map[*part]int{}, map[*part][]*block{}
	leaving := func(b *block, visit func(*part, *block)) {
		for _, target := range f.targets(b) {
			if p := partOf[target]; p != nil && p != partOf[b] && target != head {
				visit(p, target)
			}
		}
	}
	entrances[partOf[f.blocks[0]]] = f.blocks[:1:1]
	for _, b := range blocks {
		leaving(b, func(p *part, target *block) { waits[p], entrances[p] = waits[p]+1, append(entrances[p], target) })
	}
	// Go's own order is kept where it can be.
	pending := slices.Clone(blocks)
	for len(pending) > 0 {
		next := head
		if len(parts) > 0 || head == nil {
			next = pending[slices.IndexFunc(pending, func(b *block) bool { return waits[partOf[b]] == 0 })]
		}
		p := partOf[next]
		parts, pending = append(parts, p), slices.DeleteFunc(pending, func(b *block) bool { return partOf[b] == p })
		for _, b := range p.blocks {
			leaving(b, func(later *part, _ *block) { waits[later]-- })
		}
		if p.head = append(entrances[p], next)[0]; len(p.blocks) > 1 || next != head && slices.Contains(f.targets(next), next) {
			for _, b := range entrances[p] {
				b.resumed = b.resumed || b != p.head
			}
			p.inner = f.arrange(p.blocks, p.head)
		}
	}
	return parts
}

// cycles puts blocks that can reach each other, other than through head, into one part. It is Tarjan's algorithm.
func (f *function) cycles(blocks []*block, head *block) map[*block]*part {
	partOf, place := map[*block]*part{}, map[*block]int{}
	for _, b := range blocks {
		partOf[b] = nil
	}
	var stack []*block
	var visit func(*block) int
	visit = func(b *block) (lowest int) {
		if at, seen := place[b]; seen {
			return at
		}
		lowest = len(stack)
		place[b], stack = lowest, append(stack, b)
		for _, target := range f.targets(b) {
			if done, within := partOf[target]; within && done == nil && target != head {
				lowest = min(lowest, visit(target))
			}
		}
		if lowest == place[b] {
			p := &part{blocks: slices.SortedFunc(slices.Values(stack[lowest:]), func(a, b *block) int { return a.index - b.index })}
			for _, member := range p.blocks {
				partOf[member] = p
			}
			stack = stack[:lowest]
		}
		return lowest
	}
	for _, b := range blocks {
		visit(b)
	}
	return partOf
}

type writer struct {
	*function
	code []instruction
	// way is how to jump to each block from the place being written.
	way map[*block][]instruction
}

// sequence writes parts, of which the first is entered unless the PC says otherwise. A PC that belongs to none goes to stray.
func (w *writer) sequence(parts []*part, stray *label) {
	starts, table := make([]*label, len(parts)), map[int]*label{}
	for i, p := range slices.Backward(parts) {
		starts[i] = new(label)
		w.code = append(w.code, open(opBlock, starts[i]))
		for _, b := range p.blocks {
			if b.resumed || stray != nil && b.index == 0 {
				for _, pc := range w.pcsOf(b) {
					table[pc] = starts[i]
				}
			}
			switch {
			case b != p.head:
				w.way[b] = append(setPC(w.pcsOf(b)[0]), to(opBr, starts[i]))
			case i > 0:
				w.way[b] = []instruction{to(opBr, starts[i])}
			}
		}
	}
	w.dispatch(table, starts[0], stray)
	for i, p := range parts {
		// Running off the end of a block is the branch to it.
		if last := w.code[len(w.code)-1]; last.op == opBr && last.labels[0] == starts[i] {
			w.code = w.code[:len(w.code)-1]
		}
		w.code = append(w.code, to(opEnd, starts[i]))
		if p.inner == nil {
			w.block(p.head)
		} else {
			w.loop(p)
		}
	}
}

func (w *writer) loop(p *part) {
	start := new(label)
	w.way[p.head] = []instruction{to(opBr, start)}
	if slices.ContainsFunc(p.blocks, func(b *block) bool { return b.resumed && b != p.head }) {
		w.way[p.head] = append(setPC(0), to(opBr, start))
	}
	w.code = append(w.code, open(opLoop, start))
	w.sequence(p.inner, nil)
	w.code = append(w.code, to(opEnd, start))
}

func (w *writer) block(b *block) {
	for _, in := range b.code {
		if in.op == opBr && w.byLabel[in.labels[0]] != nil {
			w.code = append(w.code, w.way[w.byLabel[in.labels[0]]]...)
		} else {
			w.code = append(w.code, in)
		}
	}
}

// dispatch branches by a PC that is not zero.
func (w *writer) dispatch(table map[int]*label, first, stray *label) {
	if stray == nil {
		stray = first
		maps.DeleteFunc(table, func(_ int, target *label) bool { return target == first })
	}
	pcs := slices.Sorted(maps.Keys(table))
	if len(pcs) == 0 {
		return
	}
	targets := slices.Repeat([]*label{stray}, pcs[len(pcs)-1]-pcs[0]+2)
	for _, pc := range pcs {
		targets[pc-pcs[0]] = table[pc]
	}
	resuming := new(label)
	w.code = append(w.code, onLocal(opLocalGet, localPC), open(opIf, resuming), onLocal(opLocalGet, localPC))
	if pcs[0] > 0 {
		w.code = append(w.code, constant(opI32Const, pcs[0]), plain(opI32Sub))
	}
	w.code = append(w.code, to(opBrTable, targets...), to(opEnd, resuming))
}

func (f *function) pcsOf(b *block) (pcs []int) {
	for pc, target := range f.byPC {
		if target == b {
			pcs = append(pcs, pc)
		}
	}
	return pcs
}

func setPC(pc int) []instruction {
	return []instruction{constant(opI32Const, pc), onLocal(opLocalSet, localPC)}
}

func dropUnusedBlocks(code []instruction) []instruction {
	unused := map[*label]bool{}
	for _, in := range code {
		switch in.op {
		case opBlock:
			unused[in.labels[0]] = true
		case opBr, opBrIf, opBrTable:
			for _, target := range in.labels {
				delete(unused, target)
			}
		}
	}
	return slices.DeleteFunc(code, func(in instruction) bool { return (in.op == opBlock || in.op == opEnd) && unused[in.labels[0]] })
}
