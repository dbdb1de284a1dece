package host_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/argus/argus/testdata/madeup"
	"github.com/argus/argus/testdata/testenv/compiled"
	"github.com/argus/argus/verifier"
)

func TestRandomFoldersGetTheNativeReport(t *testing.T) {
	module := compiled.Module(t)
	for seed := range uint64(40) {
		c := madeup.RandomCase(1000 + seed)
		native, err := verifier.Audit(t.Context(), c.Request, verifier.Host{Workers: 2}, c.Files.Inputs()...)
		if err != nil || native.Outcome != c.Want {
			t.Fatalf("seed %d (%s): got %+v, %v", seed, c.Story, native, err)
		}
		if got, err := module.Audit(t.Context(), c.Request, nil, c.Files.Inputs()...); err != nil || !bytes.Equal(got, native.JSON()) {
			t.Errorf("seed %d (%s): %v; the module gives\n%s", seed, c.Story, err, got)
		}
		if seed%4 > 0 {
			continue
		}
		results, _, err := verifier.AuditEach(t.Context(), c.Request, verifier.Host{Workers: 2}, c.Files.Inputs()...)
		sent, texts, errModule := module.AuditEach(t.Context(), c.Request, nil, c.Files.Inputs()...)
		if (err == nil) != (errModule == nil) || len(sent) != len(results) {
			t.Fatalf("seed %d, loose: got %d results (%v), want %d (%v)", seed, len(sent), errModule, len(results), err)
		}
		for i, result := range results {
			if result.Name != sent[i].Name || result.Report != nil && !bytes.Equal(result.Report.JSON(), texts[i]) {
				t.Errorf("seed %d, loose: %s differs", seed, result.Name)
			}
		}
	}
}

func TestALargeAuditIsSharedAndGetsTheNativeReport(t *testing.T) {
	module, log := compiled.Module(t), madeup.NewLog("agent", 700, 700, 700)
	request, edited := &verifier.Request{Trust: verifier.Trust{PublicKey: log.Key.Public().String()}}, log.Folder()
	edited[log.Day(1)] = bytes.Replace(log.Days[1], []byte(`"sequence":1100,`), []byte(`"sequence":1101,`), 1)
	for _, files := range []madeup.Folder{log.Folder(), edited, {"all.zip": log.Folder().Zip()}} {
		native, err := verifier.Audit(t.Context(), request, verifier.Host{}, files.Inputs()...)
		call := map[string]any{"op": "audit", "request": request, "threads": 3}
		got, errModule := module.CallOnFiles(t.Context(), call, nil, files.Inputs()...)
		if err != nil || errModule != nil || !bytes.Equal(got, native.JSON()) {
			t.Errorf("%v, %v; the module gives\n%s", err, errModule, got)
		}
	}
}

func TestALedgerInAFileIsReadFromWhereItStandsAndAgainForARotation(t *testing.T) {
	whole, request := madeup.NewLog("agent", 3, 3).Whole(), &verifier.Request{Kind: verifier.KindLedger}
	native, err := verifier.Verify(t.Context(), request, verifier.Host{}, bytes.NewBuffer(whole))
	file := bytes.NewReader(append([]byte("x"), whole...))
	_, _ = file.ReadByte()
	got, errModule := compiled.Module(t).Verify(t.Context(), request, nil, file)
	if err != nil || errModule != nil || !native.Verified || !bytes.Equal(got, native.JSON()) {
		t.Errorf("%v, %v; the module gives\n%s", err, errModule, got)
	}
}

func TestAFileThatEndsEarlyGetsNoVerdict(t *testing.T) {
	day := madeup.NewLog("agent", 3).Days[0]
	inputs := madeup.Folder{"a.jsonl": day[:bytes.IndexByte(day, '\n')+1]}.Inputs()
	inputs[0].Size = int64(len(day))
	if _, err := compiled.Module(t).Audit(t.Context(), new(verifier.Request), nil, inputs...); err == nil || !strings.Contains(err.Error(), "before its size") {
		t.Errorf("got %v", err)
	}
}

func TestTheModuleSavesAndLoadsATrustFile(t *testing.T) {
	module, log := compiled.Module(t), madeup.NewLog("agent")
	request := &verifier.Request{Trust: verifier.Trust{TrustFile: madeup.TrustFile(log)}, Options: verifier.Options{MaxAge: "26h"}}
	saved, err := module.Call(t.Context(), map[string]any{"op": "trust_write", "request": request}, nil)
	if err != nil {
		t.Fatal(err)
	}
	members, err := module.Call(t.Context(), map[string]any{"op": "trust_read", "inputs": 1}, nil, io.Reader(bytes.NewReader(saved)))
	var read verifier.Request
	if err != nil || json.Unmarshal(members, &read) != nil || read.MaxAge != "26h" || read.Origins[0] != log.Origin() {
		t.Errorf("%s gives %s, %v", saved, members, err)
	}
}
