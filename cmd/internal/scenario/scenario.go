// Package scenario reads Argus test scenarios, which are Markdown files, and
// runs the plain HTTP ones.
//
// A scenario may come from a stranger's reveal, so it decides as little as
// possible. The host comes from the user's config, no redirect is followed,
// CLEANUP and VERIFY blocks are never run, and only the variables that the
// user hands to the [Runner] are filled in.
package scenario

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/argus/argus/verifier/certificate"
)

const defaultTimeout = 10 * time.Second

var (
	sectionHeading = regexp.MustCompile(`^##\s+(.+)`)
	metadataLine   = regexp.MustCompile(`^(?:[-*]\s*)?\*\*([^*]+)\*\*\s*:(.*)`)
	timeoutForm    = regexp.MustCompile(`^\d+m?s$`)
)

// The layers and tags that select an engine other than plain HTTP.
var (
	foreignLayers = []string{"amqp load", "http load", "database state", "message flow", "external delivery"}
	foreignTags   = []string{"chain", "mcp", "ui", "saga-presence"}
)

// A Scenario is one parsed file.
type Scenario struct {
	id       string
	layer    string // in lower case
	tags     []string
	target   string
	trigger  trigger
	expect   expectation
	timeout  time.Duration
	sections map[string]string
	metadata map[string]string
}

// Parse reads a scenario. Any text parses; what cannot be run shows in
// [Runner.Check] and [Scenario.Defect].
func Parse(text string) *Scenario {
	s := &Scenario{sections: splitSections(text), metadata: map[string]string{}}
	for line := range strings.Lines(s.sections["Metadata"]) {
		if match := metadataLine.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
			s.metadata[match[1]] = strings.TrimSpace(match[2])
		}
	}
	s.id, s.target = certificate.SealedFile{Body: text}.SealedID(), s.metadata["Target"]
	layers := strings.Split(s.metadata["Layer"], "->")
	s.layer = strings.ToLower(strings.TrimSpace(layers[len(layers)-1]))
	for tag := range strings.SplitSeq(s.metadata["Tags"], ",") {
		s.tags = append(s.tags, strings.ToLower(strings.TrimSpace(tag)))
	}
	s.trigger = parseTrigger(s.sections["TRIGGER"])
	s.expect = parseExpectation(s.sections["EXPECT"], s.layer == "http ingestion")
	s.timeout = parseTimeout(s.sections["TIMEOUT"])
	return s
}

// Layer names the scenario's layer as reveal documents do: "http-ingestion".
func (s *Scenario) Layer() string {
	return strings.ReplaceAll(s.layer, " ", "-")
}

// Defect says why a plain HTTP scenario could never pass, whatever the system
// answers. It is "" for a sound one, and for other kinds of file.
func (s *Scenario) Defect() string {
	if s.foreignKind() != "" {
		return ""
	}
	for _, check := range s.expect.bodyChecks() {
		if check.defect != "" {
			return cmp.Or(s.expect.defect, fmt.Sprintf("%q %s", check.bullet, check.defect))
		}
	}
	return s.expect.defect
}

// foreignKind says what makes the scenario need another engine, or returns "".
func (s *Scenario) foreignKind() string {
	if slices.Contains(foreignLayers, s.layer) {
		return "it has the layer " + s.layer
	}
	for _, tag := range foreignTags {
		if slices.Contains(s.tags, tag) {
			return "it has the tag " + tag
		}
	}
	if _, found := s.sections["LOAD"]; found {
		return "it has a LOAD section"
	}
	if _, found := s.sections["Metadata"]; !found {
		return "it is not a scenario file"
	}
	return ""
}

func splitSections(text string) map[string]string {
	sections := map[string]string{}
	name, start, offset := "", 0, 0
	for line := range strings.Lines(text) {
		if match := sectionHeading.FindStringSubmatch(line); match != nil {
			sections[name] = strings.TrimSpace(text[start:offset])
			name, start = strings.TrimSpace(match[1]), offset+len(line)
		}
		offset += len(line)
	}
	sections[name] = strings.TrimSpace(text[start:])
	return sections
}

func parseTimeout(text string) time.Duration {
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout == 0 || !timeoutForm.MatchString(text) {
		return defaultTimeout
	}
	return timeout
}

// fenceLanguage reports whether a line opens or closes a code fence.
func fenceLanguage(line string) (language string, isFence bool) {
	rest, isFence := strings.CutPrefix(strings.TrimSpace(line), "```")
	return strings.TrimSpace(rest), isFence
}
