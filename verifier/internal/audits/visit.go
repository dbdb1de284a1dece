package audits

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/argus/argus/internal/charset"
	"github.com/argus/argus/ledger"
	"github.com/argus/argus/verifier/folder"
	"github.com/argus/argus/verifier/internal/check"
	"github.com/argus/argus/verifier/internal/ledgers"
	"github.com/argus/argus/verifier/report"
)

// NewVisitor returns a visitor for one worker on one file of a chain, which is counted from 0 as the report lists them.
type NewVisitor func(chain int, file *folder.File) ledger.Visitor

// A start is what the first line of a file claims, unchecked.
type start struct {
	*file
	follows ledger.Anchor
	hash    string
}

// startsOf returns the files that open with a record, in the order of its number.
func startsOf(files []*file) (starts []start) {
	for _, f := range files {
		if event, ok := firstEvent(f); ok {
			follows, _ := ledger.ParseHash(event.PrevHash)
			starts = append(starts, start{f, ledger.Anchor{Sequence: event.Sequence - 1, Hash: follows}, event.ComputeHash().String()})
		}
	}
	slices.SortStableFunc(starts, func(a, b start) int { return cmp.Compare(a.follows.Sequence, b.follows.Sequence) })
	return starts
}

func firstEvent(f *file) (event ledger.Event, ok bool) {
	if f.Size == folder.Stream {
		return event, false
	}
	content, err := f.Open()
	if err != nil {
		return event, false
	}
	defer content.Close()
	line, _ := bufio.NewReader(io.LimitReader(content, ledger.MaxLineSize)).ReadBytes('\n')
	event, err = ledger.ParseEvent(bytes.TrimPrefix(line, []byte(charset.ByteOrderMark)))
	return event, err == nil && event.Sequence > 0
}

// follow reads the files of the first chain in order, with visitors, for as long as there is no choice
// of the next one. It returns them as the survey would. Whatever it leaves is visited once the chains are known.
func (a *Audit) follow(ctx context.Context, s *survey, files []*file) (read map[*file]*piece, err error) {
	starts := startsOf(files)
	from := a.request.Ledgers.Policy.From
	if len(starts) == 0 || len(starts) > 1 && starts[1].follows.Sequence == starts[0].follows.Sequence ||
		from.Sequence > 0 && starts[0].follows != from {
		return nil, nil
	}
	checker, err := ledger.NewChecker(a.policyFrom(starts[0], s.policy))
	if err != nil {
		return nil, check.Usage("%v", err)
	}
	next := map[ledger.Anchor][]*file{}
	for _, start := range starts {
		next[start.follows] = append(next[start.follows], start.file)
	}
	read = map[*file]*piece{}
	var whole ledger.Segment
	for head := starts[0].follows; len(next[head]) == 1; {
		p := &piece{file: next[head][0], hasCoreToSpare: s.policy.Workers > 1}
		delete(next, head)
		err := p.visit(ctx, checker, &whole, func() ledger.Visitor { return a.counted(p.file) })
		// The survey reads a file that fails again, without the anchors, which may be of another ledger.
		if err != nil || !p.Valid() || p.follows != head {
			return read, a.refused
		}
		checker.Merge(&whole, p.segment)
		read[p.file], head = p, p.Head()
	}
	return read, nil
}

// policyFrom adds to the survey's policy all that may be meant for the chain with this start,
// so that no event past a failed anchor is visited.
func (a *Audit) policyFrom(first start, policy ledger.Policy) ledger.Policy {
	policy.From, policy.Anchors = first.follows, slices.Clone(a.request.Ledgers.Policy.Anchors)
	for _, n := range a.notes {
		if n.Trusted() && (first.follows.Sequence > 0 || !n.NamesAnother(first.hash)) {
			policy.Anchors = append(policy.Anchors, n.Head)
		}
	}
	policy.Anchors = slices.DeleteFunc(policy.Anchors, func(anchor ledger.Anchor) bool { return anchor.Sequence <= policy.From.Sequence })
	return policy
}

// counted returns a visitor for the first chain.
func (a *Audit) counted(f *file) ledger.Visitor {
	return &visitor{Visitor: a.request.NewVisitor(0, f.File), audit: a, first: true}
}

// visiting returns the visitors of a chain's files, for the events that have not been delivered.
func (a *Audit) visiting(c *chain) func(file int) ledger.Visitor {
	index, after := slices.Index(a.chains, c), a.deliveredOf(c)
	return func(file int) ledger.Visitor {
		return &visitor{Visitor: a.request.NewVisitor(index, c.pieces[file].File), audit: a, after: after}
	}
}

func (a *Audit) deliveredOf(c *chain) uint64 {
	if c == a.chains[0] {
		return a.delivered
	}
	return 0
}

// A visitor passes over events that were delivered before, and keeps track of the delivery.
type visitor struct {
	ledger.Visitor
	audit *Audit
	// first marks a visitor of the first pass.
	first       bool
	after, last uint64
}

func (v *visitor) Visit(event *ledger.View) {
	if event.Sequence > v.after {
		v.last = event.Sequence
		v.Visitor.Visit(event)
	}
}

func (v *visitor) Deliver(linesBefore uint64) error {
	if v.first {
		v.audit.delivered = max(v.audit.delivered, v.last)
	}
	v.audit.refused = v.Visitor.Deliver(linesBefore)
	return v.audit.refused
}

// A Ledger is a chain as an audit found it, for a caller who reads it again.
type Ledger struct {
	// From is the event before its first, and zero for a whole ledger.
	From ledger.Anchor
	// Checkpoints are those that have one of its events as their head, in the order of their sizes.
	Checkpoints []Checkpoint

	chain *chain
}

// A Checkpoint is a signed note among the files, with its timestamps.
type Checkpoint struct {
	ledger.Checkpoint
	Note       []byte
	Timestamps [][]byte
}

// Open returns the ledger's files in order, unpacked and without copies. They are opened in turn.
func (l *Ledger) Open() (files []io.Reader, done func()) { return l.chain.open() }

// Ledgers returns the chains, as the report lists them, and the files of Bitcoin headers.
func (a *Audit) Ledgers() (found []*Ledger, headers [][]byte) {
	for _, c := range a.chains {
		l := &Ledger{From: c.start, chain: c}
		for _, n := range c.notes {
			if n.fits {
				l.Checkpoints = append(l.Checkpoints, Checkpoint{n.Checkpoint.Checkpoint, n.Note(), n.Timestamps})
			}
		}
		slices.SortStableFunc(l.Checkpoints, func(x, y Checkpoint) int { return cmp.Compare(x.Head.Sequence, y.Head.Sequence) })
		found = append(found, l)
	}
	return found, a.request.Series.Bitcoin.HeaderFiles
}

// A Lone is the one ledger among loose files, with all the others.
type Lone struct {
	// Inputs are its files, in the order of their first events.
	Inputs                           []int
	Checkpoints, Timestamps, Headers [][]byte
}

// Lone returns nil unless the files can only be one ledger, in plain files, with its checkpoints, their timestamps and headers.
func (a *Audit) Lone(joined bool) *Lone {
	lone := new(Lone)
	lists := map[report.Kind]*[][]byte{
		report.KindCheckpoint: &lone.Checkpoints, report.KindOTS: &lone.Timestamps, report.KindHeaders: &lone.Headers,
	}
	seen := map[string]bool{}
	for _, f := range a.files {
		if f.Problem != nil || f.Compressed() || f.Size == folder.Stream || f.Kind != report.KindLedger && lists[f.Kind] == nil {
			return nil
		}
		if f.Kind == report.KindLedger {
			lone.Inputs = append(lone.Inputs, f.Input)
			continue
		}
		content, err := f.read(maxHeld)
		if err != nil || a.hold(content) != nil || seen[f.sha256] {
			return nil
		}
		*lists[f.Kind], seen[f.sha256] = append(*lists[f.Kind], content), true
	}
	var held ledgers.Held
	if lone.Inputs == nil || held.Attach(lone.Checkpoints, lone.Timestamps) != nil || held.Timestamps != nil {
		return nil
	}
	if joined || len(lone.Inputs) == 1 {
		return lone
	}
	starts := startsOf(a.ofKind(report.KindLedger))
	starts = slices.CompactFunc(starts, func(x, y start) bool { return x.follows.Sequence == y.follows.Sequence })
	if len(starts) != len(lone.Inputs) {
		return nil
	}
	for i, start := range starts {
		lone.Inputs[i] = start.Input
	}
	return lone
}
