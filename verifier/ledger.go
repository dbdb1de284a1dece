package verifier

// OWNER: lead (placeholder)

import (
	"context"
	"errors"
	"io"
)

// LedgerOptions apply to ledgers.
type LedgerOptions struct {
	All bool `json:"all,omitzero"`
}

// LedgerReport is the ledger section.
type LedgerReport struct{}

func verifyLedger(_ context.Context, _ *Request, _ Host, _ []io.Reader, _ *Report) error {
	return errors.ErrUnsupported
}
