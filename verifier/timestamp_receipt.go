package verifier

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"

	"github.com/argus/argus/ots"
	"github.com/argus/argus/verifier/source"
)

// A stampedPayload is a certificate's receipt, and the payload that it must be of.
type stampedPayload struct{ receipt, payload []byte }

// confirmReceipts returns one result for each receipt. Their blocks are fetched together.
func confirmReceipts(ctx context.Context, bitcoin *source.Bitcoin, stamps []stampedPayload) []Attestation {
	results := make([]Attestation, len(stamps))
	var claimed []ots.Attested
	var readable []int
	for i, stamp := range stamps {
		results[i].Kind = ots.Bitcoin.String()
		proof, err := ots.ParseReceipt(stamp.receipt)
		digest := sha256.Sum256(stamp.payload)
		switch fault, failed := errors.AsType[*ots.FormatError](err); {
		case failed && fault.Fault == ots.OverLimit:
			results[i].set(TimestampUnsupported, string(fault.Fault), "%v", fault)
		case failed:
			results[i].set(TimestampMismatch, string(fault.Fault), "%v", fault)
		case !bytes.Equal(proof.Digest(), digest[:]):
			results[i].set(TimestampMismatch, "digest_mismatch", "the receipt is of digest %x, and this record's payload has %x", proof.Digest(), digest)
		default:
			// Dropping the path frees the rest of the tree; a document may hold thousands.
			only := proof.Tree.Attestations()[0]
			only.Path = nil
			claimed, readable = append(claimed, only), append(readable, i)
		}
	}
	for at, result := range confirm(ctx, bitcoin, claimed) {
		results[readable[at]] = result
	}
	return results
}
