//go:build tools

package main

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/argus/argus/ledger"
	"github.com/argus/argus/testdata/workload"
	"github.com/argus/argus/verifier"
	"github.com/argus/argus/verifier/folder"
	"github.com/argus/argus/verifier/inspect"
	"github.com/argus/argus/wasm/host"
)

func init() { suites["interfaces"] = everyInterface }

// A handover is a ledger as `record` and `seal --rotate` leave it, signed, over so many days.
type handover struct{ days, eventsADay int }

// The last is ten times the usual one.
var handovers = [...]handover{{2, 50}, {30, 1000}, {300, 1000}}

var deskKey = must(ledger.NewPrivateKey(bytes.Repeat([]byte{7}, 32)))

// A feature is an operation of the module with its one argument, and the command that does the same.
type feature struct {
	name, op string
	argument map[string]any
	command  []string
	// zipped takes the folder as an archive, and signed has the signature of each event checked.
	zipped, signed bool
}

var refunds = []string{"refund.issued"}

var features = []feature{
	{name: "audit", op: "audit"},
	{name: "audit of a zip", op: "audit", zipped: true},
	{name: "audit with the writer's key", op: "audit", signed: true},
	{
		name: "totals", op: "query", argument: map[string]any{"group_by": []string{"ticket_region"}, "sum": []string{"amount"}},
		command: []string{"--group-by", "ticket_region", "--sum", "amount"},
	},
	{
		name: "search", op: "query", argument: map[string]any{"text": []string{"größe"}, "format": "jsonl"},
		command: []string{"--text", "größe", "--format", "jsonl"},
	},
	{name: "redact", op: "redact", argument: map[string]any{"type": []string{"message"}}, command: []string{"--type", "message"}},
	{
		name: "prove", op: "disclose", argument: map[string]any{"type": refunds, "where": []string{"amount > 398"}},
		command: []string{"--type", refunds[0], "--where", "amount > 398"},
	},
}

// A job is a feature on one folder or zip.
type job struct {
	feature
	path    string
	request verifier.Request
}

// everyInterface times each feature through each interface, and holds the growth of that time to the input's.
func everyInterface(b *bench) {
	module := sync.OnceValue(func() *host.Module {
		return must(host.Compile(context.Background(), must(os.ReadFile(b.built("argus.wasm"))), ""))
	})
	interfaces := map[string]func(job) func() time.Duration{
		"CLI": b.inCLI, "Go": inGo, "npm": b.inNode, "Python": inPython, "page": b.inPage,
		"wazero": func(j job) func() time.Duration { return inModule(module(), j) },
	}
	for _, f := range features {
		for _, name := range slices.Sorted(maps.Keys(interfaces)) {
			if name == "page" && (f.op != "audit" || f.signed) || name == "Python" && f.op != "audit" && f.op != "query" {
				continue // it has no such call
			}
			b.measure(f.name+", "+name, func() outcome {
				return b.growth(func(size handover) func() time.Duration { return interfaces[name](b.job(f, size)) })
			})
		}
	}
	b.measure("a day's record and seal, CLI", func() outcome {
		return b.growth(func(size handover) func() time.Duration {
			copied := b.scratch("next-day")
			command("sh", "-c", `cp -r "$0"/. "$1" && sync`, b.handover(size), copied).run()
			return timed(func() { b.recordDay(copied, size.days, size.eventsADay) })
		})
	})
}

func (b *bench) growth(contender func(handover) func() time.Duration) outcome {
	var times []time.Duration
	var cells []string
	for _, size := range handovers {
		took := b.best(contender(size))[0]
		times, cells = append(times, took), append(cells, duration(took))
	}
	o := atMost(times[2].Seconds()/times[1].Seconds(), 12, "×")
	o.ours, o.ratio = strings.Join(cells, "; "), o.ours
	return o
}

func (b *bench) handover(size handover) string {
	name := fmt.Sprintf("desk-%d-days", size.days)
	dir := must(filepath.Abs(filepath.Join(b.data, name)))
	b.file(name+".zip", func(w io.Writer) error {
		check(os.RemoveAll(dir))
		check(os.MkdirAll(dir, 0o750))
		for day := range size.days {
			b.recordDay(dir, day, size.eventsADay)
		}
		archive := zip.NewWriter(w)
		return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close())
	})
	return dir
}

func (b *bench) recordDay(dir string, day, events int) {
	key, path := b.file("desk.key", func(w io.Writer) error { return binary.Write(w, binary.BigEndian, bytes.Repeat([]byte{7}, 32)) }), filepath.Join(dir, "desk.jsonl")
	check(os.Chmod(key, 0o600))
	recording := command(b.built("argus"), "record", path, "--key", key, "--type-from", "event")
	recording.stdin = b.file(fmt.Sprintf("desk-%d-%d.input", day%30, events), func(w io.Writer) error {
		return workload.WriteDeskDay(w, day%30, events)
	})
	recording.run()
	b.argusLedger("seal", path, "--key", key, "--rotate", "--no-timestamp").run()
}

func (b *bench) job(f feature, size handover) job {
	j := job{feature: f, path: b.handover(size)}
	j.request.CheckpointKey = deskKey.Public().String()
	if f.zipped {
		j.path += ".zip"
	}
	if f.signed {
		j.request.PublicKey = j.request.CheckpointKey
	}
	if f.op == "disclose" && size == handovers[0] {
		j.argument, j.command = map[string]any{"type": refunds}, f.command[:2]
	}
	return j
}

func (j job) inputs() []folder.Input {
	if j.zipped {
		return slices.DeleteFunc(must(folder.Inputs(os.DirFS(filepath.Dir(j.path)))), func(in folder.Input) bool { return in.Name != filepath.Base(j.path) })
	}
	return must(folder.Inputs(os.DirFS(j.path)))
}

// settings returns the request as the packages take it.
func (j job) settings() string { return string(must(json.Marshal(j.request.Trust))) }

func (j job) argumentJSON() string { return string(must(json.Marshal(j.argument))) }

func (b *bench) inCLI(j job) func() time.Duration {
	args := map[string][]string{"audit": {"audit"}, "query": {"ledger", "query"}, "redact": {"ledger", "redact"}, "disclose": {"ledger", "prove"}}[j.op]
	args = slices.Concat([]string{b.built("argus")}, args, []string{j.path}, j.command)
	if j.op != "disclose" {
		args = append(args, "--checkpoint-key", j.request.CheckpointKey)
	}
	if j.signed {
		args = append(args, "--public-key", j.request.PublicKey)
	}
	if j.op == "redact" || j.op == "disclose" {
		args = append(args, "-o", filepath.Join(b.scratch("output"), "copy"+map[string]string{"redact": ".jsonl", "disclose": ".zip"}[j.op]))
	}
	p := command(args...).discarding()
	p.before = func() { b.scratch("output") }
	return p.wall
}

func inGo(j job) func() time.Duration {
	ctx, lent, inputs := context.Background(), verifier.Host{Workers: runtime.NumCPU()}, j.inputs()
	var query inspect.Query
	check(json.Unmarshal([]byte(j.argumentJSON()), &query))
	return timed(func() {
		passed := true
		switch j.op {
		case "audit":
			passed = must(verifier.Audit(ctx, &j.request, lent, inputs...)).Verified
		case "query":
			passed = must(query.Run(ctx, &j.request, lent, io.Discard, inputs...)).Report.Verified
		case "redact":
			passed = must((&inspect.Redaction{Filter: query.Filter}).Run(ctx, &j.request, lent, io.Discard, inputs...)).Report.Verified
		default:
			must((&inspect.Disclosure{Filter: query.Filter}).Run(ctx, &j.request, lent, inputs...))
		}
		if !passed {
			check(errors.New("not verified"))
		}
	})
}

func inModule(module *host.Module, j job) func() time.Duration {
	call, inputs := map[string]any{"op": j.op, "request": &j.request}, j.inputs()
	if j.op != "audit" {
		call[map[string]string{"query": "query", "redact": "redaction", "disclose": "disclosure"}[j.op]] = j.argument
	}
	return timed(func() {
		result := must(module.CallOnFiles(context.Background(), call, nil, inputs...))
		if j.op != "disclose" && !bytes.Contains(result, []byte(`"verified": true`)) {
			check(errors.New("not verified"))
		}
	})
}

func (b *bench) inNode(j job) func() time.Duration {
	const script = `const [, entry, wasm, op, path, argument, settings] = process.argv;
		const { Argus } = await import(entry), fs = await import("node:fs"), argus = await Argus.load(fs.readFileSync(wasm));
		const named = async (name, file) => ({ name, content: await fs.openAsBlob(file) });
		const files = await Promise.all(path.endsWith(".zip") ? [named("a.zip", path)] : fs.readdirSync(path).map((n) => named(n, path + "/" + n)));
		const { report } = await argus[op](files, ...(op === "audit" ? [settings] : [argument, settings]).map((text) => JSON.parse(text)));
		process.exitCode = op === "disclose" || report.verified ? 0 : 1;`
	entry := existing("wasm/js/dist", "index.js")
	return command("node", "--input-type=module", "--eval", script, entry, b.built("argus.wasm"), j.op, j.path, j.argumentJSON(), j.settings()).wall
}

func inPython(j job) func() time.Duration {
	const script = `import json, sys, argus_verifier
op, path, argument, settings = sys.argv[1:]
sys.exit(not getattr(argus_verifier, op)(path, **json.loads(argument), **json.loads(settings)).verified)`
	python("import argus_verifier; argus_verifier.version()").run() // the first start fills the cache
	return python(script, j.op, j.path, j.argumentJSON(), j.settings()).wall
}

func (b *bench) inPage(j job) func() time.Duration {
	return b.browserTime("verify", "verifier.html", j.path)
}
