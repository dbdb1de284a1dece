package render

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

func TestProgressDrawsAndClears(t *testing.T) {
	for total, want := range map[int64]string{4e6: "[######                  ]  25%  1 of 4 MB", 0: "1 MB read"} {
		var screen bytes.Buffer
		bar := &Progress{out: &screen, total: total}
		tracked := bar.Track(bytes.NewReader(make([]byte, 4e6)))
		if _, err := io.ReadFull(tracked, make([]byte, 1e6)); err != nil {
			t.Fatal(err)
		}
		bar.due = time.Now().Add(time.Hour)
		if n, err := io.Copy(io.Discard, tracked); n != 3e6 || err != nil || bar.Close() != nil {
			t.Fatalf("read %d more bytes: %v", n, err)
		}
		if want = "\r" + want + "\r" + strings.Repeat(" ", len(want)) + "\r"; screen.String() != want {
			t.Errorf("drew %q, want %q", &screen, want)
		}
	}
}

func TestProgressLeavesAPipeAlone(t *testing.T) {
	_, pipe, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	if input := strings.NewReader("x"); NewProgress(pipe, 1).Track(input) != io.Reader(input) {
		t.Error("the reader was wrapped")
	}
}
