package verifier

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json"

	"github.com/argus/argus/ledger"
	"github.com/argus/argus/verifier/folder"
	"github.com/argus/argus/verifier/internal/audits"
	"github.com/argus/argus/verifier/internal/check"
	"github.com/argus/argus/verifier/report"
)

// Threads let a host without goroutines share an audit among threads of its own. No report depends on them.
type Threads struct {
	Count int
	// Run gives each task to [RunTask], and returns the results in order, with nil for any that failed.
	// A result is no evidence: it must come from the host's own thread.
	Run func([]Task) [][]byte

	// minTask is lowered by tests.
	minTask int64
}

// A Task is some of the reading of an audit's ledgers.
type Task struct {
	// Inputs are the indices of the audit's inputs that it reads.
	Inputs []int
	// Work says what to do with them. It holds the writer's keys, a secret one too.
	Work []byte
}

// work carries the keys as they were given, since a policy's own have no JSON form.
type work struct {
	audits.Task
	Keys Trust
	// KeyCount makes sure that none was lost on the way.
	KeyCount int
}

// RunTask does the work of a [Task] on its inputs.
func RunTask(ctx context.Context, text []byte, inputs ...folder.Input) ([]byte, error) {
	var w work
	if err := json.Unmarshal(text, &w, json.RejectUnknownMembers(true)); err != nil {
		return nil, check.Usage("the work is not that of a task")
	}
	if err := w.Keys.addWriterKeys(&w.Policy); err != nil || len(w.Policy.WriterKeys()) != w.KeyCount {
		return nil, check.Usage("the work does not hold the keys of its audit")
	}
	w.Policy.Workers = 1
	segments, err := w.Run(ctx, inputs)
	if err != nil {
		return nil, report.AsError(err)
	}
	return json.Marshal(segments)
}

// helpers returns nil unless there are several threads.
func (t Threads) helpers(trust *Trust) *audits.Helpers {
	if t.Count < 2 {
		return nil
	}
	keys := Trust{PublicKey: trust.PublicKey, PublicKeyFile: trust.PublicKeyFile, PublicKeys: trust.PublicKeys, HMACKey: trust.HMACKey}
	run := func(tasks []*audits.Task) [][]*ledger.Segment {
		sent, segments := make([]Task, len(tasks)), make([][]*ledger.Segment, len(tasks))
		for i, task := range tasks {
			w := work{Task: *task, KeyCount: len(task.Policy.WriterKeys())}
			if w.KeyCount > 0 {
				w.Keys, w.Policy.Key, w.Policy.Keys = keys, nil, nil
			}
			text, err := json.Marshal(&w, json.OmitZeroStructFields(true))
			if err != nil {
				return segments
			}
			sent[i] = Task{Inputs: task.Inputs, Work: text}
		}
		for i, result := range t.Run(sent) {
			if json.Unmarshal(result, &segments[i]) != nil {
				segments[i] = nil
			}
		}
		return segments
	}
	return &audits.Helpers{Count: min(t.Count, maxThreads), MinTask: cmp.Or(t.minTask, minTask), Run: run}
}

const (
	// maxThreads only bounds the number of tasks.
	maxThreads = 64
	// Below minTask bytes, another thread costs more than it saves.
	minTask = 2 << 20
)
