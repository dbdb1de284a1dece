// Package verifier checks evidence and decides the verdict. Most programs need one
// function, [Verify]: a [Request] and its input go in, a [Report] comes out.
// [Audit] does the same for a whole folder or archive.
// The command line, the WebAssembly module and the pages are all front ends to it.
//
// Three things stay apart. The input and the request's [Attachments] are evidence,
// and may come from the party under audit. Its [Trust] is what the caller already
// relies on: anchors, keys, signer lists, block hashes. The [Host] lends the means to
// read chains, since this package opens no file or socket and reads no clock: the same
// request, input and chain data give the same report everywhere.
//
// Bad evidence yields a Report whose Verified is false. An error means that no
// verdict was reached; [report.AsError] tells a wrong request from unreadable input.
package verifier

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/argus/argus/verifier/internal/check"
	"github.com/argus/argus/verifier/report"
	"github.com/argus/argus/verifier/source"
)

// Version is this verifier's release.
const Version = "0.2.0"

// A Report is the result of a check. Package report describes its parts.
type Report = report.Report

// A Host is what the front end lends to a check. The zero Host works offline on one thread.
type Host struct {
	// Fetcher reads the endpoints named in the request. What it brings back, or
	// fails to, is part of what the report rests on.
	Fetcher source.Fetcher
	// Workers is how many goroutines may check a ledger. No report depends on it.
	Workers int
	// Threads are for a host that cannot use goroutines, as in WebAssembly.
	Threads Threads
	// Now is the time, which only a limit on age needs.
	Now time.Time
	// Progress, if set, is told how many records a walk along a chain has read.
	Progress func(records int)
	// Bitcoin, if set and shared between checks, validates the same Bitcoin headers only once.
	Bitcoin *source.BitcoinCache
	// Peers, if set, are where [Capture] fetches Bitcoin headers when the request names no source. Verifying never uses them.
	Peers source.HeaderSources
}

// Verify checks one piece of evidence. The input is the ledger, event proof,
// certificate or reveal; for [KindOTS] it is the stamped file, if there is one.
// Several inputs are the consecutive files of one ledger.
//
// Whatever the request holds is used, or refused: a key or an anchor that cannot
// apply to the kind is an error, never a pass. An error is always a [*report.Error].
func Verify(ctx context.Context, request *Request, host Host, inputs ...io.Reader) (*Report, error) {
	return reportOn(request, host, func(kind *kind, sheet *check.Sheet) error {
		if len(inputs) < kind.fewestInputs || len(inputs) > kind.mostInputs {
			return check.Usage("a request of kind %s cannot take %d inputs", request.Kind, len(inputs))
		}
		return kind.check(ctx, request, host, inputs, sheet)
	})
}

// reportOn validates a request, has fill do the checking, and decides the verdict.
func reportOn(given *Request, host Host, fill func(*kind, *check.Sheet) error) (*Report, error) {
	request, err := given.validated()
	if err != nil {
		return nil, report.AsError(err)
	}
	age, err := request.age(host)
	if err != nil {
		return nil, report.AsError(err)
	}
	kind := kindNamed(request.Kind)
	sheet := request.newSheet(kind, true)
	if err := fill(kind, sheet); err != nil {
		return nil, report.AsError(err)
	}
	if age != nil {
		age.Check(sheet)
	}
	return sheet.Decide(), nil
}

// newSheet starts a report with the request's waivers and, if asked, those of its required claims that the kind has.
func (r *Request) newSheet(kind *kind, requiring bool) *check.Sheet {
	sheet := check.NewSheet(kind.name, kind.claims)
	for _, id := range r.Require {
		if requiring && slices.Contains(kind.claims, id) {
			sheet.Require(id)
		}
	}
	for _, id := range r.Waive {
		sheet.Waive(id)
	}
	return sheet
}
