package scenario

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// An Outcome is how one execution ended.
type Outcome string

// The outcomes. Errored says nothing about the system's behaviour: it was not
// reached, or the scenario could not be sent.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Errored Outcome = "errored"
)

// ErrUnsupported marks a scenario that needs more than plain HTTP.
var ErrUnsupported = errors.New("unsupported")

// A Runner sends scenarios to the system in its config.
type Runner struct {
	Config *Config
	// Environment fills ${NAME} in the config, which is the user's own.
	Environment func(name string) (string, bool)
	// Variables are all that a scenario's ${NAME} can read.
	Variables map[string]string
}

// A Result records one execution. It holds no credential and no response text.
type Result struct {
	Outcome    Outcome
	Detail     string
	Notes      []string // what was left out, and may explain a surprise
	DurationMS int64
	Evidence
}

// Evidence lets an execution be found again in the system's own logs.
type Evidence struct {
	CorrelationID string     `json:"correlation_id"`
	Responses     []Response `json:"responses,omitempty"`
}

// A Response identifies one answer of the system.
type Response struct {
	Status     int    `json:"status"`
	BodySHA256 string `json:"body_sha256"`
}

// Check reports, without sending anything, whether the scenario can be run
// with this config. For another kind of scenario the error is [ErrUnsupported].
func (r *Runner) Check(s *Scenario) error {
	if kind := s.foreignKind(); kind != "" {
		return fmt.Errorf("%w: %s, and only plain HTTP scenarios run here", ErrUnsupported, kind)
	}
	if _, err := r.newRequest(s, ""); !errors.Is(err, errUnknownTarget) {
		return err
	}
	return nil // the format makes that a failure of the scenario
}

// Run executes a scenario. The error is that of [Runner.Check] or of the
// context; with one there is no outcome.
func (r *Runner) Run(ctx context.Context, runID string, s *Scenario) (Result, error) {
	if err := r.Check(s); err != nil {
		return Result{}, err
	}
	started, id := time.Now(), newCorrelationID(runID, s.id)
	result := Result{Evidence: Evidence{CorrelationID: string(id)}}
	request, err := r.newRequest(s, id)
	switch {
	case s.expect.defect != "":
		result.Outcome, result.Detail = Errored, "nothing was sent: "+s.expect.defect
	case err != nil:
		result.Outcome, result.Detail = Failed, "nothing was sent: "+err.Error()
	default:
		result.Notes = s.notes(request.unfilled)
		responses, err := s.exchange(ctx, request)
		for _, answer := range responses {
			sum := sha256.Sum256(answer.body)
			result.Responses = append(result.Responses, Response{answer.status, hex.EncodeToString(sum[:])})
		}
		result.Outcome, result.Detail = r.judge(s, id, responses, err)
	}
	result.DurationMS = time.Since(started).Milliseconds()
	return result, ctx.Err()
}

func (s *Scenario) exchange(ctx context.Context, request *request) ([]response, error) {
	var responses []response
	for range s.expect.statuses {
		answer, err := request.send(ctx, s.timeout)
		if err != nil {
			return responses, err
		}
		responses = append(responses, answer)
	}
	return responses, nil
}

func (r *Runner) judge(s *Scenario, id correlationID, responses []response, err error) (Outcome, string) {
	if errors.Is(err, errTimeout) {
		return Failed, err.Error()
	}
	if err != nil {
		return Errored, err.Error()
	}
	var failures []string
	for i, answer := range responses {
		want := s.expect.statuses[i]
		if answer.status == want {
			continue
		}
		if answer.status == http.StatusTooManyRequests && r.Config.RateLimit != nil {
			return Errored, "the system's rate limit answered 429"
		}
		failures = append(failures, fmt.Sprintf("%s is %d, not %d", [...]string{"status", "status2"}[i], answer.status, want))
	}
	for _, check := range s.expect.bodyChecks() {
		if failure := check.failure(responses[0].body, id); failure != "" {
			failures = append(failures, failure)
		}
	}
	if len(failures) > 0 {
		return Failed, strings.Join(failures, "; ")
	}
	return Passed, "every check holds"
}

func (s *Scenario) notes(unfilled []string) []string {
	var notes []string
	for _, name := range unfilled {
		notes = append(notes, fmt.Sprintf("${%s} was sent as written; --env %[1]s fills it, if it is set", name))
	}
	for _, bullet := range s.expect.ignored {
		notes = append(notes, fmt.Sprintf("%q is not a check and was ignored", bullet))
	}
	for _, name := range []string{"Preconditions", "Depends on"} {
		if s.metadata[name] != "" {
			notes = append(notes, fmt.Sprintf("its %q line was not acted on", name))
		}
	}
	for _, name := range []string{"VERIFY", "CLEANUP"} {
		if strings.Contains(s.sections[name], "```") {
			notes = append(notes, "its "+name+" block was not run")
		}
	}
	return notes
}
