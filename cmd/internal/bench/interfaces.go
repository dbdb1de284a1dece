//go:build tools

package main

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/argus/argus/verifier"
	"github.com/argus/argus/verifier/inspect"
	"github.com/argus/argus/wasm/host"
)

func init() { suites["interfaces"] = everyInterface }

// A job is an operation of the module on one folder or zip.
type job struct {
	op, path string
	// query has the operation's argument, and flags say the same to the command.
	query inspect.Query
	flags []string
	trust verifier.Trust
}

// A feature makes its job at a size from 0 to 2.
type feature struct {
	name string
	// lacking are the interfaces that have no such call, or none that can be timed.
	lacking []string
	job     func(size int) job
}

func (b *bench) features() []feature {
	key := deskKey.Public().String()
	on := func(size handover, op string, query inspect.Query, flags ...string) job {
		return job{op: op, path: b.handover(size), query: query, flags: flags, trust: verifier.Trust{CheckpointKey: key}}
	}
	audit := func(size int) job { return on(handovers[size], "audit", inspect.Query{}) }
	page, pageAndPython := []string{"page"}, []string{"page", "Python"}
	return []feature{
		{"audit", nil, audit},
		{"audit of a zip", nil, func(size int) job { j := audit(size); j.path += ".zip"; return j }},
		{"audit with the writer's key", page, func(size int) job { j := audit(size); j.trust.PublicKey = key; return j }},
		{"a timestamp with headers", nil, func(size int) job { return job{op: "audit", path: b.stampedFolder([]int{1, 25, 250}[size])} }},
		{"totals", page, func(size int) job {
			query := inspect.Query{GroupBy: []string{"ticket_region"}, Sum: []string{"amount"}}
			return on(handovers[size], "query", query, "--group-by", "ticket_region", "--sum", "amount")
		}},
		{"search", page, func(size int) job {
			query := inspect.Query{Filter: inspect.Filter{Text: []string{"größe refund"}}, Format: inspect.JSONLines}
			return on(handovers[size], "query", query, "--text", "größe refund", "--format", "jsonl")
		}},
		// A copy of the largest handover would be past the module's limit on output.
		{"redact, up to 100 days", pageAndPython, func(size int) job {
			query := inspect.Query{Filter: inspect.Filter{Types: []string{"message"}}}
			return on([]handover{handovers[0], {10, 1000}, {100, 1000}}[size], "redact", query, "--type", "message")
		}},
		{"prove", pageAndPython, func(size int) job {
			condition := []string{"amount > 0", "amount > 398", "amount > 398"}[size]
			return on(handovers[size], "disclose", inspect.Query{Filter: inspect.Filter{Where: []string{condition}}}, "--where", condition)
		}},
	}
}

// everyInterface times each feature through each interface, on ledgers that nothing was tuned to.
func everyInterface(b *bench) {
	module := sync.OnceValue(func() *host.Module {
		return must(host.Compile(context.Background(), must(os.ReadFile(b.built("argus.wasm"))), ""))
	})
	interfaces := map[string]func(job) func() time.Duration{
		"CLI": b.inCLI, "Go": inGo, "npm": b.inNode, "Python": inPython,
		"page":   func(j job) func() time.Duration { return b.browserTime("verify", "verifier.html", j.path) },
		"wazero": func(j job) func() time.Duration { return inModule(module(), j) },
	}
	sizes := [3]int{0, 1, 2}
	for _, f := range b.features() {
		for _, name := range slices.Sorted(maps.Keys(interfaces)) {
			if !slices.Contains(f.lacking, name) {
				b.measure(f.name+", "+name, func() outcome {
					return growth(b, sizes, func(size int) func() time.Duration { return interfaces[name](f.job(size)) })
				})
			}
		}
	}
	b.measure("a search, page", func() outcome {
		return growth(b, handovers, func(size handover) func() time.Duration {
			return b.browserTime("search", "verifier.html", b.handover(size))
		})
	})
	b.measure("one more day's record and seal, CLI", func() outcome {
		return growth(b, handovers, func(size handover) func() time.Duration {
			copied := b.scratch("next-day")
			command("sh", "-c", `cp -r "$0"/. "$1" && sync`, b.handover(size), copied).run()
			return timed(func() { b.recordDay(copied, size.days, size.eventsADay) })
		})
	})
}
