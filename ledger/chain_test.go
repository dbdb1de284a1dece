package ledger

import (
	"bytes"
	stdjson "encoding/json"
	"fmt"
	"math"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argus/argus/testdata/testenv"
)

func readWriterVectors(t *testing.T, name string, into any) {
	t.Helper()
	text, err := os.ReadFile(testenv.Shared(t, "vectors", "ledger", name))
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestChainWritesTheGoldenRecordAndSignature(t *testing.T) {
	var golden struct {
		Events  []map[string]any `json:"events"`
		Ed25519 []map[string]any `json:"ed25519"`
	}
	readWriterVectors(t, "golden.json", &golden)
	event, signed := golden.Events[0], golden.Ed25519[0]
	key := privateKey(t, 7)
	entry := Entry{ID: event["event_id"].(string), Type: "tool.exec", Actor: event["actor"].(string), Payload: map[string]string{"command": "build"}}
	for signer, signature := range map[Signer]string{nil: "null", key: fmt.Sprintf("%q", signed["signature"])} {
		line, err := (&Chain{Signer: signer}).Append(nil, entry, time.Unix(1760659200, 0))
		if want := strings.Replace(event["line"].(string), "null", signature, 1) + "\n"; err != nil || string(line) != want {
			t.Errorf("got %v\n%swant\n%s", err, line, want)
		}
	}
	if key.Public().String() != signed["public_key_hex"] {
		t.Errorf("the public key is %s", key.Public())
	}
}

func TestIdentifiersFollowTheOriginalWriter(t *testing.T) {
	var vectors struct {
		Identifiers []struct {
			Text string `json:"text"`
			Type bool   `json:"event_type"`
			Name bool   `json:"actor_or_event_id"`
		} `json:"identifiers"`
	}
	readWriterVectors(t, "writer.json", &vectors)
	for _, v := range vectors.Identifiers {
		for entry, want := range map[Entry]bool{
			{Type: v.Text, Actor: "-"}:          v.Type,
			{Type: "-", Actor: v.Text}:          v.Name,
			{Type: "-", Actor: "-", ID: v.Text}: v.Name || v.Text == "",
		} {
			if _, err := entry.Draft(); (err == nil) != want {
				t.Errorf("%+v: %v", entry, err)
			}
		}
	}
}

func TestPayloadsAreWritableExactlyWhenTheOriginalSaysSo(t *testing.T) {
	var vectors struct {
		Cases []struct {
			Stored    string `json:"stored"`
			Canonical string `json:"canonical"`
			Writable  bool   `json:"writable"`
		} `json:"cases"`
	}
	readWriterVectors(t, "canonical.json", &vectors)
	for _, v := range vectors.Cases {
		draft, err := Entry{Type: "a", Actor: "b", Payload: jsontext.Value(v.Stored)}.Draft()
		if (err == nil) != v.Writable || err == nil && string(draft.payload) != v.Canonical {
			t.Errorf("%.80s: writable is %v, got %v", v.Stored, v.Writable, err)
		}
	}
}

func nested(depth int) any {
	return jsontext.Value(`{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}")
}

func TestGoValuesBecomeCanonicalPayloads(t *testing.T) {
	type call struct {
		Zone    string         `json:"zone"`
		Took    time.Duration  `json:"took_ns"`
		Count   stdjson.Number `json:"count"`
		Skipped string         `json:"skipped,omitempty"`
	}
	for want, payload := range map[string]any{
		`{}`: nil,
		`{"count":12,"took_ns":1000,"zone":"<é>"}`:              call{Zone: "<é>", Took: time.Microsecond, Count: "12"},
		`{"a":[3,-9007199254740991,null],"b":7}`:                map[string]any{"b": stdjson.Number("7"), "a": []any{3.0, -(1<<53 - 1), nil}},
		`{"a":"1.5e\"9\\","b":true}`:                            stdjson.RawMessage(`{"b": true, "a": "1.5e\"9\u005c"}`),
		`{"a":1,"b":2}`:                                         jsontext.Value("{\r\n  \"b\": 2,\r\n  \"a\": 1\r\n}\r\n"),
		`{"s":"` + strings.Repeat("x", maxPayloadSize-8) + `"}`: map[string]string{"s": strings.Repeat("x", maxPayloadSize-8)},
	} {
		if draft, err := (Entry{Type: "a", Actor: "b", Payload: payload}).Draft(); err != nil {
			t.Errorf("%.80s: %v", want, err)
		} else if string(draft.payload) != want {
			t.Errorf("got %.80s, want %.80s", draft.payload, want)
		}
	}
}

func TestARefusedPayloadIsExplainedAndChangesNothing(t *testing.T) {
	var chain Chain
	for want, payload := range map[string]any{
		`"/items/1/price" is a float, which`: map[string]any{"a": 1, "items": []any{0, map[string]any{"price": -1.5}}},
		`"/n" is a float`:                    jsontext.Value(`{"n":1E2}`),
		`"/id" is an integer beyond`:         map[string]int64{"id": -(1 << 53)},
		"more than 112 levels":               nested(113),
		"over the limit of 1048576":          map[string]string{"s": strings.Repeat("x", maxPayloadSize-7)},
		"not an object":                      []int{1},
		"repeated":                           jsontext.Value("{\"a\":1,\n\"a\":2}"),
		"control character":                  jsontext.Value("{\"a\":\"x\ty\n\"}"),
		"NaN":                                map[string]float64{"x": math.NaN()},
		"UTF-8":                              map[string]string{"x": "\xff"},
		"no JSON form":                       map[string]any{"x": make(chan int)},
	} {
		line, err := chain.Append([]byte("kept"), Entry{Type: "a", Actor: "b", Payload: payload}, time.Unix(1, 0))
		if err == nil || !strings.Contains(err.Error(), want) || string(line) != "kept" || chain.Head() != (Anchor{}) {
			t.Errorf("got %.80q and %v, want an error with %s", line, err, want)
		}
	}
	if _, err := chain.Append(nil, Entry{Type: "a", Actor: "b", Payload: nested(112)}, time.Unix(1, 0)); err != nil {
		t.Errorf("112 levels: %v", err)
	}
}

func TestResumedChainsVerifyWhateverTheClockAndStyle(t *testing.T) {
	uuid := regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)
	clocks := []time.Time{{}, time.Unix(0, 0), time.Unix(9, 1), time.Unix(9, 1), time.Unix(9, 999), time.Unix(3, 0), time.Unix(1e10, 0)}
	for _, pair := range keyPairs(t, 1) {
		var text, line []byte
		ids := map[string]bool{}
		for i := range 2 * len(clocks) {
			chain := Chain{Signer: pair.signer, DateTime: i%3 == 0}
			err := chain.Resume(line)
			if err == nil {
				line, err = chain.Append(nil, Entry{Type: "a", Actor: "b"}, clocks[i/2])
			}
			event, _ := ParseEvent(line)
			if err != nil || !uuid.MatchString(event.ID) || ids[event.ID] {
				t.Fatalf("%v: %s", err, line)
			}
			text, ids[event.ID] = append(text, line...), true
			result, err := Verify(t.Context(), bytes.NewReader(text), Policy{Key: pair.key, Anchors: []Anchor{chain.Head()}})
			if err != nil || !result.Valid() {
				t.Fatalf("%v, %+v in:\n%s", err, result.Break, text)
			}
		}
	}
	if _, err := new(Chain).Append(nil, Entry{Type: "a", Actor: "b"}, time.Unix(lastSecond+1, 0)); err == nil {
		t.Error("dated an event past the end of the format's range")
	}
}

// Whatever a writer accepts verifies, and reads back as the JSON that was given.
func FuzzEntry(f *testing.F) {
	f.Add("tool.exec", "agent_1", []byte("{\"b\": [1, \"\\u00e9\\n\"],\n\"a\": {}}"))
	f.Add("a", "b", []byte(`{"n":9007199254740992,"x":1.5}`))
	f.Fuzz(func(t *testing.T, kind, actor string, payload []byte) {
		line, err := new(Chain).Append(nil, Entry{Type: kind, Actor: actor, Payload: jsontext.Value(payload)}, time.Unix(1, 0))
		if err != nil {
			return
		}
		var given any
		var stored struct{ Payload any }
		if stdjson.Unmarshal(payload, &given) != nil || stdjson.Unmarshal(line, &stored) != nil || !reflect.DeepEqual(given, stored.Payload) {
			t.Errorf("%s was stored as %s", payload, line)
		}
		if result, err := Verify(t.Context(), bytes.NewReader(line), Policy{}); err != nil || !result.Valid() {
			t.Errorf("%s does not verify", line)
		}
	})
}

func BenchmarkChain(b *testing.B) {
	var chain Chain
	var line []byte
	entry := Entry{Type: "agent.observation", Actor: "autonomous_worker_alpha", Payload: jsontext.Value(`{"gate":"nist_sp_800_53_au2","status":"ok"}`)}
	for b.Loop() {
		line, _ = chain.Append(line[:0], entry, time.Now())
	}
}
