package audits

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/argus/argus/internal/words"
	"github.com/argus/argus/verifier/internal/check"
	"github.com/argus/argus/verifier/report"
)

// A Result is the report on one subject among loose files, or the reason why it has none. It names files by their inputs.
type Result struct {
	// Name is that of the file which it is about.
	Name string      `json:"name"`
	Kind report.Kind `json:"kind"`
	// Inputs were read for it. Those of a ledger are in order, as a span counts them. Copies repeat its events.
	Inputs []int          `json:"inputs"`
	Copies []int          `json:"copies,omitempty"`
	Report *report.Report `json:"report,omitzero"`
	Error  *report.Error  `json:"error,omitzero"`

	place int
}

// Results gives a report on each subject, in the order of the inputs. Each file that is
// not accounted for gets an error, or keeps a report from passing.
func (a *Audit) Results() (results []Result) {
	bearer := a.bearer()
	for _, f := range a.findings {
		if bearer != nil {
			bearer.sheet.Add(f.name, f.Finding)
			if f.Status == report.Mismatch {
				bearer.sheet.Summary = check.Sentence(f.Detail)
			}
		} else if f.Status != report.Verified && !slices.ContainsFunc(a.files, func(f *file) bool { return f.explained }) {
			results = append(results, Result{Name: f.name, Error: report.AsError(errors.New(f.Detail))})
		}
	}
	for _, s := range a.subjects {
		result := Result{Name: s.named.Name, Kind: s.kind, Inputs: indices(s.inputs), Copies: indices(s.copies), place: s.named.Input}
		if s.err != nil {
			result.Error = report.AsError(s.err)
		} else {
			result.Report = s.sheet.Decide()
		}
		results = append(results, result)
	}
	for _, f := range a.files {
		if f.use == report.Damaged || f.use == report.Unused && (!f.explained || bearer == nil) {
			problem := report.AsError(cmp.Or(f.Problem, errors.New(f.detail)))
			results = append(results, Result{Name: f.Name, Kind: f.Kind, Inputs: []int{f.Input}, Error: problem, place: f.Input})
		}
	}
	slices.SortStableFunc(results, func(x, y Result) int { return x.place - y.place })
	return results
}

// bearer returns the subject whose report takes the findings that concern no one subject.
func (a *Audit) bearer() *subject {
	i := slices.IndexFunc(a.subjects, func(s *subject) bool {
		return s.sheet != nil && (s.kind == report.KindLedger || s.kind == report.KindEvent)
	})
	if i < 0 {
		return nil
	}
	return a.subjects[i]
}

func indices(files []*file) (inputs []int) {
	for _, f := range files {
		inputs = append(inputs, f.Input)
	}
	return inputs
}

// Fill fills the sheet of the whole audit, which has the claim [report.Accounted] and gains those of the subjects.
func (a *Audit) Fill(sheet *check.Sheet) {
	sheet.Audit = &report.Audit{}
	for _, f := range a.findings {
		if f.Code == report.CodeTwoHistories {
			sheet.Add(f.name, f.Finding)
		}
	}
	for _, s := range a.subjects {
		shown := report.Subject{Name: words.Printable(s.named.Name), Kind: s.kind, Files: names(s.inputs)}
		if s.err != nil {
			shown.Error = report.AsError(s.err)
		} else {
			shown.Report = s.sheet.Decide()
		}
		sheet.Audit.Subjects = append(sheet.Audit.Subjects, shown)
	}
	for _, c := range a.chains {
		sheet.Audit.Chains = append(sheet.Audit.Chains, c.section())
	}
	for _, s := range a.subjects {
		sheet.Add(s.named.Name, a.outcomeOf(s))
	}
	a.account(sheet)
	a.mergeClaims(sheet)
	sheet.Audit.Trust = a.trusted()
	if own := a.namedAsOwn; own != nil {
		sheet.Note("you named %s as your own, and %s among the evidence: what came from the party under audit vouches for nothing",
			words.List(own), words.Agree(uint64(len(own)), "it lies", "they lie"))
	}
	a.summarise(sheet)
}

// outcomeOf is the audit's check on a subject that has been decided.
func (a *Audit) outcomeOf(s *subject) check.Finding {
	if s.err != nil {
		return check.Unconfirmed(report.CodeUnreadable, "%s", report.AsError(s.err).Message).Needed()
	}
	result := s.sheet.Report
	switch result.Outcome {
	case report.OutcomeVerified:
		return check.Confirmed(report.CodePassed, "%s. %s", result.Headline, result.Summary).Needed()
	case report.OutcomeMismatch:
		return check.Contradicted(report.CodeFailed, "%s", a.failureOf(s))
	}
	open := check.Unconfirmed(report.CodeUndecided, "%s", result.Summary)
	if result.NextStep != nil {
		open.Remedies = result.NextStep.Remedies
	}
	if !s.counts() {
		return open
	}
	return open.Needed()
}

// counts is false of an extra subject that is merely not confirmed.
func (s *subject) counts() bool {
	if s.sheet == nil || !s.extra || s.sheet.Outcome == report.OutcomeMismatch {
		return true
	}
	return s.sheet.OTS != nil && s.sheet.OTS.Status == report.TimestampInvalid
}

// failureOf says why a subject is not verified. Of a chain, it names files and dates in place of counting lines.
func (a *Audit) failureOf(s *subject) string {
	if s.kind == report.KindOTS && len(s.inputs) > 0 && s.sheet.Claim(report.ContentBound).Status == report.Refuted {
		return s.inputs[0].Name + " is not the file that " + s.named.Name + " stamps: the proof is of other content."
	}
	if s.chain == nil || s.forked() || s.sheet.Ledger.Pattern != "" {
		return s.sheet.Summary
	}
	c := s.chain
	switch breaks, suspect := c.breaks(), s.sheet.Ledger.Suspect; {
	case len(breaks) > 0 && breaks[0].After+breaks[0].Before != "":
		return check.Sentence(breaks[0].Detail)
	case suspect != nil:
		return s.sheet.Summary + c.whereAre(suspect)
	case len(breaks) > 0 && len(c.pieces) > 1 && breaks[0].File != "":
		return fmt.Sprintf("The ledger breaks at line %d of %s: %s.", breaks[0].Line, breaks[0].File, breaks[0].Detail)
	default:
		return s.sheet.Summary + c.contradictedCheckpoint()
	}
}

// contradictedCheckpoint is the sentence, after a space, that names the file of a checkpoint which fails.
func (c *chain) contradictedCheckpoint() string {
	leader := c.subject.sheet.Checkpoint
	for _, n := range c.notes {
		if n.SHA256() == leader.SHA256 && (n.Signature.Status == report.Mismatch || !leader.Matched) {
			return " The checkpoint is " + n.name() + "."
		}
	}
	return ""
}

// account lists the files, and settles the claim that nothing was passed over.
func (a *Audit) account(sheet *check.Sheet) {
	var open []check.Finding
	add := func(name string, f check.Finding) {
		sheet.Add(name, f.Needed())
		if f.Status != report.Verified {
			open = append(open, f)
		}
	}
	for _, f := range a.files {
		shown := report.File{Name: words.Printable(f.Name), Kind: f.Kind, Use: f.use, Detail: words.Printable(f.detail), SHA256: f.sha256}
		if f.lastHash != "" {
			shown.FirstHash, shown.LastHash = f.firstHash, f.lastHash
		}
		for _, s := range f.usedBy {
			shown.UsedBy = append(shown.UsedBy, words.Printable(s.named.Name))
		}
		shown.UsedBy = slices.Compact(shown.UsedBy)
		sheet.Files = append(sheet.Files, shown)
		if f.use == report.Damaged {
			add(f.Name, check.Unconfirmed(report.CodeUnreadable, "%s", f.detail))
		} else if f.use == report.Unused && !f.explained {
			add(f.Name, check.Unconfirmed(report.CodeUnused, "%s", f.detail))
		}
	}
	if len(a.subjects) == 0 && len(open) == 0 && len(a.notes) == 0 {
		add("evidence", check.Unconfirmed(report.CodeNoEvidence,
			"there is no evidence here: no ledger, proof, certificate, reveal or timestamp"))
	}
	for _, f := range a.findings {
		if f.Code != report.CodeTwoHistories {
			add(f.name, f.Finding)
		}
	}
	sheet.Require(report.Accounted)
	if len(open) > 0 {
		sheet.Settle(report.Accounted, open[0].Explaining("%s not accounted for: %s",
			words.Count(len(open), "file or setting")+" "+words.Agree(uint64(len(open)), "is", "are"), open[0].Detail))
		return
	}
	sheet.Settle(report.Accounted,
		check.Holds("every file was checked or is no evidence, and every setting that demands something was used"))
}

// mergeClaims gives the audit each claim of its subjects, at the weakest that it is for any.
func (a *Audit) mergeClaims(sheet *check.Sheet) {
	weakness := []report.ClaimStatus{report.Proved, report.Unproved, report.Refuted}
	counted := slices.DeleteFunc(slices.Clone(a.subjects), func(s *subject) bool { return s.sheet == nil || !s.counts() })
	for _, s := range counted {
		for _, claim := range s.sheet.Claims {
			if claim.ID == report.SliceIntact && !claim.Required {
				continue
			}
			if len(counted) > 1 {
				claim.Detail = s.named.Name + ": " + claim.Detail
			}
			switch merged := sheet.Claim(claim.ID); {
			case merged == nil:
				sheet.Claims = append(sheet.Claims, claim)
			case slices.Index(weakness, claim.Status) > slices.Index(weakness, merged.Status):
				*merged = claim
			case merged.Status == report.Proved:
				merged.Detail = "it is proved for each subject that has it"
			}
		}
		for _, id := range s.sheet.Waived {
			if !slices.Contains(sheet.Waived, id) {
				sheet.Waived = append(sheet.Waived, id)
			}
		}
	}
}

// trusted names the keys that verified something, and the caller's anchors and origins.
func (a *Audit) trusted() (trust report.Trusted) {
	add := func(list *[]string, text string) {
		if text != "" && !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
	for _, s := range a.subjects {
		if s.sheet == nil {
			continue
		}
		for _, key := range cmp.Or(s.sheet.Ledger, new(report.Ledger)).Keys {
			add(&trust.PublicKeys, key.Key)
		}
		for _, held := range checkpointsOf(s.sheet.Report) {
			add(&trust.CheckpointKeys, held.Key)
		}
	}
	policy := &a.request.Ledgers.Policy
	for _, anchor := range policy.Anchors {
		trust.Anchors = append(trust.Anchors, anchor.String())
	}
	for _, head := range policy.Heads {
		trust.Anchors = append(trust.Anchors, head.String())
	}
	for _, origin := range a.request.Ledgers.Origins {
		add(&trust.Origins, words.Printable(origin))
	}
	if policy.From.Sequence > 0 {
		trust.From = policy.From.String()
	}
	return trust
}

func names(files []*file) (shown []string) {
	for _, f := range files {
		shown = append(shown, words.Printable(f.Name))
	}
	return shown
}
