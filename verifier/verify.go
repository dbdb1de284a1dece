// Package verifier checks evidence and decides the verdict: a [Request] and
// its input go in, a [Report] comes out. The command line, the WebAssembly
// module and the pages are all front ends to [Verify].
//
// Three things stay apart. The input is evidence, and may come from the party
// under audit. The Request holds what the caller already trusts (anchors, keys,
// signer lists, block hashes) and what the caller requires. The [Host] lends
// the means to read chains, since this package opens no file or socket and
// reads no clock: the same request and input give the same report everywhere.
//
// Bad evidence yields a Report whose Verified is false. An error, always an
// [*Error], means that no verdict was reached.
package verifier

import (
	"context"
	"io"

	"github.com/argus/argus/verifier/source"
)

// A Kind is a sort of evidence.
type Kind string

// The kinds that get a report.
const (
	KindLedger      Kind = "ledger"
	KindEvent       Kind = "event"
	KindCertificate Kind = "certificate"
	KindReveal      Kind = "reveal"
	KindOTS         Kind = "ots"
)

// A Request says what to check and what the caller trusts. Its JSON form is one
// flat object, with files as base64. Options for other kinds are ignored.
type Request struct {
	Kind Kind `json:"kind"`
	// Require lists claims that must be proved, beyond those the kind always needs.
	Require []ClaimID `json:"require,omitzero"`

	LedgerOptions
	CheckpointOptions
	CertificateOptions
	TimestampOptions
}

// A Host is what the front end lends to a check. None of it affects the
// report's bytes. The zero Host works offline on one thread.
type Host struct {
	// Fetcher reads the endpoints named in the request.
	Fetcher source.Fetcher
	// Workers is how many goroutines may check a ledger.
	Workers int
	// Progress, if set, is told how many records a walk along a chain has read.
	Progress func(records int)
}

// Verify checks one piece of evidence. The input is the ledger, event proof,
// certificate or reveal; for [KindOTS] it is the stamped file, if there is one.
// Several inputs are the consecutive files of one ledger.
func Verify(ctx context.Context, request *Request, host Host, inputs ...io.Reader) (*Report, error) {
	return reportOn(request, func(report *Report) error {
		switch {
		case request.Kind == KindLedger && len(inputs) > 0:
			return verifyLedger(ctx, request, host, inputs, report)
		case request.Kind == KindOTS && len(inputs) == 0:
			return verifyTimestamp(ctx, request, host, nil, report)
		case len(inputs) != 1:
			return usageError("a request of kind %s cannot take %d inputs", request.Kind, len(inputs))
		case request.Kind == KindOTS:
			return verifyTimestamp(ctx, request, host, inputs[0], report)
		case request.Kind == KindEvent:
			return verifyEvent(ctx, request, host, inputs[0], report)
		default:
			return verifySeries(ctx, request, host, inputs[0], report)
		}
	})
}

// reportOn has check fill in a report, and decides the verdict.
func reportOn(request *Request, check func(*Report) error) (*Report, error) {
	report, err := newReport(request)
	if err == nil {
		err = check(report)
	}
	if err != nil {
		return nil, AsError(err)
	}
	report.decide()
	return report, nil
}
