package ledgers

import (
	"cmp"
	"slices"
	"sort"

	"github.com/argus/argus/internal/words"
	"github.com/argus/argus/ledger"
	"github.com/argus/argus/ledger/record"
	"github.com/argus/argus/verifier/internal/check"
	"github.com/argus/argus/verifier/report"
)

// A Disclosure gathers the events to be proved while their ledger is verified, and finds out what their proofs would give away.
type Disclosure struct {
	// Events are those asked for, in order.
	Events []ledger.Event

	wanted []uint64
	runs   []ledger.Run
	// safe marks the runs that hold an event which cannot be guessed.
	safe []bool
	// startUnseen means that the first run lies, at least in part, before the events at hand. It is judged by those.
	startUnseen bool
	// partial is a part of a split value of which only some parts are wanted.
	partial  uint64
	lastPart part
}

// NewDisclosure takes the events to be proved, sorted, in a tree of size events of which those after from are at hand.
func NewDisclosure(events []uint64, from, size uint64, allowGuessable bool) *Disclosure {
	var runs []ledger.Run
	if !allowGuessable {
		runs = ledger.ExposedRuns(events, size)
	}
	return &Disclosure{wanted: events, runs: runs, safe: make([]bool, len(runs)), startUnseen: from > 0 && len(runs) > 0}
}

// Visitor returns a visitor for [ledger.Checker.Visit].
func (d *Disclosure) Visitor() ledger.Visitor { return &disclosureVisitor{of: d, lastSafe: -1} }

// Refusal returns nil unless the proofs would split a value or, if that is not allowed, confirm a guess at other events.
func (d *Disclosure) Refusal() error {
	if d.partial > 0 {
		return check.Usage("event %s is a part of a split value: prove all of its parts, or none", words.Grouped(d.partial))
	}
	const named = 5
	var exposed []string
	for i, run := range d.runs {
		if !d.safe[i] {
			exposed = append(exposed, EventRange(run.First, run.Last))
		}
	}
	if exposed == nil {
		return nil
	}
	if len(exposed) > named {
		exposed = append(exposed[:named], words.Count(len(exposed)-named, "more run"))
	}
	return &report.Error{
		Code: report.Usage, Setting: report.SettingAllowGuessable,
		Message: string(report.SettingAllowGuessable) + " is needed for this proof: its hashes would confirm a guess at " +
			words.List(exposed) + ", for lack of a random event id or a salted payload there",
	}
}

type disclosureVisitor struct {
	of       *Disclosure
	events   []ledger.Event
	safe     []int
	lastSafe int
	// parts are the events of split values, and sawRandom means that some writer's own event cannot be guessed.
	parts     []part
	sawRandom bool
}

// A part is an event of a split value.
type part struct {
	// The value starts after the event before.
	sequence, before uint64
	wanted           bool
}

func (v *disclosureVisitor) Visit(event *ledger.View) {
	_, wanted := slices.BinarySearch(v.of.wanted, event.Sequence)
	if index, count := record.Part(event.ID); count > 0 {
		v.parts = append(v.parts, part{event.Sequence, event.Sequence - uint64(index), wanted})
	}
	if v.of.startUnseen && !v.sawRandom && string(event.Type) != ledger.TypeRotation && !event.Guessable() {
		v.safe, v.sawRandom = append(v.safe, 0), true
	}
	if wanted {
		v.events = append(v.events, event.Event())
		return
	}
	runs := v.of.runs
	i := sort.Search(len(runs), func(i int) bool { return runs[i].Last >= event.Sequence })
	if i != v.lastSafe && i < len(runs) && runs[i].First <= event.Sequence && !event.Guessable() {
		v.safe, v.lastSafe = append(v.safe, i), i
	}
}

func (v *disclosureVisitor) Deliver(uint64) error {
	v.of.Events = append(v.of.Events, v.events...)
	for _, i := range v.safe {
		v.of.safe[i] = true
	}
	for _, next := range v.parts {
		last := v.of.lastPart
		follows := last.before == next.before && last.sequence+1 == next.sequence && last.sequence > 0
		if follows && last.wanted != next.wanted {
			v.of.partial = cmp.Or(v.of.partial, next.sequence)
		}
		v.of.lastPart = next
	}
	v.events, v.safe = v.events[:0], v.safe[:0]
	v.parts = v.parts[:0]
	return nil
}
