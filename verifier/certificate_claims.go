package verifier

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argus/argus/verifier/certificate"
)

// settleClaims settles the claims that both kinds of document have, and marks
// those that a pass needs. measurement is the finding of [checkMeasurement].
func (a *seriesAudit) settleClaims(measurement finding) {
	a.settle(SealedFirst, a.sealedFirst)
	a.settle(VerdictBound, a.verdictBound)
	a.settle(RevealedAfter, a.revealedAfter)
	a.settle(SignerTrusted, a.signerTrusted)
	a.settle(ArtifactMeasured, func() (bool, string) {
		if measurement.status != Verified {
			return false, measurement.detail
		}
		return a.restOnVerdict(measurement.detail)
	})
	a.settle(RunPassed, func() (bool, string) {
		anchored, detail := a.restOnVerdict("the run's verdict is " + quotedExcerpt(a.verdict.Outcome))
		return anchored && a.verdict.Outcome == certificate.Passed, detail
	})
	a.requireClaims()
}

// settle leaves a refuted claim refuted, and a doubted one unproved.
func (a *seriesAudit) settle(id ClaimID, weigh func() (proved bool, detail string)) {
	if a.report.Claim(id).Status == Refuted {
		return
	}
	if reason, doubted := a.doubts[id]; doubted {
		a.report.settle(id, Unproved, reason)
	} else if proved, detail := weigh(); proved {
		a.report.settle(id, Proved, detail)
	} else {
		a.report.settle(id, Unproved, detail)
	}
}

func (a *seriesAudit) requireClaims() {
	if a.policy.signers != nil {
		a.report.require(SignerTrusted)
	}
	if a.timesSuffice() {
		a.add("time only", confirmed("times_proved", "Bitcoin receipts show by when the set and the verdict existed").needed())
		return
	}
	if a.policy.timeOnly {
		a.add("time only", unconfirmed("receipts_missing", "this takes a verified Bitcoin receipt for both the set and the verdict"))
	}
	a.report.require(SealedFirst)
	// Back links are an inferred part of the format, so an issuer may write none.
	// That excuses a signed record without one, never a link that was not followed.
	if unlinked := a.walkWith(NotBound) != nil && a.walkWith(Unreachable) == nil; !unlinked {
		a.report.require(VerdictBound)
	}
}

// timesSuffice reports whether the caller asks for no more than receipts, and has them.
func (a *seriesAudit) timesSuffice() bool {
	return a.policy.timeOnly && a.verifiedReceipt(RoleSet) != nil && a.verifiedReceipt(RoleVerdict) != nil
}

// missing says what stands between the caller and a verified record of a role.
func (a *seriesAudit) missing(role Role) string {
	var nearest *listedAnchor
	for _, anchor := range a.anchors {
		if anchor.role == role && !anchor.IsReceipt() && (nearest == nil || nearest.record == nil && anchor.record != nil) {
			nearest = anchor
		}
	}
	if nearest == nil {
		return fmt.Sprintf("the document lists no EVM record of the %s", role)
	}
	why := nearest.name + ": " + nearest.result.detail
	if nearest.result.status == Mismatch {
		why = nearest.name + " is a mismatch"
	}
	return fmt.Sprintf("it takes a verified EVM record of the %s (%s)", role, why)
}

func (a *seriesAudit) sealedFirst() (bool, string) {
	sets, verdicts := a.placedRecords(RoleSet), a.placedRecords(RoleVerdict)
	if set, verdict := inSequence(sets, verdicts); set != nil {
		return true, fmt.Sprintf("the set, in block %d at %s, comes before the verdict in %s", set.Block.Number, utcText(set.time()), verdict.where())
	}
	finished, timed := a.finishedAt()
	if stamp := a.earliestSetStamp(); stamp != nil && timed && a.verdictAnchor() != nil && stamp.time.Before(finished) {
		return true, fmt.Sprintf("the set is in Bitcoin block %d of %s, from %s, and the anchored verdict has the run end at %s",
			stamp.height, utcText(stamp.time), stamp.source, utcText(finished))
	}
	switch {
	case len(verdicts) == 0:
		return false, a.missing(RoleVerdict)
	case len(sets) == 0:
		return false, a.missing(RoleSet)
	}
	return false, "it takes the set and the verdict, in that order, on one EVM chain"
}

// inSequence finds a record of each list, on one chain and in that order.
func inSequence(earlier, later []*chainRecord) (first, second *chainRecord) {
	earliest := map[uint64]*chainRecord{}
	for _, record := range earlier {
		if known := earliest[record.chain.ID]; known == nil || comparePositions(record, known) < 0 {
			earliest[record.chain.ID] = record
		}
	}
	for _, second := range later {
		if first := earliest[second.chain.ID]; first != nil && comparePositions(first, second) < 0 {
			return first, second
		}
	}
	return nil, nil
}

func (a *seriesAudit) verdictBound() (bool, string) {
	if walk := a.walkWith(Verified); walk != nil {
		return true, walk.result.detail
	}
	for _, walk := range a.walks {
		if walk.set != nil {
			return true, "the signed links in " + walk.set.chain.Source + " lead from the verdict to this set, by their signatures alone"
		}
	}
	if len(a.walks) > 0 {
		return false, a.walks[0].result.detail
	}
	detail := a.missing(RoleVerdict)
	if a.verifiedReceipt(RoleVerdict) != nil && !a.policy.timeOnly {
		detail += "; Bitcoin receipts prove times alone, which --time-only accepts"
	}
	return false, detail
}

func (a *seriesAudit) revealedAfter() (bool, string) {
	verdicts, reveals := a.placedRecords(RoleVerdict), a.placedRecords(RoleReveal)
	if verdict, reveal := inSequence(verdicts, reveals); verdict != nil {
		return true, fmt.Sprintf("the verdict, in block %d, comes before the reveal at %s in %s", verdict.Block.Number, utcText(reveal.time()), reveal.where())
	}
	switch {
	case !slices.ContainsFunc(a.anchors, func(anchor *listedAnchor) bool { return anchor.role == RoleReveal }):
		return false, "no reveal is shown; links only point back, so there may be one all the same"
	case len(reveals) == 0:
		return false, a.missing(RoleReveal)
	case len(verdicts) == 0:
		return false, a.missing(RoleVerdict)
	}
	// A chain that never got the verdict may still get the reveal.
	verdict, reveal := slices.MinFunc(verdicts, compareTimes), slices.MinFunc(reveals, compareTimes)
	if reveal.time().Sub(verdict.time()) <= clockSkew {
		return false, "the reveal and the verdict are on different chains, whose clocks do not put the reveal clearly later"
	}
	return true, fmt.Sprintf("the verdict, at %s in %s, comes before the reveal at %s in %s", utcText(verdict.time()), verdict.where(), utcText(reveal.time()), reveal.where())
}

// signerTrusted need not look at the list: with one, no other signer's record is kept.
func (a *seriesAudit) signerTrusted() (bool, string) {
	sets, verdicts := a.signedRecords(RoleSet), a.signedRecords(RoleVerdict)
	switch {
	case len(verdicts) == 0:
		return false, a.missing(RoleVerdict)
	case a.policy.signers == nil:
		return false, "anyone with a key can anchor a series; give --chains with the signers you trust (" + a.signersByRole() + ")"
	case len(sets) == 0:
		return false, a.missing(RoleSet)
	}
	return true, "your chains file allows every signer (" + a.signersByRole() + ")"
}

// signersByRole reads "0xA signed the set, verdict; 0xB signed the reveal".
func (a *seriesAudit) signersByRole() string {
	var signers []string
	signed := map[string][]string{}
	for _, role := range []Role{RoleSet, RoleVerdict, RoleReveal} {
		for _, record := range a.signedRecords(role) {
			signer := record.Sender.String()
			if signed[signer] == nil {
				signers = append(signers, signer)
			}
			signed[signer] = slices.Compact(append(signed[signer], string(role)))
		}
	}
	for i, signer := range signers {
		signers[i] += " signed the " + strings.Join(signed[signer], ", ")
	}
	if len(signers) > listedInProse {
		signers = append(signers[:listedInProse], "and more")
	}
	return strings.Join(signers, "; ")
}

// verdictAnchor returns a verified anchor of the verdict, a signed one if
// possible, provided that no other contradicts it.
func (a *seriesAudit) verdictAnchor() (best *listedAnchor) {
	if a.anchorWith(RoleVerdict, Mismatch) != nil {
		return nil
	}
	for _, anchor := range a.anchors {
		if anchor.role == RoleVerdict && anchor.result.status == Verified && (best == nil || best.IsReceipt() && !anchor.IsReceipt()) {
			best = anchor
		}
	}
	return best
}

// restOnVerdict proves a statement that the verdict's payload makes.
func (a *seriesAudit) restOnVerdict(statement string) (bool, string) {
	switch anchor := a.verdictAnchor(); {
	case anchor == nil:
		return false, "by the document's word, " + statement + "; " + a.missing(RoleVerdict)
	case anchor.IsReceipt():
		return false, "by a Bitcoin receipt, which anyone can get for any text, " + statement + "; " + a.missing(RoleVerdict)
	default:
		return true, statement + ", as recorded in " + anchor.record.where()
	}
}

// summary does not say that the document passes: [Report.decide] has yet to.
func (a *seriesAudit) summary() string {
	if i := slices.IndexFunc(a.report.Checks, func(check Check) bool { return check.Status == Mismatch }); i >= 0 {
		check := a.report.Checks[i]
		return fmt.Sprintf("The %s is contradicted at %s.", a.report.Kind, strings.TrimSuffix(check.Name+": "+check.Detail, ": "))
	}
	proved := func(id ClaimID) bool { return a.report.Claim(id).Status == Proved }
	if a.verdictAnchor() == nil {
		return fmt.Sprintf("Nothing contradicts the %s, but no trusted source confirms its verdict.", a.report.Kind)
	}
	summary := "The recorded verdict is " + quotedExcerpt(a.verdict.Outcome)
	if a.verdictAnchor().IsReceipt() {
		summary = "A Bitcoin receipt dates the verdict " + quotedExcerpt(a.verdict.Outcome)
	}
	switch {
	case proved(SealedFirst) && proved(VerdictBound):
		summary += ", and it belongs to these tests, which were sealed before it."
	case proved(SealedFirst):
		summary += ", and these tests were sealed before it, but nothing shows that it belongs to them."
	default:
		summary += ", but nothing shows that these tests were sealed before it."
	}
	if !proved(SignerTrusted) {
		summary += " Who recorded it is not established."
	}
	return summary
}
