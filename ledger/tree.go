package ledger

import (
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"
)

// A TreeRequest asks a check for the RFC 6962 tree whose leaves are the 32
// bytes of each event hash.
type TreeRequest struct {
	// Size is how many events the tree covers; 0 means all.
	Size uint64
	// Prove, unless 0, is the event whose audit path is wanted.
	Prove uint64
}

// A Tree is the answer to a [TreeRequest].
type Tree struct {
	Size uint64
	Root tlog.Hash
	// Path is nil if no event was asked for, or the tree does not hold it.
	Path tlog.RecordProof
}

// A subtree is a perfect tree over Size leaves, from index Start.
type subtree struct {
	Start, Size uint64
	Hash        tlog.Hash
}

// A forest covers consecutive leaves with the fewest subtrees, except that it
// keeps apart those on the audit path. So it stays logarithmic in size.
type forest []subtree

func (f forest) add(t subtree, prove uint64) forest {
	for len(f) > 0 {
		left := f[len(f)-1]
		size := 2 * t.Size
		if left.Size != t.Size || left.Start%size != 0 || left.Start < prove && prove <= left.Start+size {
			break
		}
		f, t = f[:len(f)-1], subtree{Start: left.Start, Size: size, Hash: tlog.NodeHash(left.Hash, t.Hash)}
	}
	return append(f, t)
}

// tree folds a forest that starts at the first leaf.
func (f forest) tree(prove uint64) *Tree {
	last := f[len(f)-1]
	tree := &Tree{Size: last.Start + last.Size}
	if prove > 0 && prove <= tree.Size {
		tree.Path = tlog.RecordProof{}
	}
	tree.Root = f.root(prove, &tree.Path)
	return tree
}

// root also appends to path, from the leaf upward, the siblings of event prove.
func (f forest) root(prove uint64, path *tlog.RecordProof) tlog.Hash {
	if len(f) == 1 {
		return f[0].Hash
	}
	start, end := f[0].Start, f[len(f)-1].Start+f[len(f)-1].Size
	middle := start + 1<<(bits.Len64(end-start-1)-1)
	split := 1
	for f[split].Start < middle {
		split++
	}
	left, right := f[:split].root(prove, path), f[split:].root(prove, path)
	if start < prove && prove <= middle {
		*path = append(*path, right)
	} else if middle < prove && prove <= end {
		*path = append(*path, left)
	}
	return tlog.NodeHash(left, right)
}
