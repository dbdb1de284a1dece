package ledger

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math/bits"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// A Hash is an event hash. The zero Hash is what the first event links to.
type Hash [sha256.Size]byte

const hexSize = 2 * sha256.Size

// ParseHash reads 64 hex digits as a person may paste them: in either case,
// with 0x in front or white space anywhere.
func ParseHash(text string) (h Hash, err error) {
	raw, err := hex.DecodeString(strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(text), "")), "0x"))
	if err != nil || len(raw) != len(h) {
		return h, errors.New("expected 64 hex digits")
	}
	return Hash(raw), nil
}

// String returns the hash as a ledger stores it.
func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText writes the form of [Hash.String].
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText reads as [ParseHash] does.
func (h *Hash) UnmarshalText(text []byte) (err error) {
	*h, err = ParseHash(string(text))
	return err
}

// The tags that keep format 2's two hashes apart.
const (
	payloadTag = "argus.payload.v2\x00"
	eventTag   = "argus.event.v2\x00"
)

// As an array, filled up with a zero, the tag is copied without a call.
var eventTagBytes = [16]byte([]byte(eventTag + "\x00"))

// appendEventMessage appends what a format-2 event hash covers. Its last hexSize
// bytes are left for the caller to fill with the payload's digest.
func appendEventMessage(dst []byte, r *record) []byte {
	const numbers = 7 * 8
	size := len(eventTag) + numbers + len(r.id) + len(r.timestamp) + len(r.kind) + len(r.actor) + len(r.prevHash) + hexSize
	dst = slices.Grow(dst, size)
	message := dst[len(dst) : len(dst)+size]
	start := (*[len(eventTag) + 8]byte)(message)
	*(*[16]byte)(start[:]) = eventTagBytes
	// The same as BigEndian.PutUint64, which WebAssembly does a byte at a time.
	binary.LittleEndian.PutUint64(start[len(eventTag):], bits.ReverseBytes64(r.sequence))
	at := len(start)
	for _, field := range [...]*[]byte{&r.id, &r.timestamp, &r.kind, &r.actor, &r.prevHash} {
		text, room := *field, (*[8 + hexSize]byte)(message[at:at+8+hexSize:at+8+hexSize])
		binary.LittleEndian.PutUint64(room[:], bits.ReverseBytes64(uint64(len(text))))
		if len(text) <= hexSize && cap(text) >= hexSize {
			copy64(room[8:], text[:hexSize])
		} else {
			copy(message[at+8:], text)
		}
		at += 8 + len(text)
	}
	binary.BigEndian.PutUint64(message[at:], hexSize)
	return dst[:len(dst)+size]
}

// copy64 copies 64 bytes without a call. It serves for fewer, where what it writes past them is written over again.
func copy64(dst, src []byte) {
	to, from := (*[64]byte)(dst), (*[64]byte)(src)
	if runtime.GOARCH == "wasm" {
		// There the compiler makes a call of any copy of an array.
		binary.LittleEndian.PutUint64(to[:], word(from[:]))
		binary.LittleEndian.PutUint64(to[8:], word(from[8:]))
		binary.LittleEndian.PutUint64(to[16:], word(from[16:]))
		binary.LittleEndian.PutUint64(to[24:], word(from[24:]))
		binary.LittleEndian.PutUint64(to[32:], word(from[32:]))
		binary.LittleEndian.PutUint64(to[40:], word(from[40:]))
		binary.LittleEndian.PutUint64(to[48:], word(from[48:]))
		binary.LittleEndian.PutUint64(to[56:], word(from[56:]))
		return
	}
	*(*[16]byte)(to[:]) = [16]byte(from[:])
	*(*[16]byte)(to[16:]) = [16]byte(from[16:])
	*(*[16]byte)(to[32:]) = [16]byte(from[32:])
	*(*[16]byte)(to[48:]) = [16]byte(from[48:])
}

// appendLegacyMessage appends what a format-1 event hash covers.
func appendLegacyMessage(dst []byte, r *record, payload []byte) []byte {
	dst = strconv.AppendUint(dst, r.sequence, 10)
	for _, field := range [...][]byte{r.id, r.timestamp, r.kind, r.actor, r.prevHash, payload} {
		dst = append(append(dst, ':'), field...)
	}
	return dst
}

// hashOne hashes a single record, using and returning scratch as working space.
func hashOne(scratch []byte, r *record, payload []byte) (Hash, []byte) {
	if r.legacy {
		scratch = appendLegacyMessage(scratch[:0], r, payload)
		return sha256.Sum256(scratch), scratch
	}
	scratch = appendEventMessage(scratch[:0], r)
	copy(scratch[len(scratch)-hexSize:], digestOf(r, payload))
	return sha256.Sum256(scratch), scratch
}

// digestOf returns, in hex, what stands for the payload in the hash of a format-2 event.
func digestOf(r *record, payload []byte) []byte {
	if r.withheld != nil {
		return r.withheld
	}
	digest := sha256.New()
	digest.Write([]byte(payloadTag))
	digest.Write(payload)
	return hex.AppendEncode(nil, digest.Sum(nil))
}

// isHexHash reports whether text is a hash as a ledger spells it.
func isHexHash(text []byte) bool {
	// Bit c of these is set for each digit c, counted from '0'. Branches on random digits would be mispredicted.
	const digits uint64 = 1<<10 - 1 | (1<<6-1)<<('a'-'0')
	all := uint64(1)
	for _, c := range text {
		all &= digits >> (c - '0')
	}
	return all == 1 && len(text) == hexSize
}

// sameHash compares two hashes as text. Anything but 64 bytes is no hash.
// It goes by words, since WebAssembly's own comparison goes by bytes.
func sameHash(a, b []byte) bool {
	if len(a) != hexSize || len(b) != hexSize {
		return false
	}

	a, b = a[:hexSize:hexSize], b[:hexSize:hexSize]
	return (word(a)^word(b))|(word(a[8:])^word(b[8:]))|(word(a[16:])^word(b[16:]))|(word(a[24:])^word(b[24:]))|
		(word(a[32:])^word(b[32:]))|(word(a[40:])^word(b[40:]))|(word(a[48:])^word(b[48:]))|(word(a[56:])^word(b[56:])) == 0
}
