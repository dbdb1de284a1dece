//go:build tools

package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/argus/argus/ots"
)

func init() { suites["timestamps"] = timestamps }

func timestamps(b *bench) {
	vectors := filepath.Join("..", "shared", "vectors", "ots")
	for _, name := range []string{"hello-world.txt.ots", "manubot-2024.pdf.ots"} {
		b.measure("ots info "+name, func() outcome {
			proof := existing(vectors, "proofs/"+name)
			ours, python := command(b.built("argus"), "ots", "info", proof), command(b.peer("py/bin/ots"), "--no-cache", "info", proof)
			ours.prints = python.run().output
			return b.race(ours, python, "Python", 10)
		})
	}
	b.measure("linked Bitcoin headers: work, time and difficulty", func() outcome {
		const repeats, lastHeight = 450, 826575
		run := must(os.ReadFile(filepath.Join(vectors, "bitcoin", "headers-824544-826575.bin")))
		last := (*ots.Header)(run[len(run)-ots.HeaderSize:])
		data, pins := bytes.Repeat(run, repeats), []ots.Pin{{Hash: last.Hash(), Height: lastHeight, HasHeight: true}}
		took := b.best(timed(func() {
			if block := must(must(ots.ReadHeaders(data, pins)).AtHeight(lastHeight - 2000)); block.LinkedTo == nil {
				check(fmt.Errorf("block %d is not linked to the pin", block.Height))
			}
		}))[0]
		return atLeast(float64(len(data)/ots.HeaderSize)/took.Seconds(), 900_000, "a second")
	})
}
