package source_test

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/argus/argus/ots"
	"github.com/argus/argus/testdata/testenv"
	"github.com/argus/argus/verifier/source"
)

// All requests here go to testenv.InProcess, whatever address they bear.

func TestStampRebuildsAPublishedProof(t *testing.T) {
	network := &testenv.InProcess{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		posted := hex.EncodeToString(sure(io.ReadAll(r.Body)))
		if r.Method != http.MethodPost || r.URL.Path != "/digest" || r.Header.Get("Accept") != "application/vnd.opentimestamps.v1" ||
			posted != "679a59f6661f9d809d6f72d2cc080a20435c5c793ace1961ca78e38693f2f53d" {
			t.Errorf("%s %s with %s", r.Method, r.URL, posted)
		}
		_, _ = w.Write(testenv.OTSVector(t, "calendar/stamp-reply-"+strings.TrimSuffix(r.Host, ".example")+".bin"))
	})}
	proof := ots.NewProof(sha256.Sum256(testenv.OTSVector(t, "proofs/two-calendars.txt")))
	nonce := hex.NewDecoder(strings.NewReader("839037eef449dec6dac322ca97347c45"))
	results := sure(source.Stamp(t.Context(), network, []string{"https://bob.example", "https://alice.example/", "https://bob.example/"}, nonce, proof))
	if len(results) != 2 || !bytes.Equal(sure(proof.MarshalBinary()), testenv.OTSVector(t, "proofs/two-calendars.txt.ots")) {
		t.Errorf("%v\n%s", results, proof)
	}
}

func TestStampDropsBadReplies(t *testing.T) {
	promise := string(testenv.OTSVector(t, "calendar/stamp-reply-bob.bin"))
	for cause, handler := range map[string]http.Handler{
		"HTTP status 400":       answering(400, "digest too long"),
		"cut short":             answering(200, promise[:40]),
		"longer than the limit": answering(200, strings.Repeat("\x08", 10_001)),
		"more than a promise":   answering(200, string(testenv.OTSVector(t, "calendar/upgrade-reply.bin"))),
		"does not fit":          answering(200, strings.Repeat("\x08", 251)+promise),
	} {
		proof := ots.NewProof([32]byte{})
		results := sure(source.Stamp(t.Context(), &testenv.InProcess{Handler: handler}, []string{"https://calendar.example"}, rand.Reader, proof))
		if wantRefusal(t, results[0].Err, cause); len(proof.Tree.Attestations()) > 0 {
			t.Errorf("%s: kept %s", cause, proof)
		}
	}
}

// upgradeIncomplete returns the published pending proof after an upgrade from handler.
func upgradeIncomplete(t *testing.T, handler http.Handler) (proof []byte, asked string, err error) {
	pending := sure(ots.Parse(testenv.OTSVector(t, "proofs/incomplete.txt.ots")))
	network := &testenv.InProcess{Handler: handler}
	blocks := sure(source.NewBitcoin(source.BitcoinConfig{File: testenv.MainnetExplorer(t).RootTable()}))
	results := source.Upgrade(t.Context(), network, source.PublicAllowList(), blocks, pending)
	return sure(pending.MarshalBinary()), network.URLs[0], results[0].Err
}

func TestUpgradeRebuildsAPublishedProof(t *testing.T) {
	proof, asked, err := upgradeIncomplete(t, answering(200, string(testenv.OTSVector(t, "calendar/upgrade-reply.bin"))))
	if err != nil || !bytes.Equal(proof, testenv.OTSVector(t, "proofs/incomplete-upgraded.txt.ots")) ||
		!bytes.Contains(testenv.OTSVector(t, "calendar/exchanges.json"), []byte(`"`+asked+`"`)) {
		t.Errorf("asked %s: %v", asked, err)
	}
}

func TestUpgradeDropsBadReplies(t *testing.T) {
	path := string(testenv.OTSVector(t, "calendar/upgrade-reply.bin"))
	for cause, handler := range map[string]http.Handler{
		"it says 'Pending _[2J'":        answering(404, "Pending \x1b[2J\n"),
		"more follow":                   answering(200, path+"\n"),
		"names no Bitcoin block":        answering(200, string(testenv.OTSVector(t, "calendar/stamp-reply-bob.bin"))),
		"does not end in a Merkle root": answering(200, path[len(path)-13:]),
		"does not lead to the root":     answering(200, "\x08"+path),
	} {
		proof, _, err := upgradeIncomplete(t, handler)
		if wantRefusal(t, err, cause); !bytes.Equal(proof, testenv.OTSVector(t, "proofs/incomplete.txt.ots")) {
			t.Errorf("%s: the proof changed", cause)
		}
	}
}

func TestUpgradeAsksOnlyListedCalendars(t *testing.T) {
	allowed := source.AllowList{"https://*.calendar.example", "http://own.example:8080/ots/"}
	for address, want := range map[string]bool{
		"https://alice.btc.calendar.example":           true,
		"https://ALICE.calendar.example":               true,
		"http://own.example:8080/ots":                  true,
		"http://alice.calendar.example":                false,
		"https://alice.calendar.example/":              false,
		"https://alice.calendar.example:8443":          false,
		"https://alice.calendar.example.other.example": false,
		"https://other.example/.calendar.example":      false,
		"https://other.example:1.calendar.example":     false,
		"https://calendar.example":                     false,
		"http://own.example:8080/ots/../admin":         false,
		"":                                             false,
	} {
		proof := ots.NewProof([32]byte{})
		proof.Tree.Attest(ots.Attestation{Notary: ots.Pending, Calendar: address})
		network := &testenv.InProcess{Handler: http.NotFoundHandler()}
		err := source.Upgrade(t.Context(), network, allowed, nil, proof)[0].Err
		if (len(network.URLs) > 0) != want || errors.Is(err, source.ErrNotYet) != want || errors.Is(err, source.ErrNotAllowed) == want {
			t.Errorf("%s: asked %v: %v", address, network.URLs, err)
		}
	}
}
