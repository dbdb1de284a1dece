package ots

import (
	"fmt"

	"github.com/btcsuite/btcd/chaincfg/chainhash"
)

// maxRuns bounds the cost of a lookup. A file holds one run, or one for each
// block that a document needs.
const maxRuns = 10_000

// A Pin is a block hash that the caller trusts, from a source of their own.
type Pin struct {
	Hash      chainhash.Hash
	Height    uint64
	HasHeight bool
}

// Headers is a checked list of Bitcoin headers, made of runs in which each
// header names the one before.
type Headers struct {
	runs   []*run
	byRoot map[chainhash.Hash]position // built on first use
}

type position struct {
	run   *run
	index int
}

// A Block is a header, and what the links of its run establish about it.
type Block struct {
	Header Header
	// Height is known when the run holds the genesis block or a pin with a height.
	Height    uint64
	HasHeight bool
	// LinkedTo is a pinned hash of this block or a later one. When it is set,
	// the block is as trustworthy as that pin. When it is nil, the block may
	// be on a branch that lost, or that nobody else has seen.
	LinkedTo *chainhash.Hash
}

// ReadHeaders checks raw 80-byte headers, oldest first. Each must meet its own
// difficulty and be later than the median of the eleven before it. Where
// heights are known, each must also have the difficulty that Bitcoin's rules
// demand, and agree with every pin. The result keeps data.
func ReadHeaders(data []byte, pins []Pin) (*Headers, error) {
	if len(data)%HeaderSize != 0 {
		return nil, fmt.Errorf("%d bytes are not a whole number of %d-byte headers", len(data), HeaderSize)
	}
	pinned := make(map[chainhash.Hash]Pin, len(pins))
	for _, pin := range pins {
		if !pinned[pin.Hash].HasHeight {
			pinned[pin.Hash] = pin
		}
	}
	headers := &Headers{}
	for offset := 0; offset < len(data); {
		if len(headers.runs) == maxRuns {
			return nil, fmt.Errorf("the headers fall into more than %d unlinked runs", maxRuns)
		}
		r := &run{data: data[offset:], before: offset / HeaderSize}
		if err := r.link(pinned); err != nil {
			return nil, err
		}
		if err := r.checkHeights(pins); err != nil {
			return nil, err
		}
		headers.runs = append(headers.runs, r)
		offset += len(r.data)
	}
	return headers, nil
}

// AtHeight returns the block at a height, or an error that says what is missing.
func (h *Headers) AtHeight(height uint64) (Block, error) {
	var found []Block
	unplaced := 0
	for _, r := range h.runs {
		if !r.hasHeights {
			unplaced += r.length()
		} else if index, ok := r.indexOf(height); ok {
			block := r.block(index)
			if block.LinkedTo != nil {
				return block, nil
			}
			found = append(found, block)
		}
	}
	for _, block := range found {
		if block.Header != found[0].Header {
			return Block{}, fmt.Errorf("two branches each have a block %d, and no trusted hash decides between them", height)
		}
	}
	switch {
	case len(found) > 0:
		return found[0], nil
	case unplaced > 0:
		return Block{}, fmt.Errorf("no header is known to be block %d: %d of them link to neither the genesis block nor a trusted HEIGHT:HASH", height, unplaced)
	}
	return Block{}, fmt.Errorf("there is no header for block %d", height)
}

// WithRoot returns the block that has a Merkle root, preferring one that is
// linked to a pin. It is not safe for concurrent use.
func (h *Headers) WithRoot(root chainhash.Hash) (Block, bool) {
	if h.byRoot == nil {
		h.byRoot = map[chainhash.Hash]position{}
		for _, r := range h.runs {
			for i := range r.length() {
				if _, seen := h.byRoot[r.header(i).MerkleRoot()]; !seen || i < r.linked {
					h.byRoot[r.header(i).MerkleRoot()] = position{r, i}
				}
			}
		}
	}
	at, ok := h.byRoot[root]
	if !ok {
		return Block{}, false
	}
	return at.run.block(at.index), true
}
