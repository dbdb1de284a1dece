//go:build go1.27 && !purego

package lanes

// kernels needs no probe: a runtime without SIMD refuses the whole module. Even
// one busy lane beats the portable code of crypto/sha256.
var kernels = []*kernel{
	kernel{name: "simd128", lanes: 4, laneStride: 1, wordStride: 4, compress: compressSIMD, emit: emitSIMD}.withInitialState("abcdefgh"),
}

//go:noescape
func compressSIMD(out, in *state, arena *byte, at *offsets, blocks int)

//go:noescape
func emitSIMD(s *state, arena *byte, to *offsets)
