// Package host runs argus.wasm from Go, under wazero. It holds no verification
// logic: it carries the request, the input and chain reads to the module, and
// the report back. A Go program that just wants a verdict should import package
// verifier, which is many times faster; this one is for running the very bytes
// that were published, in a sandbox.
//
// [Compile] loads the module once. [Module.Verify] and [Module.Audit] then check evidence.
package host

import (
	"context"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/argus/argus/verifier"
	"github.com/argus/argus/verifier/folder"
	"github.com/argus/argus/verifier/report"
	"github.com/argus/argus/verifier/source"
)

// A Module is argus.wasm, compiled once. It is safe for concurrent use: each
// call runs in a fresh instance, with no access to files or the network.
type Module struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
}

// Compile prepares the module. That takes seconds, unless cacheDir names a
// folder in which machine code is kept between runs; nobody else may be able to
// write there.
func Compile(ctx context.Context, wasm []byte, cacheDir string) (*Module, error) {
	config := wazero.NewRuntimeConfig().WithDebugInfoEnabled(false)
	if cacheDir != "" {
		cache, err := wazero.NewCompilationCacheWithDir(cacheDir)
		if err != nil {
			return nil, fmt.Errorf("opening the compilation cache: %w", err)
		}
		config = config.WithCompilationCache(cache)
	}
	runtime := wazero.NewRuntimeWithConfig(ctx, config)
	wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
	compiled, err := runtime.CompileModule(ctx, wasm)
	if err != nil {
		_ = runtime.Close(ctx)
		return nil, fmt.Errorf("not a usable WebAssembly module: %w", err)
	}
	return &Module{runtime: runtime, compiled: compiled}, nil
}

// Close frees the machine code.
func (m *Module) Close(ctx context.Context) error { return m.runtime.Close(ctx) }

// Verify is [verifier.Verify] inside the module, and returns the report as the
// module wrote it. fetcher may be nil when the request names no endpoint. An
// error, a trap included, means no verdict.
func (m *Module) Verify(ctx context.Context, request *verifier.Request, fetcher source.Fetcher, inputs ...io.Reader) ([]byte, error) {
	if files := asFiles(inputs); files != nil && request.Kind == verifier.KindLedger {
		result, err := m.CallOnFiles(ctx, callFor("verify", request, len(inputs)), fetcher, files...)
		// Not every module of this ABI takes files here.
		if err == nil || report.AsError(err).Code != report.Usage {
			return result, err
		}
	}
	return m.Call(ctx, callFor("verify", request, len(inputs)), fetcher, inputs...)
}

// asFiles returns the rest of each input as a file that can be read again, or nil if one cannot.
func asFiles(inputs []io.Reader) (files []folder.Input) {
	for _, input := range inputs {
		file, ok := input.(interface {
			io.ReaderAt
			io.Seeker
		})
		if !ok {
			return nil
		}
		start, err := file.Seek(0, io.SeekCurrent)
		if err != nil {
			return nil
		}
		// With no size, the file ends where reading it does.
		rest := unclosed{io.NewSectionReader(file, start, math.MaxInt64-start)}
		files = append(files, folder.Input{Open: func() (io.ReadCloser, error) { return rest, nil }})
	}
	return files
}

// unclosed is a file that stays the caller's to close.
type unclosed struct{ *io.SectionReader }

func (unclosed) Close() error { return nil }

// callFor lends the time only to a request that may set a limit on age.
func callFor(op string, request *verifier.Request, inputs int) map[string]any {
	call := map[string]any{"op": op, "request": request, "inputs": inputs}
	if request.MaxAge != "" || request.TrustFile != nil {
		call["now"] = time.Now()
	}
	return call
}

// Call runs any operation of the ABI, given as a value whose JSON form is the
// call. The context is consulted between chunks of input.
func (m *Module) Call(ctx context.Context, call any, fetcher source.Fetcher, inputs ...io.Reader) ([]byte, error) {
	return m.start(ctx, call, &instance{fetcher: fetcher, inputs: inputs})
}

func (m *Module) start(ctx context.Context, call any, in *instance) ([]byte, error) {
	text, err := json.Marshal(call, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, &report.Error{Message: "the call has no JSON form: " + err.Error(), Code: report.Usage}
	}
	return m.run(ctx, text, in)
}

func (m *Module) run(ctx context.Context, call []byte, in *instance) ([]byte, error) {
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize")
	module, err := m.runtime.InstantiateModule(ctx, m.compiled, config)
	if err != nil {
		return nil, fmt.Errorf("starting the module: %w", err)
	}
	defer func() { _ = module.Close(ctx) }()
	in.of, in.module = m, module
	return in.run(ctx, call)
}
