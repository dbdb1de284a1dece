//go:build tools

package main

import "strings"

// isHot names the functions that are worth making larger for speed.
func isHot(name string) bool { return strings.Contains(name, "_argus_ledger") }

// probeFrame reads the far end of the frame ahead of its other uses. wazero checks
// the bounds of every access, unless it has checked a higher offset from the same base.
func probeFrame(code []instruction) (out []instruction) {
	start, uses, far := 0, 0, 0
	for i, in := range code {
		if end := addressEnd(code[:i+1]); end > start && code[end-1].is(opLocalGet, localSP) {
			_, offset := in.access()
			uses, far = uses+1, max(far, offset+7)
		}
		if in.is(opLocalTee, localSP) || in.is(opLocalSet, localSP) || in.op == opEnd || in.op == opLoop {
			if uses > 1 {
				out = append(out, onLocal(opLocalGet, localSP), access(opI32Load8U, 0, far), plain(opDrop))
			}
			out = append(out, code[start:i+1]...)
			start, uses, far = i+1, 0, 0
		}
	}
	return out
}
