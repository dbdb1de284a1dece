package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
)

// A Policy holds what the caller trusts, and how much it wants to know.
type Policy struct {
	// Anchors must all be in the ledger.
	Anchors []Anchor
	// Key, if set, must have signed every event.
	Key Key
	// LegacyTimestampsBefore excuses, in events numbered below it, a timestamp
	// that is no later than the one before.
	LegacyTimestampsBefore uint64
	// From is the event before a slice. It is zero for a whole ledger.
	From Anchor
	// Map asks for every break and the sound runs between, not only the first.
	Map bool
	// Tree, if set, asks for the Merkle tree over the events.
	Tree *TreeRequest
	// Workers is how many goroutines may share the work; 0 means 1.
	Workers int
}

// maxWorkers is about where reading the input, which is serial, becomes the limit.
const maxWorkers = 32

// Verify reads a ledger once. A damaged ledger yields a Result; an error means
// that no verdict was reached.
func Verify(ctx context.Context, r io.Reader, policy Policy) (*Result, error) {
	checker, err := NewChecker(policy)
	if err != nil {
		return nil, err
	}
	segment, err := checker.Read(ctx, r)
	if err != nil {
		return nil, err
	}
	return checker.Conclude(segment)
}

// A Checker applies one [Policy] to segments. It is safe for concurrent use.
type Checker struct {
	policy Policy
	// anchors are sorted by sequence, with each one's hash in hex at the same index.
	anchors      []uint64
	anchorHashes [][]byte
	chunkSize    int
}

// NewChecker fails if the policy contradicts itself.
func NewChecker(policy Policy) (*Checker, error) {
	if len(policy.Anchors) > MaxAnchors {
		return nil, fmt.Errorf("%d anchors are more than the limit of %d", len(policy.Anchors), MaxAnchors)
	}
	if policy.Tree != nil && policy.From.Sequence > 0 {
		return nil, errors.New("a checkpoint covers a ledger from its first event, so it cannot be used on a slice")
	}
	c := &Checker{policy: policy, chunkSize: chunkSize}
	bySequence := func(a, b Anchor) int { return cmp.Compare(a.Sequence, b.Sequence) }
	for _, anchor := range slices.SortedStableFunc(slices.Values(policy.Anchors), bySequence) {
		if anchor.Sequence == 0 {
			return nil, fmt.Errorf("anchor 0: %w", errSequenceZero)
		}
		if anchor.Sequence <= policy.From.Sequence {
			return nil, fmt.Errorf("the anchor of event %d lies before the slice, which starts after event %d", anchor.Sequence, policy.From.Sequence)
		}
		c.anchors, c.anchorHashes = append(c.anchors, anchor.Sequence), append(c.anchorHashes, []byte(anchor.Hash.String()))
	}
	return c, nil
}

// contradictingAnchor returns the hash of an anchor that names another event at this one's number.
func (c *Checker) contradictingAnchor(line *reading) []byte {
	i, _ := slices.BinarySearch(c.anchors, line.Sequence)
	for ; i < len(c.anchors) && c.anchors[i] == line.Sequence; i++ {
		if !sameHash(c.anchorHashes[i], line.Hash) {
			return c.anchorHashes[i]
		}
	}
	return nil
}

// Read sums up a file. It stops early once the result is [Checker.Settled].
func (c *Checker) Read(ctx context.Context, r io.Reader) (*Segment, error) {
	return c.ReadRange(ctx, r, 0, math.MaxInt64)
}

// ReadRange sums up the lines that belong to bytes start to end of a file. r
// delivers the file from start on, and is read a little past end. The segments
// of ranges that meet can be merged.
func (c *Checker) ReadRange(ctx context.Context, r io.Reader, start, end int64) (*Segment, error) {
	p := &pass{checker: c, ahead: map[int]*summary{}}
	p.chunks = chunker{in: &rangeReader{in: r, left: end - start, skipping: start > 0}, size: c.chunkSize, atStart: start == 0}
	p.work(ctx, min(c.policy.Workers, maxWorkers)-1)
	p.workers.Wait()
	switch err := p.chunks.err; {
	case c.settled(&p.merged.s), p.chunks.ended():
	case errors.Is(err, ErrLineTooLong):
		p.merged.s.TooLong = true
	default:
		return nil, err
	}
	return &p.merged, nil
}

// A pass shares one stream among workers. Each reads a chunk in its turn, so the
// bytes are in its own cache, and then checks it while the next one reads.
type pass struct {
	checker *Checker
	workers sync.WaitGroup

	reading sync.Mutex
	chunks  chunker
	read    int

	merging sync.Mutex
	merged  Segment
	done    int
	// ahead holds the chunks that were finished out of turn.
	ahead map[int]*summary
}

// work starts another worker for each chunk that it finds, so a small ledger needs none.
func (p *pass) work(ctx context.Context, helpers int) {
	var b batch
	var chunk []byte
	for {
		var index int
		var more bool
		if chunk, index, more = p.take(ctx, chunk); len(chunk) == 0 {
			return
		}
		if more && helpers > 0 {
			remaining := helpers - 1
			p.workers.Go(func() { p.work(ctx, remaining) })
			helpers = 0
		}
		if p.deliver(index, p.checker.summarise(&b, chunk)) {
			return
		}
	}
}

func (p *pass) take(ctx context.Context, buffer []byte) (chunk []byte, index int, more bool) {
	p.reading.Lock()
	defer p.reading.Unlock()
	p.chunks.err = cmp.Or(p.chunks.err, ctx.Err())
	chunk = p.chunks.next(buffer)
	p.read++
	return chunk, p.read - 1, p.chunks.err == nil
}

func (p *pass) deliver(index int, s *summary) (settled bool) {
	p.merging.Lock()
	defer p.merging.Unlock()
	for p.ahead[index] = s; p.ahead[p.done] != nil; p.done++ {
		p.checker.merge(&p.merged.s, p.ahead[p.done])
		delete(p.ahead, p.done)
	}
	return p.checker.settled(&p.merged.s)
}
