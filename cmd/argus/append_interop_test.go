//go:build interop

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argus/argus/ledger"
	"github.com/argus/argus/ledger/store"
	"github.com/argus/argus/testdata/testenv"
)

const (
	pythonAppends = `
import json, sys
from argus_ledger import AppendOnlyLedger
ledger = AppendOnlyLedger(sys.argv[1])
for line in sys.stdin:
    event = ledger.append(**json.loads(line) | {"actor": "python"})
    print(f"{event.sequence}:{event.event_hash}", flush=True)
`
	pythonVerifies = `
import sys
from argus_ledger import AppendOnlyLedger
path, scheme, key_file = sys.argv[1:]
options = {}
if scheme == "hmac":
    options = dict(signing_key=open(key_file, "rb").read(), require_signature=True)
elif scheme == "ed25519":
    options = dict(verify_key=bytes.fromhex(open(key_file).read()), require_signature=True)
report = AppendOnlyLedger(path, **options).verify_chain()
print(report.valid, report.total_events, report.error_detail)
`
	awkwardEntry = `{"event_type":"a-b.c_0","actor":"<!#&~>","payload":{"z":[-9007199254740991,{},[],null],"\uffff":"\u0000\u001f\u007f\u2028/","😀":"é\"\\\n"}}` + "\n"
)

func original(program string, args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(os.Getenv("ARGUS_PEERS"), program), args...)
}

func requireOutput(t *testing.T, command *exec.Cmd, want string) {
	t.Helper()
	if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
		t.Errorf("%s: %v, want %q in:\n%s", command.Path, err, want, output)
	}
}

// shareWith has four of our writers and four of an original append to one new ledger.
func shareWith(t *testing.T, program string, args ...string) (path string, acknowledged []string) {
	path = filepath.Join(t.TempDir(), "audit.jsonl")
	var writers []*exec.Cmd
	for range 4 {
		writers = append(writers, exec.Command(testenv.Command(t, "argus"), "ledger", "append", path), original(program, append(args, path)...))
	}
	acknowledged = converseAtOnce(t, writers, awkwardEntry, 250)
	requireOutput(t, original("py/bin/python", "-c", pythonVerifies, path, "", ""), "True 2000")
	return path, acknowledged
}

func TestInteropWritingBesideRust(t *testing.T) {
	path, acknowledged := shareWith(t, "rust/bin/argus-append", "lines")
	requireHeld(t, path, acknowledged)
	requireOutput(t, original("rust/bin/argus-verify", "--json", path), `"total_events":2000`)
}

// Release 0.1.0a5 reads its clock before it takes the lock, so under contention its own
// events step back. Those are excused; none of ours may.
func TestInteropWritingBesidePython(t *testing.T) {
	path, acknowledged := shareWith(t, "py/bin/python", "-c", pythonAppends)
	requireOutput(t, original("rust/bin/argus-verify", "--json", "--legacy-timestamps-before", "2001", path), `"total_events":2000`)
	var previous ledger.Instant
	for event, err := range store.Events(path) {
		instant, _ := ledger.ParseTimestamp([]byte(event.Timestamp))
		if err != nil || event.Actor != "python" && instant <= previous {
			t.Fatalf("our event %d is dated no later than the one before (%v)", event.Sequence, err)
		}
		if !slices.Contains(acknowledged, fmt.Sprint(event.Sequence, ":", event.Hash)) {
			t.Fatalf("event %d is not the one that was acknowledged", event.Sequence)
		}
		previous = instant
	}
}

func TestInteropOriginalsAcceptOurSignatures(t *testing.T) {
	argus, folder := testenv.Command(t, "argus"), t.TempDir()
	key, otherKey := filepath.Join(folder, "key"), filepath.Join(folder, "other")
	requireOutput(t, exec.Command(argus, "keygen", key), "Wrote")
	requireOutput(t, exec.Command(argus, "keygen", otherKey), "Wrote")
	for _, scheme := range []struct{ name, flag, suffix string }{{"hmac", "--hmac-key-file", ""}, {"ed25519", "--key", ".pub"}} {
		path := filepath.Join(folder, scheme.name)
		appendLines(t, exec.Command(argus, "ledger", "append", path, scheme.flag, key), strings.Repeat(awkwardEntry, 20))
		requireOutput(t, original("rust/bin/argus-verify", "--json", path), `"total_events":20`)
		requireOutput(t, original("py/bin/python", "-c", pythonVerifies, path, scheme.name, key+scheme.suffix), "True 20")
		requireOutput(t, original("py/bin/python", "-c", pythonVerifies, path, scheme.name, otherKey+scheme.suffix), "False")
	}
}
