package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/btcsuite/btcd/chaincfg/chainhash"

	"github.com/argus/argus/ots"
)

// A Level says what stands behind a Bitcoin block.
type Level string

// The levels, weakest first.
const (
	// LevelWork is a header that nobody vouches for. It settles nothing: a
	// block that lost its race has as much work as the one that won.
	LevelWork Level = "work_only"
	// LevelRoot is a Merkle root, on the word of the caller's source.
	LevelRoot Level = "root"
	// LevelHeader is a header from the caller's source, with its hash and work recomputed.
	LevelHeader Level = "header"
	// LevelLinked is a header that has a trusted hash, or leads up to one.
	LevelLinked Level = "trusted_hash"
)

// A BitcoinBlock is what a source knows of one block.
type BitcoinBlock struct {
	Height uint64
	// HeightAssumed marks a block that was found by its root, so that Height
	// merely repeats the query.
	HeightAssumed bool
	Root          chainhash.Hash
	// Hash and Time (Unix seconds) are zero when the source has only roots.
	Hash chainhash.Hash
	Time int64
	// Header is nil at LevelRoot.
	Header *ots.Header
	Level  Level
	// LinkedTo is the trusted hash, at LevelLinked.
	LinkedTo chainhash.Hash
	// Source names where the block came from, without credentials.
	Source string
}

func blockOf(header ots.Header, height uint64, level Level, source string) *BitcoinBlock {
	return &BitcoinBlock{
		Height: height, Root: header.MerkleRoot(), Hash: header.Hash(), Time: header.Time(),
		Header: &header, Level: level, Source: source,
	}
}

// A BitcoinQuery asks for the block at Height. Root is the one expected there;
// it serves to find a header whose height is not known.
type BitcoinQuery struct {
	Height uint64
	Root   chainhash.Hash
}

// A BitcoinAnswer has either a Block that the caller's trust covers, or an Err.
// Comparing the block's root with the expected one is left to the caller.
type BitcoinAnswer struct {
	Block *BitcoinBlock
	Err   error
	// Candidate, beside Err, is a header with the expected root at [LevelWork].
	Candidate *BitcoinBlock
}

// A bitcoinSource answers queries in order.
type bitcoinSource interface {
	find(ctx context.Context, queries []BitcoinQuery) []BitcoinAnswer
}

// BitcoinConfig names the sources of Bitcoin blocks. All are optional.
type BitcoinConfig struct {
	// File is the caller's own: a JSON table from height to Merkle root, or
	// headers, raw or in hex.
	File []byte
	// URL is the caller's own: an Esplora explorer or Bitcoin Core. It is read
	// through Fetcher.
	URL     string
	Fetcher Fetcher
	// Evidence holds headers that may come from the party under audit. One
	// counts only if it is in Trusted, or is followed by headers up to one that is.
	Evidence []BitcoinHeader
	Trusted  TrustedBlocks
}

// Bitcoin finds blocks in the sources of a [BitcoinConfig]. It is not safe for
// concurrent use.
type Bitcoin struct {
	sources []bitcoinSource
	pins    map[uint64]chainhash.Hash
	seen    map[uint64]BitcoinHeader
}

// NewBitcoin fails for a configuration that cannot be meant. A file that turns
// out to be malformed is like a source that is down: it fails each query.
func NewBitcoin(config BitcoinConfig) (*Bitcoin, error) {
	b := &Bitcoin{pins: map[uint64]chainhash.Hash{}, seen: map[uint64]BitcoinHeader{}}
	pins := config.Trusted.bitcoin
	for _, pin := range pins {
		if _, taken := b.pins[pin.Height]; pin.HasHeight && taken && b.pins[pin.Height] != pin.Hash {
			return nil, fmt.Errorf("two different hashes are trusted as Bitcoin block %d", pin.Height)
		} else if pin.HasHeight {
			b.pins[pin.Height] = pin.Hash
		}
	}
	// Offline sources come first, so that the network is asked only for what they lack.
	if len(config.Evidence) > 0 {
		b.sources = append(b.sources, evidenceHeaders(config.Evidence, pins))
	}
	if config.File != nil {
		b.sources = append(b.sources, bitcoinFile(config.File, pins))
	}
	if config.URL != "" {
		service, err := newBitcoinService(config.URL, config.Fetcher, pins)
		if err != nil {
			return nil, fmt.Errorf("the Bitcoin source: %w", err)
		}
		b.sources = append(b.sources, service)
	}
	return b, nil
}

// HasSource reports whether any source was configured.
func (b *Bitcoin) HasSource() bool { return len(b.sources) > 0 }

// Find answers each query from the first source that can.
func (b *Bitcoin) Find(ctx context.Context, queries []BitcoinQuery) []BitcoinAnswer {
	answers := make([]BitcoinAnswer, len(queries))
	var open []int
	for i := range answers {
		answers[i].Err = errors.New("no source of Bitcoin blocks was given")
		open = append(open, i)
	}
	for _, source := range b.sources {
		asked := make([]BitcoinQuery, len(open))
		for at, i := range open {
			asked[at] = queries[i]
		}
		for at, answer := range source.find(ctx, asked) {
			answer.Candidate = cmp.Or(answer.Candidate, answers[open[at]].Candidate)
			answers[open[at]] = b.admit(answer)
		}
		open = slices.DeleteFunc(open, func(i int) bool { return answers[i].Block != nil })
	}
	return answers
}

// admit holds a source's answer against the caller's trusted hashes.
func (b *Bitcoin) admit(answer BitcoinAnswer) BitcoinAnswer {
	block := answer.Block
	if block == nil {
		return answer
	}
	if pin, ok := b.pins[block.Height]; ok && block.Hash != (chainhash.Hash{}) && block.Hash != pin {
		return BitcoinAnswer{Err: fmt.Errorf("%s has %s as block %d, and the trusted hash is %s", block.Source, block.Hash, block.Height, pin)}
	}
	if block.Header != nil && !block.HeightAssumed {
		b.seen[block.Height] = BitcoinHeader{Height: block.Height, Header: block.Header[:]}
	}
	return BitcoinAnswer{Block: block}
}

// Headers lists, by height, the trusted headers that Find has returned.
func (b *Bitcoin) Headers() []BitcoinHeader {
	return slices.SortedFunc(maps.Values(b.seen), func(x, y BitcoinHeader) int { return cmp.Compare(x.Height, y.Height) })
}
