package testenv

import (
	"testing"

	"github.com/argus/argus/testdata/testenv/anvil"
)

// Anvil runs a real Ethereum node on loopback until the test ends. It installs
// the program if it is missing, and fails rather than skips.
func Anvil(t testing.TB, flags ...string) *anvil.Node {
	t.Helper()
	node, err := anvil.Start(Root(t), flags...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(node.Stop)
	return node
}
