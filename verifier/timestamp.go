package verifier

// OWNER: ots (placeholder)

import (
	"context"
	"errors"
	"io"
)

// TimestampOptions say where Bitcoin blocks come from.
type TimestampOptions struct {
	OTSProof []byte `json:"ots_proof,omitzero"`
}

// OTSReport is the ots section.
type OTSReport struct{}

// verifyTimestamp gets a nil file when the request gives a digest instead.
func verifyTimestamp(_ context.Context, _ *Request, _ Host, _ io.Reader, _ *Report) error {
	return errors.ErrUnsupported
}
