package audits

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/argus/argus/internal/unpack"
	"github.com/argus/argus/ledger"
	"github.com/argus/argus/verifier/folder"
)

var errChanged = errors.New("it changed while it was being read")

// A piece is a file of a ledger, read before it is known which ledger.
type piece struct {
	*file
	segment *ledger.Segment
	// follows is the event that it claims to follow, and Result what it holds as a slice from there.
	follows ledger.Anchor
	*ledger.Result
	// turn is the event after which it is placed.
	turn uint64
	// blanked counts the lines at its start that another file holds too, and that are passed over.
	blanked uint64
	// hasCoreToSpare is set if it is read by several workers.
	hasCoreToSpare bool
	// probed has the events at which other pieces start or end, once one was asked for.
	probed map[uint64]probe
}

// largePacked is the size from which a compressed file repays the buffers of reading ahead.
const largePacked = 1 << 20

// A probe is an event's hash, and its line in the file.
type probe struct {
	hash ledger.Hash
	line uint64
}

// last returns the number of its last sound event.
func (p *piece) last() uint64 { return p.From.Sequence + p.Sound.Events }

func (p *piece) open() (io.ReadCloser, error) {
	content, err := p.Open()
	if err == nil && p.hasCoreToSpare && !p.Place().IsPlain() && p.Size > largePacked {
		content = unpack.Ahead(content)
	}
	if err != nil || p.blanked == 0 {
		return content, err
	}
	return &blanking{content, p.blanked}, nil
}

// blanking turns the first lines of a file into spaces, so that the rest keep their numbers.
type blanking struct {
	io.ReadCloser
	lines uint64
}

func (b *blanking) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	for i := 0; i < n && b.lines > 0; i++ {
		if p[i] == '\n' {
			b.lines--
		} else {
			p[i] = ' '
		}
	}
	return n, err
}

// A survey reads the files of all ledgers under one policy, which has a mark wherever anything makes a claim.
type survey struct {
	policy ledger.Policy
	// checkers differ only in their number of workers.
	checkers map[int]*ledger.Checker
	// edges are the events at which pieces start or end, sorted.
	edges []uint64
}

func newSurvey(policy ledger.Policy, notes []*note, files []*file) *survey {
	marks := []uint64{policy.From.Sequence}
	for _, anchor := range policy.Anchors {
		marks = append(marks, anchor.Sequence)
	}
	for _, n := range notes {
		marks = append(marks, n.Head.Sequence)
	}
	policy.Marks, policy.Anchors = marks, nil
	policy.From = ledger.Anchor{}
	if len(notes) > 0 || len(files) > 1 {
		policy.Tree = new(ledger.TreeRequest)
	}
	return &survey{policy: policy, checkers: map[int]*ledger.Checker{}}
}

func (s *survey) checker(workers int) (checker *ledger.Checker, err error) {
	if s.checkers[workers] == nil {
		policy := s.policy
		policy.Workers = workers
		s.checkers[workers], err = ledger.NewChecker(policy)
	}
	return s.checkers[workers], err
}

// readAll reads the pieces that are unread, several at a time and the largest first. Each gets workers in proportion to its size.
func (s *survey) readAll(ctx context.Context, pieces []*piece) (errs []error, err error) {
	workers, total := max(s.policy.Workers, 1), int64(1)
	var order []int
	for i, p := range pieces {
		if p.segment == nil {
			order, total = append(order, i), total+max(p.Size, 0)
		}
	}
	slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(pieces[y].Size, pieces[x].Size) })
	checkers := make([]*ledger.Checker, len(pieces))
	for _, i := range order {
		share := min(workers, 1+int(2*float64(workers)*float64(pieces[i].Size)/float64(total)))
		if pieces[i].Size == folder.Stream {
			share = workers
		}
		pieces[i].hasCoreToSpare = share > 1
		if checkers[i], err = s.checker(share); err != nil {
			return nil, err
		}
	}
	errs = make([]error, len(pieces))
	var next atomic.Int64
	work := func() {
		for turn := next.Add(1) - 1; turn < int64(len(order)); turn = next.Add(1) - 1 {
			i := order[turn]
			errs[i] = pieces[i].read(ctx, checkers[i])
		}
	}
	// The module has one worker, which must stay on the caller's goroutine.
	var helpers sync.WaitGroup
	for range min(workers, len(order)) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	return errs, nil
}

func (p *piece) read(ctx context.Context, checker *ledger.Checker) error {
	return p.visit(ctx, checker, nil, nil)
}

// visit reads the piece as [ledger.Checker.Visit] does.
func (p *piece) visit(ctx context.Context, checker *ledger.Checker, before *ledger.Segment, newVisitor func() ledger.Visitor) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	content, err := p.open()
	if err != nil {
		return err
	}
	defer content.Close()
	watched := &watched{Reader: content}
	p.segment, err = checker.Visit(ctx, watched, 0, math.MaxInt64, before, newVisitor)
	if err == nil {
		p.follows, p.Result, err = checker.Outline(p.segment)
	}
	switch {
	case err == nil:
		return nil
	case watched.err != nil:
		return watched.err
	default:
		return faultError{err}
	}
}

// watched remembers why a read failed, which tells the host's errors from those of what was read.
type watched struct {
	io.Reader
	err error
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if err != io.EOF {
		w.err = err
	}
	return n, err
}

func (s *survey) noteEdges(pieces []*piece) {
	for _, p := range pieces {
		s.edges = append(s.edges, p.follows.Sequence, p.last())
	}
	slices.Sort(s.edges)
	s.edges = slices.Compact(s.edges)
}

// hashAt returns the hash of a sound event of the piece, or of the one that it follows, at which some piece starts or ends.
func (s *survey) hashAt(ctx context.Context, p *piece, sequence uint64) (ledger.Hash, error) {
	switch mark := p.Mark(sequence); {
	case sequence == p.follows.Sequence:
		return p.follows.Hash, nil
	case sequence == p.last():
		return p.Head().Hash, nil
	case mark != nil:
		return mark.Hash, nil
	}
	found, err := s.probe(ctx, p, sequence)
	return found.hash, err
}

// probe reads a piece again, once, for all the edges within it. Only files that overlap cost this.
func (s *survey) probe(ctx context.Context, p *piece, sequence uint64) (probe, error) {
	if p.probed == nil {
		if err := s.scan(ctx, p); err != nil {
			return probe{}, err
		}
	}
	found, known := p.probed[sequence]
	if !known {
		return found, errChanged
	}
	return found, nil
}

func (s *survey) scan(ctx context.Context, p *piece) error {
	content, err := p.open()
	if err != nil {
		return err
	}
	defer content.Close()
	p.probed = map[uint64]probe{}
	first, _ := slices.BinarySearch(s.edges, p.follows.Sequence+1)
	wanted := s.edges[first:]
	for line, err := range ledger.Lines(content) {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if p.follows.Sequence+line.Position < wanted[0] {
			continue
		}
		event, err := ledger.ParseEvent(line.Text)
		if err != nil || event.Sequence != wanted[0] {
			return errChanged
		}
		p.probed[event.Sequence], wanted = probe{event.ComputeHash(), line.Number}, wanted[1:]
		if event.Sequence == p.last() {
			break
		}
	}
	if p.probed[p.last()].hash != p.Head().Hash {
		return errChanged
	}
	return nil
}

// trim drops the events of a piece up to one that another file ends with.
func (s *survey) trim(ctx context.Context, p *piece, through ledger.Anchor) error {
	found, err := s.probe(ctx, p, through.Sequence)
	if err != nil {
		return err
	}
	checker, err := s.checker(max(s.policy.Workers, 1))
	if err != nil {
		return err
	}
	head := p.Head()
	p.blanked = found.line
	if err := p.read(ctx, checker); err != nil {
		return err
	}
	if p.follows != through || p.Head() != head {
		return errChanged
	}
	return nil
}
