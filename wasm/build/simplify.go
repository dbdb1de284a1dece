//go:build tools

package main

import "slices"

// simplify replaces short runs of instructions by shorter ones that do the same.
func simplify(code []instruction) (out []instruction) {
	for _, in := range code {
		out = append(out, in)
		for size := 0; size != len(out); {
			size = len(out)
			out = foldOffset(foldCondition(out))
		}
	}
	return out
}

// endsWith returns the last instructions, if they have these opcodes.
func endsWith(code []instruction, ops ...byte) (tail []instruction, ok bool) {
	tail = code[max(len(code)-len(ops), 0):]
	return tail, slices.EqualFunc(tail, ops, func(in instruction, op byte) bool { return in.op == op })
}

// opposites pairs the comparisons of integers: equal and unequal, less and at least, greater and at most.
var opposites = func() (all [256]byte) {
	for _, equal := range []byte{opI32Eqz + 1, opI64Eqz + 1} {
		for _, pair := range [][2]byte{{0, 1}, {2, 8}, {3, 9}, {4, 6}, {5, 7}} {
			all[equal+pair[0]], all[equal+pair[1]] = equal+pair[1], equal+pair[0]
		}
	}
	return all
}()

// foldCondition undoes the detours of a truth value: Go widens it to 64 bits, and negates it to branch.
func foldCondition(code []instruction) []instruction {
	n := len(code)
	if n < 3 {
		return code
	}
	switch a, b, c := code[n-3], code[n-2], code[n-1]; {
	case b.op == opExtendU && c.op == opWrap:
		return code[:n-2]
	case b.op == opExtendU && c.op == opI64Eqz:
		return append(code[:n-2], plain(opI32Eqz))
	case opposites[b.op] != 0 && c.op == opI32Eqz:
		return append(code[:n-2], plain(opposites[b.op]))
	case b.op == opI64Eqz && c.op == opI32Eqz:
		return append(code[:n-2], constant(opI64Const, 0), plain(opI64Ne))
	case a.op == opI32Eqz && b.op == opI32Eqz && (c.op == opIf || c.op == opBrIf || c.op == opSelect):
		return append(code[:n-3], c)
	case a.op == opIf && b.op == opBr && c.op == opEnd && b.labels[0] != a.labels[0]:
		return append(code[:n-3], to(opBrIf, b.labels[0]))
	default:
		return code
	}
}

// foldOffset makes SP+N, worked out in 64 bits, the offset of the load or store that uses it.
func foldOffset(code []instruction) []instruction {
	last := len(code) - 1
	end := addressEnd(code)
	sum, ok := endsWith(code[:end], opLocalGet, opExtendU, opI64Const, opI64Add, opWrap)
	if !ok || sum[0].operand() != localSP || sum[2].isNegative() {
		return code
	}
	alignment, offset := code[last].access()
	code[last] = access(code[last].op, alignment, offset+sum[2].operand())
	return slices.Delete(code, end-len(sum)+1, end)
}

// addressEnd returns the index after the instruction that yields the address of the last one. It is 0 unless
// that is a load, or a store of plain arithmetic.
func addressEnd(code []instruction) int {
	end := len(code) - 1
	if code[end].isLoad() {
		return end
	}
	if !code[end].isStore() {
		return 0
	}
	for wanted := 1; wanted > 0; {
		if end--; end < 0 || operands(code[end]) < 0 {
			return 0
		}
		wanted += operands(code[end]) - 1
	}
	return end
}

// operands counts what an instruction takes to yield one value. It is -1 for any other, and for arithmetic on floats.
func operands(in instruction) int {
	switch op := in.op; {
	case op == opLocalGet, op == opGlobalGet, op == opI32Const, op == opI64Const:
		return 0
	case in.isLoad(), op == opLocalTee, op == opI32Eqz, op == opI64Eqz, op == opWrap, op == opExtendU:
		return 1
	case opposites[op] != 0, op >= opI64Add && op <= 0x8a: // to the rotations
		return 2
	case op == opSelect:
		return 3
	default:
		return -1
	}
}
