//go:build wasip1

package main

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argus/argus/ledger"
)

// These operations write the ledgers that the demo page then has verified.
// They are not part of the ABI, and may change with the page.
func init() {
	operations["demo_append"] = demoAppend
	operations["demo_rehash"] = demoRehash
	operations["demo_generate"] = demoGenerate
}

// maxGenerated keeps the result of one demo_generate to some tens of megabytes.
const maxGenerated = 100_000

// A demoEvent is an event as the demo's editor holds it.
type demoEvent struct {
	Sequence  uint64 `json:"sequence,string"`
	ID        string `json:"event_id"`
	Timestamp string `json:"timestamp"`
	Type      string `json:"event_type"`
	Actor     string `json:"actor"`
	Payload   string `json:"payload"`
	PrevHash  string `json:"prev_hash"`
	Hash      string `json:"event_hash"`
	Signature string `json:"signature"`
}

func newDemoEvent(e *ledger.Event) demoEvent {
	return demoEvent{e.Sequence, e.ID, e.Timestamp, e.Type, e.Actor, string(e.Payload), e.PrevHash, e.Hash, e.Signature}
}

// demoAppend plays the honest writer: it signs one more event.
func demoAppend(_ context.Context, c *call) (any, error) {
	var args struct {
		Time    time.Time      `json:"time"`
		Type    string         `json:"type"`
		Actor   string         `json:"actor"`
		Payload jsontext.Value `json:"payload"`
		After   []byte         `json:"after"` // the last line so far
		Seed    []byte         `json:"seed"`
	}
	if err := c.arguments(&args, 0); err != nil {
		return nil, err
	}
	key, err := ledger.NewPrivateKey(args.Seed)
	if err != nil {
		return nil, usage("%v", err)
	}
	chain := ledger.Chain{Signer: key, DateTime: true}
	if err := chain.Resume(args.After); err != nil {
		return nil, usage("%v", err)
	}
	line, err := chain.Append(nil, ledger.Entry{Type: args.Type, Actor: args.Actor, Payload: args.Payload}, args.Time)
	if err != nil {
		return nil, usage("%v", err)
	}
	event, err := ledger.ParseEvent(line)
	return newDemoEvent(&event), err
}

// demoRehash plays the forger, who can number, link and hash but has no key.
func demoRehash(_ context.Context, c *call) (any, error) {
	if err := c.arguments(&struct{}{}, 1); err != nil {
		return nil, err
	}
	var events []demoEvent
	var head ledger.Hash
	for line, err := range ledger.Lines(c.inputs[0]) {
		if err != nil {
			return nil, err
		}
		event, err := ledger.ParseEvent(line.Text)
		if err != nil {
			return nil, fmt.Errorf("event %d is not well-formed, so it has no hash: %w", len(events)+1, err)
		}
		event.Sequence, event.PrevHash = uint64(len(events))+1, head.String()
		head = event.ComputeHash()
		event.Hash = head.String()
		events = append(events, newDemoEvent(&event))
	}
	return events, nil
}

// demoGenerate returns the next lines of a long ledger. No two payloads are
// alike, so that nothing the verifier remembers can flatter its speed.
func demoGenerate(_ context.Context, c *call) (any, error) {
	var args struct {
		After []byte `json:"after"` // the last line so far
		Count int    `json:"count"`
		// Varied has the payloads take every path of the parser that real ones do.
		Varied bool `json:"varied"`
	}
	if err := c.arguments(&args, 0); err != nil {
		return nil, err
	}
	if args.Count < 0 || args.Count > maxGenerated {
		return nil, usage("count must be 0 to %d", maxGenerated)
	}
	var chain ledger.Chain
	if err := chain.Resume(args.After); err != nil {
		return nil, usage("%v", err)
	}
	const lineSize = 410
	lines, start := make([]byte, 0, args.Count*lineSize), time.Date(2026, time.November, 3, 0, 0, 0, 0, time.UTC)
	var payload jsontext.Value
	for range args.Count {
		index := int64(chain.Head().Sequence) + 1
		payload = append(strconv.AppendInt(append(payload[:0], `{"action":"transact","index":`...), index, 10), `,"value":100}`...)
		var err error
		entry := ledger.Entry{Type: "tx.commit", Actor: "agent_executor", Payload: payload}
		if args.Varied {
			entry.Payload = jsontext.Value(variedPayload)
		}
		lines, err = chain.Append(lines, entry, start.Add(time.Duration(index)*time.Millisecond))
		if err != nil {
			return nil, err
		}
	}
	if args.Varied {
		lines = bytes.ReplaceAll(lines, []byte(`"a":true,"b":null`), []byte(`"b":null,"a":true`))
	}
	return lines, nil
}

const variedPayload = `{"rows":[{"a":true,"b":null},{"a":true,"b":null},{"a":true,"b":null,"c":[25,"x"]}],"text":"é\n\u001b"}`
