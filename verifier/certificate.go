package verifier

// OWNER: cert (placeholder)

import (
	"context"
	"errors"
	"io"
)

// CertificateOptions apply to certificates and reveals.
type CertificateOptions struct {
	Certificate []byte `json:"certificate,omitzero"`
	Evidence    []byte `json:"evidence,omitzero"`
}

// CertificateSections are inlined in the Report: add pointer members with omitzero.
type CertificateSections struct {
	Certificate *struct{} `json:"certificate,omitzero"`
}

// readDocument-style errors: return usageError(...) for a bad request, any other error for unreadable evidence.
func verifyCertificate(_ context.Context, _ *Request, _ Host, _ io.Reader, _ *Report) error {
	return errors.ErrUnsupported
}

func verifyReveal(_ context.Context, _ *Request, _ Host, _ io.Reader, _ *Report) error {
	return errors.ErrUnsupported
}
