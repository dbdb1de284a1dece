package scenario

import (
	"net/http"
	"regexp"
	"strings"
)

var (
	methodLine      = regexp.MustCompile("^(GET|POST|PUT|PATCH|DELETE)\\s+`([^`]*)`")
	headerLine      = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9-]*):(.*)`)
	leadingVariable = regexp.MustCompile(`^\$\{[^}]*\}`)
)

// A trigger is the request as written, with its variables still in it.
type trigger struct {
	method  string
	path    string            // with the query; starts with "/" or "?"
	headers map[string]string // by canonical name
	payload string
}

func parseTrigger(section string) trigger {
	t := trigger{method: http.MethodPost, path: "/", headers: map[string]string{}}
	if match := methodLine.FindStringSubmatch(section); match != nil {
		t.method, t.path = match[1], pathOf(match[2])
	}
	for line := range strings.Lines(section) {
		if _, isFence := fenceLanguage(line); isFence {
			break
		}
		if match := headerLine.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
			t.headers[http.CanonicalHeaderKey(match[1])] = strings.TrimSpace(match[2])
		}
	}
	var found bool
	if t.payload, found = firstFence(section, "json"); !found {
		t.payload, _ = firstFence(section, "text")
	}
	return t
}

// pathOf drops whatever in a URL could choose the host.
func pathOf(address string) string {
	path := leadingVariable.ReplaceAllString(strings.TrimSpace(address), "")
	if _, afterScheme, found := strings.Cut(path, "://"); found {
		_, afterHost, _ := strings.Cut(afterScheme, "/")
		return "/" + afterHost
	}
	if strings.HasPrefix(path, "/") || strings.HasPrefix(path, "?") {
		return path
	}
	return "/" + path
}

func firstFence(section, wanted string) (content string, found bool) {
	var body strings.Builder
	inside := false
	for line := range strings.Lines(section) {
		language, isFence := fenceLanguage(line)
		switch {
		case isFence && found:
			return strings.TrimSpace(body.String()), true
		case isFence:
			inside = !inside
			found = inside && language == wanted
		case found:
			body.WriteString(line)
		}
	}
	return "", false
}
