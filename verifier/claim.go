package verifier

import (
	"slices"
	"strings"
)

// A Claim is a statement about the evidence, and how far it was established.
type Claim struct {
	ID     ClaimID     `json:"id"`
	Status ClaimStatus `json:"status"`
	// Detail says what the status rests on or, when unproved, what would settle it.
	Detail string `json:"detail"`
	// Required marks a claim that must be proved for the verdict to pass.
	Required bool `json:"required,omitzero"`
}

// A ClaimStatus is how far a [Claim] was established.
type ClaimStatus string

// The statuses of a claim.
const (
	Proved   ClaimStatus = "proved"
	Unproved ClaimStatus = "unproved"
	Refuted  ClaimStatus = "refuted"
)

// A ClaimID names a claim.
type ClaimID string

// The claims.
const (
	Intact           ClaimID = "intact"            // there is an event, and all from the first pass every check
	SliceIntact      ClaimID = "slice_intact"      // the events after a given one pass every check
	Anchored         ClaimID = "anchored"          // the caller's anchor or checkpoint covers the last event
	Signed           ClaimID = "signed"            // the caller's key signed every event
	Timestamped      ClaimID = "timestamped"       // a trusted Bitcoin block attests to it
	Included         ClaimID = "included"          // the event is in a checkpoint signed by the caller's key
	ContentBound     ClaimID = "content_bound"     // the stamped file itself was hashed, and not with SHA-1
	SealedFirst      ClaimID = "sealed_first"      // the test set was recorded before the verdict
	VerdictBound     ClaimID = "verdict_bound"     // signed back links lead from the verdict to this very set
	RevealedAfter    ClaimID = "revealed_after"    // the recorded reveal follows the verdict
	SignerTrusted    ClaimID = "signer_trusted"    // a signer on the caller's list signed the set and the verdict
	ArtifactMeasured ClaimID = "artifact_measured" // the anchored measurement matched the artifact
	RunPassed        ClaimID = "run_passed"        // the anchored verdict is "passed"
	ScenarioResults  ClaimID = "scenario_results"  // the reveal record covers every result in the document
)

// Claims lists the claims of a kind, in report order.
func (k Kind) Claims() []ClaimID {
	certificate := []ClaimID{SealedFirst, VerdictBound, RevealedAfter, SignerTrusted, ArtifactMeasured, RunPassed}
	switch k {
	case KindLedger:
		return []ClaimID{Intact, SliceIntact, Anchored, Signed, Timestamped}
	case KindEvent:
		return []ClaimID{Included}
	case KindOTS:
		return []ClaimID{Timestamped, ContentBound}
	case KindCertificate:
		return certificate
	case KindReveal:
		return append(certificate, ScenarioResults)
	default:
		return nil
	}
}

// Claim returns the claim with the given id, or nil if the kind has none such.
func (r *Report) Claim(id ClaimID) *Claim {
	i := slices.IndexFunc(r.Claims, func(c Claim) bool { return c.ID == id })
	if i < 0 {
		return nil
	}
	return &r.Claims[i]
}

// newReport starts with every claim unproved, so a forgotten branch cannot pass.
func newReport(request *Request) (*Report, error) {
	report := &Report{Format: ReportFormat, Kind: request.Kind}
	var names []string
	for _, id := range request.Kind.Claims() {
		report.Claims = append(report.Claims, Claim{ID: id, Status: Unproved})
		names = append(names, string(id))
	}
	if len(names) == 0 {
		return nil, usageError("unknown kind '%s': use ledger, event, certificate, reveal or ots", request.Kind)
	}
	for _, id := range request.Require {
		if report.Claim(id) == nil {
			return nil, usageError("cannot require '%s': the claims of kind %s are %s", id, request.Kind, strings.Join(names, ", "))
		}
	}
	report.require(request.Require...)
	return report, nil
}

func (r *Report) settle(id ClaimID, status ClaimStatus, detail string) {
	claim := r.Claim(id)
	claim.Status, claim.Detail = status, detail
}

func (r *Report) require(ids ...ClaimID) {
	for _, id := range ids {
		r.Claim(id).Required = true
	}
}
