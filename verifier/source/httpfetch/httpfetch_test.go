package httpfetch_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/argus/argus/verifier/source"
	"github.com/argus/argus/verifier/source/httpfetch"
)

func serve(t *testing.T, handler http.HandlerFunc) source.Request {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return source.Request{Method: "GET", URL: server.URL, Limit: 100}
}

func statuses(ctx context.Context, fetcher source.Fetcher, requests ...source.Request) (got []int) {
	for _, response := range fetcher.Fetch(ctx, requests) {
		got = append(got, response.Status)
	}
	return got
}

func TestAnswersKeepTheirOrderAndAHostItsBound(t *testing.T) {
	var mutex sync.Mutex
	var open, peak int
	count := func(change int) {
		mutex.Lock()
		defer mutex.Unlock()
		open += change
		peak = max(peak, open)
	}
	echo := serve(t, func(w http.ResponseWriter, r *http.Request) {
		count(1)
		defer count(-1)
		time.Sleep(30 * time.Millisecond)
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.Method, r.Header.Get("X-Test"), string(body))
	})
	var requests []source.Request
	for i := range 30 {
		echo.Method, echo.Headers, echo.Body = "POST", map[string]string{"X-Test": "-"}, fmt.Append(nil, i)
		requests = append(requests, echo)
	}
	for i, response := range httpfetch.New(time.Minute).Fetch(t.Context(), requests) {
		if want := fmt.Sprint("POST-", i); string(response.Body) != want {
			t.Errorf("answer %d is %q", i, response.Body)
		}
	}
	if peak < 2 || peak > 8 {
		t.Errorf("%d requests at once", peak)
	}
}

func TestRedirectsLimitsAndBrokenAnswers(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	got := statuses(t.Context(), httpfetch.New(time.Minute),
		serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, elsewhere.URL, http.StatusFound) }),
		serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strings.Repeat("x", 100)) }),
		serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strings.Repeat("x", 101)) }),
		serve(t, func(w http.ResponseWriter, r *http.Request) {
			for r.Context().Err() == nil {
				fmt.Fprint(w, strings.Repeat("x", 4096))
			}
		}),
		serve(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "10") }),
	)
	if want := []int{302, 200, source.TooLarge, source.TooLarge, source.NoAnswer}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyFruitlessWaitingMeetsTheDeadline(t *testing.T) {
	const deadline = time.Second
	fetcher := httpfetch.New(deadline)
	live := serve(t, func(http.ResponseWriter, *http.Request) {})
	stuck := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	if got := statuses(t.Context(), fetcher, stuck, live); !slices.Equal(got, []int{source.DeadlinePassed, 200}) {
		t.Errorf("a stuck host beside a live one: %v", got)
	}
	throttled := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) })
	live.DelayMS, throttled.DelayMS = 300, 300
	start := time.Now()
	var got []int
	for range 4 {
		got = statuses(t.Context(), fetcher, live, throttled, stuck)
	}
	if !slices.Equal(got, []int{200, source.DeadlinePassed, source.DeadlinePassed}) || time.Since(start) < deadline {
		t.Errorf("after %v: %v", time.Since(start), got)
	}
}

func TestCancellingEndsADelay(t *testing.T) {
	request := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the request was sent") })
	request.DelayMS = 3_600_000
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if got := statuses(ctx, httpfetch.New(time.Hour), request); got[0] != source.DeadlinePassed {
		t.Errorf("got %v", got)
	}
}
