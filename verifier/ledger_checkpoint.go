package verifier

// OWNER: store (placeholder)

import (
	"context"

	"github.com/argus/argus/ledger"
)

type checkpointCheck struct{}

// openLedgerCheckpoint runs before the ledger is read (also once per segment in a browser): it may add an anchor and set policy.Tree.
func openLedgerCheckpoint(_ *Request, _ *ledger.Policy) (*checkpointCheck, error) { return nil, nil }

// conclude runs last, also on a nil receiver: the other claims, report.Ledger and the Summary are filled, and it may override them.
func (c *checkpointCheck) conclude(_ context.Context, _ Host, _ *ledger.Result, report *Report) error {
	report.settle(Timestamped, Unproved, "no Bitcoin timestamp: the dates are the writer's word")
	return nil
}
