package ots

import (
	"cmp"
	"encoding/binary"
	"strings"
)

// A Notary is the tag that says who vouches for a message.
type Notary uint64

// The notaries that have a known payload. Any other is kept as it was read.
const (
	Pending  Notary = 0x83dfe30d2ef90c8e // a calendar's promise, which proves nothing
	Bitcoin  Notary = 0x0588960d73d71901
	Litecoin Notary = 0x06869a0d73d71b45
	Ethereum Notary = 0x30fe8087b5c7ead7
)

// String returns "pending", "bitcoin", "litecoin", "ethereum" or "unknown".
func (n Notary) String() string {
	switch n {
	case Pending:
		return "pending"
	case Bitcoin:
		return "bitcoin"
	case Litecoin:
		return "litecoin"
	case Ethereum:
		return "ethereum"
	}
	return "unknown"
}

// An Attestation is a proof's own statement about a message. One field beside
// Notary is set.
type Attestation struct {
	Notary   Notary
	Height   uint64 // the block, for Bitcoin, Litecoin and Ethereum
	Calendar string // the address to ask for the rest of the proof, for Pending
	Payload  string // the raw bytes, for an unknown notary
}

func (a Attestation) compare(other Attestation) int {
	return cmp.Or(cmp.Compare(a.Notary, other.Notary), cmp.Compare(a.Height, other.Height),
		cmp.Compare(a.Calendar, other.Calendar), cmp.Compare(a.Payload, other.Payload))
}

func (a Attestation) appendTo(out []byte) []byte {
	var payload []byte
	switch a.Notary {
	case Pending:
		payload = appendVarBytes(nil, []byte(a.Calendar))
	case Bitcoin, Litecoin, Ethereum:
		payload = binary.AppendUvarint(nil, a.Height)
	default:
		payload = []byte(a.Payload)
	}
	return appendVarBytes(binary.BigEndian.AppendUint64(out, uint64(a.Notary)), payload)
}

func (r *reader) attestation() (Attestation, error) {
	tag, err := r.take(8)
	if err != nil {
		return Attestation{}, err
	}
	payload, err := r.varBytes(maxPayloadSize, BadAttestation)
	if err != nil {
		return Attestation{}, err
	}
	a := Attestation{Notary: Notary(binary.BigEndian.Uint64(tag))}
	fields := reader{data: payload}
	switch a.Notary {
	case Pending:
		var uri []byte
		uri, err = fields.varBytes(maxURISize, BadAttestation)
		a.Calendar = string(uri)
	case Bitcoin, Litecoin, Ethereum:
		a.Height, err = fields.varUint()
	default:
		a.Payload = string(payload)
		return a, nil
	}
	if err != nil || fields.end() != nil || !validURI(a.Calendar) {
		return Attestation{}, faultf(BadAttestation, "the %s attestation that ends at byte %d is malformed", a.Notary, r.offset)
	}
	return a, nil
}

// validURI applies the format's alphabet, which leaves out credentials,
// queries and anything that a terminal would act on.
func validURI(uri string) bool {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._/:"
	return len(uri) <= maxURISize && strings.Trim(uri, alphabet) == ""
}
