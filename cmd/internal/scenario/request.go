package scenario

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var basicAuth = regexp.MustCompile(`^Basic\s+\$\{basic_auth:([^:}]*):([A-Za-z_][A-Za-z0-9_]*)\}$`)

// A scenario may not set these. Host would let it reach another site behind the
// configured address.
var reservedHeaders = []string{"X-Correlation-Id", "Mcp-Session-Id", "User-Id", "Host"}

// A request is a trigger with its target chosen and its variables filled.
type request struct {
	method, url, body string
	header            http.Header
	unfilled          []string // variables that the scenario uses and the user did not give
}

// newRequest fails only for reasons in the user's own config.
func (r *Runner) newRequest(s *Scenario, id correlationID) (*request, error) {
	origin, token, err := r.resolveTarget(s.target, id)
	if err != nil {
		return nil, err
	}
	built := &request{
		method: s.trigger.method,
		url:    origin + strings.ReplaceAll(id.fill(s.trigger.path), " ", "%20"),
		header: http.Header{
			"Content-Type": {"application/json"}, "X-Correlation-Id": {string(id)},
			"Authorization": {""}, "Idempotency-Key": {""},
		},
	}
	if token != "" {
		built.header.Set("Authorization", "Bearer "+token)
	}
	if len(s.expect.statuses) > 1 {
		built.header.Set("Idempotency-Key", string(id))
	}
	lookUp := withFallback(id, func(name string) (string, bool) {
		value, found := r.Variables[name]
		if !found {
			built.unfilled = append(built.unfilled, name)
		}
		return value, found
	})
	for name, value := range s.trigger.headers {
		if !slices.Contains(reservedHeaders, name) {
			built.header.Set(name, fillHeader(value, lookUp))
		}
	}
	if built.method != http.MethodGet && built.method != http.MethodDelete {
		built.body = cmp.Or(expand(s.trigger.payload, lookUp), "{}")
	}
	slices.Sort(built.unfilled)
	built.unfilled = slices.Compact(built.unfilled)
	return built, nil
}

// resolveTarget refuses an unset variable: the 401 that it would earn could
// pass for a declared failure.
func (r *Runner) resolveTarget(name string, id correlationID) (origin, token string, err error) {
	chosen, err := r.Config.target(name)
	if err != nil {
		return "", "", err
	}
	if chosen.Auth.Type == "clerk_session" {
		return "", "", fmt.Errorf("%w: the config asks for clerk_session tokens", ErrUnsupported)
	}
	lookUp := withFallback(id, func(name string) (string, bool) {
		value, found := r.Environment(name)
		if !found {
			err = fmt.Errorf("the config uses ${%s}, which is not set", name)
		}
		return value, found
	})
	baseURL, token := expand(chosen.BaseURL, lookUp), expand(chosen.Auth.BearerToken, lookUp)
	if err != nil {
		return "", "", err
	}
	origin, err = originOf(baseURL)
	return origin, token, err
}

func withFallback(id correlationID, fallback func(string) (string, bool)) func(string) (string, bool) {
	return func(name string) (string, bool) {
		if value, found := id.lookUp(name); found {
			return value, true
		}
		return fallback(name)
	}
}

func fillHeader(value string, lookUp func(string) (string, bool)) string {
	match := basicAuth.FindStringSubmatch(value)
	if match == nil {
		return expand(value, lookUp)
	}
	password, found := lookUp(match[2])
	if !found {
		return value
	}
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(match[1]+":"+password))
}
