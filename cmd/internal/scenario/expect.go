package scenario

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// maxBullets bounds the work that a stranger's scenario can ask for, since each
// check reads the whole response.
const maxBullets = 1000

var (
	statusBullet = regexp.MustCompile(`(?i)^status(2?)\s*[=:]\s*([1-5]\d\d)\b(\s*(?:/|or\b)\s*[1-5]\d\d\b)?`)
	bodyBullet   = regexp.MustCompile(`(?i)^body\s+(contains|containing|matches|matching|equals)\s+(.+)`)
	fieldBullet  = regexp.MustCompile(`(?i)^body\s+has\s+([A-Za-z0-9_.-]+)(?:\s+(containing|matching|equals)\s+(.+))?$`)
	// Ignoring these would let a scenario pass with a check left out.
	foreignBodyBullet = regexp.MustCompile(`(?i)^body\b.*(\b(has|within|not|every|contain\w*|match\w*|equals?)\b|[<>=])`)
)

// An expectation is the runnable part of an EXPECT section.
type expectation struct {
	statuses []int // one for each request to send
	body     []bodyCheck
	ignored  []string // bullets that parse as nothing
	defect   string   // why nothing may be sent
}

func parseExpectation(section string, mayRepeat bool) expectation {
	var e expectation
	var status, repeatStatus int
	bullets := runnableBullets(section)
	if len(bullets) > maxBullets {
		return expectation{statuses: []int{0}, defect: fmt.Sprintf("EXPECT has more than %d runnable bullets", maxBullets)}
	}
	for _, bullet := range bullets {
		match := statusBullet.FindStringSubmatch(bullet)
		if match == nil || (match[1] != "" && !mayRepeat) {
			if check, ok := parseBodyCheck(bullet); ok {
				e.body = append(e.body, check)
			} else {
				e.ignored = append(e.ignored, bullet)
			}
			continue
		}
		if match[3] != "" {
			e.defect = strconv.Quote(bullet) + " names two status codes"
		}
		declared := &status
		if match[1] != "" {
			declared = &repeatStatus
		}
		if *declared == 0 {
			*declared, _ = strconv.Atoi(match[2]) // three digits
		}
	}
	if status == 0 {
		e.defect = `EXPECT has no "- status=NNN" bullet under "### Runnable"`
	}
	e.statuses = []int{status}
	if repeatStatus != 0 {
		e.statuses = append(e.statuses, repeatStatus)
	}
	return e
}

// bodyChecks returns the checks that count: none for a repeated request or an
// expected 429.
func (e expectation) bodyChecks() []bodyCheck {
	if len(e.statuses) > 1 || e.statuses[0] == http.StatusTooManyRequests {
		return nil
	}
	return e.body
}

func runnableBullets(section string) []string {
	var bullets []string
	runnable, fenced := false, false
	for line := range strings.Lines(section) {
		line = strings.TrimSpace(line)
		if _, isFence := fenceLanguage(line); isFence {
			fenced = !fenced
		}
		if fenced {
			continue
		}
		if heading, found := strings.CutPrefix(line, "### "); found {
			runnable = strings.EqualFold(strings.TrimSpace(heading), "Runnable")
		}
		if bullet, found := strings.CutPrefix(line, "- "); found && runnable {
			bullets = append(bullets, strings.TrimSpace(bullet))
		}
	}
	return bullets
}

func parseBodyCheck(bullet string) (bodyCheck, bool) {
	check := bodyCheck{bullet: bullet}
	var keyword string
	if match := bodyBullet.FindStringSubmatch(bullet); match != nil {
		keyword, check.value = match[1], unquote(match[2])
	} else if match := fieldBullet.FindStringSubmatch(bullet); match != nil {
		check.field, keyword, check.value = match[1], match[2], unquote(match[3])
	} else {
		check.defect = "is not a check that plain HTTP scenarios have"
		return check, foreignBodyBullet.MatchString(bullet)
	}
	check.test = tests[strings.ToLower(keyword)]
	if check.test == matches {
		// A correlation id has no effect on whether the pattern compiles.
		if _, err := check.pattern("id"); err != nil {
			check.defect = "is not a valid RE2 pattern"
		}
	}
	return check, true
}

// unquote removes one pair of backticks, or of quotes that do not recur inside.
func unquote(value string) string {
	value = strings.TrimSpace(value)
	if len(value) < 2 || value[0] != value[len(value)-1] {
		return value
	}
	quote, inner := value[:1], value[1:len(value)-1]
	if quote == "`" || (strings.ContainsAny(quote, `"'`) && !strings.Contains(inner, quote)) {
		return inner
	}
	return value
}
