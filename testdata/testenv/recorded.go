package testenv

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/argus/argus/verifier/source"
)

// A Recording answers JSON-RPC calls from saved blocks and receipts, as a node
// whose head is final. It is both a [source.Fetcher], which answers for any URL
// and never waits, and an [http.Handler].
type Recording struct {
	ChainID     string                    `json:"chain_id"`
	BlockNumber string                    `json:"block_number"`
	Blocks      map[string]map[string]any `json:"blocks"`
	Receipts    map[string]map[string]any `json:"receipts"`

	// Intercept, if set, sees each call first and may answer in the node's place.
	Intercept func(method string, params []any) *source.Response `json:"-"`

	mutex   sync.Mutex
	methods []string
}

// RecordedNode loads a chain.json.
func RecordedNode(t testing.TB, path string) *Recording {
	t.Helper()
	recording := &Recording{}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, recording)
	}
	if err != nil {
		t.Fatal(err)
	}
	return recording
}

// Serve listens on loopback until the test ends, and returns the URL.
func (r *Recording) Serve(t testing.TB) string {
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	return server.URL
}

// Methods lists the calls made so far.
func (r *Recording) Methods() []string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.methods)
}

// Fetch implements [source.Fetcher].
func (r *Recording) Fetch(_ context.Context, requests []source.Request) []source.Response {
	responses := make([]source.Response, len(requests))
	for i, request := range requests {
		responses[i] = r.answer(request.Body)
	}
	return responses
}

func (r *Recording) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body) // a short body is refused below
	response := r.answer(body)
	w.WriteHeader(response.Status)
	_, _ = w.Write(response.Body) // the client has gone
}

func (r *Recording) answer(body []byte) source.Response {
	var call struct {
		ID     any
		Method string
		Params []any
	}
	if json.Unmarshal(body, &call) != nil {
		return source.Response{Status: http.StatusBadRequest}
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.methods = append(r.methods, call.Method)
	if r.Intercept != nil {
		if response := r.Intercept(call.Method, call.Params); response != nil {
			return *response
		}
	}
	reply := map[string]any{"jsonrpc": "2.0", "id": call.ID}
	switch call.Method {
	case "eth_chainId":
		reply["result"] = r.ChainID
	case "eth_getBlockByNumber":
		reply["result"] = r.block(call.Params[0].(string))
	case "eth_getTransactionReceipt":
		reply["result"] = r.Receipts[call.Params[0].(string)]
	default:
		reply["error"] = map[string]any{"code": -32601, "message": "method not found"}
	}
	encoded, _ := json.Marshal(reply) // it came from JSON
	return source.Response{Status: http.StatusOK, Body: encoded}
}

func (r *Recording) block(tag string) map[string]any {
	if tag == "finalized" {
		return map[string]any{"number": r.BlockNumber}
	}
	return r.Blocks[tag]
}
