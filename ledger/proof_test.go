package ledger

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"testing"

	"golang.org/x/mod/sumdb/tlog"
)

// A storedTree is package tlog's own tree, the reference for Climb.
type storedTree []tlog.Hash

func (s storedTree) ReadHashes(indexes []int64) (hashes []tlog.Hash, _ error) {
	for _, i := range indexes {
		hashes = append(hashes, s[i])
	}
	return hashes, nil
}

func numberedLeaf(index int64) []byte {
	leaf := sha256.Sum256([]byte{byte(index)})
	return leaf[:]
}

func TestClimbReachesTheRootOnlyByTheTruePath(t *testing.T) {
	var tree storedTree
	for size := int64(1); size <= 33; size++ {
		hashes, _ := tlog.StoredHashes(size-1, numberedLeaf(size-1), tree)
		tree = append(tree, hashes...)
		root, _ := tlog.TreeHash(size, tree)
		for index := range size {
			path, _ := tlog.ProveRecord(size, index, tree)
			reaches := func(leaf, index int64, path []tlog.Hash) bool {
				got, _, err := (&Proof{Sequence: uint64(index + 1), Path: path}).Climb(Hash(numberedLeaf(leaf)), uint64(size))
				return err == nil && got == root
			}
			if !reaches(index, index, path) {
				t.Fatalf("the true path of leaf %d of %d fails", index, size)
			}
			forged := reaches(index+1, index, path) || reaches(index, index+1, path) || reaches(index, index-1, path) ||
				reaches(index, index, append(slices.Clone(path), root))
			for level := range path {
				edited := slices.Clone(path)
				edited[level][0] ^= 1
				forged = forged || reaches(index, index, edited) || reaches(index, index, path[:level])
			}
			if forged {
				t.Fatalf("a false proof of leaf %d of %d passes", index, size)
			}
		}
	}
}

// What parses prints back as it was read, and Climb agrees with package tlog.
func FuzzProof(f *testing.F) {
	sibling := tlog.RecordHash(nil)
	f.Add((&Proof{Record: []byte("{}"), Sequence: 1, Checkpoint: []byte("note\n")}).Bytes(), uint64(1))
	f.Add((&Proof{Record: []byte("{ }"), Sequence: 5, Path: []tlog.Hash{sibling, sibling}}).Bytes(), uint64(6))
	f.Fuzz(func(t *testing.T, text []byte, size uint64) {
		proof, err := ParseProof(text)
		if err != nil {
			return
		}
		if !bytes.Equal(proof.Bytes(), text) {
			t.Fatalf("read %q as %q", text, proof.Bytes())
		}
		size %= 1 << maxProofSteps
		root, _, err := proof.Climb(Hash(numberedLeaf(0)), size)
		reference := tlog.CheckRecord(proof.Path, int64(size), root, int64(proof.Sequence-1), tlog.RecordHash(numberedLeaf(0)))
		if (err == nil) != (reference == nil) {
			t.Errorf("Climb says %v, and package tlog %v", err, reference)
		}
	})
}
