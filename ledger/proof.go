package ledger

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math/bits"
	"strings"

	"golang.org/x/mod/sumdb/tlog"
)

const (
	proofFormatName = "c2sp.org/tlog-proof@"
	proofFormat     = proofFormatName + "v1"

	// maxProofSteps is the height of the largest tree.
	maxProofSteps = 62
)

// A Proof shows that one event is among those of a [Checkpoint], and discloses no
// other. It is written in the format of https://c2sp.org/tlog-proof:
//
//	c2sp.org/tlog-proof@v1
//	extra <the event's line, in base64>
//	index <its sequence, less one>
//	<a hash in base64 for each level of the tree, from the leaf up>
//
//	<the signed checkpoint>
//
// Its fields are claims. It holds when [OpenCheckpoint] accepts the checkpoint, and
// the event's recomputed hash climbs to that checkpoint's root.
type Proof struct {
	Record     []byte
	Sequence   uint64
	Path       []tlog.Hash
	Checkpoint []byte
}

// Bytes returns the text of the proof.
func (p *Proof) Bytes() []byte {
	text := fmt.Appendf(nil, "%s\nextra %s\nindex %d\n", proofFormat, base64.StdEncoding.EncodeToString(p.Record), p.Sequence-1)
	for _, hash := range p.Path {
		text = fmt.Appendln(text, hash)
	}
	return append(append(text, '\n'), p.Checkpoint...)
}

// ParseProof reads the text of a proof. It checks nothing but the syntax, and leaves
// the record and the checkpoint unread.
func ParseProof(text []byte) (*Proof, error) {
	header, checkpoint, found := bytes.Cut(text, []byte("\n\n"))
	lines := strings.SplitN(string(header), "\n", 3+maxProofSteps+1)
	switch {
	case !strings.HasPrefix(lines[0], proofFormatName):
		return nil, errors.New("not an event proof: it does not start with " + proofFormat)
	case strings.TrimSpace(lines[0]) != proofFormat:
		return nil, fmt.Errorf("this verifier is too old for the format %s", quoteBriefly(lines[0]))
	case lines[0] != proofFormat:
		return nil, errors.New("line 1 of the proof ends in white space")
	case !found || len(lines) < 3:
		return nil, errors.New("the proof is cut short: expected an extra line, an index line, hashes, an empty line and a checkpoint")
	}
	encoded, ok := strings.CutPrefix(lines[1], "extra ")
	record, err := base64.StdEncoding.Strict().DecodeString(encoded)
	if !ok || err != nil || strings.Contains(encoded, "\r") {
		return nil, errors.New(`line 2 of the proof is not "extra" and an event in base64`)
	}
	digits, labelled := strings.CutPrefix(lines[2], "index ")
	index, ok := parseTreeIndex(digits)
	if !labelled || !ok {
		return nil, errors.New(`line 3 of the proof is not "index" and a number`)
	}
	proof := &Proof{Record: record, Sequence: index + 1, Checkpoint: checkpoint}
	for i, line := range lines[3:] {
		hash, ok := parseTreeHash(line)
		if !ok {
			return nil, fmt.Errorf("line %d of the proof is not a hash in base64", i+4)
		}
		proof.Path = append(proof.Path, hash)
	}
	return proof, nil
}

// A Step is one level of a climb from a leaf to the root.
type Step struct {
	Sibling tlog.Hash
	OnLeft  bool // the sibling covers earlier events
}

// Climb returns the root that the proof's path gives for an event hash, in a tree of
// size events. The hash must be recomputed from the event, not read from it. It fails
// if the path has the wrong shape for that tree.
func (p *Proof) Climb(eventHash Hash, size uint64) (root tlog.Hash, steps []Step, err error) {
	if p.Sequence == 0 || p.Sequence > size {
		return root, nil, fmt.Errorf("the proof is for event %d, but its checkpoint ends at event %d", p.Sequence, size)
	}
	// Below the level where the leaf's way up meets the last leaf's, every node has a
	// sibling. Above it, only right-hand children do.
	index := p.Sequence - 1
	inner := bits.Len64(index ^ (size - 1))
	if want := inner + bits.OnesCount64(index>>inner); len(p.Path) != want {
		return root, nil, fmt.Errorf("the proof has %d hashes, where event %d of %d needs %d", len(p.Path), p.Sequence, size, want)
	}
	root = tlog.RecordHash(eventHash[:])
	for level, sibling := range p.Path {
		onLeft := level >= inner || index>>level&1 == 1
		if onLeft {
			root = tlog.NodeHash(sibling, root)
		} else {
			root = tlog.NodeHash(root, sibling)
		}
		steps = append(steps, Step{sibling, onLeft})
	}
	return root, steps, nil
}
