//go:build wasip1

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argus/argus/internal/pretty"
	"github.com/argus/argus/internal/words"
	"github.com/argus/argus/verifier"
	"github.com/argus/argus/verifier/report"
	"github.com/argus/argus/wasm/internal/abi"
)

// maxInputs only guards the allocation; no ledger is rotated into more files.
const maxInputs = 1 << 20

// A call is what argus_start receives.
type call struct {
	Op      string           `json:"op"`
	Request verifier.Request `json:"request"`
	Inputs  uint32           `json:"inputs"`
	// Now is the host's time, for a limit on age.
	Now time.Time `json:"now"`
	// Threads is how many calls the host can run at once, if it takes tasks.
	Threads uint8 `json:"threads"`
	// Arguments are the members particular to the operation.
	Arguments jsontext.Value `json:",embed"`

	host     verifier.Host
	embedder *host
	inputs   []io.Reader
}

// An operation returns bytes to hand over as they are, or a value to write as JSON.
type operation func(ctx context.Context, c *call) (any, error)

// operations is filled by the file that defines each one.
var operations = map[string]operation{}

func run(text []byte, h *host) step {
	var c call
	if err := decodeStrictly(text, &c); err != nil {
		return failure(err)
	}
	perform, known := operations[c.Op]
	if !known || c.Inputs > maxInputs {
		return failure(usage("no operation '%s' takes %d inputs", c.Op, c.Inputs))
	}
	c.host, c.embedder = verifier.Host{Fetcher: h, Now: c.Now}, h
	for i := range int(c.Inputs) {
		c.inputs = append(c.inputs, &hostInput{host: h, index: i})
	}
	result, err := perform(context.Background(), &c)
	if err != nil {
		return failure(err)
	}
	if raw, ok := result.([]byte); ok {
		return step{state: abi.Done, data: raw}
	}
	return step{state: abi.Done, data: pretty.JSON(result)}
}

// arguments reads the operation's own members into a struct, and checks the number of inputs.
func (c *call) arguments(into any, inputs int) error {
	if len(c.inputs) != inputs {
		return usage("operation '%s' takes %s", c.Op, words.Count(inputs, "input"))
	}
	if len(c.Arguments) == 0 {
		return nil
	}
	return decodeStrictly(c.Arguments, into)
}

// decodeStrictly refuses unknown members: a misspelt anchor list must not be a silent pass.
func decodeStrictly(text []byte, into any) error {
	if err := json.Unmarshal(text, into, json.RejectUnknownMembers(true)); err != nil {
		if wrong, ok := errors.AsType[*report.Error](err); ok {
			return wrong
		}
		return usage("the call is not understood: %v", err)
	}
	return nil
}

func usage(format string, args ...any) error {
	return &report.Error{Message: fmt.Sprintf(format, args...), Code: report.Usage}
}

func failure(err error) step {
	return step{state: abi.Failed, data: pretty.JSON(report.AsError(err))}
}
