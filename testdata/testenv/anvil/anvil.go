// Package anvil runs Foundry's local Ethereum node on loopback, for the tests
// and the sample generator.
package anvil

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The keys, in hex, of two accounts that every anvil funds. They are public.
const (
	Key      = "ac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80"
	OtherKey = "59c6995e998f97a5a0044966f0945389dc9e86dae88c7a8412f4603b6b78690d"
)

// The addresses of [Key] and [OtherKey].
const (
	Address      = "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266"
	OtherAddress = "0x70997970C51812dc3A010C7d01b50e0d17dc79C8"
)

// A Node is a running anvil. Unless its flags say otherwise, it has chain id
// 31337 and mines one block for each transaction.
type Node struct {
	URL     string
	process *exec.Cmd
}

// Start runs the anvil that the repository at root pins, installing it if need
// be. The flags are anvil's own, such as "--chain-id", "84532".
func Start(root string, flags ...string) (*Node, error) {
	program, err := install(root)
	if err != nil {
		return nil, err
	}
	process := exec.Command(program, append([]string{"--host", "127.0.0.1", "--port", "0", "--accounts", "2"}, flags...)...)
	var complaints bytes.Buffer
	process.Stderr = &complaints
	log, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if address, found := strings.CutPrefix(lines.Text(), "Listening on "); found {
			// Anvil logs every call, and would block on a full pipe.
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return &Node{URL: "http://" + address, process: process}, nil
		}
	}
	err = process.Wait()
	return nil, errors.Join(fmt.Errorf("anvil stopped before it listened: %s", &complaints), err)
}

// Stop ends the node and discards its chain.
func (n *Node) Stop() {
	_ = n.process.Process.Kill()
	_ = n.process.Wait()
}

// Call makes one JSON-RPC call, such as "evm_mine" or "evm_increaseTime", and
// returns its result as the node wrote it.
func (n *Node) Call(ctx context.Context, method string, params ...any) (jsontext.Value, error) {
	body, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, n.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		Result jsontext.Value `json:"result"`
		Error  jsontext.Value `json:"error"`
	}
	if err := json.UnmarshalRead(response.Body, &answer); err != nil {
		return nil, err
	}
	if answer.Error != nil {
		return nil, fmt.Errorf("%s: %s", method, answer.Error)
	}
	return answer.Result, nil
}
