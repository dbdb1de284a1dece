package verifier_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/argus/argus/ledger"
	"github.com/argus/argus/testdata/madeup"
	"github.com/argus/argus/verifier"
	"github.com/argus/argus/verifier/folder"
)

// A sharedAudit runs tasks in turn, and counts them.
type sharedAudit struct {
	tasks, failed int
	// spoil, if set, changes each result.
	spoil func([]byte) []byte
}

// run returns the report or the error, which must be the same with threads as without.
func (s *sharedAudit) run(t *testing.T, story string, request *verifier.Request, files madeup.Folder) string {
	t.Helper()
	inputs := files.Inputs()
	outcome := func(threads verifier.Threads) string {
		result, err := verifier.Audit(t.Context(), request, verifier.Host{Threads: threads, Now: madeup.FirstDay}, inputs...)
		if err != nil {
			return err.Error()
		}
		return string(result.JSON())
	}
	threads := verifier.Threads{Count: 3, Run: func(tasks []verifier.Task) (results [][]byte) {
		for _, task := range tasks {
			var own []folder.Input
			for _, i := range task.Inputs {
				own = append(own, folder.Input{Size: inputs[i].Size, Open: inputs[i].Open})
			}
			result, err := verifier.RunTask(t.Context(), task.Work, own...)
			if s.tasks++; err != nil || bytes.Contains(result, []byte("[null")) {
				s.failed++
			}
			if s.spoil != nil {
				result = s.spoil(result)
			}
			results = append(results, result)
		}
		return results
	}}
	got, want := outcome(threads.Eager()), outcome(verifier.Threads{})
	if got != want {
		t.Fatalf("%s: with threads\n%s\nand without\n%s", story, got, want)
	}
	return got
}

func TestThreadsChangeNoReport(t *testing.T) {
	random, shared := rand.New(rand.NewPCG(19, 19)), new(sharedAudit)
	for seed := range uint64(150) {
		c := madeup.RandomCase(seed)
		c.Request.All = seed%3 == 0
		story, files := fmt.Sprintf("seed %d (%s)", seed, c.Story), maps.Clone(c.Files)
		shared.run(t, story, c.Request, files)
		name := files.Names()[random.IntN(len(files))]
		if files[name] = bytes.Clone(files[name]); len(files[name]) > 0 {
			files[name][random.IntN(len(files[name]))] ^= 1 << random.IntN(8)
		}
		shared.run(t, story+", with a bit changed", c.Request, files)
		shared.run(t, story+", zipped", c.Request, madeup.Folder{"all.zip": files.Zip()})
	}
	if shared.tasks < 1000 || shared.failed > shared.tasks/20 {
		t.Errorf("%d of %d tasks failed", shared.failed, shared.tasks)
	}
}

func TestThreadsCheckSignatures(t *testing.T) {
	log := madeup.NewLog("agent", 9, 9, 9)
	older, _ := ledger.NewPrivateKey(bytes.Repeat([]byte{0x19}, 32))
	key, forged := log.Key.Public().String(), log.Folder()
	// Another event's signature leaves every hash as it is.
	signatures := signaturePattern.FindAll(log.Days[1], -1)
	forged[log.Day(1)] = bytes.Replace(log.Days[1], signatures[5], signatures[4], 1)
	trustFile, _ := verifier.WriteTrustFile(trusting(verifier.Trust{PublicKey: key}))
	for way, trust := range map[string]verifier.Trust{
		"a key":        {PublicKey: key},
		"its file":     {PublicKeyFile: []byte(key)},
		"a list":       {PublicKeys: []verifier.WriterKey{{Key: older.Public().String()}, {Key: key}}},
		"a trust file": {TrustFile: trustFile},
	} {
		shared := new(sharedAudit)
		if !isPass(shared.run(t, way, trusting(trust), log.Folder())) || isPass(shared.run(t, way, trusting(trust), forged)) {
			t.Errorf("%s: only the sound folder should pass", way)
		}
		if shared.tasks == 0 || shared.failed > 0 {
			t.Errorf("%s: %d of %d tasks failed", way, shared.failed, shared.tasks)
		}
	}
	secret := trusting(verifier.Trust{HMACKey: bytes.Repeat([]byte("k"), 32)})
	if isPass(new(sharedAudit).run(t, "a secret", secret, log.Folder())) {
		t.Error("a secret that signed nothing passes")
	}
}

var signaturePattern = regexp.MustCompile(`ed25519:\w+`)

func isPass(report string) bool { return strings.Contains(report, "\n  \"verified\": true") }

func TestATaskThatLostItsKeyIsRefused(t *testing.T) {
	for work, refused := range map[string]bool{`{"KeyCount":0}`: false, `{"KeyCount":1}`: true, `{"Other":1}`: true} {
		if _, err := verifier.RunTask(t.Context(), []byte(work)); (err != nil) != refused {
			t.Errorf("%s: %v", work, err)
		}
	}
}

func TestATaskThatFailsIsDoneAgain(t *testing.T) {
	files := madeup.NewLog("agent", 9, 9, 9).Folder()
	for _, result := range []string{"", "null", "[]", "[null]", `[{"Lines":`} {
		shared := &sharedAudit{spoil: func([]byte) []byte { return []byte(result) }}
		if !isPass(shared.run(t, result, new(verifier.Request), files)) {
			t.Errorf("the result %q spoils the audit", result)
		}
	}
}

func TestWhatThreadsHaveReadIsNotReadAgain(t *testing.T) {
	inputs, opened := madeup.NewLog("agent", 9, 9).Folder().Inputs(), 0
	counted := slices.Clone(inputs)
	for i := range counted {
		counted[i].Open = func() (io.ReadCloser, error) { opened++; return inputs[i].Open() }
	}
	threads := verifier.Threads{Count: 2, Run: func(tasks []verifier.Task) (results [][]byte) {
		for _, task := range tasks {
			var own []folder.Input
			for _, i := range task.Inputs {
				own = append(own, inputs[i])
			}
			result, _ := verifier.RunTask(t.Context(), task.Work, own...)
			results = append(results, result)
		}
		opened = 0
		return results
	}}
	result, err := verifier.Audit(t.Context(), new(verifier.Request), verifier.Host{Threads: threads.Eager()}, counted...)
	if err != nil || !result.Verified || opened > 0 {
		t.Errorf("%d files were opened afterwards: %v", opened, err)
	}
}

func TestThreadsDoNotMultiplyTheLimitOnExpansion(t *testing.T) {
	day := madeup.NewLog("agent", 2).Days[0]
	padded := madeup.Zstd(append(day, bytes.Repeat(append(bytes.Repeat([]byte(" "), 1<<16), '\n'), 1600)...))
	files := madeup.Folder{"a.jsonl.zst": padded, "b.jsonl.zst": padded, "c.jsonl.zst": padded}
	if got := new(sharedAudit).run(t, "300 MB of spaces", new(verifier.Request), files); !strings.Contains(got, "past the limit") {
		t.Errorf("got %s", got)
	}
}
