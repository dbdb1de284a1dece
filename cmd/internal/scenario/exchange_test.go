package scenario

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

// raw answers with these bytes, and keeps the connection until the client hangs up.
func raw(answer string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		connection, _, _ := http.NewResponseController(w).Hijack()
		defer connection.Close()
		_, _ = io.WriteString(connection, strings.ReplaceAll(answer, "TOKEN", r.Header.Get("Authorization")))
		_, _ = io.Copy(io.Discard, connection)
	}
}

func TestAnUpgradeEndsTheExchange(t *testing.T) {
	server := serve(t, raw("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"))
	got := run(t, newRunner(t, server.URL, ""), text("", "GET ~/~\nConnection: Upgrade\nUpgrade: websocket", "- status=101"))
	if got.Outcome != Passed {
		t.Errorf("%s (%s)", got.Outcome, got.Detail)
	}
}

func TestAnEndlessResponseIsCutOff(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		for block := make([]byte, 1<<20); r.Context().Err() == nil; {
			_, _ = w.Write(block)
		}
	})
	got := run(t, newRunner(t, server.URL, ""), text("", "GET ~/~", "- status=200\n## TIMEOUT\n60s"))
	if got.Outcome != Errored || got.Detail != errTooLong.Error() {
		t.Errorf("%s (%s)", got.Outcome, got.Detail)
	}
}

func TestNoMessageQuotesACredential(t *testing.T) {
	for _, c := range []struct{ header, answer string }{
		{"", "TOKEN\r\n\r\n"},
		{"", "HTTP/1.1 200 OK\r\nTOKEN\r\n\r\n"},
		{"", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nTOKEN\r\n\r\n"},
		{"X-A: ${TWO_LINES}", "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"},
	} {
		runner := newRunner(t, serve(t, raw(c.answer)).URL, "  auth: {bearer_token: s3cret}")
		runner.Variables = map[string]string{"TWO_LINES": "s3cret\r\nX-B: 1"}
		if got := run(t, runner, text("", "GET ~/~\n"+c.header, "- status=200")); got.Outcome != Errored || strings.Contains(got.Detail, "s3cret") {
			t.Errorf("%+v: %s (%s)", c, got.Outcome, got.Detail)
		}
	}
	if _, err := ParseConfig([]byte("targets:\n  auth: s3cret")); err == nil || !strings.HasPrefix(err.Error(), "line 2 ") || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("a misplaced token gave %v", err)
	}
}
