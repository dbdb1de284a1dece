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
	key   Key
	lines []reading
	// computedAt is where each line's hash lands in parser.out, which is the lanes' arena.
	computedAt [batchSize]uint32
	// Payloads are hashed first, each straight into the message of its event.
	payloads, events []lanes.Message
	hasher           lanes.Hasher
	signed           []signedEvent
}

// summarise checks a run of whole lines.
func (c *Checker) summarise(b *batch, chunk []byte) *summary {
	s := new(summary)
	b.src, b.key = chunk, c.policy.Key
	for i := 0; i < len(chunk) && !c.settled(s); {
		i = b.parse(i, &s.Lines)
		b.hash()
		b.checkSignatures()
		c.add(s, b.lines)
	}
	return s
}

// parse reads up to batchSize lines from src[i:], and returns where it stopped.
func (b *batch) parse(i int, lineNumber *uint64) int {
	if b.lines == nil {
		b.lines = make([]reading, batchSize)
	}
	b.out, b.decoded, b.payloads, b.events = b.out[:0], b.decoded[:0], b.payloads[:0], b.events[:0]
	src, lines, n := b.src, b.lines[:batchSize], 0
	var r record
	for ; i < len(src) && n < batchSize; i++ {
		*lineNumber++
		lineStart := i
		if i = skipMargin(src, i); byteAt(src, i) == '\n' {
			continue
		}
		line, payloadStart := &lines[n], len(b.out)
		b.out = append(b.out, payloadTag...)
		if i = b.line(i, &r); i == failed {
			b.out = b.out[:payloadStart]
			i = b.reject(line, lineStart)
		} else {
			b.computedAt[n] = b.queue(&r, payloadStart)
			line.Syntax, line.Sequence, line.Legacy, line.Signed = nil, r.sequence, r.legacy, r.signature != nil
			line.PrevHash, line.Hash, line.Signature = r.prevHash, r.hash, r.signature
			line.Instant, line.TimeOK = ParseTimestamp(r.timestamp)
		}
		line.Line = *lineNumber
		n++
	}
	b.lines = lines[:n]
	return i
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
// and returns where its hash will be.
func (b *batch) queue(r *record, payloadStart int) (computedAt uint32) {
	var payload, event lanes.Message
	if out := b.out; r.legacy {
		b.out, event = lanes.Pad(appendLegacyMessage(out, r, out[payloadStart+len(payloadTag):]), len(out))
	} else {
		out, payload = lanes.Pad(out, payloadStart)
		eventStart := len(out)
		out = appendEventMessage(out, r)
		payload.Digest = uint32(len(out) - hexSize)
		b.out, event = lanes.Pad(out, eventStart)
		b.payloads = append(b.payloads, payload)
	}
	b.events = append(b.events, event)
	return event.Digest
}

func (b *batch) hash() {
	b.hasher.Sum(b.out, b.payloads)
	b.hasher.Sum(b.out, b.events)
	for i := range b.lines {
		if line := &b.lines[i]; line.Syntax == nil {
			line.Computed = b.out[b.computedAt[i]:][:hexSize]
			line.HashOK, line.SignatureOK = sameHash(line.Hash, line.Computed), b.key == nil
		}
	}
}

func (b *batch) checkSignatures() {
	if b.key == nil {
		return
	}
	b.signed = b.signed[:0]
	for i := range b.lines {
		if line := &b.lines[i]; line.HashOK {
			b.signed = append(b.signed, signedEvent{legacy: line.Legacy, hash: (*[hexSize]byte)(line.Computed), signature: line.Signature})
		}
	}
	b.key.verifyBatch(b.signed)
	results := b.signed
	for i := range b.lines {
		if line := &b.lines[i]; line.HashOK {
			line.SignatureOK, results = results[0].good, results[1:]
		}
	}
}
