package source_test

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/argus/argus/ots"
	"github.com/argus/argus/testdata/testenv"
	"github.com/argus/argus/verifier/source"
)

const (
	stampHeight = 826360
	explorerURL = "https://explorer.example"
	coreURL     = "http://" + testenv.NodeCookie + "@node.example:8332"
)

func pinLine(t testing.TB, height uint64) string {
	return fmt.Sprintf("%d:%s", height, testenv.MainnetHeader(t, height).Hash())
}

func asEvidence(headers []byte) (evidence []source.BitcoinHeader) {
	for raw := range slices.Chunk(headers, ots.HeaderSize) {
		evidence = append(evidence, source.BitcoinHeader{Height: stampHeight, Header: raw})
	}
	return evidence
}

// findStamp asks for the real block at stampHeight.
func findStamp(t *testing.T, config source.BitcoinConfig) source.BitcoinAnswer {
	query := source.BitcoinQuery{Height: stampHeight, Root: testenv.MainnetHeader(t, stampHeight).MerkleRoot()}
	return sure(source.NewBitcoin(config)).Find(t.Context(), []source.BitcoinQuery{query})[0]
}

func served(address string, handler http.Handler) source.BitcoinConfig {
	return source.BitcoinConfig{URL: address, Fetcher: &testenv.InProcess{Handler: handler}}
}

func explorerWith(block testenv.BitcoinBlock) *testenv.Explorer {
	explorer := new(testenv.Explorer)
	explorer.Put(stampHeight, block)
	return explorer
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}

// only leaves an [testenv.Explorer] with one of its two interfaces.
func only(method string, handler http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method == method {
			handler.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusNotFound)
		}
	}
}

func TestEachBitcoinSourceReachesItsLevel(t *testing.T) {
	header, run, mainnet := testenv.MainnetHeader(t, stampHeight), testenv.MainnetRun(t), testenv.MainnetExplorer(t)
	table := string(mainnet.RootTable())
	headerless := testenv.BlockOf(*header)
	headerless.Header = nil
	pinned := served(explorerURL, mainnet)
	pinned.Trusted = trustedBlocks(t, header.Hash().String())
	later, earlier := trustedBlocks(t, pinLine(t, 826575)), trustedBlocks(t, pinLine(t, 824544))
	for name, c := range map[string]struct {
		config source.BitcoinConfig
		want   source.Level
	}{
		"root table":                   {source.BitcoinConfig{File: []byte(table)}, source.LevelRoot},
		"root table from PowerShell":   {source.BitcoinConfig{File: []byte(inUTF16(strings.ReplaceAll(strings.ToUpper(table), `: "`, ":\r\n\" 0x")))}, source.LevelRoot},
		"headers before a pin":         {source.BitcoinConfig{File: run, Trusted: later}, source.LevelLinked},
		"own headers after a pin":      {source.BitcoinConfig{File: run, Trusted: earlier}, source.LevelHeader},
		"headers in hex":               {source.BitcoinConfig{File: fmt.Appendf(nil, "\ufeff%X\r\n", header[:]), Trusted: trustedBlocks(t, pinLine(t, stampHeight))}, source.LevelLinked},
		"evidence before a pin":        {source.BitcoinConfig{Evidence: asEvidence(run), Trusted: later}, source.LevelLinked},
		"evidence, then the own table": {source.BitcoinConfig{Evidence: asEvidence(run), File: []byte(table)}, source.LevelRoot},
		"explorer":                     {served(explorerURL+"/", mainnet), source.LevelHeader},
		"explorer and a pin":           {pinned, source.LevelLinked},
		"explorer without headers":     {served(explorerURL, explorerWith(headerless)), source.LevelRoot},
		"node":                         {served(coreURL, mainnet), source.LevelHeader},
		"explorer behind a password":   {served(coreURL, only(http.MethodGet, mainnet)), source.LevelHeader},
		"node with a path":             {served(coreURL+"/wallet/audit", only(http.MethodPost, mainnet)), source.LevelHeader},
	} {
		block := findStamp(t, c.config).Block
		if block == nil || block.Level != c.want || block.Root != header.MerkleRoot() || block.HeightAssumed {
			t.Errorf("%s: got %+v", name, findStamp(t, c.config))
		} else if timed := !strings.Contains(name, "table"); (block.Time == header.Time()) != timed {
			t.Errorf("%s: time %d", name, block.Time)
		}
	}
}

func TestEvidenceIsNotTrust(t *testing.T) {
	header, run := testenv.MainnetHeader(t, stampHeight), testenv.MainnetRun(t)
	for name, config := range map[string]source.BitcoinConfig{
		"no pin":                     {Evidence: asEvidence(run)},
		"an earlier pin":             {Evidence: asEvidence(run), Trusted: trustedBlocks(t, pinLine(t, stampHeight-1))},
		"a later pin, not linked":    {Evidence: asEvidence(slices.Concat(header[:], testenv.MainnetHeader(t, stampHeight+2)[:])), Trusted: trustedBlocks(t, pinLine(t, stampHeight+2))},
		"a pin of an EVM chain":      {Evidence: asEvidence(run), Trusted: trustedBlocks(t, "1 "+pinLine(t, stampHeight))},
		"own headers without height": {File: run, Trusted: trustedBlocks(t, header.Hash().String())},
	} {
		answer := findStamp(t, config)
		if answer.Block != nil || answer.Candidate == nil || answer.Candidate.Hash != header.Hash() || answer.Candidate.Level != source.LevelWork {
			t.Errorf("%s: got %+v", name, answer)
		}
	}
	bare := findStamp(t, source.BitcoinConfig{Evidence: asEvidence(header[:]), Trusted: trustedBlocks(t, header.Hash().String())})
	if bare.Block == nil || !bare.Block.HeightAssumed {
		t.Errorf("a hash without a height: %+v", bare)
	}
}

func TestUnusableBitcoinFiles(t *testing.T) {
	header, run := testenv.MainnetHeader(t, stampHeight), testenv.MainnetRun(t)
	cheap := *header
	copy(cheap[72:], "\xff\xff\x7f\x20")
	for cause, config := range map[string]source.BitcoinConfig{
		"no source":                      {},
		"it is empty":                    {File: []byte{}},
		"neither a JSON object":          {File: []byte("<html>")},
		"lists each height once":         {File: []byte(`{"826360": "", "826360": ""}`)},
		"has no block 826360":            {File: []byte(`{}`)},
		"not a string of 64 hex digits":  {File: []byte(`{"826360": "2122"}`)},
		"not a whole number":             {File: run[:1000]},
		"below the least":                {Evidence: asEvidence(cheap[:]), Trusted: trustedBlocks(t, cheap.Hash().String())},
		"has no header with the root":    {Evidence: asEvidence(run[:800])},
		"belongs to block 826361":        {Evidence: asEvidence(header[:]), Trusted: trustedBlocks(t, "826361:"+header.Hash().String())},
		"block 826360: it took 2^32.0 h": {File: easiestHeader(t)[:], Trusted: trustedBlocks(t, "826360:"+easiestHeader(t).Hash().String())},
	} {
		answer := findStamp(t, config)
		if answer.Block != nil {
			t.Errorf("%s: got %+v", cause, answer.Block)
		}
		wantRefusal(t, answer.Err, cause)
	}
}

// easiestHeader ends the first period. It has the least work that
// Bitcoin allows and, unlike the genesis block itself, no known height.
func easiestHeader(t testing.TB) *ots.Header {
	return (*ots.Header)(testenv.OTSVector(t, "bitcoin/period-edges.bin")[ots.HeaderSize:])
}

func TestFaultyBitcoinServices(t *testing.T) {
	mainnet := testenv.MainnetExplorer(t)
	swapped := testenv.BlockOf(*testenv.MainnetHeader(t, stampHeight))
	swapped.Header = testenv.MainnetHeader(t, stampHeight+1)
	forked := served(explorerURL, explorerWith(testenv.BlockOf(*swapped.Header)))
	forked.Trusted = trustedBlocks(t, pinLine(t, stampHeight))
	for cause, config := range map[string]source.BitcoinConfig{
		"throttling":                     served(explorerURL+"/?key=5eed", answering(429, "<html>")),
		"HTTP status 502":                served(explorerURL, answering(502, "<html>")),
		"not a block hash":               served(explorerURL, answering(200, "<html>")),
		"not a block header":             served(explorerURL, answering(200, swapped.Hash)),
		"826360: it has no such block":   served(explorerURL, new(testenv.Explorer)),
		"does not have the hash":         served(explorerURL, explorerWith(swapped)),
		"not from Bitcoin's main":        served(explorerURL, explorerWith(testenv.BlockOf(*easiestHeader(t)))),
		"does not give that block's":     served(explorerURL, explorerWith(testenv.BitcoinBlock{Hash: swapped.Hash})),
		"the trusted hash is":            forked,
		"node.example:8332, asked for b": served(coreURL, new(testenv.Explorer)),
		"refuses access":                 served("http://me:5eed@node.example", mainnet),
		"wants a password":               served("http://node.example", only(http.MethodPost, mainnet)),
		"still starting":                 served(coreURL, answering(500, `{"error":{"code":-28}}`)),
		"RPC error -32601":               served(coreURL, answering(404, `{"error":{"code":-32601}}`)),
		"not JSON-RPC":                   served(coreURL, answering(200, "<html>")),
	} {
		answer := findStamp(t, config)
		if wantRefusal(t, answer.Err, cause); answer.Block != nil || strings.Contains(answer.Err.Error(), "5eed") {
			t.Errorf("%s: got %+v", cause, answer)
		}
	}
}

func TestAnExplorerIsAskedOnceForABlock(t *testing.T) {
	network := &testenv.InProcess{Handler: testenv.MainnetExplorer(t)}
	bitcoin := sure(source.NewBitcoin(source.BitcoinConfig{URL: explorerURL, Fetcher: network}))
	for range 2 {
		bitcoin.Find(t.Context(), []source.BitcoinQuery{{Height: 826444}, {Height: stampHeight}, {Height: 826444}})
	}
	headers := bitcoin.Headers()
	if len(network.URLs) != 4 || len(headers) != 2 || !bytes.Equal(headers[0].Header, testenv.MainnetHeader(t, stampHeight)[:]) {
		t.Errorf("asked for %v, and kept %v", network.URLs, headers)
	}
}

func TestBitcoinConfigurationsThatCannotBeMeant(t *testing.T) {
	for cause, config := range map[string]source.BitcoinConfig{
		"not an http":          served("ftp://explorer.example", nil),
		"has no network":       {URL: explorerURL},
		"two different hashes": {Trusted: trustedBlocks(t, pinLine(t, stampHeight)+"\n826360:"+easiestHeader(t).Hash().String())},
	} {
		_, err := source.NewBitcoin(config)
		wantRefusal(t, err, cause)
	}
}
