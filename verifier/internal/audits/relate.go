package audits

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/argus/argus/ledger"
	"github.com/argus/argus/verifier/internal/ledgers"
)

// A chain is the files of one ledger, in order.
type chain struct {
	pieces []*piece
	// copies repeat events of the pieces, and damaged are files that start as a copy would and break.
	copies, damaged []*piece
	// rival is a chain with which it shares the events up to forkedAfter or further, and then differs.
	rival       *chain
	forkedAfter uint64
	// origins are those of the checkpoints that fit it.
	origins []string

	// start is the event before its first. declared means that the caller lets it start there, or later.
	start    ledger.Anchor
	declared bool
	anchors  []ledger.Anchor
	heads    []ledger.Hash
	notes    []*note
	// keys is a policy with the keys of its writer.
	keys    ledger.Policy
	subject *subject
}

func (c *chain) first() *piece { return c.pieces[0] }
func (c *chain) tip() *piece   { return c.pieces[len(c.pieces)-1] }

// holdsEvents is false of a file that breaks at its first line.
func (c *chain) holdsEvents() bool {
	return slices.ContainsFunc(c.pieces, func(p *piece) bool { return p.Sound.Events > 0 })
}

// link joins the pieces into runs in which each continues the one before by its hash, and sets copies aside.
func (s *survey) link(ctx context.Context, pieces []*piece) ([]*chain, error) {
	s.noteEdges(pieces)
	setTurns(pieces)
	slices.SortStableFunc(pieces, byPlace)
	l := linker{survey: s, byTip: map[ledger.Anchor]*chain{}, byFirst: map[[64]byte][]*chain{}}
	for _, p := range pieces {
		if err := l.place(ctx, p); err != nil {
			return nil, fmt.Errorf("comparing %s with the other files: %w", p.Name, err)
		}
	}
	return l.runs, nil
}

// setTurns gives each piece its place in the order. A redacted one waits until the whole files that go on from its start run out.
func setTurns(pieces []*piece) {
	reach := map[ledger.Anchor]ledger.Anchor{}
	for _, p := range pieces {
		if p.Valid() && p.Withheld.Events == 0 && p.last() > max(reach[p.follows].Sequence, p.follows.Sequence) {
			reach[p.follows] = p.Head()
		}
	}
	for _, p := range pieces {
		end := p.follows
		for p.Withheld.Events > 0 && end.Sequence < p.last() && reach[end].Sequence > 0 {
			end = reach[end]
		}
		p.turn = end.Sequence
	}
}

// byPlace puts first, of the pieces whose turn it is, the one that serves best: sound, long and whole.
func byPlace(p, q *piece) int {
	broken := func(p *piece) int {
		if p.Valid() {
			return 0
		}
		return 1
	}
	return cmp.Or(
		cmp.Compare(p.turn, q.turn), cmp.Compare(broken(p), broken(q)), cmp.Compare(q.last(), p.last()),
		cmp.Compare(p.Withheld.Events, q.Withheld.Events), cmp.Compare(len(p.Name), len(q.Name)),
	)
}

type linker struct {
	*survey
	runs  []*chain
	byTip map[ledger.Anchor]*chain
	// byFirst has the runs that start a ledger, by the hash of its first event.
	byFirst map[[64]byte][]*chain
}

func (l *linker) place(ctx context.Context, p *piece) error {
	if run := l.byTip[p.follows]; run != nil && run.tip().Valid() {
		l.extend(run, p)
		return nil
	}
	kin, err := l.kinOf(ctx, p)
	if err != nil {
		return err
	}
	for _, run := range kin {
		if placed, err := l.overlay(ctx, run, p); placed || err != nil {
			return err
		}
	}
	run := new(chain)
	if len(kin) > 0 {
		run.rival, run.forkedAfter = kin[0], max(p.follows.Sequence, 1)
	}
	if p.follows.Sequence == 0 && p.Sound.Events > 0 {
		l.byFirst[p.Sound.FirstHash] = append(l.byFirst[p.Sound.FirstHash], run)
	}
	l.runs = append(l.runs, run)
	l.extend(run, p)
	return nil
}

func (l *linker) extend(run *chain, p *piece) {
	if len(run.pieces) > 0 {
		delete(l.byTip, run.tip().Head())
	}
	run.pieces = append(run.pieces, p)
	if p.last() > 0 {
		l.byTip[p.Head()] = run
	}
}

// kinOf lists the runs that hold the event which a piece follows or, if it starts a ledger, its first event.
func (l *linker) kinOf(ctx context.Context, p *piece) (kin []*chain, err error) {
	if p.follows.Sequence == 0 {
		return l.byFirst[p.Sound.FirstHash], nil
	}
	for _, run := range l.runs {
		if p.follows.Sequence > run.tip().last() || p.follows.Sequence < run.first().follows.Sequence {
			continue
		}
		hash, err := l.hashIn(ctx, run, p.follows.Sequence)
		if err != nil {
			return nil, err
		}
		if hash == p.follows.Hash {
			kin = append(kin, run)
		}
	}
	return kin, nil
}

func (l *linker) hashIn(ctx context.Context, run *chain, sequence uint64) (ledger.Hash, error) {
	i := sort.Search(len(run.pieces), func(i int) bool { return run.pieces[i].last() >= sequence })
	return l.hashAt(ctx, run.pieces[i], sequence)
}

// overlay places a piece that starts within a run, unless the two part ways.
func (l *linker) overlay(ctx context.Context, run *chain, p *piece) (placed bool, err error) {
	end := run.tip().Head()
	if !p.Valid() && p.follows != end {
		run.damaged = append(run.damaged, p)
		return true, nil
	}
	common := min(p.last(), end.Sequence)
	ours, err := l.hashIn(ctx, run, common)
	if err != nil {
		return false, err
	}
	theirs, err := l.hashAt(ctx, p, common)
	switch {
	case err != nil || ours != theirs:
		return false, err
	case p.Valid() && p.last() == common:
		run.copies = append(run.copies, p)
		return true, nil
	case p.follows != end:
		// Its start is checked as a copy, and the rest goes on with the run.
		run.copies = append(run.copies, new(*p))
		err = l.trim(ctx, p, end)
	}
	l.extend(run, p)
	return true, err
}

// eventsOf maps every event whose hash the survey noted to its chain.
func eventsOf(chains []*chain) map[ledger.Anchor]*chain {
	events := map[ledger.Anchor]*chain{}
	for _, c := range slices.Backward(chains) {
		for _, p := range c.pieces {
			for _, mark := range p.Marks {
				events[mark.Anchor] = c
			}
			for _, head := range p.Heads {
				events[head] = c
			}
		}
	}
	for _, c := range chains {
		for _, p := range c.pieces {
			if events[p.follows] == nil && p.follows.Sequence > 0 {
				events[p.follows] = c
			}
		}
	}
	return events
}

func (c *chain) addOrigins(origins ...string) {
	for _, origin := range origins {
		if !slices.Contains(c.origins, origin) {
			c.origins = append(c.origins, origin)
		}
	}
}

// knownAs lists the origins that the chain goes by: those of its checkpoints, and that of its first event.
func (c *chain) knownAs() []string {
	if !c.hasFirstEvent() {
		return c.origins
	}
	return append(slices.Clip(c.origins), ledgers.DefaultOrigin(c.first().firstHash))
}

func (c *chain) hasFirstEvent() bool {
	return c.first().follows.Sequence == 0 && c.first().Sound.Events > 0
}
