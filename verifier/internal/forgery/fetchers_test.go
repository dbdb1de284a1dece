package forgery

import (
	"bytes"
	"context"

	"github.com/argus/argus/verifier/source"
)

// A rewriter is a node that alters its answers.
type rewriter struct {
	source.Fetcher
	old, new string
}

func (w rewriter) Fetch(ctx context.Context, requests []source.Request) []source.Response {
	responses := w.Fetcher.Fetch(ctx, requests)
	for i := range responses {
		responses[i].Body = bytes.ReplaceAll(responses[i].Body, []byte(w.old), []byte(w.new))
	}
	return responses
}

// A replayer asks a chain that has stopped growing each question once, and
// skips the back-off.
type replayer struct {
	source.Fetcher
	answers map[string]source.Response
}

func (p *replayer) Fetch(ctx context.Context, requests []source.Request) (responses []source.Response) {
	if p.answers == nil {
		p.answers = map[string]source.Response{}
	}
	for _, request := range requests {
		question := request.URL + string(request.Body)
		if _, known := p.answers[question]; !known {
			p.answers[question] = p.Fetcher.Fetch(ctx, []source.Request{request})[0]
		}
		responses = append(responses, p.answers[question])
	}
	return responses
}
