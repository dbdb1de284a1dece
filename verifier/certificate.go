package verifier

// OWNER: cert (placeholder)

import (
	"context"
	"errors"
	"io"
)

// CertificateOptions apply to certificates and reveals.
type CertificateOptions struct {
	// RPC lists the JSON-RPC endpoints that the caller trusts, for any chains.
	RPC []string `json:"rpc,omitzero"`
	// Evidence is a captured evidence file. It may come from the party under audit.
	Evidence []byte `json:"evidence,omitzero"`
	// Chains is the caller's own chains.json, which lists the allowed signers.
	Chains []byte `json:"chains,omitzero"`
	// Certificate is the certificate of a reveal's run, which holds the
	// measurement that the reveal lacks.
	Certificate []byte `json:"certificate,omitzero"`
	// ExpectArtifact is the digest that the run must have tested.
	ExpectArtifact string `json:"expect_artifact,omitzero"`
	// ExpectSet is the root that the sealed set must have.
	ExpectSet string `json:"expect_set,omitzero"`
	// TimeOnly accepts Bitcoin receipts for the set and the verdict, which show
	// neither who made the records nor that they belong together.
	TimeOnly bool `json:"time_only,omitzero"`
	// MaxHops bounds the back links followed. Zero means [DefaultMaxHops].
	MaxHops int `json:"max_hops,omitzero"`
}

// DefaultMaxHops is over a year of hourly runs against one set.
const DefaultMaxHops = 10_000

// readDocument-style errors: return usageError(...) for a bad request, any other error for unreadable evidence.
func verifyCertificate(_ context.Context, _ *Request, _ Host, _ io.Reader, _ *Report) error {
	return errors.ErrUnsupported
}

func verifyReveal(_ context.Context, _ *Request, _ Host, _ io.Reader, _ *Report) error {
	return errors.ErrUnsupported
}
