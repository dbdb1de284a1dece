package verifier

import (
	"bytes"
	"context"
	"crypto/sha256"
	"time"

	"github.com/argus/argus/ots"
	"github.com/argus/argus/verifier/certificate"
)

// A receiptBlock is the trusted Bitcoin block of a verified receipt.
type receiptBlock struct {
	height       uint64
	hash, source string
	// time is zero, like hash, when the source has only Merkle roots.
	time time.Time
}

func (b receiptBlock) fill(entry *RecordReport) {
	entry.Block, entry.BlockHash, entry.Source = b.height, b.hash, b.source
	if !b.time.IsZero() {
		entry.Time = utcText(b.time)
	}
	if b.height != 0 {
		entry.Explorer = bitcoinExplorer.link("block", b.height)
	}
}

// judgeReceipts decides every receipt anchor, once the EVM anchors are judged.
// revealPayload is nil if the reveal's payload is not known.
func (a *seriesAudit) judgeReceipts(ctx context.Context, revealPayload []byte) {
	payloads := map[Role][]byte{
		RoleCommitment: a.lastPayload(RoleCommitment), RoleSet: a.setPayload, RoleVerdict: a.verdictPayload, RoleReveal: revealPayload,
	}
	evmChains := map[string]bool{}
	for _, anchor := range a.anchors {
		evmChains[anchor.Chain] = evmChains[anchor.Chain] || anchor.matches
	}
	var asked []*listedAnchor
	var stamps []stampedPayload
	// Any number of anchors can share one long entry of current_receipts.
	type stampKey struct {
		receipt *byte
		role    Role
	}
	stampOf := map[stampKey]int{}
	for _, anchor := range a.anchors {
		switch payload := payloads[anchor.role]; {
		case anchor.judged():
		case evmChains[anchor.Chain] || certificate.ChainIDOfName(anchor.Chain) != 0:
			anchor.result = contradicted("receipt_mislabelled", "a Bitcoin receipt, which anyone can get, bears the name of an EVM chain")
		case payload == nil && anchor.role == RoleCommitment:
			anchor.result = flagged("payload_unknown", "the commitment's payload is only on an EVM chain, and none was read")
		case payload == nil:
			anchor.result = unconfirmed("payload_unknown", "a certificate does not hold the reveal's payload, and no EVM record of it was read")
		default:
			key := stampKey{&anchor.Receipt[0], anchor.role}
			if _, known := stampOf[key]; !known {
				stampOf[key], stamps = len(stamps), append(stamps, stampedPayload{anchor.Receipt, payload})
			}
			asked = append(asked, anchor)
		}
	}
	attestations := confirmReceipts(ctx, a.sources.bitcoin, stamps)
	for _, anchor := range asked {
		a.judgeReceipt(anchor, attestations[stampOf[stampKey{&anchor.Receipt[0], anchor.role}]])
	}
}

func (a *seriesAudit) judgeReceipt(anchor *listedAnchor, attestation Attestation) {
	check := attestation.check(anchor.name)
	anchor.result = finding{status: check.Status, code: check.Code, detail: check.Detail}
	switch {
	case check.Status == Verified:
		block := attestation.Block
		anchor.stamp = receiptBlock{height: attestation.Height, hash: block.Hash, source: block.Source}
		if block.Time != 0 {
			anchor.stamp.time = time.Unix(block.Time, 0)
		}
	case attestation.Block != nil && check.Status == Unreachable:
		anchor.untrusted = &BlockToLookUp{Block: attestation.Height, Hash: attestation.Block.Hash, Explorer: bitcoinExplorer.link("block", attestation.Height)}
	case check.Status == Pending && !a.sources.bitcoin.HasSource():
		// The reference says so, and its statuses are the contract.
		anchor.result.status = Unreachable
	}
	if anchor.upgraded {
		anchor.result.detail += " (the receipt is from current_receipts)"
	}
}

// stampsOtherPayload is false for a receipt that cannot be read.
func stampsOtherPayload(receipt, payload []byte) bool {
	proof, err := ots.ParseReceipt(receipt)
	digest := sha256.Sum256(payload)
	return err == nil && !bytes.Equal(proof.Digest(), digest[:])
}

func (a *seriesAudit) verifiedReceipt(role Role) *listedAnchor {
	for _, anchor := range a.anchors {
		if anchor.role == role && anchor.IsReceipt() && anchor.result.status == Verified {
			return anchor
		}
	}
	return nil
}

// earliestSetStamp returns the oldest Bitcoin block of the set whose time is known, or nil.
func (a *seriesAudit) earliestSetStamp() (earliest *receiptBlock) {
	for _, anchor := range a.anchors {
		if stamp := &anchor.stamp; anchor.role == RoleSet && !stamp.time.IsZero() && (earliest == nil || stamp.time.Before(earliest.time)) {
			earliest = stamp
		}
	}
	return earliest
}
