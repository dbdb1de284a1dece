package host

import (
	"context"
	"runtime"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argus/argus/verifier/folder"
	"github.com/argus/argus/verifier/source"
	"github.com/argus/argus/wasm/internal/abi"
)

// threads is how many instances share an audit. Each has a memory of its own.
func threads() int { return min(runtime.GOMAXPROCS(0), 8) }

// share runs the module's tasks in other instances. One that fails gets no answer, and the module does it itself.
func (in *instance) share(ctx context.Context, call, data []byte) (frames []byte) {
	var asked struct {
		Threads int `json:"threads"`
	}
	var tasks []abi.Task
	in.fail(json.Unmarshal(call, &asked, jsontext.AllowInvalidUTF8(true)))
	in.fail(json.Unmarshal(data, &tasks))
	answers, queue := make([]source.Response, len(tasks)), make(chan int, len(tasks))
	for i := range tasks {
		queue <- i
	}
	close(queue)
	var lanes sync.WaitGroup
	for range asked.Threads {
		lanes.Go(func() {
			for i := range queue {
				if result, err := in.runTask(ctx, tasks[i]); err == nil {
					answers[i] = source.Response{Status: abi.TaskDone, Body: result}
				}
			}
		})
	}
	lanes.Wait()
	return abi.EncodeResponses(answers)
}

func (in *instance) runTask(ctx context.Context, task abi.Task) ([]byte, error) {
	var inputs []folder.Input
	for _, index := range task.Inputs {
		if err := in.files.check(index); err != nil {
			return nil, err
		}
		inputs = append(inputs, in.files.inputs[index])
	}
	files := newOpenFiles(inputs)
	defer files.closeAll(true)
	return in.of.run(ctx, []byte(task.Call), &instance{files: files})
}
