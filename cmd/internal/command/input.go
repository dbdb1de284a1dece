package command

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/argus/argus/ledger/store"
	"github.com/argus/argus/verifier"
)

// standardInput stands for it among paths.
const standardInput = "-"

// stdin is buffered so that its kind can be recognised before it is verified.
// Reads as large as the buffer bypass it.
var stdin = sync.OnceValue(func() *bufio.Reader { return bufio.NewReaderSize(os.Stdin, stdinBufferSize) })

const stdinBufferSize = min(verifier.RecogniseSize, 128<<10)

// maxOptionFileSize guards against naming the wrong file, such as a device; the
// verifier has its own, lower limits. It leaves room for every Bitcoin header.
const maxOptionFileSize = 256 << 20

// readFile reads a file that is wanted whole, and refuses one longer than limit.
func readFile(path string, limit int64) ([]byte, error) {
	var source io.Reader
	if path == standardInput {
		source = stdin()
	} else {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	content, err := io.ReadAll(io.LimitReader(source, limit+1))
	if err == nil && int64(len(content)) > limit {
		err = &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("longer than the limit of %d bytes", limit)}
	}
	return content, err
}

// peek returns the start of an input, and leaves it to be read again.
func peek(path string, size int) ([]byte, error) {
	if path == standardInput {
		head, err := stdin().Peek(min(size, stdinBufferSize))
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return head, err
	}
	file, err := store.OpenSnapshot(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(size)))
}

// inputs are open evidence files.
type inputs struct {
	readers []io.Reader
	closers []io.Closer
}

// openInputs opens evidence to be streamed, each file as it stood between two appends.
func openInputs(paths []string) (*inputs, error) {
	in := new(inputs)
	for _, path := range paths {
		if path == standardInput {
			in.readers = append(in.readers, stdin())
			continue
		}
		file, err := store.OpenSnapshot(path)
		if err != nil {
			in.close()
			return nil, err
		}
		in.readers, in.closers = append(in.readers, file), append(in.closers, file)
	}
	return in, nil
}

func (in *inputs) close() {
	for _, closer := range in.closers {
		_ = closer.Close()
	}
}
