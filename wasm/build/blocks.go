//go:build tools

package main

import (
	"regexp"
	"slices"
)

// WebAssembly has no goto, so Go wraps each function in a dispatcher:
//
//	loop
//	  block block … block
//	    local.get PC; br_table …
//	  end  first basic block
//	  end  second basic block …
//	end
//
// Every jump is "i32.const N; local.set PC; br loop": an indirect branch, across which an engine cannot keep
// values in registers. The table also serves a goroutine that was put aside, and is now called again with a PC.

// The first locals of every Go function.
const (
	localPC = 0
	localSP = 1
)

// A function is the basic blocks of a dispatcher, and the code around it.
type function struct {
	before, after []instruction
	blocks        []*block
	// byPC is the dispatcher's table, and byLabel finds the target of a jump.
	byPC    []*block
	byLabel map[*label]*block
	// exit ends where after starts.
	exit *label
}

// A block is entered only at its start. It leaves by branches to the labels of blocks, and never runs off its end.
type block struct {
	label *label
	index int
	code  []instruction
	// resumed is set if the block can be entered by its PC.
	resumed bool
}

// split takes a function's dispatcher apart. It returns nil if there is none.
func split(code []instruction) *function {
	table := slices.IndexFunc(code, func(in instruction) bool { return in.op == opBrTable })
	if table < 2 || !code[table-1].is(opLocalGet, localPC) {
		return nil
	}
	f := &function{byLabel: map[*label]*block{}, exit: new(label)}
	start := table - 1
	for ; start > 0 && code[start-1].op == opBlock && slices.Contains(code[table].labels, code[start-1].labels[0]); start-- {
		b := &block{label: code[start-1].labels[0], index: len(f.blocks)}
		f.blocks, f.byLabel[b.label] = append(f.blocks, b), b
	}
	for _, target := range code[table].labels {
		f.byPC = append(f.byPC, f.byLabel[target])
	}
	var loop *label
	if start > 0 && code[start-1].op == opLoop {
		start--
		loop = code[start].labels[0]
	}
	rest := code[table+1:]
	for _, b := range f.blocks {
		if rest[0].op != opEnd || rest[0].labels[0] != b.label {
			panic("the dispatcher's blocks do not end in order")
		}
		rest = f.fill(b, rest[1:], loop)
	}
	if loop != nil {
		rest = rest[1:]
	}
	f.before, f.after = code[:start], rest
	return f
}

// fill gives b the code up to the next end, and returns the rest.
func (f *function) fill(b *block, code []instruction, loop *label) (rest []instruction) {
	var nesting int
	var called, readsRegisters bool
	for ; nesting > 0 || code[0].op != opEnd; code = code[1:] {
		switch in, n := code[0], len(b.code); {
		case in.opens():
			nesting++
		case in.op == opEnd:
			nesting--
		case in.op == opLocalGet:
			readsRegisters = readsRegisters || in.operand() > localSP
		case (in.op == opCall || in.op == opCallIndirect) && nesting == 0:
			// After a recover, a goroutine resumes just before the call that runs deferred functions.
			called, b.resumed = true, b.resumed || !readsRegisters
		case in.op == opBr && in.labels[0] == loop:
			if n < 2 || b.code[n-2].op != opI32Const || !b.code[n-1].is(opLocalSet, localPC) {
				panic("a jump to the dispatcher has no constant target")
			}
			b.code = append(b.code[:n-2], to(opBr, f.byPC[min(b.code[n-2].operand(), len(f.byPC)-1)].label))
			continue
		}
		b.code = append(b.code, code[0])
	}
	if n := len(b.code); n > 0 && slices.Contains([]byte{opBr, opReturn, opUnreachable}, b.code[n-1].op) {
		return code
	}
	next := f.exit
	if b.index+1 < len(f.blocks) {
		next, f.blocks[b.index+1].resumed = f.blocks[b.index+1].label, called
	}
	b.code = append(b.code, to(opBr, next))
	return code
}

// targets returns the blocks that b can jump to.
func (f *function) targets(b *block) (targets []*block) {
	for _, in := range b.code {
		if in.branches() && f.byLabel[in.labels[0]] != nil {
			targets = append(targets, f.byLabel[in.labels[0]])
		}
	}
	return targets
}

// These functions leave only by unwinding the stack.
var neverReturns = regexp.MustCompile(`^runtime\.(sigpanic|morestack(_noctxt)?|gopanic|goPanic\w+)$`)

// endAtPanics puts a trap after each call that never returns. An engine then has no registers to keep across it.
func endAtPanics(code []instruction, names map[int]string) (out []instruction) {
	for _, in := range code {
		out = append(out, in)
		if tail, ok := endsWith(out, opCall, opGlobalGet, opLocalSet, opBrIf); ok && neverReturns.MatchString(names[tail[0].operand()]) {
			out = append(out[:len(out)-3], in, plain(opUnreachable))
		}
	}
	return out
}
