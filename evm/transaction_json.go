package evm

import (
	"bytes"
	"errors"
	"slices"

	"github.com/ethereum/go-ethereum/rlp"
	"github.com/go-json-experiment/json"
)

// transactionJSON holds the members that go into an envelope of some type.
type transactionJSON struct {
	Type                 Quantity `json:"type"`
	ChainID              word     `json:"chainId"`
	Nonce                word     `json:"nonce"`
	GasPrice             word     `json:"gasPrice"`
	MaxPriorityFeePerGas word     `json:"maxPriorityFeePerGas"`
	MaxFeePerGas         word     `json:"maxFeePerGas"`
	Gas                  word     `json:"gas"`
	To                   Bytes    `json:"to"`
	Value                word     `json:"value"`
	Input                Bytes    `json:"input"`
	Data                 Bytes    `json:"data"`
	AccessList           []struct {
		Address     Bytes   `json:"address"`
		StorageKeys []Bytes `json:"storageKeys"`
	} `json:"accessList"`
	MaxFeePerBlobGas    word    `json:"maxFeePerBlobGas"`
	BlobVersionedHashes []Bytes `json:"blobVersionedHashes"`
	AuthorizationList   []struct {
		ChainID word  `json:"chainId"`
		Address Bytes `json:"address"`
		Nonce   word  `json:"nonce"`
		signatureJSON
	} `json:"authorizationList"`
	signatureJSON

	SourceHash Bytes `json:"sourceHash"`
	From       Bytes `json:"from"`
	Mint       word  `json:"mint"`
	IsSystemTx bool  `json:"isSystemTx"`
}

type signatureJSON struct {
	YParity word `json:"yParity"`
	V       word `json:"v"`
	R       word `json:"r"`
	S       word `json:"s"`
}

// parity goes by either name, depending on the node.
func (s *signatureJSON) parity() word {
	if s.YParity != nil {
		return s.YParity
	}
	return s.V
}

// parseTransaction rebuilds the envelope of a node's transaction object. The
// node's own `hash` is not read, nor is `from` outside a deposit.
func parseTransaction(object []byte) (*Transaction, error) {
	var t transactionJSON
	if json.Unmarshal(object, &t) != nil {
		// Other types are free to give these members other shapes.
		var typed struct {
			Type Quantity `json:"type"`
		}
		_ = json.Unmarshal(object, &typed) // a malformed type reads as legacy
		if _, err := layoutOf(uint64(typed.Type)); err != nil {
			return nil, err
		}
		return nil, errors.New("a transaction has a malformed member")
	}
	if _, err := layoutOf(uint64(t.Type)); err != nil {
		return nil, err
	}
	if t.Input == nil {
		t.Input = t.Data
	}
	if t.Data != nil && !bytes.Equal(t.Input, t.Data) {
		return nil, errors.New("a transaction's input and data differ")
	}
	if t.lacksMember() {
		return nil, errors.New("a transaction lacks a member that its type requires")
	}
	return DecodeTransaction(t.envelope())
}

// lacksMember keeps an absent member from passing for zero, which would
// recover a stranger as the sender.
func (t *transactionJSON) lacksMember() bool {
	required := []word{t.Gas, t.Value, word(t.Input)}
	switch t.Type {
	case depositType:
		required = append(required, word(t.SourceHash), word(t.From))
	case legacyType:
		required = append(required, t.Nonce, t.GasPrice, t.V, t.R, t.S)
	case accessListType:
		required = append(required, t.ChainID, t.Nonce, t.GasPrice, t.parity(), t.R, t.S)
	default:
		required = append(required, t.ChainID, t.Nonce, t.MaxPriorityFeePerGas, t.MaxFeePerGas, t.parity(), t.R, t.S)
	}
	return slices.ContainsFunc(required, func(member word) bool { return member == nil })
}

func (t *transactionJSON) envelope() []byte {
	return encodeList(typePrefix(byte(t.Type)), func(buffer rlp.EncoderBuffer) {
		switch t.Type {
		case depositType:
			writeStrings(buffer, t.SourceHash, t.From, t.To)
			writeStrings(buffer, t.Mint, t.Value, t.Gas)
			buffer.WriteBool(t.IsSystemTx)
			buffer.WriteBytes(t.Input)
		case legacyType:
			writeStrings(buffer, t.Nonce, t.GasPrice, t.Gas, word(t.To), t.Value, word(t.Input), t.V, t.R, t.S)
		default:
			t.writeTyped(buffer)
		}
	})
}

func (t *transactionJSON) writeTyped(buffer rlp.EncoderBuffer) {
	writeStrings(buffer, t.ChainID, t.Nonce)
	if t.Type == accessListType {
		buffer.WriteBytes(t.GasPrice)
	} else {
		writeStrings(buffer, t.MaxPriorityFeePerGas, t.MaxFeePerGas)
	}
	writeStrings(buffer, t.Gas, word(t.To), t.Value, word(t.Input))
	writeList(buffer, func() {
		for _, entry := range t.AccessList {
			writeList(buffer, func() {
				buffer.WriteBytes(entry.Address)
				writeList(buffer, func() { writeStrings(buffer, entry.StorageKeys...) })
			})
		}
	})
	switch t.Type {
	case blobType:
		buffer.WriteBytes(t.MaxFeePerBlobGas)
		writeList(buffer, func() { writeStrings(buffer, t.BlobVersionedHashes...) })
	case setCodeType:
		writeList(buffer, func() {
			for _, a := range t.AuthorizationList {
				writeList(buffer, func() { writeStrings(buffer, a.ChainID, word(a.Address), a.Nonce, a.parity(), a.R, a.S) })
			}
		})
	}
	writeStrings(buffer, t.parity(), t.R, t.S)
}
