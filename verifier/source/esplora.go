package source

import (
	"bytes"
	"errors"
	"strconv"

	"github.com/btcsuite/btcd/chaincfg/chainhash"
	"github.com/go-json-experiment/json"
)

// esplora is the REST API of blockstream.info and mempool.space.
type esplora struct{ endpoint }

func (e esplora) title() string { return "the explorer at " + e.name }

func (e esplora) hashRequest(height uint64) Request {
	return e.request("GET", "block-height/"+strconv.FormatUint(height, 10), maxBitcoinAnswer)
}

func (e esplora) headerRequest(hash chainhash.Hash) Request {
	return e.request("GET", "block/"+hash.String()+"/header", maxBitcoinAnswer)
}

func (e esplora) summaryRequest(lookup *serviceLookup) Request {
	return e.request("GET", "block/"+lookup.hash.String(), maxBitcoinAnswer)
}

func (esplora) text(answer Response) (string, error) {
	switch {
	case answer.Status == 200:
		return string(answer.Body), nil
	case answer.Status == 404 && bytes.HasPrefix(answer.Body, []byte("Block not found")):
		return "", errNoBlock
	}
	return "", bitcoinStatusError(answer.Status)
}

func (e esplora) readSummary(lookup *serviceLookup, answer Response) error {
	text, err := e.text(answer)
	if err != nil {
		return err
	}
	summary := struct {
		Height     uint64 `json:"height"`
		MerkleRoot string `json:"merkle_root"`
		Timestamp  uint32 `json:"timestamp"`
	}{Height: lookup.height}
	err = json.Unmarshal([]byte(text), &summary)
	root, ok := displayedHash(summary.MerkleRoot)
	if err != nil || !ok || summary.Height != lookup.height {
		return errors.New("its answer does not give that block's Merkle root")
	}
	lookup.block = &BitcoinBlock{Height: lookup.height, Root: root, Hash: lookup.hash, Time: int64(summary.Timestamp), Level: LevelRoot, Source: e.title()}
	return nil
}
