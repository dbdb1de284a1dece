//go:build wasip1

package main

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/argus/argus/internal/pretty"
	"github.com/argus/argus/verifier"
	"github.com/argus/argus/verifier/folder"
	"github.com/argus/argus/wasm/internal/abi"
)

func init() { operations["task"] = task }

type taskArguments struct {
	Files []folder.Input `json:"files"`
	Work  []byte         `json:"work"`
}

func task(ctx context.Context, c *call) (any, error) {
	var args taskArguments
	inputs, err := c.openNamed(&args, &args.Files)
	if err != nil {
		return nil, err
	}
	return verifier.RunTask(ctx, args.Work, inputs...)
}

// share has the host make a call for each task on some of the files.
func (h *host) share(tasks []verifier.Task, files []folder.Input) [][]byte {
	calls, results := make([]abi.Task, len(tasks)), make([][]byte, len(tasks))
	for i, task := range tasks {
		call := struct {
			Op     string `json:"op"`
			Inputs int    `json:"inputs"`
			taskArguments
		}{"task", len(task.Inputs), taskArguments{Work: task.Work}}
		for _, input := range task.Inputs {
			call.Files = append(call.Files, folder.Input{Size: files[input].Size})
		}
		text, _ := json.Marshal(&call) // of numbers and bytes
		calls[i] = abi.Task{Inputs: task.Inputs, Call: string(text)}
	}
	if h.ask(step{state: abi.Share, data: pretty.JSON(calls)}) {
		for i, answer := range abi.DecodeResponses(scratch[:min(supplied, len(scratch))], len(tasks)) {
			if answer.Status == abi.TaskDone {
				results[i] = answer.Body
			}
		}
	}
	return results
}
