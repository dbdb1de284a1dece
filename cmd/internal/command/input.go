package command

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/argus/argus/ledger/store"
)

// standardInput stands for it among paths.
const standardInput = "-"

// maxOptionFileSize guards against naming the wrong file, such as a device; the
// verifier has its own, lower limits. It leaves room for every Bitcoin header.
const maxOptionFileSize = 256 << 20

// streamPeekSize is how much of a stream can be looked at before it is verified.
// It is below the size of a ledger's reads, which so bypass the buffer.
const streamPeekSize = 128 << 10

// streams holds the inputs that can be read only once, by path.
var streams = map[string]*bufio.Reader{}

// isStream is true of standard input and of other pipes that the shell has opened,
// as with <(command). A named pipe may never get a writer, and stays refused.
func isStream(path string) bool {
	return path == standardInput || path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/")
}

// openStream returns nil unless the path is a stream.
func openStream(path string) (*bufio.Reader, error) {
	if streams[path] != nil || !isStream(path) {
		return streams[path], nil
	}
	file := os.Stdin
	if path != standardInput {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
	}
	widenPipe(file)
	streams[path] = bufio.NewReaderSize(file, streamPeekSize)
	return streams[path], nil
}

// readFile reads a file that is wanted whole, and refuses one longer than limit.
func readFile(path string, limit int64) ([]byte, error) {
	source, err := openInput(path, func(path string) (io.ReadCloser, error) { return os.Open(path) })
	if err != nil {
		return nil, err
	}
	defer source.Close()
	content, err := io.ReadAll(io.LimitReader(source, limit+1))
	if err == nil && int64(len(content)) > limit {
		err = &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("longer than the limit of %d bytes", limit)}
	}
	if isStream(path) {
		// Each report reads its keys and anchors afresh.
		streams[path] = bufio.NewReaderSize(bytes.NewReader(content), streamPeekSize)
	}
	return content, err
}

func openInput(path string, openFile func(string) (io.ReadCloser, error)) (io.ReadCloser, error) {
	if stream, err := openStream(path); stream != nil || err != nil {
		return io.NopCloser(stream), err
	}
	return openFile(path)
}

// peek returns the start of an input, and leaves it to be read again.
func peek(path string, size int) ([]byte, error) {
	if stream, _ := openStream(path); stream != nil {
		head, err := stream.Peek(min(size, streamPeekSize))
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
		file, err := openInput(path, func(path string) (io.ReadCloser, error) { return store.OpenSnapshot(path) })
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
