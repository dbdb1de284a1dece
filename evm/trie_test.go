package evm_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/argus/argus/evm"
)

func numbered(count, size int) (values []evm.Bytes) {
	for i := range count {
		values = append(values, fmt.Appendf(nil, "%0*d", size, i))
	}
	return values
}

func TestEveryValueHasAProof(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Short values make embedded nodes, and more than 256 make extensions.
		values := numbered(rapid.IntRange(1, 300).Draw(t, "count"), rapid.IntRange(1, 40).Draw(t, "size"))
		root, proofs := evm.BuildTrie(values)
		for i, value := range values {
			if err := evm.VerifyProof(root, uint64(i), value, proofs[i]); err != nil {
				t.Fatalf("index %d: %v", i, err)
			}
		}
	})
}

func TestEmptyTrie(t *testing.T) {
	root, _ := evm.BuildTrie(nil)
	if root.String() != "0x56e81f171bcc55a6ff8345e692c0f86e5b48e01b996cadc001622fb5e363b421" {
		t.Errorf("root %s", root)
	}
	if evm.VerifyProof(root, 0, nil, evm.Proof{{0x80}}) == nil {
		t.Error("the empty trie holds a value")
	}
}

func TestBadProofsNameTheirFault(t *testing.T) {
	const index = 257
	values := numbered(300, 40)
	root, proofs := evm.BuildTrie(values)
	good := proofs[index]
	refuses := func(want string, at uint64, value []byte, proof evm.Proof) {
		t.Helper()
		if err := evm.VerifyProof(root, at, value, proof); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	refuses("different value", index, values[0], good)
	refuses("unused nodes", index, values[index], append(slices.Clone(good), good[0]))
	refuses("does not have the hash", index+1, values[index], good)
	refuses("this index", 1<<40, values[index], good)
	for i := range good {
		refuses("stops short", index, values[index], good[:i])
		changed := slices.Clone(good)
		changed[i] = append(slices.Clone(good[i]), 0)
		refuses(fmt.Sprint("node ", i+1), index, values[index], changed)
	}
}

// FuzzProof checks that a root admits one value and one proof for an index, and
// that nodes under a root of the prover's own choosing cause no panic.
func FuzzProof(f *testing.F) {
	const separator = "\xff\xfe\xfd"
	values := numbered(140, 12)
	root, proofs := evm.BuildTrie(values)
	for _, i := range []uint64{0, 17, 139} {
		var nodes [][]byte
		for _, node := range proofs[i] {
			nodes = append(nodes, node)
		}
		f.Add(i, []byte(values[i]), bytes.Join(nodes, []byte(separator)))
	}
	f.Fuzz(func(t *testing.T, index uint64, value, nodes []byte) {
		var proof evm.Proof
		for node := range bytes.SplitSeq(nodes, []byte(separator)) {
			proof = append(proof, node)
		}
		_ = evm.VerifyProof(evm.Keccak(proof[0]), index, value, proof)
		genuine := index < uint64(len(values)) && bytes.Equal(value, values[index]) && sameProof(proof, proofs[index])
		if err := evm.VerifyProof(root, index, value, proof); (err == nil) != genuine {
			t.Errorf("genuine: %t, error: %v", genuine, err)
		}
	})
}
