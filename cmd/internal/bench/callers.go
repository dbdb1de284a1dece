//go:build tools

package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/argus/argus/verifier"
	"github.com/argus/argus/verifier/folder"
	"github.com/argus/argus/verifier/inspect"
	"github.com/argus/argus/wasm/host"
)

// Each function here makes a contender that does a job through one interface.

func (b *bench) inCLI(j job) func() time.Duration {
	output := filepath.Join(b.scratch("output"), "copy")
	args := map[string][]string{
		"audit": {"audit"}, "query": {"ledger", "query"},
		"redact": {"ledger", "redact", "-o", output + ".jsonl"}, "disclose": {"ledger", "prove", "-o", output + ".zip"},
	}[j.op]
	args = slices.Concat([]string{b.built("argus")}, args, []string{j.path}, j.flags)
	if j.trust.CheckpointKey != "" && j.op != "disclose" {
		args = append(args, "--checkpoint-key", j.trust.CheckpointKey)
	}
	if j.trust.PublicKey != "" {
		args = append(args, "--public-key", j.trust.PublicKey)
	}
	p := command(args...).discarding()
	p.before = func() { b.scratch("output") }
	return p.wall
}

func inGo(j job) func() time.Duration {
	ctx, lent, inputs := context.Background(), verifier.Host{Workers: runtime.NumCPU()}, j.inputs()
	request := &verifier.Request{Trust: j.trust}
	return timed(func() {
		switch j.op {
		case "audit":
			mustPass(must(verifier.Audit(ctx, request, lent, inputs...)).Verified)
		case "query":
			mustPass(must(j.query.Run(ctx, request, lent, io.Discard, inputs...)).Report.Verified)
		case "redact":
			mustPass(must((&inspect.Redaction{Filter: j.query.Filter}).Run(ctx, request, lent, io.Discard, inputs...)).Report.Verified)
		default:
			must((&inspect.Disclosure{Filter: j.query.Filter}).Run(ctx, request, lent, inputs...))
		}
	})
}

func inModule(module *host.Module, j job) func() time.Duration {
	call, inputs := map[string]any{"op": j.op, "request": &verifier.Request{Trust: j.trust}}, j.inputs()
	if j.op != "audit" {
		call[map[string]string{"query": "query", "redact": "redaction", "disclose": "disclosure"}[j.op]] = &j.query
	}
	return timed(func() {
		result := must(module.CallOnFiles(context.Background(), call, nil, inputs...))
		mustPass(j.op == "disclose" || bytes.Contains(result, []byte(`"verified": true`)))
	})
}

func (b *bench) inNode(j job) func() time.Duration {
	const script = `const [, entry, wasm, op, path, ...given] = process.argv, [argument, settings] = given.map((text) => JSON.parse(text));
		const { Argus } = await import(entry), fs = await import("node:fs"), argus = await Argus.load(fs.readFileSync(wasm));
		const paths = path.endsWith(".zip") ? [path] : fs.readdirSync(path).map((name) => path + "/" + name);
		const files = await Promise.all(paths.map(async (file) => ({ name: file.split("/").at(-1), content: await fs.openAsBlob(file) })));
		const { report } = await (op === "audit" ? argus.audit(files, settings) : argus[op](files, argument, settings));
		process.exitCode = op === "disclose" || report.verified ? 0 : 1;`
	node := []string{"node", "--input-type=module", "--eval", script, existing("wasm/js/dist", "index.js"), b.built("argus.wasm")}
	return command(append(node, j.asArguments()...)...).wall
}

func inPython(j job) func() time.Duration {
	const script = `import json, sys, argus_verifier
op, path, argument, settings = sys.argv[1:]
sys.exit(not getattr(argus_verifier, op)(path, **json.loads(argument), **json.loads(settings)).verified)`
	python("import argus_verifier; argus_verifier.version()").run() // the first start fills the cache
	return python(script, j.asArguments()...).wall
}

func (j job) asArguments() []string {
	return []string{j.op, j.path, string(must(json.Marshal(&j.query))), string(must(json.Marshal(&j.trust)))}
}

func (j job) inputs() []folder.Input {
	if filepath.Ext(j.path) != ".zip" {
		return must(folder.Inputs(os.DirFS(j.path)))
	}
	open := func() (io.ReadCloser, error) { return os.Open(j.path) }
	return []folder.Input{{Name: filepath.Base(j.path), Size: must(os.Stat(j.path)).Size(), Open: open}}
}

func mustPass(verified bool) {
	if !verified {
		check(errors.New("not verified"))
	}
}
