package scenario

import (
	"net/url"
	"strings"
	"testing"
	"time"
)

func TestTimeouts(t *testing.T) {
	for written, want := range map[string]time.Duration{
		"5s": 5 * time.Second, "250ms": 250 * time.Millisecond, "": defaultTimeout, "1m": defaultTimeout,
		"1.5s": defaultTimeout, "0s": defaultTimeout, "99999999999999999999s": defaultTimeout,
	} {
		if got := Parse("## TIMEOUT\n" + written + "\n").timeout; got != want {
			t.Errorf("%q is %s, want %s", written, got, want)
		}
	}
}

func TestOrigins(t *testing.T) {
	for baseURL, want := range map[string]string{
		"http://shop.example/api": "http://shop.example:8080", "https://u:p@shop.example?x": "https://shop.example",
		"http://[::1]": "http://[::1]:8080", "http://shop.example:80": "http://shop.example:80",
		"shop.example:80": "", "ftp://shop.example": "", "": "",
	} {
		if got, err := originOf(baseURL); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q, %v; want %q", baseURL, got, err, want)
		}
	}
}

func TestDefects(t *testing.T) {
	for expect, want := range map[string]string{
		"- status=200":                      "",
		"- status 200":                      "no \"- status=NNN\"",
		"- status=200\n- body matches (":    "RE2",
		"- status=200\n- body has no error": "not a check",
		"- status=429\n- body has no error": "",
		"## LOAD\nusers: 5":                 "",
	} {
		if got := Parse(text("", "GET ~/~", expect)).Defect(); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%q: defect %q, want %q", expect, got, want)
		}
	}
}

// FuzzScenario builds the request of any text, without sending it. The text must
// not choose the host, read the environment, or depend on its line ends.
func FuzzScenario(f *testing.F) {
	f.Add(text("", "POST ~${URL}/a?${cid}~\nX-A: ${SECRET}\n~~~json\n${SECRET}\n~~~", "- status=201\n- body has a.0 matching ^x"), `{"a":["x"]}`)
	f.Add(text("- **ID**: ${SECRET}", "GET ~@b.example://c.example~\nHost: d.example", "- status=200\n- body has a equals 1"), `{"a":1e999}`)
	config, err := ParseConfig([]byte("targets: {http: {base_url: 'https://a.example'}}"))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text, body string) {
		runner := Runner{Config: config, Environment: func(name string) (string, bool) {
			t.Fatalf("the scenario read $%s", name)
			return "", false
		}}
		s, windows := Parse(text), Parse(strings.ReplaceAll(text, "\n", "\r\n"))
		if s.id != windows.id || s.Defect() != windows.Defect() || s.timeout != windows.timeout {
			t.Errorf("CRLF changes %+v to %+v", s, windows)
		}
		id := newCorrelationID("run", s.id)
		if outcome, _ := runner.judge(s, id, []response{{999, []byte(body)}}, nil); outcome != Failed {
			t.Errorf("a status that no scenario can expect gives %s", outcome)
		}
		request, err := runner.newRequest(s, id)
		if err != nil {
			return
		}
		if address, err := url.Parse(request.url); err == nil && (address.Host != "a.example" || address.User != nil) {
			t.Errorf("the request goes to %s", request.url)
		}
	})
}
