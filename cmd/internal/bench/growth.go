//go:build tools

package main

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/argus/argus/testdata/madeup"
	"github.com/argus/argus/testdata/workload"
)

func init() { suites["growth"] = growthSuite }

// growthSuite times the command where it is the number of things that grows, and not the bytes of one ledger.
func growthSuite(b *bench) {
	row := func(work string, usual int, run func(count int) process) {
		counts := [3]int{usual/100 + 1, usual, 10 * usual}
		b.measure(fmt.Sprint(work, " ", counts), func() outcome {
			return growth(b, counts, func(count int) func() time.Duration { return run(count).discarding().cpu })
		})
	}
	auditRow := func(work string, usual, exit int, fill func(count int) madeup.Folder) {
		row("auditing "+work, usual, func(count int) process {
			p := command(b.built("argus"), "audit", b.folder(fmt.Sprint(work, " ", count), func() madeup.Folder { return fill(count) }))
			p.exit = exit
			return p
		})
	}
	auditRow("days", 300, 0, func(days int) madeup.Folder { return shortDays(days).Folder() })
	auditRow("ledgers", 300, 0, manyLedgers)
	auditRow("gaps", 300, 1, manyGaps)
	auditRow("overlapping copies", 100, 0, manyCopies)

	sealed := func() string { return b.handover(handovers[1]) }
	proving := func(events int, output string) process {
		p := b.argusLedger("prove", sealed(), fmt.Sprint("2-", 1+events), "-o", output)
		p.before = func() { check(os.RemoveAll(output)) }
		return p
	}
	row("proving events", 500, func(events int) process { return proving(events, filepath.Join(b.scratch("proofs"), "proofs.zip")) })
	row("auditing their proofs beside the ledger", 500, func(events int) process {
		proofs := filepath.Join(b.scratch("proofs"), "proofs.zip")
		proving(events, proofs).run()
		return command(b.built("argus"), "audit", sealed(), proofs, "--checkpoint-key", deskKey.Public().String())
	})
	row("groups of a query", 4000, func(groups int) process {
		return b.argusLedger("query", b.ledger(workload.Indexed, uint64(groups)), "--group-by", "@id", "--sum", "index")
	})
	row("recording values", 20_000, func(values int) process {
		p := b.recorder("--omit", "**.order_number")
		p.stdin = b.deskDay(0, values)
		return p
	})
	row("recording MCP calls that are never answered", 5000, func(calls int) process {
		p := b.recorder("--", "sh", "-c", "cat >/dev/null")
		p.stdin = b.file(fmt.Sprint("calls-", calls), func(w io.Writer) error {
			for id := range calls {
				must(fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"search"}}`+"\n", id))
			}
			return nil
		})
		return p
	})
}

// growth times a contender at a small size, the usual one and ten times that, and holds the last step to the input's.
func growth[Size any](b *bench, sizes [3]Size, contender func(Size) func() time.Duration) outcome {
	var times [3]time.Duration
	for i, size := range sizes {
		times[i] = b.best(contender(size))[0]
	}
	o := atMost(times[2].Seconds()/times[1].Seconds(), 12, "times")
	o.ours, o.ratio = duration(times[0])+"; "+duration(times[1])+"; "+duration(times[2]), o.ours
	return o
}

// folder returns the path of a folder, which is made the first time.
func (b *bench) folder(name string, fill func() madeup.Folder) string {
	dir := must(filepath.Abs(filepath.Join(b.data, name)))
	b.file(name+".made", func(io.Writer) error {
		for file, content := range fill() {
			check(os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o750))
			check(os.WriteFile(filepath.Join(dir, file), content, 0o600))
		}
		return nil
	})
	return dir
}

func shortDays(days int) *madeup.Log { return madeup.NewLog("agent", slices.Repeat([]int{2}, days)...) }

func manyLedgers(count int) madeup.Folder {
	files := madeup.Folder{}
	for i := range count {
		maps.Copy(files, madeup.NewLog(fmt.Sprint("agent-", i), 2, 2).Folder())
	}
	return files
}

func manyGaps(count int) madeup.Folder {
	log := shortDays(2*count + 1)
	files := log.Folder()
	for gap := range count {
		delete(files, log.Day(2*gap+1))
	}
	return files
}

func manyCopies(count int) madeup.Folder {
	log, files := shortDays(count+2), madeup.Folder{}
	for day := range count {
		files[log.Day(day)] = bytes.Join(log.Days[day:day+3], nil)
	}
	return files
}
