package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
)

// A Result is what a check found.
type Result struct {
	// Sound is the run of events from the start that pass every check. It may hold none.
	Sound Span
	// Break is the first break, or nil if the ledger is valid.
	Break *Span
	// BrokenSequence is the number that the event at the break should have had.
	// It is counted, never read from the record; for a [Truncated] ledger it is the anchor's.
	BrokenSequence uint64
	// TotalEvents counts the lines up to and including the break.
	TotalEvents uint64
	// Regressions counts the clock steps that the cutoff excused up to there, and FirstRegression is the first.
	Regressions, FirstRegression uint64
	// SmallestCutoff, unless 0, is the least [Policy.LegacyTimestampsBefore] that
	// excuses every clock step. Without a map it is given only if nothing else is broken.
	SmallestCutoff uint64
	// OtherBreaks counts the breaks that are no clock steps. Without a map it stops at 1.
	OtherBreaks uint64
	// Map lists the sound runs and breaks in order, if the policy asked for it.
	// MapOverflows means that it stops at [MaxSpans].
	Map          []Span
	MapOverflows bool
	// Tree is set if the policy asked for it and all its events are sound.
	Tree *Tree
}

// Valid reports whether no check failed. An empty ledger is valid, and proves nothing.
func (r *Result) Valid() bool { return r.Break == nil }

// Warnings returns the remarks that the original prints, in its words.
func (r *Result) Warnings(cutoff uint64) []string {
	if r.Regressions == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%d timestamp regression(s) accepted as historic below sequence %d (first at sequence %d)",
		r.Regressions, cutoff, r.FirstRegression)}
}

// Conclude takes the segment that is the whole ledger, or the whole slice.
func (c *Checker) Conclude(whole *Segment) (*Result, error) {
	from := c.policy.From
	start := &reading{Sequence: from.Sequence, Hash: []byte(from.Hash.String()), HashOK: true}
	s := &summary{First: start, Last: start, Highest: from.Sequence}
	c.note(s, start)
	if c.merge(s, &whole.s); s.TooLong && (c.policy.Map || s.ClockSteps == 0) {
		return nil, fmt.Errorf("line %d: %w", s.Lines+1, ErrLineTooLong)
	}
	truncation := c.truncation(s)
	r := &Result{TotalEvents: s.Judged, OtherBreaks: s.Faults}
	if c.policy.Map && !s.Overflow {
		markReordered(s.Spans)
	}
	spans := s.Spans
	if len(spans) > 0 && spans[0].Kind == Sound {
		r.Sound, spans = spans[0], spans[1:]
	}
	r.Regressions, r.FirstRegression = r.Sound.Regressions, r.Sound.FirstRegression
	if len(spans) > 0 {
		r.Break, r.TotalEvents, r.BrokenSequence = &spans[0], r.Sound.Events+1, from.Sequence+r.Sound.Events+1
		r.Regressions, r.FirstRegression = r.Regressions+r.Break.Regressions, cmp.Or(r.FirstRegression, r.Break.FirstRegression)
	} else if truncation != nil {
		r.Break, r.BrokenSequence = truncation, truncation.Expected
	}
	c.describeWhole(r, s, truncation)
	return r, nil
}

// describeWhole adds what was learnt beyond the first break.
func (c *Checker) describeWhole(r *Result, s *summary, truncation *Span) {
	if truncation != nil {
		r.OtherBreaks++
		s.Spans = append(s.Spans, *truncation)
	}
	if s.ClockSteps > 0 && !c.settled(s) {
		r.SmallestCutoff = s.LastClockStep + 1
	}
	if c.policy.Map {
		r.Map, r.MapOverflows = s.Spans, s.Overflow
	}
	if tree := c.policy.Tree; tree != nil && r.Sound.Events >= max(tree.Size, 1) && (tree.Size > 0 || r.Valid()) {
		r.Tree = s.Forest.tree(tree.Prove)
	}
}

// truncation reports the first anchor, in the order given, that the ledger does not reach.
func (c *Checker) truncation(s *summary) *Span {
	reached := max(s.Highest, c.policy.From.Sequence+s.Judged)
	i := slices.IndexFunc(c.policy.Anchors, func(a Anchor) bool { return a.Sequence > reached })
	if i < 0 || c.settled(s) {
		return nil
	}
	anchor := c.policy.Anchors[i]
	return &Span{
		Kind: Truncated, Reason: ReasonAnchor, Position: s.Judged + 1, First: reached, Last: reached,
		Expected: anchor.Sequence, Wanted: []byte(anchor.Hash.String()),
	}
}

// markReordered renames the jumps in numbering that neither lose nor double an event.
func markReordered(spans []Span) {
	var firsts, lasts []uint64
	for i := range spans {
		if span := &spans[i]; span.Events > 0 && span.First > 0 && span.First <= span.Last {
			firsts, lasts = append(firsts, span.First), append(lasts, span.Last)
		}
	}
	slices.Sort(firsts)
	slices.Sort(lasts)
	copies := func(sequence uint64) int {
		return sort.Search(len(firsts), func(i int) bool { return firsts[i] > sequence }) -
			sort.Search(len(lasts), func(i int) bool { return lasts[i] >= sequence })
	}
	for i := range spans {
		switch span := &spans[i]; {
		case span.Reason != ReasonSequence || span.Events > 0:
		case span.Kind == Missing && copies(span.Expected) > 0 && copies(span.First-1) > 0,
			span.Kind != Missing && copies(span.First) == 1:
			span.Kind = Reordered
		}
	}
}
