package verifier

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/argus/argus/evm"
	"github.com/argus/argus/verifier/certificate"
	"github.com/argus/argus/verifier/source"
)

// flagRecords points out what is odd about a record's transaction or block.
// None of it hides the calldata, so none of it fails the document.
func (a *seriesAudit) flagRecords(ctx context.Context) {
	roles := []Role{RoleCommitment, RoleSet, RoleVerdict, RoleReveal}
	var transactions []*source.Transaction
	for _, role := range roles {
		for _, record := range a.signedRecords(role) {
			transactions = append(transactions, record.Transaction)
		}
	}
	a.sources.evm.ReadOutcomes(ctx, transactions)
	for _, role := range roles {
		for _, record := range a.signedRecords(role) {
			for _, flag := range oddities(record) {
				a.add(fmt.Sprintf("%s record %s", role, certificate.Excerpt(record.chainName)), flag)
			}
		}
	}
}

func oddities(record *chainRecord) (flags []finding) {
	if record.Outcome == evm.Reverted {
		flags = append(flags, flagged("reverted", "its transaction reverted; the calldata is on the chain all the same"))
	}
	if record.To == nil {
		flags = append(flags, flagged("unusual_recipient", "its transaction creates a contract"))
	} else if *record.To != (evm.Address{}) {
		flags = append(flags, flagged("unusual_recipient", "its transaction goes to %s, not to the zero address", record.To))
	}
	if record.ChainID == 0 {
		flags = append(flags, flagged("no_chain_id", "its signature names no chain, so anyone could have copied it from another"))
	}
	if record.Block.Doubt != "" {
		flags = append(flags, flagged("header_unknown", "%s", record.Block.Doubt))
	}
	if record.Placed() && !record.Included {
		flags = append(flags, flagged("inclusion_unproved", "its block holds a transaction of an unknown type, so inclusion is the node's word"))
	}
	if record.Block.Finality == source.NotFinal {
		flags = append(flags, finding{status: Pending, code: "not_final", detail: fmt.Sprintf("block %d is too recent to be final", record.Block.Number)})
	}
	return flags
}

// flagRevealSigners guards whoever checks the verdict's signer by eye: with no
// list, a stranger could have anchored the hash of an edited reveal.
func (a *seriesAudit) flagRevealSigners() {
	known := map[evm.Address]bool{}
	for _, record := range slices.Concat(a.signedRecords(RoleSet), a.signedRecords(RoleVerdict)) {
		known[record.Sender] = true
	}
	for _, reveal := range a.signedRecords(RoleReveal) {
		if a.policy.signers == nil && len(known) > 0 && !known[reveal.Sender] {
			a.add("reveal record "+certificate.Excerpt(reveal.chainName),
				flagged("reveal_by_another_key", "%s signed it, and signed neither the set nor the verdict; --chains would settle whose key that is", reveal.Sender))
		}
	}
}

func (a *seriesAudit) flagUnknownMembers(pointers []string) {
	if len(pointers) > 0 {
		a.add("unknown members", flagged("unknown_members", "no record covers %s", strings.Join(pointers, ", ")))
	}
}
