package unpack

import "io"

// Ahead reads r on a goroutine of its own, so that unpacking never waits while what it gave is worked on.
// Closing the result waits for the read in progress, and closes r.
func Ahead(r io.ReadCloser) io.ReadCloser {
	const buffers, bufferSize = 4, 256 << 10
	a := &ahead{source: r, full: make(chan []byte, buffers), empty: make(chan []byte, buffers), stop: make(chan struct{})}
	for range buffers {
		a.empty <- make([]byte, bufferSize)
	}
	go a.fill()
	return a
}

type ahead struct {
	source      io.ReadCloser
	full, empty chan []byte
	stop        chan struct{}
	// err is why full was closed.
	err error
	// rest is what is unread of held.
	held, rest []byte
}

func (a *ahead) fill() {
	defer close(a.full)
	for a.err == nil {
		select {
		case <-a.stop:
			a.err = io.ErrClosedPipe
		case buffer := <-a.empty:
			size := 0
			for size < len(buffer) && a.err == nil {
				var n int
				n, a.err = a.source.Read(buffer[size:])
				size += n
			}
			a.full <- buffer[:size]
		}
	}
}

func (a *ahead) Read(p []byte) (int, error) {
	for len(a.rest) == 0 {
		if a.held != nil {
			a.empty <- a.held[:cap(a.held)]
		}
		var more bool
		if a.held, more = <-a.full; !more {
			return 0, a.err
		}
		a.rest = a.held
	}
	n := copy(p, a.rest)
	a.rest = a.rest[n:]
	return n, nil
}

func (a *ahead) Close() error {
	close(a.stop)
	for range a.full { // this waits for the goroutine
	}
	return a.source.Close()
}
