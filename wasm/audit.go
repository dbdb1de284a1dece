//go:build wasip1

package main

import (
	"context"
	"io"

	"github.com/argus/argus/verifier"
	"github.com/argus/argus/verifier/folder"
	"github.com/argus/argus/wasm/internal/abi"
)

func init() {
	operations["audit"] = audit
	operations["audit_each"] = auditEach
	operations["lone_ledger"] = loneLedger
	operations["trust_read"] = trustRead
	operations["trust_write"] = trustWrite
}

// auditArguments are the members of every operation on named files.
type auditArguments struct {
	Files  []folder.Input `json:"files"`
	Joined bool           `json:"joined"`
}

// namedInputs returns the inputs of a call whose only arguments are those of an audit.
func (c *call) namedInputs() ([]folder.Input, error) {
	var args auditArguments
	if err := c.arguments(&args, len(c.inputs)); err != nil {
		return nil, err
	}
	c.Request.Joined = c.Request.Joined || args.Joined
	return c.open(args.Files)
}

// open lets the files, one for each input, be read from the host at any offset.
func (c *call) open(files []folder.Input) ([]folder.Input, error) {
	if len(files) != len(c.inputs) {
		return nil, usage("operation '%s' takes a name and a size for each input", c.Op)
	}
	for i, file := range files {
		if file.Size < folder.Stream {
			return nil, usage("file %d has a negative size", i+1)
		}
		files[i].Open = func() (io.ReadCloser, error) {
			return &hostFile{host: c.embedder, index: i, size: file.Size}, nil
		}
	}
	c.host.Threads.Count = int(c.Threads)
	c.host.Threads.Run = func(tasks []verifier.Task) [][]byte { return c.embedder.share(tasks, files) }
	return files, nil
}

func audit(ctx context.Context, c *call) (any, error) {
	inputs, err := c.namedInputs()
	if err != nil {
		return nil, err
	}
	return verifier.Audit(ctx, &c.Request, c.host, inputs...)
}

func auditEach(ctx context.Context, c *call) (any, error) {
	inputs, err := c.namedInputs()
	if err != nil {
		return nil, err
	}
	results, files, err := verifier.AuditEach(ctx, &c.Request, c.host, inputs...)
	if err != nil {
		return nil, err
	}
	answer := abi.Each{Files: files}
	for _, result := range results {
		answer.Results = append(answer.Results, abi.ResultOf(result))
	}
	return answer, nil
}

func loneLedger(ctx context.Context, c *call) (any, error) {
	inputs, err := c.namedInputs()
	if err != nil {
		return nil, err
	}
	return verifier.FindLoneLedger(ctx, &c.Request, inputs...)
}

func trustRead(_ context.Context, c *call) (any, error) {
	if err := c.arguments(&struct{}{}, 1); err != nil {
		return nil, err
	}
	saved, err := io.ReadAll(io.LimitReader(c.inputs[0], verifier.MaxTrustFileSize+1))
	if err != nil {
		return nil, err
	}
	request, err := verifier.ReadTrustFile(saved)
	if err != nil {
		return nil, err
	}
	request.Kind = "audit"
	return request, nil
}

func trustWrite(_ context.Context, c *call) (any, error) {
	if err := c.arguments(&struct{}{}, 0); err != nil {
		return nil, err
	}
	return verifier.WriteTrustFile(&c.Request)
}
