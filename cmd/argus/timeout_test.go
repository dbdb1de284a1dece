package main

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argus/argus/testdata/testenv"
)

func TestTheTimeoutEndsACheckAsInconclusive(t *testing.T) {
	t.Parallel()
	samples := filepath.Join(testenv.Root(t), "testdata", "certificate")
	release := make(chan struct{})
	defer close(release)
	silent := testenv.Listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	output, err := exec.Command(testenv.Command(t, "argus"), "verify", filepath.Join(samples, "certificate.json"), "--json", "--rpc", silent, "--timeout", "0.2").Output()
	if err == nil || !strings.Contains(string(output), `"outcome": "inconclusive"`) || !strings.Contains(string(output), `"source_down"`) {
		t.Errorf("got %v and %s", err, output)
	}
}
