package issuer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/argus/argus/evm"
	"github.com/argus/argus/verifier/certificate"
	"github.com/argus/argus/verifier/source"
)

// An Account writes records to one EVM chain. It keeps nothing: a caller that
// must survive a crash saves the [Submission] between [Account.Sign] and
// [Account.Send], as [Folder] does.
type Account struct {
	Node *source.Node
	Key  *evm.Key
	// Legacy forces a legacy gas price on a chain that offers EIP-1559.
	Legacy bool
	// MaxGasPriceGwei bounds what a node can talk the account into paying. Zero
	// means [DefaultMaxGasPriceGwei].
	MaxGasPriceGwei uint64
	// Confirmations is how many blocks must hold or follow a record before it
	// counts. Zero means one.
	Confirmations uint64
	// Wait is how long to wait for them. Zero means [DefaultWait].
	Wait time.Duration
}

// The defaults of an [Account].
const (
	DefaultMaxGasPriceGwei = 500
	DefaultWait            = 2 * time.Minute
)

// A Submission is a signed record. Its attempts differ only in their fees and
// share a nonce, so a chain can take at most one of them.
type Submission struct {
	ChainID  uint64    `json:"chain_id"`
	Nonce    uint64    `json:"nonce"`
	Gas      uint64    `json:"gas"`
	Calldata string    `json:"calldata"`
	Attempts []Attempt `json:"attempts"`
}

// An Attempt is one signed transaction.
type Attempt struct {
	Raw evm.Bytes `json:"raw"`
	fees
}

// Anchor writes any envelope and waits for its block. The caller supplies the
// anchor's version and the chain's name.
func (a *Account) Anchor(ctx context.Context, envelope certificate.Envelope) (certificate.Anchor, error) {
	submission, err := a.Sign(ctx, envelope)
	if err != nil {
		return certificate.Anchor{}, err
	}
	if err := a.Send(ctx, submission); err != nil {
		return certificate.Anchor{}, err
	}
	inclusion, err := a.Await(ctx, submission)
	if err != nil {
		return certificate.Anchor{}, err
	}
	return inclusion.anchor(envelope.CorrelationID, a.Key.Address(), submission.ChainID), nil
}

// Sign prices and signs an envelope at the account's next nonce. It sends nothing.
func (a *Account) Sign(ctx context.Context, envelope certificate.Envelope) (*Submission, error) {
	s := Submission{Calldata: string(envelope.Calldata())}
	var err error
	if s.ChainID, err = a.quantity(ctx, "eth_chainId"); err != nil {
		return nil, err
	}
	if s.Nonce, err = a.nonceAt(ctx, "pending"); err != nil {
		return nil, err
	}
	call := map[string]any{"from": a.Key.Address(), "to": evm.Address{}, "data": evm.Bytes(s.Calldata)}
	if s.Gas, err = a.quantity(ctx, "eth_estimateGas", call); err != nil {
		return nil, a.explain(err)
	}
	// Some rollups charge their moving L1 cost as gas. The account pays only for what is used.
	s.Gas += s.Gas / 4
	offer, err := a.quote(ctx, a.Legacy)
	if err != nil {
		return nil, err
	}
	return a.attempt(s, offer)
}

// attempt returns s with one more signed transaction.
func (a *Account) attempt(s Submission, offer fees) (*Submission, error) {
	signed, err := a.Key.Sign(evm.Draft{
		ChainID: s.ChainID, Nonce: s.Nonce, Gas: s.Gas, Data: []byte(s.Calldata), FeeCap: offer.FeeCap, Tip: offer.Tip,
	})
	if err != nil {
		return nil, err
	}
	s.Attempts = append(slices.Clone(s.Attempts), Attempt{Raw: signed.Raw, fees: offer})
	return &s, nil
}

// Send hands the latest attempt to the node. Sending it again does no harm.
func (a *Account) Send(ctx context.Context, s *Submission) error {
	var hash any
	err := a.Node.Call(ctx, &hash, "eth_sendRawTransaction", s.latest().Raw)
	if _, refused := errors.AsType[*source.RPCError](err); refused {
		// Nodes word "already known" in many ways. If the nonce is in use, Await finds out by whom.
		if next, err := a.nonceAt(ctx, "pending"); err == nil && next > s.Nonce {
			return nil
		}
	}
	if err != nil {
		return a.explain(fmt.Errorf("eth_sendRawTransaction: %w", err))
	}
	return nil
}

func (s *Submission) latest() Attempt { return s.Attempts[len(s.Attempts)-1] }

func (s *Submission) includes(hash evm.Hash) bool {
	return slices.ContainsFunc(s.Attempts, func(a Attempt) bool { return evm.Keccak(a.Raw) == hash })
}

// explain names the common refusals, since the node's own words may quote an API key.
func (a *Account) explain(err error) error {
	refusal, ok := errors.AsType[*source.RPCError](err)
	if !ok {
		return err
	}
	switch words := strings.ToLower(refusal.Message); {
	case strings.Contains(words, "insufficient funds"):
		return fmt.Errorf("the account %s cannot pay the fee: send it some of the chain's coin", a.Key.Address())
	case strings.Contains(words, "underpriced") || strings.Contains(words, "base fee"):
		return fmt.Errorf("%w: the fee is too low for it at present", err)
	}
	return err
}

// nonceAt counts the account's transactions as of a block number or tag.
func (a *Account) nonceAt(ctx context.Context, block any) (uint64, error) {
	return a.quantity(ctx, "eth_getTransactionCount", a.Key.Address(), block)
}

func (a *Account) quantity(ctx context.Context, method string, params ...any) (uint64, error) {
	value, err := ask[evm.Quantity](ctx, a.Node, method, params...)
	if err != nil {
		return 0, err
	}
	return uint64(*value), nil
}

var errNull = errors.New("the node has no answer yet")

// ask turns a null answer into errNull, so that it cannot pass for zero.
func ask[T any](ctx context.Context, node *source.Node, method string, params ...any) (*T, error) {
	var result *T
	err := node.Call(ctx, &result, method, params...)
	if err == nil && result == nil {
		err = errNull
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", method, err)
	}
	return result, nil
}
