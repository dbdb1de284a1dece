package issuer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"

	"github.com/argus/argus/evm"
	"github.com/argus/argus/verifier/source"
)

const weiPerGwei = 1e9

// fees are in wei for each unit of gas. Without a Tip, FeeCap is a legacy gas price.
type fees struct {
	FeeCap *big.Int `json:"fee_cap"`
	Tip    *big.Int `json:"tip,omitzero"`
}

// quote offers the going rate, with room for it to rise before the next block.
func (a *Account) quote(ctx context.Context, legacy bool) (fees, error) {
	var base, tip *big.Int
	var err error
	if !legacy {
		if base, tip, err = a.dynamicRate(ctx); err != nil {
			return fees{}, err
		}
	}
	if tip != nil {
		rate := new(big.Int).Add(base, tip)
		return a.limited(rate, fees{FeeCap: new(big.Int).Add(rate, base), Tip: tip})
	}
	price, err := ask[evm.BigQuantity](ctx, a.Node, "eth_gasPrice")
	if err != nil {
		return fees{}, err
	}
	// A legacy price is paid in full, so it gets less room; and a free chain stays free.
	return a.limited(price.Int(), fees{FeeCap: new(big.Int).Add(price.Int(), new(big.Int).Rsh(price.Int(), 3))})
}

// dynamicRate returns nils where the chain or the node lacks EIP-1559.
func (a *Account) dynamicRate(ctx context.Context) (base, tip *big.Int, err error) {
	head, err := ask[struct {
		BaseFee *evm.BigQuantity `json:"baseFeePerGas"`
	}](ctx, a.Node, "eth_getBlockByNumber", "latest", false)
	if err != nil || head.BaseFee == nil {
		return nil, nil, err
	}
	suggested, err := ask[evm.BigQuantity](ctx, a.Node, "eth_maxPriorityFeePerGas")
	if _, refused := errors.AsType[*source.RPCError](err); refused {
		return nil, nil, nil
	}
	return head.BaseFee.Int(), suggested.Int(), err
}

// limited trims an offer to the account's limit, unless that is below needed.
func (a *Account) limited(needed *big.Int, offer fees) (fees, error) {
	gwei := cmp.Or(a.MaxGasPriceGwei, DefaultMaxGasPriceGwei)
	limit := new(big.Int).Mul(new(big.Int).SetUint64(gwei), big.NewInt(weiPerGwei))
	if needed.Cmp(limit) > 0 {
		return fees{}, fmt.Errorf("gas costs more than the limit of %d gwei: wait, or raise maxGasPriceGwei", gwei)
	}
	if offer.FeeCap.Cmp(limit) > 0 {
		offer.FeeCap = limit
	}
	return offer, nil
}

// reprice returns s with a dearer attempt if fees have outrun it, and else nil.
func (a *Account) reprice(ctx context.Context, s *Submission) (*Submission, error) {
	if next, err := a.nonceAt(ctx, "latest"); err != nil || next > s.Nonce {
		return nil, err
	}
	old := s.latest().fees
	offer, err := a.quote(ctx, old.Tip == nil)
	if err != nil {
		return nil, err
	}
	tipRose := offer.Tip != nil && offer.Tip.Cmp(outbid(old.Tip)) > 0
	if !tipRose && offer.FeeCap.Cmp(outbid(old.FeeCap)) < 0 {
		return nil, nil
	}
	offer.FeeCap = larger(offer.FeeCap, outbid(old.FeeCap))
	if offer.Tip != nil {
		offer.Tip = larger(offer.Tip, outbid(old.Tip))
	}
	if offer, err = a.limited(offer.FeeCap, offer); err != nil {
		return nil, err
	}
	return a.attempt(*s, offer)
}

// outbid adds an eighth: pools replace a transaction for 10% more.
func outbid(price *big.Int) *big.Int {
	raised := new(big.Int).Add(price, big.NewInt(1))
	return raised.Add(raised, new(big.Int).Rsh(price, 3))
}

func larger(a, b *big.Int) *big.Int {
	if a.Cmp(b) < 0 {
		return b
	}
	return a
}
