package issuer

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/argus/argus/verifier/certificate"
)

// A JUnit holds the test cases of another runner's XML reports.
type JUnit struct {
	cases  []testCase
	hashes []string
}

type testCase struct {
	Name      string `xml:"name,attr"`
	ClassName string `xml:"classname,attr"`
	File      string `xml:"file,attr"`
	Time      string `xml:"time,attr"`
	Status    string `xml:"status,attr"`
	Result    string `xml:"result,attr"`
	Children  []struct {
		XMLName xml.Name
	} `xml:",any"`
}

type testSuite struct {
	XMLName xml.Name
	Suites  []testSuite `xml:"testsuite"`
	Groups  []testSuite `xml:"testsuites"`
	Cases   []testCase  `xml:"testcase"`
}

// Add reads one report.
func (j *JUnit) Add(report []byte) error {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.ToValidUTF8(asUTF8(report), []byte("\uFFFD"))))
	// The declaration may name an encoding that has been undone by now.
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	// Reports that were joined end to end are read on, since a later case may contradict an earlier.
	for count := 0; ; count++ {
		var root testSuite
		err := decoder.Decode(&root)
		if errors.Is(err, io.EOF) && count > 0 {
			j.hashes = append(j.hashes, certificate.HexSHA256(report))
			return nil
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("not a JUnit report: %w", err)
		}
		if root.XMLName.Local != "testsuites" && root.XMLName.Local != "testsuite" {
			return errors.New("not a JUnit report: it has no <testsuites> or <testsuite> at the top")
		}
		j.collect(root)
	}
}

func (j *JUnit) collect(suite testSuite) {
	j.cases = append(j.cases, suite.Cases...)
	for _, inner := range slices.Concat(suite.Groups, suite.Suites) {
		j.collect(inner)
	}
}

// Source identifies the reports, for [RunRequest].
func (j *JUnit) Source() string { return strings.Join(j.hashes, " ") }

// Results is a [Runner]. A file is errored unless exactly one test case has its
// id, and that case ran once.
func (j *JUnit) Results(_ context.Context, runID string, files []certificate.SealedFile) ([]Result, error) {
	ids, matches := map[string]string{}, map[string][]testCase{}
	for _, file := range files {
		if name := path.Base(file.Path); file.ID+path.Ext(name) == name {
			ids[name] = file.ID
		}
	}
	for _, file := range files {
		ids[file.ID] = file.ID
	}
	for _, c := range j.cases {
		for _, label := range c.labels() {
			if id, sealed := ids[label]; sealed {
				matches[id] = append(matches[id], c)
				break // one case cannot vouch for two files
			}
		}
	}
	evidence := certificate.Marshal(map[string]any{"run_id": runID, "junit_sha256": j.hashes})
	results := make([]Result, len(files))
	for i, file := range files {
		result := Result{ID: file.ID, Outcome: certificate.Errored, Detail: "no test case has this id", Evidence: evidence}
		if cases := matches[file.ID]; len(cases) == 1 {
			result.Outcome, result.Detail = cases[0].outcome()
			result.DurationMS = cases[0].milliseconds()
		} else if len(cases) > 1 {
			result.Detail = strconv.Itoa(len(cases)) + " test cases have this id"
		}
		results[i] = result
	}
	return results, nil
}

// labels lists the places where runners put an id or a file's name, the most
// exact first. An id that a title merely mentions is not among them.
func (c testCase) labels() []string {
	name := strings.TrimSpace(c.Name)
	labels := []string{name}
	if _, parameter, found := strings.Cut(name, "["); found && strings.HasSuffix(parameter, "]") {
		labels = append(labels, strings.TrimSuffix(parameter, "]")) // test_scenario[ID]
	}
	if words := strings.Fields(name); len(words) > 0 {
		labels = append(labels, strings.TrimSuffix(words[0], ":")) // ID: a title
		if len(words) == 1 {
			labels = append(labels, after(name, "/")) // TestShop/ID
		}
	}
	return append(labels, after(c.ClassName, `/\`), after(c.ClassName, "."), after(c.File, `/\`))
}

// after returns what follows the last of the separators, or all of text.
func after(text, separators string) string { return text[strings.LastIndexAny(text, separators)+1:] }

func (c testCase) outcome() (outcome, detail string) {
	// Some runners say in an attribute what others say with an element.
	marks := []string{strings.ToLower(c.Status), strings.ToLower(c.Result)}
	for _, child := range c.Children {
		marks = append(marks, child.XMLName.Local)
	}
	has := func(words ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return slices.Contains(words, mark) })
	}
	switch {
	case has("skipped", "skip", "notrun", "disabled", "suppressed", "ignored", "pending", "untested", "undefined"):
		return certificate.Errored, "its test case was skipped"
	case has("flakyFailure", "flakyError", "rerunFailure", "rerunError", "rerun"):
		return certificate.Errored, "its test case was repeated"
	case has("error", "errored"):
		return certificate.Errored, "its test case ended in an error"
	case has("failure", "failed", "fail"):
		return certificate.Failed, "its test case failed"
	}
	return certificate.Passed, "its test case passed"
}

// milliseconds is zero for a time that does not parse, since it is advisory.
func (c testCase) milliseconds() int64 {
	duration, _ := time.ParseDuration(c.Time + "s")
	return max(duration.Milliseconds(), 0)
}
