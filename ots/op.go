package ots

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"slices"

	"golang.org/x/crypto/ripemd160" //nolint:staticcheck // Bitcoin addresses use it, so old proofs do.
	"golang.org/x/crypto/sha3"
)

// An OpKind is an operation's tag in a proof.
type OpKind byte

// The operations. Keccak256 is Ethereum's hash, not SHA3-256.
const (
	SHA1      OpKind = 0x02
	RIPEMD160 OpKind = 0x03
	SHA256    OpKind = 0x08
	Keccak256 OpKind = 0x67
	Append    OpKind = 0xf0
	Prepend   OpKind = 0xf1
	Reverse   OpKind = 0xf2
	Hexlify   OpKind = 0xf3
)

// String returns the operation's usual name, or "" for an unknown tag.
func (k OpKind) String() string {
	switch k {
	case SHA1:
		return "sha1"
	case RIPEMD160:
		return "ripemd160"
	case SHA256:
		return "sha256"
	case Keccak256:
		return "keccak256"
	case Append:
		return "append"
	case Prepend:
		return "prepend"
	case Reverse:
		return "reverse"
	case Hexlify:
		return "hexlify"
	}
	return ""
}

// NewHash returns the hash function that k names, or nil if k is not a hash.
func (k OpKind) NewHash() hash.Hash {
	switch k {
	case SHA1:
		return sha1.New()
	case RIPEMD160:
		return ripemd160.New()
	case SHA256:
		return sha256.New()
	case Keccak256:
		return sha3.NewLegacyKeccak256()
	default:
		return nil
	}
}

func (k OpKind) takesArgument() bool { return k == Append || k == Prepend }

// An Op turns one message into the next. Only Append and Prepend have an Argument.
type Op struct {
	Kind     OpKind
	Argument []byte
}

// String gives the name, and any argument in hex: "append 57d46515".
func (op Op) String() string {
	if op.Kind.takesArgument() {
		return op.Kind.String() + " " + hex.EncodeToString(op.Argument)
	}
	return op.Kind.String()
}

func (op Op) compare(other Op) int {
	return cmp.Or(cmp.Compare(op.Kind, other.Kind), bytes.Compare(op.Argument, other.Argument))
}

// apply is the one evaluator, behind .ots files, receipts and calendar replies.
func (op Op) apply(message []byte) ([]byte, error) {
	if op.Kind.takesArgument() == (len(op.Argument) == 0) {
		return nil, faultf(BadOperation, "%s has an argument of %d bytes", op.Kind, len(op.Argument))
	}
	var result []byte
	switch op.Kind {
	case Append:
		result = slices.Concat(message, op.Argument)
	case Prepend:
		result = slices.Concat(op.Argument, message)
	case Reverse:
		result = slices.Clone(message)
		slices.Reverse(result)
	case Hexlify:
		result = hex.AppendEncode(nil, message)
	default:
		hasher := op.Kind.NewHash()
		if hasher == nil {
			return nil, faultf(BadOperation, "operation 0x%02x is unknown", byte(op.Kind))
		}
		hasher.Write(message)
		result = hasher.Sum(nil)
	}
	if len(result) > maxMessageSize {
		return nil, faultf(ResultTooLong, "%s gives %d bytes, and the format allows %d", op.Kind, len(result), maxMessageSize)
	}
	return result, nil
}
