package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"slices"
	"strconv"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json"

	"github.com/argus/argus/testdata/testenv"
)

func readVector(t testing.TB, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(testenv.Shared(t, "vectors", "ledger", name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func vectorCases[Case any](t testing.TB, name string) []Case {
	t.Helper()
	var file struct {
		Cases []Case `json:"cases"`
	}
	if err := json.Unmarshal(readVector(t, name), &file); err != nil || len(file.Cases) == 0 {
		t.Fatalf("%s has %d cases: %v", name, len(file.Cases), err)
	}
	return file.Cases
}

func unhex(t testing.TB, text string) []byte {
	t.Helper()
	raw, err := hex.DecodeString(text)
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

type vectorAnchor struct {
	Sequence uint64 `json:"sequence"`
	Hash     Hash   `json:"event_hash"`
}

func anchorsOf(list []vectorAnchor) (anchors []Anchor) {
	for _, a := range list {
		anchors = append(anchors, Anchor(a))
	}
	return anchors
}

func TestLedgerVectors(t *testing.T) {
	type vector struct {
		Name    string `json:"name"`
		File    string `json:"file"`
		Options struct {
			Anchors []vectorAnchor `json:"anchors"`
			HMAC    string         `json:"hmac_key_hex"`
			Public  string         `json:"ed25519_public_key_hex"`
			Cutoff  uint64         `json:"legacy_timestamps_before"`
		} `json:"options"`
		Want     outcome  `json:",embed"`
		Line     uint64   `json:"line"`
		Warnings []string `json:"warnings"`
	}
	for _, v := range vectorCases[vector](t, "expected.json") {
		t.Run(v.Name, func(t *testing.T) {
			policy := Policy{Anchors: anchorsOf(v.Options.Anchors), LegacyTimestampsBefore: v.Options.Cutoff}
			file := readVector(t, v.File)
			switch {
			case v.Options.HMAC != "":
				policy.Key, _ = NewHMACKey(unhex(t, v.Options.HMAC))
			case v.Options.Public != "":
				policy.Key, _ = NewPublicKey(unhex(t, v.Options.Public))
			default:
				if naive := naiveVerify(file, policy, nil); naive != v.Want {
					t.Errorf("the reference gives %+v, want %+v", naive, v.Want)
				}
			}
			for _, policy.Map = range []bool{false, true} {
				result, err := Verify(t.Context(), iotest.OneByteReader(bytes.NewReader(file)), policy)
				if err != nil {
					t.Fatal(err)
				}
				if got := outcomeOf(result); got != v.Want || v.Line != 0 && result.Break.Line != v.Line {
					t.Errorf("got %+v and %+v, want %+v at line %d", got, result.Break, v.Want, v.Line)
				}
				if got := result.Warnings(v.Options.Cutoff); !slices.Equal(got, v.Warnings) {
					t.Errorf("warnings %q, want %q", got, v.Warnings)
				}
			}
		})
	}
}

func TestRecordVectors(t *testing.T) {
	type vector struct {
		Line       string `json:"line"`
		LineHex    string `json:"line_hex"`
		WellFormed bool   `json:"well_formed"`
		Hash       Hash   `json:"computed_hash"`
	}
	for _, v := range vectorCases[vector](t, "records.json") {
		line := append([]byte(v.Line), unhex(t, v.LineHex)...)
		event, err := ParseEvent(line)
		if (err == nil) != v.WellFormed || err == nil && event.ComputeHash() != v.Hash {
			t.Errorf("%q: hash %v, error %v; want %v", line, event.ComputeHash(), err, v)
		}
	}
}

func TestCanonicalVectors(t *testing.T) {
	type vector struct {
		Stored    string `json:"stored"`
		Canonical string `json:"canonical"`
		Digest    Hash   `json:"digest"`
	}
	for _, v := range vectorCases[vector](t, "canonical.json") {
		got, err := AppendCanonical(nil, []byte(v.Stored))
		if string(got) != v.Canonical || err == nil && sha256.Sum256(append([]byte(payloadTag), got...)) != v.Digest {
			t.Errorf("%.200s: got %.200s (%v), want %.200s", v.Stored, got, err, v.Canonical)
		}
	}
}

func TestTimestampVectors(t *testing.T) {
	type vector struct {
		Text  string `json:"text"`
		Nanos string `json:"nanos"`
	}
	for _, v := range vectorCases[vector](t, "timestamps.json") {
		got, ok := ParseTimestamp([]byte(v.Text))
		if ok != (v.Nanos != "") || ok && strconv.FormatUint(uint64(got), 10) != v.Nanos {
			t.Errorf("%q: got %d, %v; want %q", v.Text, got, ok, v.Nanos)
		}
	}
}

func TestAnchorFileVectors(t *testing.T) {
	type vector struct {
		Text    string         `json:"text"`
		Anchors []vectorAnchor `json:"anchors"`
	}
	for _, v := range vectorCases[vector](t, "anchor_files.json") {
		got, err := ParseAnchorFile([]byte(v.Text))
		if (err == nil) != (v.Anchors != nil) || err == nil && !slices.Equal(got, anchorsOf(v.Anchors)) {
			t.Errorf("%s: got %v (%v), want %v", v.Text, got, err, v.Anchors)
		}
	}
}

func TestGoldenVectors(t *testing.T) {
	type signature struct {
		Key       string `json:"public_key_hex"`
		Hash      string `json:"event_hash"`
		Signature string `json:"signature"`
	}
	var golden struct {
		Events []struct {
			Sequence  uint64 `json:"sequence"`
			ID        string `json:"event_id"`
			Timestamp string `json:"timestamp"`
			Type      string `json:"event_type"`
			Actor     string `json:"actor"`
			Payload   string `json:"canonical_payload"`
			PrevHash  string `json:"prev_hash"`
			Hash      string `json:"event_hash"`
			Line      string `json:"line"`
		} `json:"events"`
		Good []signature `json:"ed25519"`
		Bad  []signature `json:"ed25519_must_fail"`
	}
	if err := json.Unmarshal(readVector(t, "golden.json"), &golden); err != nil || len(golden.Events) == 0 {
		t.Fatal(err)
	}
	for _, v := range golden.Events {
		e := Event{Sequence: v.Sequence, ID: v.ID, Timestamp: v.Timestamp, Type: v.Type, Actor: v.Actor, Payload: []byte(v.Payload), PrevHash: v.PrevHash, Hash: v.Hash}
		if line := string(e.AppendLine(nil)); e.ComputeHash().String() != v.Hash || v.Line != "" && line != v.Line+"\n" {
			t.Errorf("got %v and %s, want %+v", e.ComputeHash(), line, v)
		}
	}
	for i, v := range slices.Concat(golden.Good, golden.Bad) {
		key, _ := NewPublicKey(unhex(t, v.Key))
		batch := []signedEvent{{hash: (*[hexSize]byte)([]byte(v.Hash)), signature: []byte(v.Signature)}}
		if key.verifyBatch(batch); batch[0].good != (i < len(golden.Good)) {
			t.Errorf("%+v: good is %v", v, batch[0].good)
		}
	}
}
