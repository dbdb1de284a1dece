package source

import (
	"errors"
	"fmt"

	"github.com/btcsuite/btcd/chaincfg/chainhash"
	"github.com/go-json-experiment/json"
)

// Bitcoin Core's error codes.
const (
	coreBlockNotFound    = -5
	coreHeightOutOfRange = -8
	coreStartingUp       = -28
)

// bitcoinCore is a node's JSON-RPC. A pruned node will do: it keeps every header.
type bitcoinCore struct{ endpoint }

func (c bitcoinCore) title() string { return "the Bitcoin node at " + c.name }

func (c bitcoinCore) hashRequest(height uint64) Request {
	return c.postJSON(fmt.Appendf(nil, `{"id":1,"method":"getblockhash","params":[%d]}`, height), maxBitcoinAnswer)
}

func (c bitcoinCore) headerRequest(hash chainhash.Hash) Request {
	return c.postJSON(fmt.Appendf(nil, `{"id":1,"method":"getblockheader","params":["%s",false]}`, hash), maxBitcoinAnswer)
}

// text reads the body before the status, since errors come with status 500 or 404.
func (bitcoinCore) text(answer Response) (string, error) {
	var reply struct {
		Result string `json:"result"`
		Error  struct {
			Code int `json:"code"`
		} `json:"error"`
	}
	err := json.Unmarshal(answer.Body, &reply)
	switch code := reply.Error.Code; {
	case code == coreBlockNotFound || code == coreHeightOutOfRange:
		return "", errNoBlock
	case code == coreStartingUp:
		return "", transient("it is still starting")
	case code != 0:
		return "", fmt.Errorf("RPC error %d", code)
	case answer.Status != 200:
		return "", bitcoinStatusError(answer.Status)
	case err != nil:
		return "", errors.New("its answer is not JSON-RPC")
	}
	return reply.Result, nil
}
