package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomString spells a few troublesome characters in every way that JSON allows.
func randomString(random *rand.Rand, pieces int) string {
	text := `"`
	for range random.IntN(pieces + 1) {
		text += pick(random, "a", "b", "key_with_a_long_prefix", " ", "!", "#", "/", `\/`, `\"`, `\\`, `\n`, `\u000a`, `\u0000`, `\u001b`, `\u001B`,
			`\u0061`, `\u0022`, "\x7f", "é", `\u00e9`, "\u0800", "\ud7ff", "\uffff", `\uFFFF`, "語", "\ufffd", "😀", `\ud83d\uDE00`, "\u2028")
	}
	return text + `"`
}

func randomNumber(random *rand.Rand) string {
	digits := func(most int) string { return strconv.FormatUint(random.Uint64()|1<<60, 10)[:1+random.IntN(most)] }
	return pick(random, "", "-") + pick(random,
		digits(15), digits(15)+digits(15), digits(9)+"."+digits(9), "0."+strings.Repeat("0", random.IntN(7))+digits(15),
		digits(15)+".0", digits(3)+pick(random, "e", "E+", "e-0")+digits(2), digits(15)+digits(15)+"."+digits(15)+"e-"+digits(3),
		strconv.FormatFloat(math.Abs(random.NormFloat64())*math.Pow(10, float64(random.IntN(40)-20)), pick[byte](random, 'e', 'g'), -1, 64),
		strconv.FormatFloat(float64(random.Float32()), 'f', pick(random, -1, 17, 30), 64))
}

func randomValue(random *rand.Rand, depth int) string {
	switch n := random.IntN(10); {
	case n < 2 && depth > 0:
		return randomObject(random, depth-1)
	case n < 3 && depth > 0:
		var elements []string
		for range random.IntN(4) {
			elements = append(elements, randomSpace(random)+randomValue(random, depth-1)+randomSpace(random))
		}
		return "[" + strings.Join(elements, ",") + randomSpace(random) + "]"
	case n < 6:
		return randomNumber(random)
	case n < 7:
		return pick(random, "true", "false", "null")
	default:
		return randomString(random, 12)
	}
}

func randomSpace(random *rand.Rand) string { return pick(random, "", "", "", "", "", " ", "\t ") }

// randomObject repeats a key now and then, which makes it malformed.
func randomObject(random *rand.Rand, depth int) string {
	var members []string
	size, stem := random.IntN(pick(random, 3, 5, 5, 5, 5, 10, 30, 200>>(2*depth))), pick(random, "", "", "a/long/common/path/", `\u0000\u0000`)
	for i := range size {
		key := randomString(random, 3)
		if random.IntN(20) > 0 || size > 20 {
			key = fmt.Sprintf(`"%s%s%d"`, stem, key[1:len(key)-1], i)
		}
		members = append(members, randomSpace(random)+key+randomSpace(random)+":"+randomSpace(random)+randomValue(random, depth))
	}
	return "{" + strings.Join(members, ",") + randomSpace(random) + "}"
}

// mutate changes, drops or adds one byte.
func mutate(random *rand.Rand, text []byte) []byte {
	at := random.IntN(len(text))
	piece := pick(random, "", "\"", "\\", ",", ":", "{", "}", "[", "]", "0", "-", ".", "e", " ", "\r", "\x00", "\x80", "\xc0", "\xed", "\xf4", "d", string(byte(random.Uint32())))
	return bytes.Join([][]byte{text[:at], text[at+random.IntN(2):]}, []byte(piece))
}

func agreeOnPayload(t *testing.T, payload []byte) bool {
	want, ok := naivePayload(payload)
	got, err := AppendCanonical([]byte("kept"), payload)
	if (err == nil) != ok || ok && string(got) != "kept"+want {
		t.Fatalf("%q: got %q (%v), want %q (%v)", payload, got, err, want, ok)
	}
	return ok
}

func TestCanonicalFormAgreesWithTheReference(t *testing.T) {
	random, accepted := rand.New(rand.NewPCG(1, 1)), 0
	const rounds = 3000
	for range rounds {
		payload := []byte(randomObject(random, random.IntN(3)))
		accepted += int(count(agreeOnPayload(t, payload)))
		agreeOnPayload(t, mutate(random, payload))
	}
	if accepted < rounds/2 {
		t.Errorf("only %d of %d payloads were well formed", accepted, rounds)
	}
}

// Past maxPieces, objects are moved as they close, among others that wait for the end of the payload.
func TestPayloadsOfManyObjectsAgreeWithTheReference(t *testing.T) {
	random := rand.New(rand.NewPCG(19, 19))
	for range 4 {
		var rows []string
		for size := 0; size < 2*maxPieces; {
			row := pick(random, `{"b":0,"a":{"d":[1.0],"c":""}}`, `{"a":{"c":0,"b":0}}`, `{"b":0,"a":0}`, randomObject(random, 3))
			if _, ok := naivePayload([]byte(row)); ok {
				rows, size = append(rows, fmt.Sprintf(`"%x":%s`, len(rows), row)), size+strings.Count(row, ":")
			}
		}
		half := len(rows) / 2
		payload := `{"z":[{` + strings.Join(rows[:half], "},{") + `}],"y":{` + strings.Join(rows[half:], ",") + `},"x":{"b":0,"a":0}}`
		if !agreeOnPayload(t, []byte(payload)) {
			t.Fatal("the payload is refused")
		}
	}
}

func TestDecimalsNearTheShortestSpelling(t *testing.T) {
	random, spotted := rand.New(rand.NewPCG(13, 13)), 0
	const rounds = 20_000
	for range rounds {
		value := math.Pow(10, -5+22*random.Float64())
		if random.IntN(4) == 0 {
			value = math.Float64frombits(math.Float64bits(math.Ldexp(1, random.IntN(70)-16)) + random.Uint64N(5) - 2)
		}
		shortest := string(appendFloat(nil, value))
		whole, fraction, _ := strings.Cut(shortest, ".")
		if strings.Contains(shortest, "e") {
			continue
		}
		spotted += int(count(isCanonicalDecimal([]byte(whole), []byte(fraction))))
		stem, digit := shortest[:len(shortest)-1], strconv.Itoa(random.IntN(10))
		agreeOnPayload(t, fmt.Appendf(nil, `{"":[%s,-%s,%s]}`, shortest, stem+digit, shortest+digit))
	}
	if spotted < rounds*3/4 {
		t.Errorf("only %d of %d took the quick way", spotted, rounds)
	}
}

func TestLongFloatsKeepTheirPoint(t *testing.T) {
	for stored, want := range map[string]string{
		"1" + strings.Repeat("0", 900) + "e-900":             "1.0",
		"0." + strings.Repeat("0", 200_000) + "25e200001":    "2.5",
		"-0." + strings.Repeat("0", 40):                      "-0.0",
		"1e-" + strings.Repeat("9", 40):                      "0.0",
		"9007199254740993." + strings.Repeat("0", 900) + "1": "9007199254740994.0",
	} {
		if got, err := AppendCanonical(nil, []byte(`{"":`+stored+`}`)); string(got) != `{"":`+want+`}` {
			t.Errorf("%.30s…: got %s (%v), want %s", stored, got, err, want)
		}
	}
}

func agreeOnLine(t *testing.T, line []byte) {
	want, ok := naiveEvent(bytes.TrimSuffix(line, []byte("\n")))
	got, err := ParseEvent(line)
	if (err == nil) != ok || ok && (!reflect.DeepEqual(got, want) || got.ComputeHash().String() != naiveHash(&want)) {
		t.Fatalf("%q: got %+v (%v), want %+v (%v)", line, got, err, want, ok)
	}
	if again, _ := ParseEvent(got.AppendLine(nil)); ok && !reflect.DeepEqual(again, got) {
		t.Fatalf("%q is written back as %q", line, got.AppendLine(nil))
	}
}

func TestRecordsAgreeWithTheReference(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 3000 {
		members := []string{`"sequence":` + strconv.FormatUint(random.Uint64()>>random.IntN(64), 10)}
		for _, name := range []string{"event_id", "timestamp", "event_type", "actor", "payload", "prev_hash", "event_hash"} {
			value := pick(random, randomString(random, 4), `"`+Hash{1}.String()+`"`)
			if name == "payload" {
				value = randomObject(random, 1)
			}
			members = append(members, `"`+name+`":`+randomSpace(random)+value)
		}
		members = append(members, `"signature":`+pick(random, "null", `"x"`), `"hash_version":`+pick(random, "1", "2"))[:8+random.IntN(3)]
		if random.IntN(3) == 0 {
			random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
		}
		line := []byte(randomSpace(random) + "{" + strings.Join(members, randomSpace(random)+",") + "}" + pick(random, "", "\r", " \n"))
		agreeOnLine(t, line)
		agreeOnLine(t, mutate(random, line))
	}
}

func TestSyntaxErrorsSayWhereAndWhat(t *testing.T) {
	for line, want := range map[string]string{
		`hello`:                          "expected a JSON object at column 1",
		`{"sequence":1}`:                 "member event_id is missing at column 14",
		`{"sequence":1,"sequence":2}`:    "member sequence is repeated at column 26",
		`{"Actor":"x"}`:                  "unknown member at column 2",
		`{"actor":"` + "\xff" + `"}`:     "invalid UTF-8 at column 11",
		`{"actor":"\ud800"}`:             "half of a surrogate pair in a string at column 17",
		`{"payload":{"a":1,"\u0061":2}}`: "a key is repeated in the object at column 12",
		`{"payload":{"a":1e999}}`:        "a float is too large at column 17",
		`{"sequence":1,"act`:             "the line ends early at column 19",
		"{\n":                            "the JSON is pretty-printed over several lines",
		`[{"sequence":1}]`:               "the records are wrapped in a JSON array",
	} {
		_, err := ParseEvent([]byte(line))
		if syntax, ok := errors.AsType[*SyntaxError](err); !ok || syntax.Error() != want {
			t.Errorf("%q: got %v, want %s", line, err, want)
		}
	}
}

func agreeOnTimestamp(t *testing.T, text []byte) {
	want, wantOK := naiveInstant(string(text))
	if got, ok := ParseTimestamp(text); ok != wantOK || ok && uint64(got) != want {
		t.Fatalf("%q: got %d, %v; want %d, %v", text, got, ok, want, wantOK)
	}
}

func TestTimestampsAgreeWithTheReference(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 10_000 {
		text := pick(random, strconv.FormatUint(random.Uint64()>>random.IntN(64), 10),
			fmt.Sprintf("%04d-%02d-%02dT%02d:%02d:%02d%s%s", pick(random, 0, 1969, 1970, 2000, 2100, 2554, 1900+random.IntN(700)),
				random.IntN(14), random.IntN(33), random.IntN(25), random.IntN(61), random.IntN(62),
				pick(random, "", ".5", ".123456", ".9999999999"), pick(random, "", "Z", "+00:00", "-14:59", "+15:00", "+05:30")))
		agreeOnTimestamp(t, []byte(text))
		agreeOnTimestamp(t, mutate(random, []byte(text)))
	}
}

// fuzzSizeLimit keeps the reference, which is quadratic, from stalling the search.
const fuzzSizeLimit = 1 << 14

func FuzzLine(f *testing.F) {
	random := rand.New(rand.NewPCG(4, 4))
	for _, event := range randomChain(random, 20) {
		event.Payload = []byte(randomObject(random, 2))
		f.Add(event.AppendLine(nil))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		line = line[:min(len(line), fuzzSizeLimit)]
		agreeOnLine(t, line)
		agreeOnPayload(t, line)
	})
}

func FuzzTimestamp(f *testing.F) {
	f.Add([]byte("18446744073709551615"))
	f.Add([]byte("2026-02-31T23:59:60.123456789012-01:30"))
	f.Fuzz(agreeOnTimestamp)
}
