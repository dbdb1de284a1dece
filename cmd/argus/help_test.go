package main

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/argus/argus/testdata/testenv"
)

var (
	commandList = regexp.MustCompile(`(?s)\nCOMMANDS:\n(.*?)\n(\n|\z)`)
	listedName  = regexp.MustCompile(`(?m)^ +([a-z][\w-]*)`)
	listedFlag  = regexp.MustCompile(`(?m)^ +(--[a-z][\w-]*)`)
	anyFlag     = regexp.MustCompile(`--[a-z][\w-]*`)
	examples    = regexp.MustCompile(`(?s)Examples:\n(.*?)\n\s*\n`)
)

// helpTexts maps each command that has no subcommands, as it is typed, to its help.
func helpTexts(t *testing.T, words ...string) map[string]string {
	help, err := exec.Command(testenv.Command(t, "argus"), append(slices.Clone(words), "--help")...).Output()
	if err != nil {
		t.Fatalf("%v: %v", words, err)
	}
	list := commandList.FindSubmatch(help)
	if list == nil || slices.Equal(words, []string{"completion"}) {
		return map[string]string{strings.Join(append([]string{"argus"}, words...), " "): string(help)}
	}
	texts := map[string]string{}
	for _, name := range listedName.FindAllSubmatch(list[1], -1) {
		if sub := string(name[1]); sub != "help" {
			maps.Copy(texts, helpTexts(t, append(slices.Clone(words), sub)...))
		}
	}
	return texts
}

func flagsOf(help string) (flags []string) {
	for _, match := range listedFlag.FindAllStringSubmatch(help, -1) {
		flags = append(flags, match[1])
	}
	return flags
}

func TestHelpHasExamplesThatUseRealFlags(t *testing.T) {
	t.Parallel()
	for command, help := range helpTexts(t) {
		if command == "argus version" || command == "argus completion" {
			continue
		}
		shown := examples.FindStringSubmatch(help)
		if shown == nil || !strings.Contains(shown[1], command) {
			t.Errorf("%s --help has no example of itself", command)
			continue
		}
		for _, use := range regexp.MustCompile(command+` [^|\n]*`).FindAllString(shown[1], -1) {
			for _, flag := range anyFlag.FindAllString(use, -1) {
				if !slices.Contains(flagsOf(help), flag) {
					t.Errorf("%s has no %s, which its example uses", command, flag)
				}
			}
		}
	}
}

func TestReferenceNamesEveryCommandAndFlag(t *testing.T) {
	t.Parallel()
	reference, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "cli.md"))
	if err != nil {
		t.Fatal(err)
	}
	texts := helpTexts(t)
	dropIn, err := exec.Command(testenv.Command(t, "argus-verify"), "--help").Output()
	if texts["argus-verify"] = string(dropIn); err != nil {
		t.Fatal(err)
	}
	var existing []string
	named := anyFlag.FindAllString(string(reference), -1)
	for command, help := range texts {
		if !strings.Contains(string(reference), "`"+command) {
			t.Errorf("docs/cli.md does not name %s", command)
		}
		for _, flag := range flagsOf(help) {
			if existing = append(existing, flag); !slices.Contains(named, flag) {
				t.Errorf("docs/cli.md does not name %s of %s", flag, command)
			}
		}
	}
	for _, flag := range named {
		if !slices.Contains(existing, flag) {
			t.Errorf("docs/cli.md names %s, which no command has", flag)
		}
	}
}
