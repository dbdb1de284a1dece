package verifier

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json"

	"github.com/argus/argus/ots"
	"github.com/argus/argus/testdata/testenv"
	"github.com/argus/argus/verifier/source"
)

// verifyProof checks a proof against the real blocks, through an explorer.
func verifyProof(t *testing.T, options TimestampOptions, file ...io.Reader) (*Report, error) {
	if options.BitcoinHeaders == nil {
		options.BitcoinURL = "https://explorer.example"
	}
	network := &testenv.InProcess{Handler: testenv.MainnetExplorer(t)}
	report, err := Verify(t.Context(), &Request{Kind: KindOTS, TimestampOptions: options}, Host{Fetcher: network}, file...)
	for _, address := range network.URLs {
		if !strings.HasPrefix(address, options.BitcoinURL+"/block") {
			t.Errorf("verifying asked for %s", address)
		}
	}
	return report, err
}

func publishedProof(t *testing.T, name string) (TimestampOptions, []byte) {
	return TimestampOptions{OTSProof: testenv.OTSVector(t, "proofs/"+name+".ots")}, testenv.OTSVector(t, "proofs/"+name)
}

func TestTimestampVectors(t *testing.T) {
	var cases []struct {
		Proof  string          `json:"proof"`
		File   string          `json:"file"`
		Digest string          `json:"file_digest"`
		Status TimestampStatus `json:"status"`
		Height uint64          `json:"height"`
		Time   int64           `json:"time"`
	}
	if err := json.Unmarshal(testenv.OTSVector(t, "expected.json"), &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		options, file := TimestampOptions{OTSProof: testenv.OTSVector(t, c.Proof), Digest: c.Digest}, []io.Reader(nil)
		if c.File != "" {
			options.Digest, file = "", []io.Reader{iotest.OneByteReader(bytes.NewReader(testenv.OTSVector(t, c.File)))}
		}
		report, err := verifyProof(t, options, file...)
		if err != nil {
			t.Fatalf("%s: %v", c.Proof, err)
		}
		section, verified := report.OTS, c.Status == TimestampVerified
		if section.Status != c.Status || report.Verified != verified || (report.Outcome == OutcomeMismatch) != (c.Status == TimestampMismatch) ||
			(section.Height != nil) != verified || verified && (*section.Height != c.Height || *section.Time != c.Time) {
			t.Errorf("%s: want %s at %d, got %s", c.Proof, c.Status, c.Height, report.JSON())
		}
		if bound := c.File != "" && section.FileHash != "sha1"; (report.Claim(ContentBound).Status == Proved) != bound {
			t.Errorf("%s: %+v", c.Proof, report.Claim(ContentBound))
		}
	}
}

func TestTimestampPathLeadsToTheEarliestBlock(t *testing.T) {
	options, file := publishedProof(t, "manubot-2024.pdf")
	report, _ := verifyProof(t, options, bytes.NewReader(file))
	root, labels := testenv.MainnetHeader(t, 826360).MerkleRoot(), ""
	for _, step := range report.OTS.Path {
		labels += step.Calendar + step.TransactionID
	}
	if last := report.OTS.Path[len(report.OTS.Path)-1]; last.Result != hex.EncodeToString(root[:]) || len(labels) != len("https://bob.btc.calendar.opentimestamps.org")+64 {
		t.Errorf("the path ends in %+v, with labels %s", last, labels)
	}
}

func TestTimestampNeedsItsOwnFile(t *testing.T) {
	options, file := publishedProof(t, "hello-world.txt")
	if report, _ := verifyProof(t, options, bytes.NewReader(append(file, '\n'))); report.Outcome != OutcomeMismatch || report.OTS.Height != nil {
		t.Errorf("another file: %s", report.JSON())
	}
	if report, _ := verifyProof(t, options); report.Outcome != OutcomeInconclusive || report.Checks[0].Code != "no_file" {
		t.Errorf("no file: %s", report.JSON())
	}
	const digest = "03ba204e50d126e4674c005e04d82e84c21366780af1f43bd54a37816b6ab340"
	for given, want := range map[string]Outcome{
		" 0x" + strings.ToUpper(digest[:8]+" "+digest[8:]) + "\n": OutcomeVerified, "1" + digest[1:]: OutcomeMismatch, digest[:40]: "", "hello": "",
	} {
		options.Digest = given
		if report, err := verifyProof(t, options); want == "" && AsError(err).Code != Usage || want != "" && report.Outcome != want {
			t.Errorf("digest %q: %+v, %v", given, report, err)
		}
	}
}

func TestTimestampWithoutAVerdict(t *testing.T) {
	options, file := publishedProof(t, "hello-world.txt")
	if _, err := verifyProof(t, options, iotest.TimeoutReader(bytes.NewReader(file))); !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("a read that fails midway: %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Verify(cancelled, &Request{Kind: KindOTS, TimestampOptions: options}, Host{}, bytes.NewReader(file)); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	options.OTSProof = append(options.OTSProof, make([]byte, ots.MaxProofSize)...)
	if _, err := verifyProof(t, options, bytes.NewReader(file)); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("an oversized proof: %v", err)
	}
}

func TestNoChangedByteOfAProofVerifies(t *testing.T) {
	options, file := publishedProof(t, "hello-world.txt")
	options.BitcoinHeaders = testenv.MainnetExplorer(t).RootTable()
	for i := range options.OTSProof {
		// Not the lowest bit: it swaps append and prepend, which agree where Bitcoin pairs a hash with itself.
		options.OTSProof[i] ^= 2
		if report, err := Verify(t.Context(), &Request{Kind: KindOTS, TimestampOptions: options}, Host{}, bytes.NewReader(file)); err != nil || report.Verified {
			t.Fatalf("byte %d: %v", i, err)
		}
		options.OTSProof[i] ^= 2
	}
}

func TestAFalseAttestationNeitherLeadsNorSpoils(t *testing.T) {
	options, file := publishedProof(t, "incomplete-upgraded.txt")
	proof, _ := ots.Parse(options.OTSProof)
	proof.Tree.Attest(ots.Attestation{Notary: ots.Bitcoin, Height: 358391})
	proof.Tree.Attest(ots.Attestation{Notary: ots.Bitcoin, Height: 5})
	proof.Tree.Attestations()[2].Attest(ots.Attestation{Notary: ots.Bitcoin, Height: 6}) // about 44 bytes
	options.OTSProof, _ = proof.MarshalBinary()
	report, _ := verifyProof(t, options, bytes.NewReader(file))
	var codes []string
	for _, a := range report.OTS.Attestations {
		codes = append(codes, a.Code)
	}
	if !report.Verified || *report.OTS.Height != 428648 || len(report.Notes) != 3 ||
		strings.Join(codes, " ") != "in_block root_mismatch not_a_root no_block_data pending" {
		t.Errorf("got %s", report.JSON())
	}
}

func TestAThrottledExplorerIsUnreachable(t *testing.T) {
	options, file := publishedProof(t, "hello-world.txt")
	options.BitcoinURL = "https://explorer.example/5eed"
	throttled := &testenv.InProcess{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) })}
	report, _ := Verify(t.Context(), &Request{Kind: KindOTS, TimestampOptions: options}, Host{Fetcher: throttled}, bytes.NewReader(file))
	if report.Outcome != OutcomeInconclusive || report.Checks[1].Status != Unreachable || bytes.Contains(report.JSON(), []byte("5eed")) {
		t.Errorf("got %s", report.JSON())
	}
}

// A published proof makes a receipt that leads to a real header, with its file as the payload.
func TestReceiptsAgainstARealBlock(t *testing.T) {
	published, payload := publishedProof(t, "manubot-2024.pdf")
	proof, _ := ots.Parse(published.OTSProof)
	receipt, _ := proof.MarshalReceipt()
	header := testenv.MainnetHeader(t, 826360)
	root, evidence := header.MerkleRoot(), []source.BitcoinHeader{{Height: 826360, Header: header[:]}}
	trusting := TimestampOptions{TrustedBlocks: []string{"826360:" + header.Hash().String()}}
	edited := func(old, replacement string) []byte {
		return bytes.Replace(receipt, []byte(old), []byte(replacement), 1)
	}
	for code, c := range map[string]struct {
		options TimestampOptions
		stamp   stampedPayload
		want    CheckStatus
	}{
		"in_block":        {trusting, stampedPayload{receipt, payload}, Verified},
		"untrusted_block": {TimestampOptions{}, stampedPayload{receipt, payload}, Unreachable},
		"no_block_data":   {trusting, stampedPayload{edited("826360", "826359"), payload}, Unreachable},
		"pending":         {trusting, stampedPayload{edited("826360", "0"), payload}, Pending},
		"digest_mismatch": {trusting, stampedPayload{receipt, payload[1:]}, Mismatch},
		"root_mismatch":   {trusting, stampedPayload{edited(`{"kind":2},`, ""), payload}, Mismatch},
		"bad_receipt":     {trusting, stampedPayload{receipt[1:], payload}, Mismatch},
		"over_limit":      {trusting, stampedPayload{make([]byte, ots.MaxProofSize+1), payload}, Unreachable},
		"root_byte_order": {TimestampOptions{BitcoinHeaders: fmt.Appendf(nil, `{"826360":"%x"}`, root[:])}, stampedPayload{receipt, payload}, Mismatch},
	} {
		bitcoin, err := c.options.Bitcoin(nil, evidence)
		if err != nil {
			t.Fatal(err)
		}
		if got := confirmReceipts(t.Context(), bitcoin, []stampedPayload{{}, c.stamp})[1].check("anchor"); got.Code != code || got.Status != c.want {
			t.Errorf("want %s, got %+v", code, got)
		}
	}
}
