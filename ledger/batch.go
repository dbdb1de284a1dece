package ledger

import (
	"bytes"

	"github.com/argus/argus/ledger/internal/lanes"
)

// batchSize is how many lines are hashed together: enough to fill the lanes
// with messages of like length, and few enough to stay in cache.
const batchSize = 128

// A batch turns lines into readings. Each goroutine has one, and reuses its
// buffers, so no event costs an allocation.
type batch struct {
	parser
	lines []reading
	// computedAt is where each line's hash lands in parser.out, which is the lanes' arena.
	computedAt [batchSize]uint32
	// digestAt is the same for the digest of its payload.
	digestAt [batchSize]uint32
	// Payloads are hashed first, each straight into the message of its event.
	payloads, events []lanes.Message
	hasher           lanes.Hasher
	planter          planter

	unsigned []*reading
	signed   []signedEvent
	// signer is the key that signed last.
	signer uint8

	// unusual is set if some line is ambiguous, withheld or a rotation event.
	unusual       bool
	allowWithheld bool
	withheldType  string

	// spareGlances is the room of a summary that has been merged.
	spareGlances []glance

	// visitor is nil, and views too, unless the caller wants to see the events.
	visitor Visitor
	views   []View
}

// summarise checks a run of whole lines.
func (c *Checker) summarise(b *batch, chunk []byte) *summary {
	s := &summary{Opening: b.spareGlances}
	b.spareGlances = nil
	b.src, b.allowWithheld = chunk, c.policy.AllowWithheld
	b.stops.Build(c.kernel, chunk)
	b.reserve(chunk)
	for i := 0; i < len(chunk) && !c.settled(s); {
		i = b.parse(i, &s.Lines)
		if i == failed {
			s.TooLong, s.TooCostly = true, true
		}
		b.hash(len(c.keys) == 0)
		b.checkSignatures(c.keys)
		sound, end, faulty := c.add(s, b.lines)
		s.Opening, s.After = glances(s.Opening, b.lines), glances(s.After, b.lines[faulty:])
		c.keep(&s.Kept, b.lines[sound:end], b)
		if b.visitor != nil && end > 0 && c.passes(unknownLine, s.First) {
			b.visit(end)
		}
	}
	s.Kept.Forest = b.planter.plant(s.Kept.Forest)
	return s
}

// reserve makes room for what a chunk needs. Growing by steps would leave each step
// behind, while room that goes unused is never touched.
func (b *batch) reserve(chunk []byte) {
	switch size := len(chunk) + chunkSize; {
	case isLarge(chunk) && cap(b.keys) < len(chunk):
		b.out = make([]byte, 0, 2*size)
		b.keys, b.decoded = make([]byte, 0, size), make([]byte, 0, size)
	case len(chunk) > 2*chunkSize && cap(b.out) < len(chunk):
		b.out = make([]byte, 0, max(size, longChunk))
	case len(chunk) > firstChunk/2 && cap(b.out) < chunkSize:
		b.out = make([]byte, 0, chunkSize+chunkSize/2)
	}
}

// parse reads up to batchSize lines from src[i:], and returns where it stopped, or failed before a line that is past a limit.
func (b *batch) parse(i int, lineNumber *uint64) int {
	if b.lines == nil {
		b.lines = make([]reading, batchSize)
	}
	b.out, b.decoded = b.out[:0], b.decoded[:0]
	b.payloads, b.events = b.payloads[:0], b.events[:0]
	src, lines := b.src, b.lines[:batchSize]
	n := 0
	b.unusual = false
	var r record
	for ; i < len(src) && n < batchSize; i++ {
		*lineNumber++
		lineStart := i
		if i = skipMargin(src, i); byteAt(src, i) == '\n' {
			continue
		}
		line, payloadStart := &lines[n], len(b.out)
		b.out = append(b.out, payloadTag...)
		i = b.line(i, &r)
		if r.withheld != nil && i != failed && !b.allowWithheld {
			i = b.fail(lineStart, "the payload is withheld")
		}
		if i == failed && b.cause == causeTooCostly {
			*lineNumber--
			break
		}
		if i == failed {
			b.out = b.out[:payloadStart]
			i = b.reject(line, lineStart)
		} else {
			line.Ambiguous, line.Withheld = false, false
			line.Rotation, line.Signer = nil, 0
			if r.legacy || r.withheld != nil || len(r.kind) == len(TypeRotation) {
				b.noteUnusual(line, &r, payloadStart)
			}
			if b.visitor != nil {
				b.view(n, &r, src[lineStart:i], payloadStart)
			}
			b.computedAt[n], b.digestAt[n] = b.queue(&r, payloadStart)
			line.Syntax, line.Sequence = nil, r.sequence
			line.Legacy, line.Signed = r.legacy, r.signature != nil
			line.PrevHash, line.Hash = r.prevHash, r.hash
			line.Signature = r.signature
			line.Instant, line.TimeOK = ParseTimestamp(r.timestamp)
		}
		line.Line = *lineNumber
		n++
	}
	b.lines = lines[:n]
	return i
}

// noteUnusual reads what few events have.
func (b *batch) noteUnusual(line *reading, r *record, payloadStart int) {
	switch {
	case r.legacy:
		line.Ambiguous = r.ambiguous()
	case r.withheld != nil:
		b.withheldType = typeName(r.kind, b.withheldType)
		line.Withheld, line.WithheldType = true, b.withheldType
	case string(r.kind) == TypeRotation:
		line.Rotation = readRotation(r.sequence, b.out[payloadStart+len(payloadTag):])
	}
	b.unusual = b.unusual || line.Ambiguous || line.Withheld || line.Rotation != nil
}

// reject records the parser's fault, and returns the end of the line.
func (b *batch) reject(line *reading, lineStart int) (end int) {
	end = len(b.src)
	if size := bytes.IndexByte(b.src[lineStart:], '\n'); size >= 0 {
		end = lineStart + size
	}
	*line = reading{Syntax: b.syntaxError(lineStart), Torn: end == len(b.src) && b.cause == causeEndsEarly}
	return end
}

// queue lays out the messages of a record whose tagged payload is out[payloadStart:],
// and returns where its hash and its payload's digest will be.
func (b *batch) queue(r *record, payloadStart int) (computedAt, digestAt uint32) {
	var payload, event lanes.Message
	if out := b.out; r.legacy {
		b.out, event = lanes.Pad(appendLegacyMessage(out, r, out[payloadStart+len(payloadTag):]), len(out))
	} else {
		out, payload = lanes.Pad(out, payloadStart)
		eventStart := len(out)
		out = appendEventMessage(out, r)
		payload.Digest = uint32(len(out) - hexSize)
		b.out, event = lanes.Pad(out, eventStart)
		if r.withheld == nil {
			b.payloads = append(b.payloads, payload)
		} else {
			copy(b.out[payload.Digest:], r.withheld)
		}
	}
	b.events = append(b.events, event)
	return event.Digest, payload.Digest
}

func (b *batch) hash(keyless bool) {
	b.hasher.Sum(b.out, b.payloads)
	b.hasher.Sum(b.out, b.events)
	for i := range b.lines {
		if line := &b.lines[i]; line.Syntax == nil {
			line.Computed = b.out[b.computedAt[i]:][:hexSize]
			line.HashOK, line.SignatureOK = sameHash(line.Hash, line.Computed), keyless
		}
	}
}
