package audits

import (
	"context"
	"math"
	"slices"

	"github.com/argus/argus/ledger"
	"github.com/argus/argus/verifier/folder"
)

// Helpers are threads that share no memory with the audit.
type Helpers struct {
	Count int
	// MinTask is the least work that is worth handing out.
	MinTask int64
	// Run returns the results of [Task.Run], and nil for a task that failed.
	Run func([]*Task) [][]*ledger.Segment
}

// A Task is some of the reading of an audit's ledgers.
type Task struct {
	// Inputs are the indices of the audit's inputs that it reads.
	Inputs []int `json:"-"`
	Policy ledger.Policy
	Parts  []Part
}

// A Part is the lines of a file that belong to some of its bytes.
type Part struct {
	// Input is an index into the task's inputs.
	Input      int
	Place      folder.Place
	Start, End int64
	of         *piece
}

// Run returns a segment for each part, or nil where it cannot be read. The audit then reads that file itself, and says why.
func (t *Task) Run(ctx context.Context, inputs []folder.Input) ([]*ledger.Segment, error) {
	checker, err := ledger.NewChecker(t.Policy)
	if err != nil {
		return nil, err
	}
	segments := make([]*ledger.Segment, len(t.Parts))
	for i, part := range t.Parts {
		if part.Input < 0 || part.Input >= len(inputs) || part.Start < 0 {
			continue
		}
		if content, err := part.Place.Open(&inputs[part.Input], part.Start); err == nil {
			segments[i], _ = checker.ReadRange(ctx, content, part.Start, part.End)
			_ = content.Close() // it was only read
		}
	}
	return segments, ctx.Err()
}

// Work is measured in bytes of a plain ledger.
const (
	// Cancelling may have to wait for the tasks that have begun.
	maxTask = 64 << 20
	// A byte counts so many times if it is compressed, and again if signatures are checked.
	packedCost, signedCost = 8, 8
)

// share has the helpers read the pieces that are unread.
func (s *survey) share(helpers *Helpers, pieces []*piece) error {
	tasks := s.divide(helpers, pieces)
	if len(tasks) < 2 {
		return nil
	}
	checker, err := s.checker(1)
	if err != nil {
		return err
	}
	results, segments := helpers.Run(tasks), map[*piece][]*ledger.Segment{}
	for i, task := range tasks {
		if len(results[i]) != len(task.Parts) {
			results[i] = make([]*ledger.Segment, len(task.Parts))
		}
		for k, part := range task.Parts {
			segments[part.of] = append(segments[part.of], results[i][k])
		}
	}
	for p, parts := range segments {
		if slices.Contains(parts, nil) {
			continue
		}
		for _, next := range parts[1:] {
			checker.Merge(parts[0], next)
		}
		if follows, result, err := checker.Outline(parts[0]); err == nil {
			p.segment, p.follows, p.Result = parts[0], follows, result
		}
	}
	return nil
}

// divide returns tasks that shrink towards the end, so that the threads finish together.
func (s *survey) divide(helpers *Helpers, pieces []*piece) (tasks []*Task) {
	pieces = slices.DeleteFunc(slices.Clone(pieces), func(p *piece) bool { return p.segment != nil || p.Size == folder.Stream })
	var left, room int64
	for _, p := range pieces {
		left += p.Size * s.costOf(p)
	}
	least := min(max(left/int64(16*helpers.Count), helpers.MinTask), maxTask)
	for _, p := range pieces {
		for start := int64(0); start < p.Size; {
			if room <= 0 {
				room = min(max(left/int64(2*helpers.Count), least), maxTask)
				tasks = append(tasks, &Task{Policy: s.policy})
			}
			task, size := tasks[len(tasks)-1], p.Size-start
			if len(task.Inputs) == 0 || task.Inputs[len(task.Inputs)-1] != p.Input {
				task.Inputs = append(task.Inputs, p.Input)
			}
			part := Part{Input: len(task.Inputs) - 1, Place: p.Place(), Start: start, End: math.MaxInt64, of: p}
			if fits := room/s.costOf(p) + 1; part.Place.IsPlain() && size > fits+least/2/s.costOf(p) {
				size, part.End = fits, start+fits
			}
			task.Parts, start = append(task.Parts, part), start+size
			room, left = room-size*s.costOf(p), left-size*s.costOf(p)
		}
	}
	return tasks
}

func (s *survey) costOf(p *piece) int64 {
	cost := int64(1)
	if !p.Place().IsPlain() {
		cost *= packedCost
	}
	if len(s.policy.WriterKeys()) > 0 {
		cost *= signedCost
	}
	return cost
}
