//go:build wasip1

package main

import (
	"context"

	"github.com/argus/argus/verifier"
	"github.com/argus/argus/verifier/folder"
	"github.com/argus/argus/wasm/internal/abi"
)

func init() {
	operations["version"] = version
	operations["verify"] = verify
	operations["recognise"] = recognise
	operations["plan"] = plan
}

func version(context.Context, *call) (any, error) {
	return map[string]any{"version": verifier.Version, "abi": abi.Version}, nil
}

func verify(ctx context.Context, c *call) (any, error) {
	var args struct {
		// Files, if given, let a ledger be read twice. That spares it the Merkle tree, unless it has a rotation event.
		Files []folder.Input `json:"files"`
	}
	if err := c.arguments(&args, len(c.inputs)); err != nil {
		return nil, err
	}
	if args.Files != nil {
		if _, err := c.open(args.Files); err != nil {
			return nil, err
		}
		for i, file := range args.Files {
			c.inputs[i], _ = file.Open() // which cannot fail
		}
	}
	return verifier.Verify(ctx, &c.Request, c.host, c.inputs...)
}

func recognise(_ context.Context, c *call) (any, error) {
	var args struct {
		Name string `json:"name"`
	}
	if err := c.arguments(&args, 1); err != nil {
		return nil, err
	}
	return verifier.Recognise(args.Name, c.inputs[0])
}

func plan(_ context.Context, c *call) (any, error) {
	var args struct {
		Files  []verifier.File `json:"files"`
		Joined bool            `json:"joined"`
	}
	if err := c.arguments(&args, 0); err != nil {
		return nil, err
	}
	return verifier.Plan(args.Files, args.Joined), nil
}
