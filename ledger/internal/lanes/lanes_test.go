package lanes

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"testing"
)

// configurations are each kernel alone, taking every message; all together; and none.
func configurations() map[string][]*kernel {
	all := map[string][]*kernel{"chosen": kernels, "portable": nil}
	for _, k := range kernels {
		alone := *k
		alone.worthQuarterLanes = 0
		all[k.name] = []*kernel{&alone}
	}
	return all
}

func logUniform(random *rand.Rand, low, high float64) int {
	return int(low * math.Pow(high/low, random.Float64()))
}

var lengthMixes = map[string]func(random *rand.Rand, i int) int{
	"every length": func(_ *rand.Rand, i int) int { return i },
	"uniform":      func(*rand.Rand, int) int { return 260 },
	"short":        func(random *rand.Rand, _ int) int { return random.IntN(400) },
	"mixed":        func(random *rand.Rand, _ int) int { return logUniform(random, 50, 20_000) },
	"few giants":   func(random *rand.Rand, i int) int { return random.IntN(100) + 100_000*max(1-i%50, 0) },
}

func layOut(random *rand.Rand, count int, length func(*rand.Rand, int) int) (arena []byte, messages []Message, digests []string) {
	for i := range count {
		// Messages start at any alignment, and digests go to places of their own.
		arena = append(arena, make([]byte, digestSize+random.IntN(8))...)
		start := len(arena)
		for range length(random, i) {
			arena = append(arena, byte(random.Uint32()))
		}
		digest := sha256.Sum256(arena[start:])
		var m Message
		if arena, m = Pad(arena, start); i%2 == 0 {
			m.Digest = uint32(start - digestSize)
		}
		messages, digests = append(messages, m), append(digests, hex.EncodeToString(digest[:]))
	}
	return arena, messages, digests
}

func TestKernelsAgreeWithTheStandardLibrary(t *testing.T) {
	for name, kernels := range configurations() {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			var h Hasher
			for mix, length := range lengthMixes {
				for _, count := range []int{0, 1, 2, 3, 5, 15, 16, 17, 33, 200} {
					arena, messages, want := layOut(random, count, length)
					h.sum(kernels, arena, messages)
					for i, m := range messages {
						if got := string(arena[m.Digest:][:digestSize]); got != want[i] {
							t.Fatalf("%s, message %d of %d: got %q, want %s", mix, i, count, got, want[i])
						}
					}
				}
			}
		})
	}
}

func TestMessageOutsideTheArenaNeverReachesAKernel(t *testing.T) {
	arena, m := Pad([]byte("abc"), 0)
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	m.Digest = 1
	new(Hasher).Sum(arena, []Message{m})
}

func BenchmarkSum(b *testing.B) {
	for name, kernels := range configurations() {
		for _, mix := range []string{"uniform", "short", "mixed", "few giants"} {
			b.Run(name+"/"+mix, func(b *testing.B) {
				arena, messages, _ := layOut(rand.New(rand.NewPCG(1, 2)), 80, lengthMixes[mix])
				for i := range messages {
					messages[i].Digest = 0
				}
				var h Hasher
				b.SetBytes(int64(len(arena)))
				for b.Loop() {
					h.sum(kernels, arena, messages)
				}
			})
		}
	}
}
