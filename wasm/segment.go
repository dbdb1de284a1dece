//go:build wasip1

package main

import (
	"context"

	"github.com/argus/argus/ledger"
	"github.com/argus/argus/verifier"
)

func init() {
	operations["segment"] = segment
	operations["merge"] = merge
}

// A segmentResult passes through the host, whose JSON numbers may be too narrow for a summary's.
type segmentResult struct {
	// Broken means that later ranges cannot change the report.
	Broken  bool   `json:"broken"`
	Lines   uint64 `json:"lines"`
	Summary []byte `json:"summary"`
}

func segment(ctx context.Context, c *call) (any, error) {
	var args struct {
		Start int64 `json:"start"`
		End   int64 `json:"end"`
	}
	if err := c.arguments(&args, 1); err != nil {
		return nil, err
	}
	part, settled, err := verifier.ReadSegment(ctx, &c.Request, c.inputs[0], args.Start, args.End)
	if err != nil {
		return nil, err
	}
	summary, err := part.MarshalJSON()
	return segmentResult{Broken: settled, Lines: part.Lines(), Summary: summary}, err
}

func merge(ctx context.Context, c *call) (any, error) {
	var args struct {
		Segments [][]segmentResult `json:"segments"`
	}
	if err := c.arguments(&args, 0); err != nil {
		return nil, err
	}
	files := make([][]*ledger.Segment, len(args.Segments))
	for i, results := range args.Segments {
		for _, result := range results {
			part := new(ledger.Segment)
			if part.UnmarshalJSON(result.Summary) != nil {
				return nil, usage("a segment is not the result of operation 'segment'")
			}
			files[i] = append(files[i], part)
		}
	}
	return verifier.VerifySegments(ctx, &c.Request, c.host, files)
}
