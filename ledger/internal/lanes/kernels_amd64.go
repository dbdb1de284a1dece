//go:build !purego

package lanes

import "golang.org/x/sys/cpu"

// kernels are those that this CPU can run, widest first.
var kernels = func() (usable []*kernel) {
	hasSHA := cpu.X86.HasSSSE3 && cpuHasSHA()
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW {
		wide := kernel{name: "avx512", lanes: 16, worthQuarterLanes: 8, laneStride: 1, wordStride: 16, compress: compressAVX512, emit: emitAVX512}
		if hasSHA {
			wide.worthQuarterLanes = 28
		}
		usable = append(usable, wide.withInitialState("abcdefgh"))
	}
	if hasSHA {
		pair := kernel{name: "sha-ni", lanes: 2, worthQuarterLanes: 5, laneStride: 8, wordStride: 1, compress: compressSHANI, emit: emitSHANI}
		usable = append(usable, pair.withInitialState("febahgdc"))
	}
	return usable
}()

// cpuHasSHA reads the one feature that package cpu does not.
func cpuHasSHA() bool

//go:noescape
func compressAVX512(out, in *state, arena *byte, at *offsets, blocks int)

//go:noescape
func emitAVX512(s *state, arena *byte, to *offsets)

//go:noescape
func compressSHANI(out, in *state, arena *byte, at *offsets, blocks int)

//go:noescape
func emitSHANI(s *state, arena *byte, to *offsets)
