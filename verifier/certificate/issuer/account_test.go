package issuer

import (
	"errors"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/argus/argus/evm"
	"github.com/argus/argus/testdata/testenv"
	"github.com/argus/argus/testdata/testenv/anvil"
	"github.com/argus/argus/verifier/certificate"
	"github.com/argus/argus/verifier/source"
	"github.com/argus/argus/verifier/source/httpfetch"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func succeed(err error) { must(0, err) }

func newAccount(node *anvil.Node) *Account {
	return &Account{Node: must(source.NewNode(httpfetch.New(time.Minute), node.URL)), Key: must(evm.ParseKey(anvil.Key))}
}

func envelope(id string) certificate.Envelope {
	return certificate.Envelope{CorrelationID: id, Payload: []byte(`{"any":"thing"}`), Previous: certificate.Link{Block: 7, CorrelationID: "b"}}
}

func TestAnchorWithEachKindOfFee(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		fork     string
		legacy   bool
		wantType string
	}{{"prague", false, "0x2"}, {"prague", true, "0x0"}, {"berlin", false, "0x0"}} {
		node := testenv.Anvil(t, "--hardfork", c.fork)
		account := newAccount(node)
		account.Legacy = c.legacy
		anchor := must(account.Anchor(t.Context(), envelope("a")))
		var got struct {
			Type  string    `json:"type"`
			Hash  string    `json:"hash"`
			Input evm.Bytes `json:"input"`
		}
		if err := json.Unmarshal(must(node.Call(t.Context(), "eth_getTransactionByBlockNumberAndIndex", evm.Quantity(anchor.Block), "0x0")), &got); err != nil {
			t.Fatal(err)
		}
		if got.Type != c.wantType || got.Hash != anchor.TxHash || string(got.Input) != string(envelope("a").Calldata()) ||
			anchor.Signer != anvil.Address || anchor.ChainID != 31337 {
			t.Errorf("%+v: anchor %+v is transaction %+v", c, anchor, got)
		}
	}
}

func TestAwaitCountsConfirmations(t *testing.T) {
	t.Parallel()
	node := testenv.Anvil(t)
	account := newAccount(node)
	account.Confirmations, account.Wait = 3, time.Millisecond
	submission := must(account.Sign(t.Context(), envelope("a")))
	for blocks := 1; blocks <= 3; blocks++ {
		if err := account.Send(t.Context(), submission); err != nil {
			t.Fatal(err)
		}
		if blocks == 1 {
			must(newAccount(node).Await(t.Context(), submission))
		} else {
			must(node.Call(t.Context(), "evm_mine"))
		}
		if _, err := account.Await(t.Context(), submission); errors.Is(err, errNotMined) != (blocks < 3) {
			t.Errorf("with %d blocks: %v", blocks, err)
		}
	}
}

func TestEveryNonceIsFoundWithoutAReceipt(t *testing.T) {
	t.Parallel()
	node := testenv.Anvil(t)
	account := newAccount(node)
	var blocks []uint64
	for _, gap := range []int{1, 2, 9, 1, 20} {
		blocks = append(blocks, uint64(must(account.Anchor(t.Context(), envelope("a"))).Block))
		must(node.Call(t.Context(), "anvil_mine", gap-1))
	}
	head := must(account.quantity(t.Context(), "eth_blockNumber"))
	for nonce, want := range blocks {
		if got := must(account.blockByNonce(t.Context(), uint64(nonce), head)); got != want {
			t.Errorf("nonce %d: block %d, want %d", nonce, got, want)
		}
	}
}

func TestFeeProblemsAreNamed(t *testing.T) {
	t.Parallel()
	node := testenv.Anvil(t, "--block-base-fee-per-gas", "600000000000")
	account := newAccount(node)
	if _, err := account.Anchor(t.Context(), envelope("a")); err == nil || !strings.Contains(err.Error(), "limit of 500 gwei") {
		t.Errorf("with dear gas: %v", err)
	}
	account.MaxGasPriceGwei = 700
	if offer := must(account.Sign(t.Context(), envelope("a"))).latest().FeeCap; offer.Int64() != 700e9 {
		t.Errorf("offered %s wei", offer)
	}
	outrun := must(account.attempt(Submission{ChainID: 31337, Gas: 21000}, fees{FeeCap: big.NewInt(1), Tip: big.NewInt(1)}))
	wantError(t, account.Send(t.Context(), outrun), "the fee is too low")
	must(node.Call(t.Context(), "anvil_setBalance", anvil.Address, "0x0"))
	if _, err := account.Anchor(t.Context(), envelope("a")); err == nil || !strings.Contains(err.Error(), anvil.Address+" cannot pay") {
		t.Errorf("with no funds: %v", err)
	}
}
