package testenv

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"

	"github.com/argus/argus/verifier/source"
)

// InProcess is a [source.Fetcher] that hands every request to Handler. Whatever
// the address, it opens no socket, and it skips back-off delays.
type InProcess struct {
	Handler http.Handler
	// URLs lists what was asked for.
	URLs []string
}

// Fetch implements [source.Fetcher].
func (p *InProcess) Fetch(ctx context.Context, requests []source.Request) []source.Response {
	responses := make([]source.Response, len(requests))
	for i, request := range requests {
		p.URLs = append(p.URLs, request.URL)
		incoming := httptest.NewRequestWithContext(ctx, request.Method, request.URL, bytes.NewReader(request.Body))
		for name, value := range request.Headers {
			incoming.Header.Set(name, value)
		}
		recorder := httptest.NewRecorder()
		p.Handler.ServeHTTP(recorder, incoming)
		responses[i] = source.Response{Status: recorder.Code, Body: recorder.Body.Bytes()}
		if recorder.Body.Len() > request.Limit {
			responses[i] = source.Response{Status: source.TooLarge}
		}
	}
	return responses
}
