package ledger_test

import (
	"bytes"
	"testing"

	"github.com/argus/argus/ledger"
	"github.com/argus/argus/testdata/workload"
)

// BenchmarkVerify is for profiling one thread; `make bench` has the targets.
func BenchmarkVerify(b *testing.B) {
	for _, work := range []struct {
		shape  workload.Shape
		events uint64
	}{{workload.Indexed, 20_000}, {workload.AgentLog, 3000}, {workload.Floats, 5000}, {workload.Megabyte, 10}, {workload.Wide, 4}} {
		b.Run(work.shape.Name, func(b *testing.B) {
			var file bytes.Buffer
			if err := work.shape.Write(&file, work.events); err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(file.Len()))
			for b.Loop() {
				if result, err := ledger.Verify(b.Context(), bytes.NewReader(file.Bytes()), ledger.Policy{}); err != nil || !result.Valid() {
					b.Fatal(result, err)
				}
			}
		})
	}
}
