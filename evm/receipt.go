package evm

import (
	"errors"

	"github.com/ethereum/go-ethereum/rlp"
	"github.com/go-json-experiment/json"
)

// An Outcome says how a transaction's execution ended. Its calldata is on the
// chain either way.
type Outcome uint8

// Receipts from before Byzantium record no outcome.
const (
	OutcomeUnknown Outcome = iota
	Succeeded
	Reverted
)

// A Receipt is a node's answer about one transaction, encoded again.
type Receipt struct {
	// Raw is what the block's receipts trie holds.
	Raw Bytes
	// ClaimedBlock is zero for a preconfirmation, which is in no block yet.
	ClaimedBlock  Hash
	ClaimedNumber uint64
}

type receiptJSON struct {
	Type              Quantity `json:"type"`
	Status            word     `json:"status"`
	Root              Bytes    `json:"root"`
	CumulativeGasUsed word     `json:"cumulativeGasUsed"`
	LogsBloom         Bytes    `json:"logsBloom"`
	Logs              []struct {
		Address Bytes   `json:"address"`
		Topics  []Bytes `json:"topics"`
		Data    Bytes   `json:"data"`
	} `json:"logs"`
	DepositNonce          word     `json:"depositNonce"`
	DepositReceiptVersion word     `json:"depositReceiptVersion"`
	BlockHash             Hash     `json:"blockHash"`
	BlockNumber           Quantity `json:"blockNumber"`
}

var errMalformedReceipt = errors.New("the receipt is malformed")

// ParseReceipt reads the result of eth_getTransactionReceipt.
func ParseReceipt(result []byte) (*Receipt, error) {
	var r receiptJSON
	if json.Unmarshal(result, &r) != nil || r.Type >= 0x80 || r.Status == nil && len(r.Root) == 0 {
		return nil, errMalformedReceipt
	}
	raw := encodeList(typePrefix(byte(r.Type)), func(buffer rlp.EncoderBuffer) {
		if r.Status != nil {
			buffer.WriteBytes(r.Status)
		} else {
			buffer.WriteBytes(r.Root)
		}
		writeStrings(buffer, r.CumulativeGasUsed, word(r.LogsBloom))
		writeList(buffer, func() {
			for _, log := range r.Logs {
				writeList(buffer, func() {
					buffer.WriteBytes(log.Address)
					writeList(buffer, func() { writeStrings(buffer, log.Topics...) })
					buffer.WriteBytes(log.Data)
				})
			}
		})
		// Between Regolith and Canyon nodes show a nonce that is not hashed.
		if r.DepositReceiptVersion != nil {
			writeStrings(buffer, r.DepositNonce, r.DepositReceiptVersion)
		}
	})
	return &Receipt{Raw: raw, ClaimedBlock: r.BlockHash, ClaimedNumber: uint64(r.BlockNumber)}, nil
}

// ReceiptOutcome reads the status of an encoded receipt, of any type.
func ReceiptOutcome(raw []byte) Outcome {
	if len(raw) > 0 && raw[0] < 0x80 {
		raw = raw[1:]
	}
	content, _, _ := rlp.SplitList(raw) // no content, on an error
	switch status, _, err := rlp.SplitUint64(content); {
	case err != nil || status > 1:
		return OutcomeUnknown
	case status == 1:
		return Succeeded
	}
	return Reverted
}
