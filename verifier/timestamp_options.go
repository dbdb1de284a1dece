package verifier

import "github.com/argus/argus/verifier/source"

// TimestampOptions hold an OpenTimestamps proof, and the caller's own sources
// of blocks, which certificates and checkpoints use too.
type TimestampOptions struct {
	// OTSProof is an .ots file: of the input for [KindOTS], and of the
	// checkpoint for a ledger.
	OTSProof []byte `json:"ots_proof,omitzero"`
	// Digest, in hex, stands in for the stamped file.
	Digest string `json:"digest,omitzero"`

	// BitcoinHeaders is a JSON table from height to Merkle root, or 80-byte
	// headers, raw or in hex.
	BitcoinHeaders []byte `json:"btc_headers,omitzero"`
	// BitcoinURL is an Esplora explorer or Bitcoin Core.
	BitcoinURL string `json:"btc_url,omitzero"`

	// TrustedBlocks are Bitcoin or EVM blocks as "[CHAIN] [HEIGHT:]HASH". An
	// entry may hold several lines, and comments after #.
	TrustedBlocks []string `json:"trusted_blocks,omitzero"`
	// TrustedBlocksFile is a text file of such lines.
	TrustedBlocksFile []byte `json:"trusted_blocks_file,omitzero"`
}

// Trusted parses the trusted blocks.
func (o *TimestampOptions) Trusted() (trusted source.TrustedBlocks, err error) {
	for _, entry := range o.TrustedBlocks {
		if err := trusted.Add([]byte(entry)); err != nil {
			return trusted, usageError("a trusted block: %v", err)
		}
	}
	if err := trusted.Add(o.TrustedBlocksFile); err != nil {
		return trusted, usageError("the file of trusted blocks: %v", err)
	}
	return trusted, nil
}

// Bitcoin opens the caller's sources of Bitcoin blocks, and behind them the
// untrusted headers of an evidence file, if there is one.
func (o *TimestampOptions) Bitcoin(fetcher source.Fetcher, evidence []source.BitcoinHeader) (*source.Bitcoin, error) {
	trusted, err := o.Trusted()
	if err != nil {
		return nil, err
	}
	bitcoin, err := source.NewBitcoin(source.BitcoinConfig{
		File: o.BitcoinHeaders, URL: o.BitcoinURL, Fetcher: fetcher, Evidence: evidence, Trusted: trusted,
	})
	if err != nil {
		return nil, usageError("%v", err)
	}
	return bitcoin, nil
}
