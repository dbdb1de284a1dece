package audits

import (
	"path"
	"slices"
	"strings"
)

// bridge adds each run that lacks its start to the chain that it most likely goes on with, which then has a gap. Nothing
// can pass by a wrong guess: a run that is left alone lacks its start, and one that is added breaks the chain.
func bridge(runs []*chain) []*chain {
	b := bridger{byOrigin: map[string][]int{}}
	forks := slices.DeleteFunc(slices.Clone(runs), func(run *chain) bool { return run.rival == nil })
	for _, run := range runs {
		place := b.likeliest(run)
		if place < 0 {
			place, b.chains = len(b.chains), append(b.chains, run)
			b.file(place, run)
			continue
		}
		before := b.chains[place]
		before.pieces = append(before.pieces, run.pieces...)
		before.copies, before.damaged = append(before.copies, run.copies...), append(before.damaged, run.damaged...)
		before.addOrigins(run.origins...)
		b.file(place, run)
		for _, other := range forks {
			if other.rival == run {
				other.rival = before
			}
		}
	}
	return b.chains
}

type bridger struct {
	chains []*chain
	// byOrigin has the places of the chains that go by an origin.
	byOrigin map[string][]int
}

// file notes the origins of a run that is now part of a chain.
func (b *bridger) file(place int, run *chain) {
	for _, origin := range run.knownAs() {
		if at, known := slices.BinarySearch(b.byOrigin[origin], place); !known {
			b.byOrigin[origin] = slices.Insert(b.byOrigin[origin], at, place)
		}
	}
}

// likeliest returns the place of the chain that a run goes on with, or -1. An origin in common outranks all else.
func (b *bridger) likeliest(run *chain) int {
	if run.first().follows.Sequence == 0 || run.declared || run.rival != nil {
		return -1
	}
	var named []int
	for _, origin := range run.origins {
		named = append(named, b.byOrigin[origin]...)
	}
	slices.Sort(named)
	found, best := -1, 0
	consider := func(place, score int) {
		if score > best || score == best && best > 0 && b.chains[place].tip().last() > b.chains[found].tip().last() {
			found, best = place, score
		}
	}
	for _, place := range named {
		consider(place, 1+b.chains[place].likeness(run))
	}
	for place := 0; named == nil && place < len(b.chains); place++ {
		if c := b.chains[place]; len(run.origins) == 0 || len(c.origins) == 0 {
			consider(place, c.likeness(run))
		}
	}
	return found
}

// likeness scores how well a run would follow the chain: by name, then by its numbers and dates.
func (c *chain) likeness(run *chain) (score int) {
	tip, next := c.tip(), run.first()
	if tip.stem == next.stem {
		score += 2
	}
	if tip.last() <= next.follows.Sequence && (next.Sound.Events == 0 || tip.Sound.Latest < next.Sound.Earliest) {
		score++
	}
	return score
}

// stem returns a path up to the first digit or dot of its last part, which is what the files of one ledger tend to share.
func stem(name string) string {
	dir, base := path.Split(name)
	if end := strings.IndexAny(base, ".0123456789"); end >= 0 {
		base = base[:end]
	}
	return dir + strings.TrimRight(base, "-_ ")
}
