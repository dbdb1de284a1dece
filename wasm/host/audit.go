package host

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"

	"github.com/argus/argus/verifier"
	"github.com/argus/argus/verifier/folder"
	"github.com/argus/argus/verifier/source"
	"github.com/argus/argus/wasm/internal/abi"
)

// Audit is [verifier.Audit] inside the module, and returns the report as the module wrote it.
func (m *Module) Audit(ctx context.Context, request *verifier.Request, fetcher source.Fetcher, inputs ...folder.Input) ([]byte, error) {
	return m.CallOnFiles(ctx, callFor("audit", request, len(inputs)), fetcher, inputs...)
}

// AuditEach is [verifier.AuditEach] inside the module. Beside each result it returns the report as the module wrote it.
func (m *Module) AuditEach(
	ctx context.Context, request *verifier.Request, fetcher source.Fetcher, inputs ...folder.Input,
) (results []verifier.Result, texts [][]byte, err error) {
	answer, err := m.CallOnFiles(ctx, callFor("audit_each", request, len(inputs)), fetcher, inputs...)
	if err != nil {
		return nil, nil, err
	}
	var each abi.Each
	if err := json.Unmarshal(answer, &each); err != nil {
		return nil, nil, err
	}
	for _, sent := range each.Results {
		result := verifier.Result{Name: sent.Name, Kind: sent.Kind, Inputs: sent.Inputs, Copies: sent.Copies, Error: sent.Error}
		if sent.Error == nil {
			if err := json.Unmarshal(sent.Report, &result.Report); err != nil {
				return nil, nil, err
			}
		}
		results, texts = append(results, result), append(texts, sent.Report)
	}
	return results, texts, nil
}

// CallOnFiles is [Module.Call] for an operation that takes named files, and reads them at any offset. It adds them to the call.
// An audit runs on up to 8 goroutines, unless the call has its own number of "threads".
func (m *Module) CallOnFiles(ctx context.Context, call map[string]any, fetcher source.Fetcher, inputs ...folder.Input) ([]byte, error) {
	call["inputs"], call["files"] = len(inputs), inputs
	if _, chosen := call["threads"]; !chosen {
		call["threads"] = threads()
	}
	files := newOpenFiles(inputs)
	defer files.closeAll(true)
	return m.start(ctx, call, &instance{fetcher: fetcher, files: files})
}

// maxOpen is more files than the module reads in turns.
const maxOpen = 8

// openFiles serves reads at offsets.
type openFiles struct {
	inputs []folder.Input
	open   map[int]*openFile
}

func newOpenFiles(inputs []folder.Input) *openFiles {
	return &openFiles{inputs: inputs, open: map[int]*openFile{}}
}

func (f *openFiles) check(index int) error {
	if index < 0 || index >= len(f.inputs) {
		return fmt.Errorf("the module asked for input %d of %d", index+1, len(f.inputs))
	}
	return nil
}

type openFile struct {
	io.ReadCloser
	// next is the offset that a plain read would give.
	next int64
}

// closeAll leaves the pipes open until the end, since they cannot be opened again.
func (f *openFiles) closeAll(pipesToo bool) {
	for index, file := range f.open {
		if pipesToo || f.inputs[index].Size != folder.Stream {
			_ = file.Close() // it was only read
			delete(f.open, index)
		}
	}
}

func (f *openFiles) readAt(index int, room []byte, offset int64) (n int, err error) {
	if err := f.check(index); err != nil {
		return 0, err
	}
	if f.open[index] == nil && len(f.open) >= maxOpen || offset == 0 {
		f.closeAll(false)
	}
	if f.open[index] == nil {
		content, err := f.inputs[index].Open()
		if err != nil {
			return 0, err
		}
		f.open[index] = &openFile{ReadCloser: content}
	}
	file := f.open[index]
	at, seeks := file.ReadCloser.(io.ReaderAt)
	switch {
	case seeks:
		n, err = at.ReadAt(room, offset)
	case offset == file.next:
		n, err = io.ReadAtLeast(file, room, 1)
		file.next += int64(n)
	default:
		err = fmt.Errorf("%s cannot be read out of order", f.inputs[index].Name)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}
