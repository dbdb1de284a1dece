package ots

import (
	"bytes"
	"slices"
)

// A Node is a message, what is attested about it, and the operations that lead
// on from it. Its children are always computed from it.
type Node struct {
	message      []byte
	attestations []Attestation
	branches     []Step
}

// A Step is an operation and the node that it leads to.
type Step struct {
	Op     Op
	Result *Node
}

// NewNode starts a tree at message.
func NewNode(message []byte) *Node { return &Node{message: bytes.Clone(message)} }

// Message returns the node's message, which the caller must not change.
func (n *Node) Message() []byte { return n.message }

// Apply adds a path of operations below n and returns its last node. It reuses
// the branches that n already has.
func (n *Node) Apply(ops ...Op) (*Node, error) {
	for _, op := range ops {
		if next := n.child(op); next != nil {
			n = next
			continue
		}
		result, err := op.apply(n.message)
		if err != nil {
			return nil, err
		}
		n = n.grow(Op{op.Kind, bytes.Clone(op.Argument)}, result)
	}
	return n, nil
}

func (n *Node) child(op Op) *Node {
	for _, branch := range n.branches {
		if branch.Op.compare(op) == 0 {
			return branch.Result
		}
	}
	return nil
}

func (n *Node) grow(op Op, result []byte) *Node {
	next := &Node{message: result}
	n.branches = append(n.branches, Step{op, next})
	return next
}

// Attest adds an attestation about n's message, unless n already has it.
func (n *Node) Attest(a Attestation) {
	if !slices.Contains(n.attestations, a) {
		n.attestations = append(n.attestations, a)
	}
}

// copyWith copies the tree below n, adding more at the node at.
func (n *Node) copyWith(at, more *Node) *Node {
	duplicate := &Node{message: n.message, attestations: slices.Clone(n.attestations)}
	for _, branch := range n.branches {
		duplicate.branches = append(duplicate.branches, Step{branch.Op, branch.Result.copyWith(at, more)})
	}
	if n == at {
		duplicate.merge(more)
	}
	return duplicate
}

func (n *Node) merge(other *Node) {
	for _, a := range other.attestations {
		n.Attest(a)
	}
	for _, branch := range other.branches {
		next := n.child(branch.Op)
		if next == nil {
			next = n.grow(branch.Op, branch.Result.message)
		}
		next.merge(branch.Result)
	}
}

// An Attested is an attestation together with the node that it is about.
type Attested struct {
	Attestation
	*Node
	// Path leads from the top of the tree to Node.
	Path []Step
}

// Attestations lists every attestation at or below n, in the order read.
func (n *Node) Attestations() []Attested { return n.collect(nil, nil) }

func (n *Node) collect(found []Attested, path []Step) []Attested {
	for _, a := range n.attestations {
		found = append(found, Attested{a, n, slices.Clone(path)})
	}
	for _, branch := range n.branches {
		found = branch.Result.collect(found, append(path, branch))
	}
	return found
}

// Names reports whether an attestation at or below n names the notary. It does
// not say that the attestation is true.
func (n *Node) Names(notary Notary) bool {
	return slices.ContainsFunc(n.attestations, func(a Attestation) bool { return a.Notary == notary }) ||
		slices.ContainsFunc(n.branches, func(branch Step) bool { return branch.Result.Names(notary) })
}

// sorted returns n's items in the order in which they are written.
func (n *Node) sorted() ([]Attestation, []Step) {
	return slices.SortedFunc(slices.Values(n.attestations), Attestation.compare),
		slices.SortedFunc(slices.Values(n.branches), func(a, b Step) int { return a.Op.compare(b.Op) })
}
