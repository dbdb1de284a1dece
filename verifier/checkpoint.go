package verifier

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/argus/argus/internal/words"
	"github.com/argus/argus/ledger"
	"github.com/argus/argus/verifier/internal/audits"
	"github.com/argus/argus/verifier/internal/check"
	"github.com/argus/argus/verifier/internal/ledgers"
)

// ErrUnsound marks a refusal to sign or prove because of what the ledger holds.
var ErrUnsound = errors.New("the ledger does not verify")

// SignCheckpoint verifies a ledger, and returns a checkpoint of all its events as a
// signed note. An empty origin gives one made from the hash of the first event.
func SignCheckpoint(ctx context.Context, input io.Reader, policy ledger.Policy, key *ledger.PrivateKey, origin string) ([]byte, error) {
	if policy.From.Sequence > 0 {
		return nil, check.Usage("a checkpoint covers a ledger from its first event, so it cannot be made of a slice")
	}
	policy.Tree = &ledger.TreeRequest{}
	result, err := readTree(ctx, input, policy, nil)
	if err != nil {
		return nil, err
	}
	signed, err := ledger.Checkpoint{
		Origin: cmp.Or(origin, "argus-ledger/"+string(result.Sound.FirstHash[:16])),
		Head:   result.Head(),
		Root:   result.Tree.Root,
	}.Sign(key)
	if err != nil {
		return nil, check.Usage("%v", err)
	}
	return signed, nil
}

// A ProofOption relaxes what [ProveEvent] refuses.
type ProofOption uint8

// AllowGuessable makes a proof even if its hashes would confirm a guess at other events.
const AllowGuessable ProofOption = 1

// A Ledger is a chain as [ReadEvents] found it.
type Ledger = audits.Ledger

// A HeldCheckpoint is one checkpoint of a [Ledger], with its timestamps.
type HeldCheckpoint = audits.Checkpoint

// ProveEvent is [ProveEvents] for one event.
func ProveEvent(
	ctx context.Context, input io.Reader, policy ledger.Policy, checkpoint []byte, sequence uint64, options ...ProofOption,
) ([]byte, error) {
	proofs, err := ProveEvents(ctx, input, policy, checkpoint, []uint64{sequence}, options...)
	if err != nil {
		return nil, err
	}
	return proofs[0], nil
}

// ProveEvents returns, in the order of their numbers, the proofs that events are among those of a
// checkpoint. It holds the ledger against the checkpoint first, but does not check who signed that. A break
// after the checkpoint's last event is no obstacle. A slice must open with a rotation event.
//
// It refuses to prove only some parts of a split value, and proofs that would confirm a guess at other
// events: those next to these, or at the start, if they have neither a random id nor a salted payload.
func ProveEvents(
	ctx context.Context, input io.Reader, policy ledger.Policy, checkpoint []byte, events []uint64, options ...ProofOption,
) (proofs [][]byte, err error) {
	signed, claimed, err := ledger.ReadCheckpoint(checkpoint)
	if err != nil {
		return nil, err
	}
	size, from := claimed.Head.Sequence, policy.From.Sequence
	events = slices.Compact(slices.Sorted(slices.Values(events)))
	for _, sequence := range events {
		if sequence == 0 || sequence > size {
			return nil, check.Usage("event %s is not in the checkpoint, which covers %s",
				words.Grouped(sequence), words.Range("event", 1, size))
		} else if sequence <= from {
			return nil, check.Usage("event %s is not in these files, which start after event %s",
				words.Grouped(sequence), words.Grouped(from))
		}
	}
	policy.Anchors = append([]ledger.Anchor{claimed.Head}, policy.Anchors...)
	policy.Tree = &ledger.TreeRequest{Size: size, Prove: events}
	disclosure := ledgers.NewDisclosure(events, from, size, slices.Contains(options, AllowGuessable))
	result, err := readTree(ctx, input, policy, disclosure.Visitor)
	if err != nil {
		return nil, err
	}
	if result.Tree.Root != claimed.Root {
		return nil, fmt.Errorf("%w: its root is %s, and the checkpoint's is %s", ErrUnsound, result.Tree.Root, claimed.Root)
	}
	if err := disclosure.Refusal(); err != nil {
		return nil, err
	}
	for _, event := range disclosure.Events {
		// Spelt afresh, so that every copy of a ledger gives the same proof.
		record := bytes.TrimSpace(event.AppendLine(nil))
		proof := ledger.Proof{Record: record, Sequence: event.Sequence, Path: result.Tree.Paths[event.Sequence], Checkpoint: signed}
		proofs = append(proofs, proof.Bytes())
	}
	return proofs, nil
}

// readTree returns a result whose Tree is set. A tree is made of hashes alone, so a withheld payload
// or an ambiguous event is no obstacle: whoever verifies the ledger or a proof is told of it then.
func readTree(ctx context.Context, input io.Reader, policy ledger.Policy, newVisitor func() ledger.Visitor) (*ledger.Result, error) {
	policy.AllowWithheld = true
	checker, err := ledger.NewChecker(policy)
	if err != nil {
		return nil, err
	}
	segment, err := checker.Visit(ctx, input, 0, math.MaxInt64, new(ledger.Segment), newVisitor)
	if err != nil {
		return nil, err
	}
	result, err := checker.Conclude(segment)
	switch {
	case err != nil:
		return nil, err
	case result.Rotations.False > 0 || result.Rotations.Newer > 0:
		return nil, fmt.Errorf("%w: %s", ErrUnsound, ledgers.JudgeRotations(&result.Rotations).Detail)
	case result.Tree != nil:
		return result, nil
	case result.Valid() && policy.From.Sequence > 0:
		return nil, check.Usage("a proof needs the events before event %s too, or a rotation event in their place",
			words.Grouped(policy.From.Sequence+1))
	case result.Valid():
		return nil, fmt.Errorf("%w: it holds no events", ErrUnsound)
	default:
		return nil, fmt.Errorf("%w at event %s: %s", ErrUnsound, words.Grouped(result.BrokenSequence), ledgers.DescribeSpan(result.Break))
	}
}
