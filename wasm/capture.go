//go:build wasip1

package main

import (
	"context"

	"github.com/argus/argus/verifier"
)

func init() { operations["capture"] = capture }

func capture(ctx context.Context, c *call) (any, error) {
	if err := c.arguments(&struct{}{}, 1); err != nil {
		return nil, err
	}
	return verifier.Capture(ctx, &c.Request, c.host, c.inputs[0])
}
