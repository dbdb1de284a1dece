package verifier

import (
	"context"
	"fmt"

	"github.com/argus/argus/evm"
	"github.com/argus/argus/verifier/certificate"
	"github.com/argus/argus/verifier/source"
)

// seriesSources are where the records of one document are read: the caller's
// endpoints and headers, and an evidence file.
type seriesSources struct {
	evm     *source.EVM
	bitcoin *source.Bitcoin
	// correlationIDs holds those of each block's transactions, in order.
	correlationIDs map[*source.Block][]string
	// opened holds the records that were parsed, without their chain.
	opened map[*source.Transaction]chainRecord
}

func openSeriesSources(ctx context.Context, request *Request, host Host) (*seriesSources, error) {
	trusted, err := request.Trusted()
	if err != nil {
		return nil, err
	}
	config := source.EVMConfig{Fetcher: host.Fetcher, Endpoints: request.RPC, Trusted: func(chainID, number uint64, hash evm.Hash) bool {
		return trusted.TrustsEVM(chainID, number, hash)
	}}
	var headers []source.BitcoinHeader
	if request.Evidence != nil {
		text, err := certificate.Text(request.Evidence)
		if err != nil {
			return nil, fmt.Errorf("the evidence file: %w", err)
		}
		if config.Evidence, err = source.ParseEvidence(text); err != nil {
			return nil, err
		}
		headers = config.Evidence.Bitcoin
	}
	sources := &seriesSources{correlationIDs: map[*source.Block][]string{}, opened: map[*source.Transaction]chainRecord{}}
	if sources.bitcoin, err = request.Bitcoin(host.Fetcher, headers); err != nil {
		return nil, err
	}
	if len(request.RPC) > 0 && host.Fetcher == nil {
		return nil, usageError("this host has no network, so it cannot read an RPC endpoint; give an evidence file")
	}
	sources.evm, err = source.OpenEVM(ctx, config)
	return sources, err
}
