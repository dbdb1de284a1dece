//go:build tools

package main

import "encoding/binary"

// A cursor reads the WebAssembly binary format. Its input is the linker's, so
// it panics rather than fails on a file that is cut short.
type cursor []byte

func (c *cursor) bytes(n int) []byte {
	taken := (*c)[:n]
	*c = (*c)[n:]
	return taken
}

// number reads a LEB128 number. A negative one comes out as some large number.
func (c *cursor) number() (n int) {
	for shift := 0; ; shift += 7 {
		b := c.bytes(1)[0]
		n |= int(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
}

func appendNumber(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

func appendSized(dst, content []byte) []byte {
	return append(appendNumber(dst, len(content)), content...)
}
