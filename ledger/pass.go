package ledger

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
)

// A pass shares one stream among workers. Each reads a chunk in its turn, so the
// bytes are in its own cache, and then checks it while the next one reads.
type pass struct {
	checker *Checker
	workers sync.WaitGroup

	reading sync.Mutex
	chunks  chunker
	read    int
	// large checks the chunks that hold a very long line.
	large batch

	merging sync.Mutex
	merged  Segment
	done    int
	// ahead holds the chunks that were finished out of turn. With visitors, the workers wait for their turn instead.
	ahead map[int]*summary
	turn  sync.Cond

	newVisitor func() Visitor
	// previous is the last line that was delivered, and broken means that no more will be.
	previous *reading
	broken   bool
	refused  error
}

func (p *pass) run(ctx context.Context, r io.Reader, start, end int64) (*Segment, error) {
	c := p.checker
	p.ahead, p.turn.L = map[int]*summary{}, &p.merging
	p.chunks = chunker{in: &rangeReader{in: r, left: end - start, skipping: start > 0}, size: c.chunkSize, atStart: start == 0}
	p.work(ctx, min(c.policy.Workers, maxWorkers)-1)
	p.workers.Wait()
	switch err := p.chunks.err; {
	case p.refused != nil:
		return nil, p.refused
	case c.settled(&p.merged.s), p.chunks.ended():
	case errors.Is(err, ErrLineTooLong), c.stopped(&p.merged.s):
		// After a fault, the verdict stands whatever keeps the rest from being read.
		p.merged.s.TooLong = true
	default:
		return nil, err
	}
	// A copy lets go of the pass and its buffers.
	return &Segment{p.merged.s}, nil
}

// Chunks grow from firstChunk, so that a small file too has enough of them to share.
const firstChunk = 64 << 10

// work starts another worker for each chunk that it finds, so a small ledger needs none.
func (p *pass) work(ctx context.Context, helpers int) {
	b := p.checker.batches.Get().(*batch)
	defer p.checker.batches.Put(b)
	b.visitor = nil
	if p.newVisitor != nil {
		b.visitor, b.views = p.newVisitor(), make([]View, batchSize)
	}
	for over := false; !over; {
		p.reading.Lock()
		p.chunks.err = cmp.Or(p.chunks.err, ctx.Err())
		if p.checker.policy.Workers > 1 {
			p.chunks.size = min(firstChunk+min(p.read, chunkSize/firstChunk*8)*(firstChunk/8), p.checker.chunkSize)
		}
		chunk, index := p.chunks.next(b.src), p.read
		p.read++
		if len(chunk) > 0 && p.chunks.err == nil && helpers > 0 {
			remaining := helpers - 1
			p.workers.Go(func() { p.work(ctx, remaining) })
			helpers = 0
		}
		if isLarge(chunk) && len(chunk) > 0 {
			// The others wait, so that memory does not grow with the number of cores.
			p.large.visitor, p.large.views = b.visitor, b.views
			over = p.finish(index, p.checker.summarise(&p.large, chunk), b)
			p.reading.Unlock()
			continue
		}
		p.reading.Unlock()
		over = len(chunk) == 0 || p.finish(index, p.checker.summarise(b, chunk), b)
	}
}

// finish merges a chunk once those before it are, and reports whether the work is over.
func (p *pass) finish(index int, s *summary, b *batch) (over bool) {
	p.merging.Lock()
	defer p.merging.Unlock()
	if b.visitor != nil {
		for p.done != index {
			p.turn.Wait()
		}
		defer p.turn.Broadcast()
		if p.refused == nil {
			p.refused = p.handOver(b.visitor, s)
		}
	}
	for p.ahead[index] = s; p.ahead[p.done] != nil; p.done++ {
		p.checker.merge(&p.merged.s, p.ahead[p.done])
		b.spareGlances = p.ahead[p.done].Opening[:0]
		delete(p.ahead, p.done)
	}
	return p.refused != nil || p.checker.settled(&p.merged.s)
}
