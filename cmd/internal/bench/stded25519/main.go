//go:build tools

// Command stded25519 prints how long crypto/ed25519 takes to check the signature of
// one event. The benchmarks build it natively and for WebAssembly.
package main

import (
	"crypto/ed25519"
	"fmt"
	"log"
	"time"
)

func main() {
	const count = 1000
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	public := private.Public().(ed25519.PublicKey)
	var messages, signatures [count][]byte
	for i := range count {
		messages[i] = fmt.Appendf(nil, "argus.event.sig.v1\x00%064x", i)
		signatures[i] = ed25519.Sign(private, messages[i])
	}
	// The first check builds a table that the rest share.
	ed25519.Verify(public, messages[0], signatures[0])
	start := time.Now()
	for i := range count {
		if !ed25519.Verify(public, messages[i], signatures[i]) {
			log.Fatal("a good signature failed")
		}
	}
	fmt.Print(time.Since(start) / count)
}
