package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/tetratelabs/wazero/api"

	"github.com/argus/argus/verifier/report"
	"github.com/argus/argus/verifier/source"
	"github.com/argus/argus/wasm/internal/abi"
)

// An instance drives one call through the ABI. Its first failure sticks, and
// turns every later step into nothing.
type instance struct {
	of      *Module
	module  api.Module
	fetcher source.Fetcher
	// One of inputs and files is served.
	inputs  []io.Reader
	files   *openFiles
	exports map[string]api.Function
	err     error
}

func (in *instance) run(ctx context.Context, call []byte) ([]byte, error) {
	in.exports = map[string]api.Function{}
	if version := in.invoke(ctx, "argus_abi"); in.err == nil && version != abi.Version {
		return nil, fmt.Errorf("the module has ABI version %d, and this host needs %d", version, abi.Version)
	}
	state := in.invoke(ctx, "argus_start", in.write(ctx, call))
	for {
		data := in.view(in.invoke(ctx, "argus_data"), in.invoke(ctx, "argus_size"))
		if in.fail(ctx.Err()); in.err != nil {
			return nil, in.err
		}
		switch abi.State(state) {
		case abi.Done:
			return bytes.Clone(data), nil
		case abi.Failed:
			failure := new(report.Error)
			in.fail(json.Unmarshal(data, failure))
			in.fail(failure)
		case abi.Read:
			state = in.invoke(ctx, "argus_resume", in.read(ctx, data))
		case abi.Fetch:
			state = in.invoke(ctx, "argus_resume", in.write(ctx, in.fetch(ctx, data)))
		case abi.Share:
			state = in.invoke(ctx, "argus_resume", in.write(ctx, in.share(ctx, call, data)))
		default:
			in.fail(fmt.Errorf("the module is in unknown state %d", state))
		}
	}
}

func (in *instance) fail(err error) {
	if in.err == nil {
		in.err = err
	}
}

func (in *instance) invoke(ctx context.Context, name string, args ...uint64) uint32 {
	return uint32(in.invokeWide(ctx, name, args...))
}

func (in *instance) invokeWide(ctx context.Context, name string, args ...uint64) uint64 {
	if in.exports[name] == nil {
		in.exports[name] = in.module.ExportedFunction(name)
	}
	if in.exports[name] == nil {
		in.fail(fmt.Errorf("not an Argus module: it does not export %s", name))
	}
	if in.err != nil {
		return 0
	}
	results, err := in.exports[name].Call(ctx, args...)
	if err != nil || len(results) != 1 {
		in.fail(errors.Join(fmt.Errorf("the module stopped in %s", name), err))
		return 0
	}
	return results[0]
}

func (in *instance) view(pointer, size uint32) []byte {
	if in.err != nil {
		return nil
	}
	data, ok := in.module.Memory().Read(pointer, size)
	if !ok {
		in.fail(errors.New("the module pointed outside its memory"))
	}
	return data
}

func (in *instance) write(ctx context.Context, data []byte) (size uint64) {
	size = uint64(len(data))
	copy(in.view(in.invoke(ctx, "argus_buffer", size), uint32(size)), data)
	return size
}

func (in *instance) read(ctx context.Context, room []byte) (count uint64) {
	index := int(in.invoke(ctx, "argus_input"))
	if in.files != nil {
		n, err := in.files.readAt(index, room, int64(api.DecodeF64(in.invokeWide(ctx, "argus_offset"))))
		in.fail(err)
		return uint64(n)
	}
	if index >= len(in.inputs) {
		in.fail(fmt.Errorf("the module asked for input %d of %d", index+1, len(in.inputs)))
		return 0
	}
	n, err := io.ReadAtLeast(in.inputs[index], room, 1)
	if !errors.Is(err, io.EOF) {
		in.fail(err)
	}
	return uint64(n)
}

func (in *instance) fetch(ctx context.Context, data []byte) (frames []byte) {
	var requests []source.Request
	in.fail(json.Unmarshal(data, &requests))
	if in.fetcher == nil {
		in.fail(&report.Error{Message: "the request names an endpoint, and the host has no Fetcher", Code: report.Usage})
	}
	if in.err != nil {
		return nil
	}
	return abi.EncodeResponses(in.fetcher.Fetch(ctx, requests))
}
