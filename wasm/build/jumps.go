//go:build tools

package main

import "slices"

// WebAssembly has no goto, so Go wraps each function in a dispatcher:
//
//	loop
//	  block block … block
//	    local.get PC; br_table …
//	  end  first basic block
//	  end  second basic block …
//	end
//
// Every jump is "i32.const N; local.set PC; br loop": an indirect branch, across
// which an engine cannot keep values in registers. But the block that a forward
// jump wants is still open, so a plain br reaches it. The table then needs only
// the targets of backward jumps, and the places where a goroutine resumes.

// The first locals of every Go function.
const (
	localPC = 0
	localSP = 1
)

// straighten returns the function with its forward jumps made direct.
func straighten(code []instruction) []instruction {
	loop := slices.IndexFunc(code, func(in instruction) bool { return in.op == opLoop })
	table := loop + 2 + slices.IndexFunc(code[loop+1:], func(in instruction) bool { return in.op != opBlock })
	if loop < 0 || table < loop+3 || code[table].op != opBrTable || !code[table-1].is(opLocalGet, localPC) {
		return code
	}
	d := dispatcher{loop: code[loop].labels[0], table: code[table].labels, open: map[*label]bool{}, needed: map[*label]bool{}}
	for _, block := range code[loop+1 : table-1] {
		d.open[block.labels[0]] = true
	}
	body := d.redirect(code[table+1:])

	// Should this reasoning ever be wrong, the module traps, which is "no verdict".
	trap := &label{}
	targets := slices.Clone(d.table)
	for pc, target := range targets {
		if target != d.table[0] && !d.needed[target] {
			targets[pc] = trap
		}
	}
	head := []instruction{
		{op: opBlock, immediates: cursor{noResult}, labels: []*label{trap}},
		code[table-1], {op: opBrTable, labels: targets},
		{op: opEnd, labels: []*label{trap}}, {op: opUnreachable},
	}
	return dropUnusedBlocks(slices.Concat(code[:table-1], head, body))
}

func (in instruction) is(op byte, operand int) bool { return in.op == op && in.operand() == operand }

type dispatcher struct {
	loop *label
	// table maps a PC to the block whose end starts that basic block.
	table []*label
	// open holds the blocks whose ends lie ahead, and needed those that the table must still reach.
	open, needed map[*label]bool
}

func (d *dispatcher) redirect(body []instruction) (out []instruction) {
	var current *label
	// Of the basic block so far: how deep in blocks of its own, whether it made a call there, and whether it relies on registers.
	var nesting int
	var called, readsRegisters bool
	for _, in := range body {
		switch n := len(out); {
		case in.op == opEnd && d.open[in.labels[0]]:
			current = in.labels[0]
			delete(d.open, current)
			d.needed[current] = called // a goroutine resumes after a call
			called, readsRegisters = false, false
		case in.op == opBlock || in.op == opLoop || in.op == opIf:
			nesting++
		case in.op == opEnd:
			nesting--
		case in.op == opLocalGet:
			readsRegisters = readsRegisters || in.operand() > localSP
		case (in.op == opCall || in.op == opCallIndirect) && nesting == 0:
			// After a recover, it resumes just before the call that runs deferred functions.
			called, d.needed[current] = true, d.needed[current] || !readsRegisters
		case in.op == opBr && in.labels[0] == d.loop:
			if n < 2 || out[n-2].op != opI32Const || !out[n-1].is(opLocalSet, localPC) {
				panic("a jump to the dispatcher has no constant target")
			}
			if target := d.table[min(out[n-2].operand(), len(d.table)-1)]; d.open[target] {
				out, in.labels = out[:n-2], []*label{target}
			} else {
				d.needed[target] = true
			}
		}
		out = foldIf(append(out, in))
	}
	return out
}

// foldIf turns a closing "if; br; end" into br_if.
func foldIf(code []instruction) []instruction {
	n := len(code)
	if n < 3 || code[n-1].op != opEnd || code[n-2].op != opBr || code[n-3].op != opIf || code[n-2].labels[0] == code[n-3].labels[0] {
		return code
	}
	return append(code[:n-3], instruction{op: opBrIf, labels: code[n-2].labels})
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
