package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/argus/argus/testdata/testenv"
	"github.com/argus/argus/testdata/testenv/shop"
)

// TestDocs runs every console block of README.md and docs/ in bash, and compares what it prints.
//
//   - The blocks of a page run in order in one folder, which holds testdata/ and dist/.
//   - "$ " starts a command, and a final backslash continues it. Its output on both streams follows.
//   - In the output, … stands for any text within a line; alone on a line, for any number of lines.
//   - A command NAME=value sets that variable for the rest of the page.
//   - A page with the line <!-- runs on anvil and the sample shop --> gets both, on free ports.
//   - A line <!-- not run: REASON --> before a block leaves it out.
func TestDocs(t *testing.T) {
	t.Parallel()
	root := testenv.Root(t)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	top, _ := filepath.Glob(filepath.Join(root, "*.md"))
	for _, page := range append(pages, top...) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			shell := newDocShell(t)
			for _, block := range fencedBlock.FindAllStringSubmatch(shell.startServices(t, string(text)), -1) {
				switch marked, language, body := block[1] != "", block[2], block[3]; {
				case marked:
				case language == "console":
					shell.check(t, parseSession(body))
				case (language == "sh" || language == "") && runsArgus.MatchString(body):
					t.Errorf("make this a console block, or mark it as not run:\n%s", body)
				}
			}
		})
	}
}

var (
	fencedBlock = regexp.MustCompile("(?ms)^(<!-- not run: [^\n]+ -->\n+)?```(\\w*)\n(.*?)^```$")
	runsArgus   = regexp.MustCompile(`(?m)^(\$ |(dist/)?argus(-verify)? )`)
	assignment  = regexp.MustCompile(`^[A-Z_]+=[\w:/.-]+\n$`)
	// goesOnline is refused before it runs: a test contacts no host.
	goesOnline = regexp.MustCompile(`(?s)(argus|curl) .*(\w://|--rpc |--config )|argus (ots (stamp|upgrade)|certify (start|seal|run|reveal|sync))`)
)

// An exchange is a command and what the page says it prints.
type exchange struct{ command, output string }

func parseSession(body string) (session []exchange) {
	for _, part := range strings.Split("\n"+body, "\n$ ")[1:] {
		var e exchange
		for line := range strings.Lines(strings.TrimSuffix(part, "\n") + "\n") {
			if e.command == "" || strings.HasSuffix(e.command, "\\\n") {
				e.command += line
			} else {
				e.output += line
			}
		}
		session = append(session, e)
	}
	return session
}

// matches ignores white space at the end, where a page may set its commands apart.
func (e exchange) matches(output string) bool {
	var pattern strings.Builder
	for line := range strings.Lines(strings.TrimRight(e.output, "\n ") + "\n") {
		if strings.TrimSpace(line) == "…" {
			pattern.WriteString(`(.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*"))
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(strings.TrimRight(output, "\n ") + "\n")
}

type docShell struct {
	folder string
	env    []string
	node   string // the URL of the page's own anvil, if it has one
}

func newDocShell(t *testing.T) *docShell {
	folder := t.TempDir()
	testenv.Command(t, "argus")
	testenv.Command(t, "argus-verify")
	built := filepath.Dir(testenv.Module(t))
	samples := os.DirFS(filepath.Join(testenv.Root(t), "testdata"))
	if err := errors.Join(os.CopyFS(filepath.Join(folder, "testdata"), samples), os.Symlink(built, filepath.Join(folder, "dist"))); err != nil {
		t.Fatal(err)
	}
	path := built + string(os.PathListSeparator) + os.Getenv("PATH")
	return &docShell{folder: folder, env: []string{"PATH=" + path, "HOME=" + folder, "XDG_CACHE_HOME=" + filepath.Join(built, "cache"), "LC_ALL=C.UTF-8"}}
}

// startServices serves what the page asks for, and returns the page with their addresses.
func (s *docShell) startServices(t *testing.T, page string) string {
	if !strings.Contains(page, "<!-- runs on anvil and the sample shop -->") {
		return page
	}
	config := "targets:\n  http: {base_url: '" + testenv.Listen(t, shop.New(false)) + "'}\n  auth: {bearer_token: " + shop.Token + "}\n"
	if err := os.WriteFile(filepath.Join(s.folder, "testdata", "certificate", "argus-config.yaml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	s.node = testenv.Anvil(t).URL
	return strings.ReplaceAll(page, "http://127.0.0.1:8545", s.node)
}

// needsNetwork lets a page with services of its own name no other address.
func (s *docShell) needsNetwork(command string) bool {
	if s.node != "" {
		return strings.Contains(strings.ReplaceAll(command, s.node, ""), "://") || strings.Contains(command, "argus ots ")
	}
	return goesOnline.MatchString(command)
}

func (s *docShell) check(t *testing.T, session []exchange) {
	// The separator ends each command's output, and hands its exit code on to an `echo $?`.
	const separator = "\x1e"
	script := "separate() { local code=$?; printf '" + separator + "'; return $code; }\n"
	for _, e := range session {
		if s.needsNetwork(e.command) {
			t.Errorf("mark the block with this command as not run, since it needs a network: %s", e.command)
			return
		}
		if assignment.MatchString(e.command) {
			s.env = append(s.env, strings.TrimSpace(e.command))
		}
		script += e.command + "separate\n"
	}
	bash := exec.CommandContext(t.Context(), "bash", "-c", script)
	bash.Dir, bash.Env = s.folder, s.env
	printed, err := bash.CombinedOutput()
	outputs := strings.Split(string(printed), separator)
	if len(session) == 0 || len(outputs) != len(session)+1 {
		t.Errorf("the block did not run to its end: %v\n%s%s", err, script, printed)
		return
	}
	for i, e := range session {
		if !e.matches(outputs[i]) {
			t.Errorf("$ %s--- prints\n%s--- and the page says\n%s", e.command, outputs[i], e.output)
		}
	}
}

func TestDocWildcards(t *testing.T) {
	for _, c := range []struct {
		page, output string
		matches      bool
	}{
		{"a … c\n", "a b c\n", true}, {"a … c\n", "a b\nb c\n", false}, {"a\n…\nd\n", "a\nb\nc\nd\n", true}, {"a\n…\n", "a\n", true},
		{"a.c\n", "abc\n", false}, {"a\n", "a\nb\n", false}, {"", "error\n", false}, {"", "", true},
	} {
		if (exchange{output: c.page}).matches(c.output) != c.matches {
			t.Errorf("%+v", c)
		}
	}
}
