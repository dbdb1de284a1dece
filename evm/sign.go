package evm

import (
	"crypto/ecdsa"
	"errors"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/crypto"
)

// A Key signs transactions.
type Key struct{ secret *ecdsa.PrivateKey }

// ParseKey reads a secp256k1 private key: 64 hex digits, 0x optional. Its
// error never quotes the text.
func ParseKey(text string) (*Key, error) {
	var scalar [32]byte
	if err := parseFixed(scalar[:], text); err != nil {
		return nil, fmt.Errorf("the private key is %w", err)
	}
	secret, err := crypto.ToECDSA(scalar[:])
	if err != nil {
		return nil, errors.New("the private key is outside the range of secp256k1")
	}
	return &Key{secret}, nil
}

// Address returns the account that the key controls.
func (k *Key) Address() Address { return Address(crypto.PubkeyToAddress(k.secret.PublicKey)) }

// A Draft is a transaction that carries data and no value.
type Draft struct {
	ChainID, Nonce, Gas uint64
	To                  Address
	Data                []byte
	// FeeCap and Tip are in wei for each unit of gas. With a Tip the transaction
	// follows EIP-1559; without one it is legacy, and FeeCap is its gas price.
	FeeCap, Tip *big.Int
}

// Sign returns the signed transaction. The same draft always gives the same bytes.
func (k *Key) Sign(draft Draft) (*Transaction, error) {
	t := transactionJSON{
		ChainID: wordOf(draft.ChainID), Nonce: wordOf(draft.Nonce), Gas: wordOf(draft.Gas),
		To: draft.To[:], Input: draft.Data,
		GasPrice: draft.FeeCap.Bytes(), MaxFeePerGas: draft.FeeCap.Bytes(),
	}
	var v uint64
	switch {
	case draft.Tip != nil:
		t.Type, t.MaxPriorityFeePerGas = dynamicFeeType, draft.Tip.Bytes()
	case draft.ChainID == 0:
		v = unprotectedV
	default:
		v = protectedV + 2*draft.ChainID
	}
	t.V = wordOf(v)
	unsigned, err := DecodeTransaction(t.envelope())
	if err != nil {
		return nil, err
	}
	digest := unsigned.signingHash()
	signature, err := crypto.Sign(digest[:], k.secret)
	if err != nil {
		return nil, fmt.Errorf("signing: %w", err)
	}
	t.R = new(big.Int).SetBytes(signature[:32]).Bytes()
	t.S = new(big.Int).SetBytes(signature[32:64]).Bytes()
	t.V = wordOf(v + uint64(signature[64]))
	return DecodeTransaction(t.envelope())
}

func wordOf(value uint64) word { return new(big.Int).SetUint64(value).Bytes() }
