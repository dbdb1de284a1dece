package issuer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/argus/argus/verifier/certificate"
)

// A Stage is how far a certification has come.
type Stage string

// The stages, in order.
const (
	Started   Stage = "started"
	Sealed    Stage = "sealed"
	Ran       Stage = "ran"
	Revealing Stage = "revealing" // the reveal may be on its way to a chain, so no run may follow
	Revealed  Stage = "revealed"
)

// An AnchorState is how far one record has come on one chain.
type AnchorState string

// The states of an anchor.
const (
	Anchored        AnchorState = "anchored"
	AwaitingBitcoin AnchorState = "awaiting_bitcoin" // a calendar has promised it
	AwaitingBlock   AnchorState = "awaiting_block"   // the node has its transaction, or the one before
	Missing         AnchorState = "missing"
)

// Progress sums up anchors, as a certificate's anchoring.status does.
type Progress string

// The values of [Progress].
const (
	Complete   Progress = "complete"    // every anchor is in a block
	InProgress Progress = "in_progress" // none is missing, and some are awaited
	Incomplete Progress = "incomplete"
)

// A Status describes one certification.
type Status struct {
	CommitmentID string           `json:"commitment_id"`
	Commit       string           `json:"commit"`
	Stage        Stage            `json:"stage"`
	Anchoring    Progress         `json:"anchoring"`
	Set          *certificate.Set `json:"set,omitzero"`
	Runs         []RunStatus      `json:"runs"`
	Anchors      []AnchorStatus   `json:"anchors"`
}

// A RunStatus is a run's verdict, and the progress of the records that its certificate needs.
type RunStatus struct {
	certificate.Verdict
	Anchoring Progress `json:"anchoring"`
}

// An AnchorStatus is one record on one chain.
type AnchorStatus struct {
	Record  RecordKind  `json:"record"`
	Version int64       `json:"version,omitzero"`
	RunID   string      `json:"run_id,omitzero"`
	Chain   string      `json:"chain"`
	State   AnchorState `json:"state"`
	// Block is the EVM block's number or the Bitcoin block's height.
	Block  uint64 `json:"block,omitzero"`
	TxHash string `json:"tx_hash,omitzero"`
	Signer string `json:"signer,omitzero"`
	// Error says what stopped the last try.
	Error string `json:"error,omitzero"`
}

// Status describes the certifications that id matches: all of them if it is
// empty. It contacts no chain and does not wait for a running step.
func (f *Folder) Status(id string) ([]*Status, error) {
	matches, err := f.matching(id)
	var statuses []*Status
	for _, c := range matches {
		statuses = append(statuses, c.status())
	}
	return statuses, err
}

func (s *state) stage() Stage {
	switch {
	case s.Set == nil:
		return Started
	case len(s.Runs) == 0:
		return Sealed
	case s.Reveal == nil:
		return Ran
	case !s.binds(s.record(RevealRecord, s.Reveal.RunID)):
		return Revealing
	}
	return Revealed
}

func (s *state) status() *Status {
	status := &Status{CommitmentID: s.id(), Commit: s.Commitment.Commit, Stage: s.stage(), Set: s.Set, Anchors: s.anchorStatuses()}
	status.Anchoring = progressOf(status.Anchors)
	byRun := map[string][]AnchorStatus{}
	for _, anchor := range status.Anchors {
		if anchor.Record != RunResult {
			byRun[anchor.RunID] = append(byRun[anchor.RunID], anchor)
		}
	}
	for _, r := range s.Runs {
		status.Runs = append(status.Runs, RunStatus{r.Verdict, progressOf(slices.Concat(byRun[""], byRun[r.RunID]))})
	}
	return status
}

// anchorStatuses lets a record that is stuck behind another share its state.
func (s *state) anchorStatuses() []AnchorStatus {
	var anchors []AnchorStatus
	blockers := map[string]*delivery{}
	for _, r := range s.Records {
		for _, name := range slices.Sorted(maps.Keys(r.Deliveries)) {
			d := r.Deliveries[name]
			anchor := AnchorStatus{Record: r.Kind, Version: r.Version, RunID: r.RunID, Chain: name, State: Anchored, Error: d.Error}
			switch {
			case d.Inclusion != nil:
				anchor.Block, anchor.TxHash, anchor.Signer = d.Inclusion.Block, d.Inclusion.TxHash.String(), s.Chains[name].Signer.String()
			case d.Stamp != nil && d.Stamp.Height != 0:
				anchor.Block = d.Stamp.Height
			case d.Stamp != nil:
				anchor.State = AwaitingBitcoin
			default:
				blockers[name] = cmp.Or(blockers[name], d)
				anchor.State, anchor.Error = Missing, cmp.Or(blockers[name].Error, d.Error, "the step was interrupted")
				if blockers[name].Queued {
					anchor.State = AwaitingBlock
				}
			}
			anchors = append(anchors, anchor)
		}
	}
	return anchors
}

func progressOf(anchors []AnchorStatus) Progress {
	progress := Complete
	for _, anchor := range anchors {
		if anchor.State == Missing {
			return Incomplete
		}
		if anchor.State != Anchored {
			progress = InProgress
		}
	}
	return progress
}

// Outstanding reports whether a chain has yet to take the record. A calendar's
// promise is not outstanding: only waiting completes it.
func (a AnchorStatus) Outstanding() bool { return a.State == Missing || a.State == AwaitingBlock }

// Outstanding reports whether any anchor is.
func (s *Status) Outstanding() bool { return slices.ContainsFunc(s.Anchors, AnchorStatus.Outstanding) }

// obstacles says why chains other than the excused ones lack a record, or returns "".
func (s *state) obstacles(r *record, excused []string) string {
	var reasons []string
	for _, anchor := range s.anchorStatuses() {
		if anchor.Record == r.Kind && anchor.RunID == r.RunID && anchor.Outstanding() && !slices.Contains(excused, anchor.Chain) {
			reasons = append(reasons, "chain "+anchor.Chain+": "+anchor.Error)
		}
	}
	return strings.Join(reasons, "; ")
}
