package abi

import (
	"bytes"
	"testing"

	"github.com/argus/argus/verifier/source"
)

func TestAnswersCutShortAreUnanswered(t *testing.T) {
	frames := EncodeResponses([]source.Response{{Status: 200, Body: []byte("one")}, {Status: 429, Body: []byte("two")}})
	for size := range len(frames) + 1 {
		got := DecodeResponses(frames[:size], 2)
		if whole := size == len(frames); (got[1].Status == 429) != whole || bytes.Equal(got[1].Body, []byte("two")) != whole {
			t.Errorf("%d bytes give %+v", size, got)
		}
	}
}
