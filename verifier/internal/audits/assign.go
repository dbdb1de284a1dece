package audits

import (
	"slices"

	"github.com/argus/argus/internal/words"
	"github.com/argus/argus/ledger"
	"github.com/argus/argus/verifier/internal/check"
	"github.com/argus/argus/verifier/report"
)

// assemble makes chains of the runs, and gives each its start, checkpoints and anchors. It returns
// the files that hold no sound event and follow nothing, which are no chains while there is a real one.
func (a *Audit) assemble(runs []*chain) (strays []*chain) {
	from, events := a.request.Ledgers.Policy.From, eventsOf(runs)
	for _, n := range a.notes {
		if run := events[n.Head]; run != nil && n.Signature.Status != report.Mismatch {
			run.addOrigins(n.Origin)
		}
	}
	for _, run := range runs {
		run.declared = from.Sequence > 0 && run.first().follows == from
	}
	a.chains = bridge(runs)
	if slices.ContainsFunc(a.chains, (*chain).holdsEvents) {
		strays = slices.DeleteFunc(slices.Clone(a.chains), (*chain).holdsEvents)
		a.chains = slices.DeleteFunc(a.chains, func(c *chain) bool { return !c.holdsEvents() })
	}
	events = eventsOf(a.chains)
	a.assignStarts(events)
	a.assignNotes(events)
	a.assignAnchors(events)
	return strays
}

// assignStarts says where each chain starts. A loose file that lacks its start is judged as a whole ledger, as it would be alone.
func (a *Audit) assignStarts(events map[ledger.Anchor]*chain) {
	from := a.request.Ledgers.Policy.From
	var later []*chain
	for _, c := range a.chains {
		c.declared = c.declared || from.Sequence > 0 && events[from] == c
		if c.declared || !a.loose || c.rival != nil {
			c.start = c.first().follows
		}
		if c.declared && c.start != from {
			c.anchors = append(c.anchors, from)
		}
		if c.first().follows.Sequence >= from.Sequence {
			later = append(later, c)
		}
	}
	switch {
	case from.Sequence == 0 || slices.ContainsFunc(a.chains, func(c *chain) bool { return c.declared }):
	case len(later) == 1:
		later[0].start, later[0].declared = from, true
	case len(a.chains) == 1:
		a.chains[0].anchors, a.chains[0].declared = []ledger.Anchor{from}, true
	default:
		a.find("from", check.Unconfirmed(report.CodeLedgerMissing,
			"no ledger here holds or follows event %s, after which the audit is to start", words.Grouped(from.Sequence)))
	}
}

// assignNotes gives each checkpoint to the chain that has its head or, failing that, to the one that it was meant for.
func (a *Audit) assignNotes(events map[ledger.Anchor]*chain) {
	stems := map[string][]*chain{}
	for _, c := range a.chains {
		for _, p := range c.pieces {
			if named := stems[p.stem]; len(named) == 0 || named[len(named)-1] != c {
				stems[p.stem] = append(named, c)
			}
		}
	}
	for _, n := range a.notes {
		c := events[n.Head]
		n.fits = c != nil
		if c == nil {
			c = a.meantFor(n, stems)
		}
		if c != nil {
			c.take(n)
		}
	}
}

// meantFor goes by origin, then by name, and last by there being one ledger that no checkpoint fits.
func (a *Audit) meantFor(n *note, stems map[string][]*chain) *chain {
	var byOrigin *chain
	for _, c := range a.chains {
		// Of several, the one that reaches its size comes first, and then the one that the audit starts in.
		reaches := c.start.Sequence < n.Head.Sequence && n.Head.Sequence <= c.tip().last()
		if named := slices.Contains(c.knownAs(), n.Origin); named && reaches {
			return c
		} else if named && (byOrigin == nil || c.declared) {
			byOrigin = c
		}
	}
	if byOrigin != nil {
		return byOrigin
	}
	for _, f := range n.files {
		if c := nearest(stems[f.stem], f.Name); c != nil {
			return c
		}
	}
	if len(a.chains) == 1 && len(a.chains[0].origins) == 0 {
		if c := a.chains[0]; !c.hasFirstEvent() || !n.NamesAnother(c.first().firstHash) {
			return c
		}
	}
	return nil
}

// nearest returns the chain, among those that no checkpoint fits, whose name has the most in common with another.
func nearest(chains []*chain, name string) (best *chain) {
	chains = slices.DeleteFunc(slices.Clone(chains), func(c *chain) bool { return len(c.origins) > 0 })
	if len(chains) == 1 {
		return chains[0]
	}
	longest := -1
	for _, c := range chains {
		for _, p := range c.pieces {
			common := 0
			for common < min(len(name), len(p.Name)) && name[common] == p.Name[common] {
				common++
			}
			if common > longest {
				best, longest = c, common
			}
		}
	}
	return best
}

// assignAnchors gives each anchor to the chain that holds it. One that fits none contradicts
// the only chain that it can be of, and otherwise leaves the audit open.
func (a *Audit) assignAnchors(events map[ledger.Anchor]*chain) {
	policy := &a.request.Ledgers.Policy
	byHash, fitted := map[ledger.Hash]ledger.Anchor{}, map[*chain]uint64{}
	for event := range events {
		byHash[event.Hash] = event
	}
	all := slices.Clone(policy.Anchors)
	for _, head := range policy.Heads {
		all = append(all, ledger.Anchor{Sequence: byHash[head].Sequence, Hash: head})
	}
	for _, anchor := range all {
		if c := events[anchor]; c != nil {
			fitted[c] = max(fitted[c], anchor.Sequence)
		}
	}
	unanchored := slices.DeleteFunc(slices.Clone(a.chains), func(c *chain) bool { return fitted[c] > 0 })
	for _, anchor := range all {
		var holders []*chain
		switch c := events[anchor]; {
		case c != nil && a.loose:
			// Whoever names files and anchors together means the anchors for those files.
			holders = append([]*chain{c}, unanchored...)
		case c != nil:
			holders = []*chain{c}
		case a.loose:
			holders = a.chains
		case len(a.chains) == 1 && (anchor.Sequence == 0 || fitted[a.chains[0]] < anchor.Sequence):
			holders = a.chains
		case len(unanchored) == 1:
			holders = unanchored
		}
		a.anchor(holders, anchor)
	}
}

// anchor holds chains to an anchor, whose number is 0 if it is not known.
func (a *Audit) anchor(holders []*chain, anchor ledger.Anchor) {
	name := "anchor " + anchor.String()
	if len(holders) == 0 {
		a.find(name, check.Unconfirmed(report.CodeLedgerMissing,
			"your anchor %.24s… fits no ledger here: its ledger is missing, or was rewritten or cut short", anchor))
	}
	for _, c := range holders {
		switch {
		case anchor.Sequence == 0:
			c.heads = append(c.heads, anchor.Hash)
		case anchor.Sequence > c.start.Sequence:
			c.anchors = append(c.anchors, anchor)
		case anchor == c.start:
		case anchor.Sequence == c.start.Sequence:
			a.find(name, check.Contradicted(report.CodeAnchorMismatch, "%s follows another event %s than your anchor names",
				c.first().Name, words.Grouped(anchor.Sequence)))
		default:
			a.find(name, check.Unconfirmed(report.CodeUnused,
				"your anchor of event %s lies before the events that are here, and so checks nothing", words.Grouped(anchor.Sequence)))
		}
	}
}

// compareAnchorsWithProofs finds, in a disclosure, an event that is not the one which the caller's anchor names.
func (a *Audit) compareAnchorsWithProofs() {
	anchors := a.request.Ledgers.Policy.Anchors
	for _, n := range a.notes {
		for _, event := range n.events {
			sameNumber := func(anchor ledger.Anchor) bool { return anchor.Sequence == event.Sequence }
			if slices.ContainsFunc(anchors, sameNumber) && !slices.Contains(anchors, event) {
				a.find(n.name(), check.Contradicted(report.CodeAnchorMismatch, "event %s of a proof is not the one that your anchor names",
					words.Grouped(event.Sequence)))
			}
		}
	}
}
