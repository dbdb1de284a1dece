//go:build tools

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/argus/argus/testdata/workload"
	"github.com/argus/argus/verifier"
	"github.com/argus/argus/wasm/host"
)

func init() {
	suites["signatures"] = signatureTargets
	suites["checkpoints"] = checkpointTargets
}

// signatureTargets sets our whole check of an event, reading and hashing included,
// beside the standard library's check of its signature alone.
func signatureTargets(b *bench) {
	const peer = "crypto/ed25519"
	b.measure("an Ed25519-signed event, over 100,000, one core", func() outcome {
		const events = 100_000
		ours := b.argusLedger("verify", "--public-key", workload.Key, b.ledger(workload.Signed, events)).pinned()
		standard := command(b.standardEd25519()).pinned()
		times := b.best(ours.wall, func() time.Duration { return must(time.ParseDuration(standard.run().output)) })
		return speedup(times[0]/events, times[1], peer, 5)
	})
	b.measure("an Ed25519-signed event, over 20,000, under wazero", func() outcome {
		const events = 20_000
		ctx, path := context.Background(), b.ledger(workload.Signed, events)
		module := must(host.Compile(ctx, must(os.ReadFile(b.built("argus.wasm"))), ""))
		defer func() { check(module.Close(ctx)) }()
		runtime := wazero.NewRuntime(ctx)
		defer func() { check(runtime.Close(ctx)) }()
		wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
		standard := must(runtime.CompileModule(ctx, must(os.ReadFile(b.standardEd25519("GOOS=wasip1", "GOARCH=wasm")))))
		times := b.best(timed(func() { verifySigned(ctx, module, path) }), func() time.Duration {
			var output strings.Builder
			must(runtime.InstantiateModule(ctx, standard, wazero.NewModuleConfig().WithName("").WithSysNanotime().WithStdout(&output)))
			return must(time.ParseDuration(output.String()))
		})
		return speedup(times[0]/events, times[1], peer+" in wasm", 3.5)
	})
}

// standardEd25519 builds the peer under the given environment, and returns its path.
func (b *bench) standardEd25519(environment ...string) string {
	path := filepath.Join(b.scratch("stded25519"), "program")
	build := []string{"go", "build", "-tags", "tools", "-o", path, "./cmd/internal/bench/stded25519"}
	command(slices.Concat([]string{"env"}, environment, build)...).run()
	return path
}

func verifySigned(ctx context.Context, module *host.Module, path string) {
	file := must(os.Open(path))
	defer file.Close()
	request := &verifier.Request{Kind: verifier.KindLedger, Trust: verifier.Trust{PublicKey: workload.Key}}
	if result := must(module.Verify(ctx, request, nil, file)); !strings.Contains(string(result), `"verified": true`) {
		check(fmt.Errorf("not verified: %s", result))
	}
}

func checkpointTargets(b *bench) {
	row := func(work string, target float64, arguments func(ledger, key, checkpoint string) []string) {
		prepare := func() (ours process, path string) {
			folder, path := b.scratch("checkpoint"), b.ledger(workload.Varied, million)
			key, checkpoint := filepath.Join(folder, "key"), filepath.Join(folder, "checkpoint")
			command(b.built("argus"), "keygen", key).run()
			b.argusLedger("checkpoint", path, "--key", key, "-o", checkpoint).run()
			return b.argusLedger(arguments(path, key, checkpoint)...), path
		}
		b.measure(work+", 1,000,000 events", func() outcome {
			ours, path := prepare()
			return b.race(ours, b.originalVerify(path), original+", plain check", target)
		})
		b.measure(work+", peak memory", func() outcome {
			ours, _ := prepare()
			return atMost(ours.peakMegabytes(), 64, "MB")
		})
	}
	row("signing a checkpoint", 9, func(ledger, key, _ string) []string { return []string{"checkpoint", ledger, "--key", key} })
	// A proof reads the ledger twice: to audit it, and for the paths of the events that this picked.
	row("proving the last event", noTarget, func(ledger, _, checkpoint string) []string {
		return []string{"prove", ledger, "1000000", "--checkpoint", checkpoint, "--allow-guessable"}
	})
	row("verifying against a checkpoint", 9, func(ledger, key, checkpoint string) []string {
		return []string{"verify", ledger, "--checkpoint", checkpoint, "--checkpoint-key", key + ".pub"}
	})
}
