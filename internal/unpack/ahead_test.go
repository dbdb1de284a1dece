package unpack

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
	"testing/iotest"
)

type closeCounter struct {
	io.Reader
	closed int
}

func (c *closeCounter) Close() error {
	c.closed++
	return nil
}

func TestAheadGivesEveryByteAndThenTheError(t *testing.T) {
	errDamage := errors.New("damage")
	for _, size := range []int{0, 1, 256 << 10, 3<<20 + 5} {
		content := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content)
		source := &closeCounter{Reader: io.MultiReader(iotest.HalfReader(bytes.NewReader(content)), iotest.ErrReader(errDamage))}
		ahead := Ahead(source)
		got, err := io.ReadAll(ahead)
		if _, again := ahead.Read(make([]byte, 1)); !bytes.Equal(got, content) || !errors.Is(err, errDamage) || !errors.Is(again, errDamage) {
			t.Errorf("%d bytes became %d, and then %v and %v", size, len(got), err, again)
		}
		if ahead.Close() != nil || source.closed != 1 {
			t.Errorf("closed %d times", source.closed)
		}
	}
}

func TestAheadCanBeClosedInAnEndlessStream(t *testing.T) {
	source := &closeCounter{Reader: rand.NewChaCha8([32]byte{})}
	ahead := Ahead(source)
	if _, err := ahead.Read(make([]byte, 10)); err != nil || ahead.Close() != nil || source.closed != 1 {
		t.Errorf("%v; closed %d times", err, source.closed)
	}
}
