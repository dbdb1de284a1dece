package ledger_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/argus/argus/ledger"
	"github.com/argus/argus/testdata/workload"
)

func agentLog(t testing.TB, events uint64) []string {
	var file bytes.Buffer
	if err := workload.AgentLog.Write(&file, events); err != nil {
		t.Fatal(err)
	}
	return slices.Collect(strings.Lines(file.String()))
}

func diffOf(first, second string) (*ledger.Difference, error) {
	return ledger.Diff(strings.NewReader(first), strings.NewReader(second))
}

func ExampleDiff() {
	var original, edited bytes.Buffer
	_ = workload.Indexed.Write(&original, 10)
	_ = workload.Indexed.EditedAt(4).Write(&edited, 10)

	difference, err := ledger.Diff(&original, &edited)
	if err != nil {
		panic(err)
	}
	fmt.Println(difference.Common, "events in common, then", difference.Members, "differs")
	// Output: 3 events in common, then [payload] differs
}

func TestDiffSeesChangesThroughAnySpelling(t *testing.T) {
	lines := agentLog(t, 8)
	edits := map[string]func(*ledger.Event){
		"sequence": func(e *ledger.Event) { e.Sequence++ }, "event_id": func(e *ledger.Event) { e.ID += "x" },
		"timestamp": func(e *ledger.Event) { e.Timestamp += "0" }, "event_type": func(e *ledger.Event) { e.Type = "" },
		"actor": func(e *ledger.Event) { e.Actor += " " }, "payload": func(e *ledger.Event) { e.Payload = []byte("{}") },
		"prev_hash": func(e *ledger.Event) { e.PrevHash = e.Hash }, "event_hash": func(e *ledger.Event) { e.Hash = strings.ToUpper(e.Hash) },
		"signature": func(e *ledger.Event) { e.Signature = "x" }, "hash_version": func(e *ledger.Event) { e.Legacy = true },
	}
	for member, edit := range edits {
		rapid.Check(t, func(t *rapid.T) {
			at := rapid.IntRange(0, len(lines)).Draw(t, "edited event, or none")
			respelt := rapid.SampledFrom([]string{"", "\uFEFF"}).Draw(t, "start")
			for i, line := range lines {
				event, _ := ledger.ParseEvent([]byte(line))
				if i == at {
					edit(&event)
				}
				if i == at || rapid.Bool().Draw(t, "canonical") {
					line = strings.Replace(string(event.AppendLine(nil)), `,"actor":`, ` , "\u0061ctor" : `, 1)
				}
				respelt += strings.TrimSuffix(line, "\n") + rapid.SampledFrom([]string{"\n", "\r\n", " \t\n\n"}).Draw(t, "end")
			}
			d, err := diffOf(strings.Join(lines, ""), respelt)
			if err != nil || d.Common != uint64(at) || d.Same() != (at == len(lines)) || !d.Same() && !slices.Equal(d.Members, []string{member}) {
				t.Fatalf("%s: got %+v, %v", member, d, err)
			}
		})
	}
}

func TestDiffNeverTakesAFailedReadForAnEnd(t *testing.T) {
	lines, broken := agentLog(t, 4), errors.New("disk failed")
	failing := io.MultiReader(strings.NewReader(strings.Join(lines, "")), iotest.ErrReader(broken))
	_, err := ledger.Diff(strings.NewReader(lines[0]), failing)
	if unread, ok := errors.AsType[*ledger.CopyError](err); !ok || unread.Copy != 1 || !errors.Is(err, broken) {
		t.Fatalf("got %v", err)
	}
}

// FuzzDiff holds Diff to a comparison of parsed events.
func FuzzDiff(f *testing.F) {
	lines := agentLog(f, 2)
	f.Add(lines[0]+lines[1], lines[0])
	f.Add(lines[1], "\r\n "+strings.Replace(lines[1], `":`, `": `, 3))
	f.Add("x\n"+lines[1], "x \r\ny")
	meaning := func(file string) (events []any) {
		for line := range strings.SplitSeq(strings.TrimPrefix(file, "\uFEFF"), "\n") {
			line = strings.Trim(line, " \t\r")
			if event, err := ledger.ParseEvent([]byte(line)); err == nil {
				events = append(events, event)
			} else if line != "" {
				events = append(events, line)
			}
		}
		return events
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		d, err := diffOf(first, second)
		if err != nil {
			return
		}
		a, b, common := meaning(first), meaning(second), 0
		for common < min(len(a), len(b)) && reflect.DeepEqual(a[common], b[common]) {
			common++
		}
		extra := 0
		if common == min(len(a), len(b)) {
			extra = max(len(a), len(b)) - common
		}
		if d.Common != uint64(common) || d.Extra != uint64(extra) || d.Same() != (common == len(a) && common == len(b)) {
			t.Fatalf("got %+v, want %d in common and %d more", d, common, extra)
		}
	})
}

func TestSelectFindsEveryLineWithTheNumber(t *testing.T) {
	lines := agentLog(t, 5)
	spaced := strings.Replace(lines[2], `"sequence":`, ` "sequence": `, 1)
	file := lines[0] + lines[1] + "garbage\n\n" + lines[4] + spaced + lines[3][:40] + "\n" + `{"sequence":3.5,` + "\n"
	var got []uint64
	for line, err := range ledger.Select(strings.NewReader(file), 3, 4) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, line.Number)
	}
	if want := []uint64{3, 6, 7}; !slices.Equal(got, want) {
		t.Errorf("got lines %v, want %v", got, want)
	}
}
