package lanes

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"testing"
)

func TestNestedHashesAgreeWithTheStandardLibrary(t *testing.T) {
	for name, kernels := range configurations() {
		var h Hasher
		for innerSize := 0; innerSize < 260; innerSize += 11 {
			for before := range 260 {
				text, prefix := bytes.Repeat([]byte{'i'}, innerSize), bytes.Repeat([]byte{'o'}, before)
				want := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s%x", prefix, sha256.Sum256(text))))
				arena, inner := Pad(text, 0)
				start := len(arena)
				inner.Digest = uint32(start + before)
				arena, outer := Pad(append(append(arena, prefix...), make([]byte, digestSize)...), start)
				if h.sumNested(kernels, arena, inner, outer); string(arena[start:][:digestSize]) != want {
					t.Fatalf("%s: wrong hash with %d bytes inside and %d before", name, innerSize, before)
				}
			}
		}
	}
}
