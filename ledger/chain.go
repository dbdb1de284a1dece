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

	head     Anchor
	headText []byte // as stored, which after Resume need not be a hash
	instant  Instant

	random *mathrand.ChaCha8
	// The rest is working space, kept so that an append allocates nothing.
	draft                             Draft
	hash                              [hexSize]byte
	id, timestamp, signature, message []byte
}

// Head returns the last event, or the zero Anchor before the first.
func (c *Chain) Head() Anchor { return c.head }

// Resume continues the ledger whose last record is line, or starts a new one if
// line is empty. Like the original writers, it checks neither hash nor signature.
func (c *Chain) Resume(line []byte) error {
	if len(line) == 0 {
		c.head, c.headText, c.instant = Anchor{}, nil, 0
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
	hash, _ := ParseHash(event.Hash)
	c.head, c.headText, c.instant = Anchor{Sequence: event.Sequence, Hash: hash}, []byte(event.Hash), instant
	return nil
}

// Append appends the entry's record and a line feed to dst. The event is dated now
// or, if that is no later than the event before, just after that one. On an error
// dst and the chain are unchanged.
func (c *Chain) Append(dst []byte, entry Entry, now time.Time) ([]byte, error) {
	if err := c.draft.fill(entry); err != nil {
		return dst, err
	}
	return c.AppendDraft(dst, &c.draft, now)
}

// AppendDraft is [Chain.Append] for an entry that was checked beforehand.
func (c *Chain) AppendDraft(dst []byte, draft *Draft, now time.Time) ([]byte, error) {
	if c.head.Sequence == math.MaxUint64 {
		return dst, errLastSequence
	}
	if err := c.advanceClock(now); err != nil {
		return dst, err
	}
	if c.headText == nil {
		c.headText = []byte(Hash{}.String())
	}
	r := record{sequence: c.head.Sequence + 1, id: draft.id, timestamp: c.timestamp, kind: draft.kind, actor: draft.actor, prevHash: c.headText}
	if len(r.id) == 0 {
		r.id = c.newUUID()
	}
	c.head.Sequence = r.sequence
	c.head.Hash, c.message = hashOne(c.message, &r, draft.payload)
	r.hash = hex.AppendEncode(c.hash[:0], c.head.Hash[:])
	if c.Signer != nil {
		c.signature = c.Signer.appendSignature(c.signature[:0], &c.hash)
		r.signature = c.signature
	}
	dst = appendRecord(dst, &r, draft.payload)
	c.headText = append(c.headText[:0], r.hash...)
	return dst, nil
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
	var raw [16]byte
	binary.BigEndian.PutUint64(raw[:], c.random.Uint64()&^0xf000|0x4000)
	binary.BigEndian.PutUint64(raw[8:], c.random.Uint64()>>2|1<<63)
	c.id = hex.AppendEncode(c.id[:0], raw[:4])
	for _, group := range [...][]byte{raw[4:6], raw[6:8], raw[8:10], raw[10:]} {
		c.id = hex.AppendEncode(append(c.id, '-'), group)
	}
	return c.id
}
