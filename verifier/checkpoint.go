package verifier

// OWNER: store (placeholder)

import (
	"context"
	"errors"
	"io"
)

// CheckpointOptions apply to ledgers and event proofs.
type CheckpointOptions struct {
	Checkpoint []byte `json:"checkpoint,omitzero"`
}

// CheckpointSections are inlined in the Report: add pointer members with omitzero.
type CheckpointSections struct {
	Event *struct{} `json:"event,omitzero"`
}

func verifyEvent(_ context.Context, _ *Request, _ Host, _ io.Reader, _ *Report) error {
	return errors.ErrUnsupported
}
