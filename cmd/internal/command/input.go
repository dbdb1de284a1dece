package command

import (
	"fmt"
	"io"
	"os"
)

// standardInput stands for it among paths.
const standardInput = "-"

// maxOptionFileSize guards against naming the wrong file, such as a device; the
// verifier has its own, lower limits. It leaves room for every Bitcoin header.
const maxOptionFileSize = 256 << 20

// readFile reads a file that is wanted whole, and refuses one longer than limit.
func readFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err == nil && int64(len(content)) > limit {
		err = &os.PathError{Op: "read", Path: path, Err: fmt.Errorf("longer than the limit of %d bytes", limit)}
	}
	return content, err
}

// inputs are open evidence files.
type inputs struct {
	readers []io.Reader
	closers []io.Closer
}

// openInputs opens evidence to be streamed.
func openInputs(paths []string) (*inputs, error) {
	in := new(inputs)
	for _, path := range paths {
		if path == standardInput {
			in.readers = append(in.readers, os.Stdin)
			continue
		}
		file, err := os.Open(path)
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
