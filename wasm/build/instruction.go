//go:build tools

package main

import "fmt"

// The opcodes that the rewriting looks at.
const (
	opUnreachable  = 0x00
	opNop          = 0x01
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opSelect       = 0x1b
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalGet    = 0x23
	opI32Load      = 0x28 // the first load
	opI32Load8U    = 0x2d
	opI32Store     = 0x36 // the first store
	opI64Store32   = 0x3e // the last store
	opI32Const     = 0x41
	opI64Const     = 0x42
	opI32Eqz       = 0x45
	opI64Eqz       = 0x50
	opI64Ne        = 0x52
	opI32Sub       = 0x6b
	opI64Add       = 0x7c
	opWrap         = 0xa7
	opExtendU      = 0xad

	noResult = 0x40 // the type of a plain block
)

// A label is a block, loop or if. Branches point at it, so that labels can come and go without renumbering.
type label struct{ depth int }

type instruction struct {
	op byte
	// immediates are kept as they were, except those of a branch.
	immediates cursor
	// labels holds the targets of a branch, or what a block, loop, if or end opens or closes.
	labels []*label
}

func (in instruction) operand() int { return in.immediates.number() }

func (in instruction) is(op byte, operand int) bool { return in.op == op && in.operand() == operand }

func (in instruction) opens() bool { return in.op == opBlock || in.op == opLoop || in.op == opIf }

func (in instruction) branches() bool { return in.op == opBr || in.op == opBrIf || in.op == opBrTable }

func plain(op byte) instruction { return instruction{op: op} }

func onLocal(op byte, local int) instruction {
	return instruction{op: op, immediates: appendNumber(nil, local)}
}

func open(op byte, l *label) instruction {
	return instruction{op: op, immediates: cursor{noResult}, labels: []*label{l}}
}

// to makes a branch, or an end.
func to(op byte, labels ...*label) instruction { return instruction{op: op, labels: labels} }

// constant takes a number that is not negative.
func constant(op byte, n int) instruction {
	digits := appendNumber(nil, n)
	if last := &digits[len(digits)-1]; *last&0x40 != 0 { // that bit is the sign
		*last |= 0x80
		digits = append(digits, 0)
	}
	return instruction{op: op, immediates: digits}
}

func (in instruction) isNegative() bool { return in.immediates[len(in.immediates)-1]&0x40 != 0 }

func (in instruction) isLoad() bool { return in.op >= opI32Load && in.op < opI32Store }

func (in instruction) isStore() bool { return in.op >= opI32Store && in.op <= opI64Store32 }

// access returns the immediates of a load or store.
func (in instruction) access() (alignment, offset int) {
	alignment = in.immediates.number()
	return alignment, in.immediates.number()
}

func access(op byte, alignment, offset int) instruction {
	return instruction{op: op, immediates: appendNumber(appendNumber(nil, alignment), offset)}
}

func decode(text cursor) (code []instruction, err error) {
	enclosing := []*label{{}} // the function itself
	for len(text) > 0 {
		in := instruction{op: text.bytes(1)[0]}
		target := func() { in.labels = append(in.labels, enclosing[len(enclosing)-1-text.number()]) }
		switch in.op {
		case opBr, opBrIf:
			target()
		case opBrTable:
			for range text.number() + 1 {
				target()
			}
		case opEnd:
			in.labels, enclosing = []*label{enclosing[len(enclosing)-1]}, enclosing[:len(enclosing)-1]
		case opBlock, opLoop, opIf:
			in.immediates, in.labels = text.bytes(1), []*label{{}}
			enclosing = append(enclosing, in.labels[0])
		default:
			start := text
			if !skipImmediates(in.op, &text) {
				return nil, fmt.Errorf("unknown instruction %#x % x", in.op, start[:min(len(start), 2)])
			}
			in.immediates = start[:len(start)-len(text)]
		}
		code = append(code, in)
	}
	return code, nil
}

// skipImmediates knows the instructions that Go's assembler can write.
func skipImmediates(op byte, text *cursor) (known bool) {
	numbers, size := 0, 0
	switch {
	case op == opCall, op >= opLocalGet && op <= 0x24, op >= 0x3f && op <= 0x42: // variables, memory size, integers
		numbers = 1
	case op == opCallIndirect, op >= 0x28 && op <= 0x3e: // loads and stores
		numbers = 2
	case op == 0x43, op == 0x44: // floats
		size = 4 << (op - 0x43)
	case op == 0xfc: // saturating conversions, then memory.copy and memory.fill
		numbers = map[int]int{10: 2, 11: 1}[text.number()]
	case op == 0xfd:
		switch vector := text.number(); {
		case vector <= 11: // loads and stores
			numbers = 2
		case vector <= 13: // constants and shuffles
			size = 16
		case vector >= 21 && vector <= 34: // lanes
			size = 1
		case vector >= 84 && vector <= 93:
			return false
		}
	case op > 0x01 && op != 0x05 && op != 0x0f && op != 0x1a && op != 0x1b && (op < 0x45 || op > 0xc4):
		return false
	}
	for range numbers {
		text.number()
	}
	text.bytes(size)
	return true
}

func encode(out []byte, code []instruction) []byte {
	depth := 0
	for _, in := range code {
		out = append(append(out, in.op), in.immediates...)
		switch in.op {
		case opBlock, opLoop, opIf:
			depth++
			in.labels[0].depth = depth
		case opEnd:
			depth--
		case opBrTable:
			out = appendNumber(out, len(in.labels)-1)
			fallthrough
		case opBr, opBrIf:
			for _, target := range in.labels {
				out = appendNumber(out, depth-target.depth)
			}
		}
	}
	return out
}
