package ledger

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	mathrand "math/rand/v2"
	"strconv"
	"time"

	"github.com/argus/argus/ledger/internal/lanes"
)

// lastSecond is where 64 bits of nanoseconds run out, in the year 2554.
const lastSecond = math.MaxUint64 / 1_000_000_000

var (
	errLastSequence  = errors.New("the ledger has room for no later sequence number")
	errLastTimestamp = errors.New("the ledger has room for no later timestamp")
)

// A Chain makes the next records of a ledger, in memory. The zero Chain starts a
// new, unsigned ledger. It is not safe for concurrent use, and must not be copied
// once used.
type Chain struct {
	// Signer, if set, signs every event.
	Signer Signer
	// DateTime selects the timestamps of the original Python writer, such as
	// 2026-10-28T00:01:39.123456+00:00, over the Rust writer's decimal nanoseconds.
	DateTime bool

	// Of the last event.
	sequence uint64
	headText []byte // as stored, which after Resume need not be a hash
	instant  Instant

	random *mathrand.ChaCha8
	// The rest is working space, kept so that an append allocates nothing.
	draft                       Draft
	parser                      parser
	hasher                      lanes.Hasher
	id                          [36]byte
	timestamp, signature, arena []byte
}

// Head returns the last event, or the zero Anchor before the first.
func (c *Chain) Head() Anchor {
	head := Anchor{Sequence: c.sequence}
	if len(c.headText) == hexSize {
		// Only a damaged record given to Resume fails to decode, and no anchor fits that.
		_, _ = hex.Decode(head.Hash[:], c.headText)
	}
	return head
}

// Resume continues the ledger whose last record is line, or starts a new one if
// line is empty. Like the original writers, it checks neither hash nor signature.
func (c *Chain) Resume(line []byte) error {
	if len(line) == 0 {
		c.sequence, c.headText, c.instant = 0, nil, 0
		return nil
	}
	event, err := ParseEvent(line)
	if err != nil {
		return fmt.Errorf("it is not a well-formed record: %w", err)
	}
	instant, ok := ParseTimestamp([]byte(event.Timestamp))
	if !ok {
		return fmt.Errorf("its timestamp %s cannot be read", quoteBriefly(event.Timestamp))
	}
	c.sequence, c.headText, c.instant = event.Sequence, []byte(event.Hash), instant
	return nil
}

// Append appends the entry's record and a line feed to dst. The event is dated now
// or, if that is no later than the event before, just after that one. On an error
// dst and the chain are unchanged.
func (c *Chain) Append(dst []byte, entry Entry, now time.Time) ([]byte, error) {
	if err := c.draft.fill(entry, &c.parser); err != nil {
		return dst, err
	}
	return c.AppendDraft(dst, &c.draft, now)
}

// AppendDraft is [Chain.Append] for an entry that was checked beforehand.
func (c *Chain) AppendDraft(dst []byte, draft *Draft, now time.Time) ([]byte, error) {
	if c.sequence == math.MaxUint64 {
		return dst, errLastSequence
	}
	if err := c.advanceClock(now); err != nil {
		return dst, err
	}
	if c.headText == nil {
		c.headText = []byte(Hash{}.String())
	}
	r := record{sequence: c.sequence + 1, id: draft.id, timestamp: c.timestamp, kind: draft.kind, actor: draft.actor, prevHash: c.headText}
	if len(r.id) == 0 {
		r.id = c.newUUID()
	}
	r.hash = c.hash(&r, draft.payload)
	if c.Signer != nil {
		c.signature = c.Signer.appendSignature(c.signature[:0], (*[hexSize]byte)(r.hash))
		r.signature = c.signature
	}
	dst = appendRecord(dst, &r, draft.payload)
	c.sequence, c.headText = r.sequence, append(c.headText[:0], r.hash...)
	return dst, nil
}

// hash returns the event hash in hex, valid until the next call.
func (c *Chain) hash(r *record, payload []byte) []byte {
	arena, inner := lanes.Pad(append(append(c.arena[:0], payloadTag...), payload...), 0)
	start := len(arena)
	arena = appendEventMessage(arena, r)
	inner.Digest = uint32(len(arena) - hexSize)
	arena, outer := lanes.Pad(arena, start)
	c.hasher.SumNested(arena, inner, outer)
	c.arena = arena
	return arena[start : start+hexSize]
}

// advanceClock sets the instant and the timestamp of the next event.
func (c *Chain) advanceClock(now time.Time) error {
	tick := Instant(1)
	if c.DateTime {
		tick = Instant(time.Microsecond)
	}
	next := c.instant - c.instant%tick + tick
	if next <= c.instant || now.Unix() >= lastSecond {
		return errLastTimestamp
	}
	if now.Unix() >= 0 {
		clock := Instant(now.Unix())*Instant(time.Second) + Instant(now.Nanosecond())
		next = max(next, clock-clock%tick)
	}
	switch c.instant = next; {
	case !c.DateTime:
		c.timestamp = strconv.AppendUint(c.timestamp[:0], uint64(next), 10)
	case next%Instant(time.Second) == 0:
		c.timestamp = next.Time().AppendFormat(c.timestamp[:0], "2006-01-02T15:04:05+00:00")
	default:
		c.timestamp = next.Time().AppendFormat(c.timestamp[:0], "2006-01-02T15:04:05.000000+00:00")
	}
	return nil
}

// newUUID returns a version-4 UUID (RFC 9562), valid until the next call.
func (c *Chain) newUUID() []byte {
	if c.random == nil {
		var seed [32]byte
		rand.Read(seed[:])
		c.random = mathrand.NewChaCha8(seed)
	}
	high, low := c.random.Uint64()&^0xf000|0x4000, c.random.Uint64()>>2|1<<63
	id := &c.id
	// Each group of eight digits but the first and last is then parted by a hyphen.
	binary.BigEndian.PutUint64(id[0:], hexWord(high>>32))
	binary.BigEndian.PutUint64(id[9:], hexWord(high))
	binary.BigEndian.PutUint64(id[19:], hexWord(low>>32))
	binary.BigEndian.PutUint64(id[28:], hexWord(low))
	*(*[4]byte)(id[14:]), *(*[4]byte)(id[24:]) = [4]byte(id[13:]), [4]byte(id[23:])
	id[8], id[13], id[18], id[23] = '-', '-', '-', '-'
	return id[:]
}

// hexWord spells the low half of n as eight bytes, several times faster than encoding/hex.
func hexWord(n uint64) uint64 {
	n = (n&0xffff0000)<<16 | n&0xffff
	n = (n<<8 | n) & 0x00ff00ff00ff00ff
	n = (n<<4 | n) & (0x0f * eachByte)
	letters := (n + 6*eachByte) >> 4 & eachByte
	return n + '0'*eachByte + letters*('a'-'0'-10)
}
