package evm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/rlp"
)

const (
	branchItems = 17 // a child for each nibble, and a value that these tries never use
	oddFlag     = 1
	leafFlag    = 2
)

// A Proof lists the trie nodes on the way to one value, from the root down.
// Nodes shorter than a hash are inside their parents.
type Proof []Bytes

// A trieEntry gathers its proof, leaf first, as the nodes above it are made.
type trieEntry struct {
	key   []byte // nibbles
	value []byte
	proof *Proof
}

// BuildTrie returns the root of the trie that maps each index to its value, as
// a header's transactions and receipts roots do, and a proof for each value.
func BuildTrie(values []Bytes) (root Hash, proofs []Proof) {
	if len(values) == 0 {
		return Keccak(rlp.EmptyString), nil
	}
	proofs = make([]Proof, len(values))
	entries := make([]trieEntry, len(values))
	for i, value := range values {
		entries[i] = trieEntry{trieKey(uint64(i)), value, &proofs[i]}
	}
	slices.SortFunc(entries, func(a, b trieEntry) int { return bytes.Compare(a.key, b.key) })
	top := buildNode(entries, 0)
	for i := range proofs {
		proofs[i] = append(proofs[i], top)
		slices.Reverse(proofs[i])
	}
	return Keccak(top), proofs
}

// buildNode encodes the node over sorted entries that share depth nibbles. No
// key is a prefix of another, because RLP is self-delimiting.
func buildNode(entries []trieEntry, depth int) []byte {
	first, last := entries[0].key, entries[len(entries)-1].key
	return encodeList(nil, func(buffer rlp.EncoderBuffer) {
		if len(entries) == 1 {
			writeStrings(buffer, packPath(first[depth:], leafFlag), entries[0].value)
			return
		}
		fork := depth
		for first[fork] == last[fork] {
			fork++
		}
		if fork > depth {
			buffer.WriteBytes(packPath(first[depth:fork], 0))
			writeChild(buffer, entries, fork)
			return
		}
		for nibble := range byte(branchItems) {
			count := 0
			for count < len(entries) && entries[count].key[depth] == nibble {
				count++
			}
			writeChild(buffer, entries[:count], depth+1)
			entries = entries[count:]
		}
	})
}

func writeChild(buffer rlp.EncoderBuffer, entries []trieEntry, depth int) {
	if len(entries) == 0 {
		buffer.WriteBytes(nil)
		return
	}
	node := buildNode(entries, depth)
	if len(node) < len(Hash{}) {
		writeItems(buffer, node)
		return
	}
	hash := Keccak(node)
	buffer.WriteBytes(hash[:])
	for _, entry := range entries {
		*entry.proof = append(*entry.proof, node)
	}
}

// VerifyProof checks that the trie with this root holds value at index, and
// that the proof has no node to spare.
func VerifyProof(root Hash, index uint64, value []byte, proof Proof) error {
	key := trieKey(index)
	reference := append([]byte{0x80 + byte(len(root))}, root[:]...)
	used := 0
	for {
		node := reference
		if hash, _, err := rlp.SplitString(reference); err == nil {
			switch {
			case len(hash) == 0:
				return errOtherIndex
			case used == len(proof):
				return errors.New("the proof stops short of a value")
			case !bytes.Equal(hash, new(Keccak(proof[used]))[:]):
				return fmt.Errorf("node %d of the proof does not have the hash that leads to it", used+1)
			}
			node = proof[used]
			used++
		}
		next, rest, leaf, err := descend(node, key)
		if err != nil {
			return err
		}
		if leaf {
			return checkLeaf(next, value, len(proof)-used)
		}
		reference, key = next, rest
	}
}

var errOtherIndex = errors.New("the proof does not lead to this index")

// descend follows key through one node. It returns the node's reference to its
// child, or a leaf's value, and what remains of the key.
func descend(node, key []byte) (next item, rest []byte, leaf bool, err error) {
	items, _ := splitList(node, branchItems) // no items, on an error
	if len(items) == branchItems && len(key) > 0 {
		return items[key[0]], key[1:], false, nil
	}
	if len(items) != 2 {
		return nil, nil, false, errors.New("the proof holds something that is not a trie node")
	}
	packed, _, _ := rlp.SplitString(items[0]) // matches no path, on an error
	if bytes.Equal(packed, packPath(key, leafFlag)) {
		return items[1], nil, true, nil
	}
	for length := 1; length < len(key); length++ {
		if bytes.Equal(packed, packPath(key[:length], 0)) {
			return items[1], key[length:], false, nil
		}
	}
	return nil, nil, false, errOtherIndex
}

func checkLeaf(held item, value []byte, unused int) error {
	if content, _, err := rlp.SplitString(held); err != nil || !bytes.Equal(content, value) {
		return errors.New("the proof leads to a different value")
	}
	if unused > 0 {
		return errors.New("the proof has unused nodes")
	}
	return nil
}

func trieKey(index uint64) []byte { return nibbles(rlp.AppendUint64(nil, index)) }

func nibbles(data []byte) []byte {
	split := make([]byte, 0, 2*len(data))
	for _, b := range data {
		split = append(split, b>>4, b&0xf)
	}
	return split
}

// packPath is the hex-prefix encoding of the Yellow Paper, appendix C.
func packPath(path []byte, flags byte) []byte {
	packed := []byte{flags << 4}
	if len(path)%2 == 1 {
		packed[0] |= oddFlag<<4 | path[0]
		path = path[1:]
	}
	for pair := range slices.Chunk(path, 2) {
		packed = append(packed, pair[0]<<4|pair[1])
	}
	return packed
}
