package verifier

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/argus/argus/ots"
)

// OTSReport is what came of an OpenTimestamps proof.
type OTSReport struct {
	Status TimestampStatus `json:"status"`
	// Height and Time (Unix seconds) are those of the earliest confirmed block.
	// Both are null unless Status is verified; Time also when the source has only roots.
	Height *uint64 `json:"height"`
	Time   *int64  `json:"time"`
	// FileHash and FileDigest say what the proof is of.
	FileHash   string `json:"file_hash,omitzero"`
	FileDigest string `json:"file_digest,omitzero"`
	// Attestations has the one that decides Status first. It is empty when the
	// proof is invalid, or of another file.
	Attestations []Attestation `json:"attestations"`
	// Path leads from FileDigest to the first of Attestations.
	Path []PathStep `json:"path"`
}

// A PathStep is one operation of a proof. Bytes are in hex, in the order hashed.
type PathStep struct {
	Op       string `json:"op"`
	Argument string `json:"argument,omitzero"`
	Result   string `json:"result"`
	// Calendar is set where a calendar took over, and TransactionID where
	// Result is shaped like a Bitcoin transaction. Both are only labels.
	Calendar      string `json:"calendar,omitzero"`
	TransactionID string `json:"transaction_id,omitzero"`
}

// A timestamp is a checked proof.
type timestamp struct {
	section *OTSReport
	// checks end with the one that decided the status.
	checks []Check
	notes  []string
}

// The names of a timestamp's checks.
const (
	proofCheck       = "timestamp proof"
	digestCheck      = "stamped digest"
	attestationCheck = "bitcoin attestation"
)

// checkTimestamp holds request.OTSProof against file, or without one against
// request.Digest, and then against Bitcoin.
func checkTimestamp(ctx context.Context, request *Request, host Host, file io.Reader) (*timestamp, error) {
	bitcoin, err := request.Bitcoin(host.Fetcher, nil)
	if err != nil {
		return nil, err
	}
	t := &timestamp{section: &OTSReport{Status: TimestampInvalid}}
	proof, err := ots.Parse(request.OTSProof)
	if fault, failed := errors.AsType[*ots.FormatError](err); failed {
		if fault.Fault == ots.OverLimit {
			return nil, fault
		}
		// A damaged proof says nothing about the file, so it is no mismatch.
		t.checks = []Check{{Name: proofCheck, Status: Unreachable, Code: string(fault.Fault), Detail: fault.Detail}}
		return t, nil
	}
	t.section.FileHash, t.section.FileDigest = proof.FileHash.String(), hex.EncodeToString(proof.Digest())
	digest, err := compareDigest(ctx, proof, file, request.Digest)
	if err != nil {
		return nil, err
	}
	if t.checks = []Check{digest}; digest.Status == Mismatch {
		t.section.Status = TimestampMismatch
		return t, nil
	}
	claimed := proof.Tree.Attestations()
	t.rank(claimed, confirm(ctx, bitcoin, claimed))
	return t, nil
}

func compareDigest(ctx context.Context, proof *ots.Proof, file io.Reader, given string) (Check, error) {
	check := Check{Name: digestCheck}
	want := proof.Digest()
	var got []byte
	var err error
	subject, hint := "the file's", ". A proof covers exact bytes: other line endings, another encoding or a byte-order mark make another file"
	switch {
	case file != nil && given != "":
		return check, usageError("give the stamped file or its digest, not both")
	case file != nil:
		hasher := proof.FileHash.NewHash()
		if _, err := io.CopyBuffer(hasher, cancellable{ctx, file}, make([]byte, hashChunk)); err != nil {
			return check, err
		}
		got = hasher.Sum(nil)
	case given != "":
		subject, hint = "the given", ""
		digits := strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(given), "")), proof.FileHash.String()+":")
		got, err = hex.DecodeString(strings.TrimPrefix(digits, "0x"))
		if err != nil || len(got) != len(want) {
			return check, usageError("this proof is of a %s digest, so the digest given must be %d hex digits", proof.FileHash, 2*len(want))
		}
	default:
		check.Status, check.Code = Unreachable, "no_file"
		check.Detail = fmt.Sprintf("the proof is of %s digest %x; give the stamped file (-f) or its digest (-d) to compare", proof.FileHash, want)
		return check, nil
	}
	check.Status, check.Code = Verified, "digest_matches"
	check.Detail = fmt.Sprintf("%s %s digest is %x", subject, proof.FileHash, got)
	if !bytes.Equal(got, want) {
		check.Status, check.Code = Mismatch, "digest_mismatch"
		check.Detail += fmt.Sprintf(", and the proof is of %x%s", want, hint)
	}
	return check, nil
}

// hashChunk makes the cost of a read, which in the module is a call to the host, negligible.
const hashChunk = 256 << 10

// cancellable ends a long read with its context.
type cancellable struct {
	ctx    context.Context
	reader io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.reader.Read(p)
}

// precedence orders attestations by how much they say. Each stands alone, so
// one that is confirmed outweighs any that is not.
func precedence(a Attestation) int {
	// A promise can still be kept, which is more than an unknown notary offers.
	order := []string{"in_block", "root_mismatch", "root_byte_order", "not_a_root", "untrusted_block", "no_block_data", "other_chain", "pending", "unknown_notary"}
	return slices.Index(order, a.Code)
}

// rank lets the best attestation, and among equals the earliest, decide.
func (t *timestamp) rank(claimed []ots.Attested, results []Attestation) {
	better := func(a, b Attestation) int {
		return cmp.Or(cmp.Compare(precedence(a), precedence(b)), cmp.Compare(a.Height, b.Height))
	}
	section := t.section
	section.Attestations = slices.SortedStableFunc(slices.Values(results), better)
	leader := section.Attestations[0]
	section.Status, section.Path = leader.Status, describePath(claimed[slices.Index(results, leader)], claimed)
	t.checks = append(t.checks, leader.check(attestationCheck))
	if leader.Status != TimestampVerified {
		return
	}
	if section.Height = &leader.Height; leader.Block.Time != 0 {
		section.Time = &leader.Block.Time
	}
	for _, other := range section.Attestations {
		if other.Status == TimestampMismatch {
			t.notes = append(t.notes, "another attestation is wrong, which does not weaken the confirmed one: "+other.Detail)
		} else if other.Status == TimestampNoBlockData && other.Height < leader.Height {
			t.notes = append(t.notes, fmt.Sprintf("the proof also names the earlier block %d, which could not be checked", other.Height))
		}
	}
}

func describePath(to ots.Attested, all []ots.Attested) []PathStep {
	path := make([]PathStep, len(to.Path))
	for i, step := range to.Path {
		path[i] = PathStep{Op: step.Op.Kind.String(), Argument: hex.EncodeToString(step.Op.Argument), Result: hex.EncodeToString(step.Result.Message())}
		if at := slices.IndexFunc(all, func(a ots.Attested) bool { return a.Node == step.Result && a.Notary == ots.Pending }); at >= 0 {
			path[i].Calendar = all[at].Calendar
		}
		if id, ok := step.Result.TransactionID(); ok {
			path[i].TransactionID = id.String()
		}
	}
	return path
}

// claim returns the status of the timestamped claim, and what that rests on or
// would settle it.
func (t *timestamp) claim() (ClaimStatus, string) {
	detail := t.checks[len(t.checks)-1].Detail
	switch t.section.Status {
	case TimestampVerified:
		return Proved, detail
	case TimestampMismatch:
		return Refuted, detail
	case TimestampPending:
		detail += "; a few hours after stamping, 'argus ots upgrade' fetches the path to a block"
	case TimestampNoBlockData, TimestampUnsupported, TimestampInvalid:
	}
	return Unproved, detail
}
