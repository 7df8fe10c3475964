package catalog

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestBadDataIsRejected(t *testing.T) {
	for content, want := range map[string]string{
		"os.{a,b}: {}\nos.b: {}":       "line 2: os.b is defined twice",
		"a: {effect: net.post}":        `line 1: unknown effect "net.post"`,
		"a: {}\nb: {labels: env.some}": `line 2: unknown label "env.some"`,
		"a: {returns: <b>}":            "a refers to <b>, which is not defined",
	} {
		if _, err := parseTree([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func TestClassesCanMatchFoldedText(t *testing.T) {
	for _, class := range classes() {
		if _, err := regexp.Compile(class.Pattern); err != nil {
			t.Errorf("%s: %v", class.name, err)
		}
		for _, word := range slices.Concat(class.Hosts, class.Equals, class.Endings, class.Contains, class.Except) {
			if NewText(word).Folded != word {
				t.Errorf("%s: %q is not in lower case with forward slashes", class.name, word)
			}
		}
	}
}

func TestHostOf(t *testing.T) {
	for address, want := range map[string]string{
		"https://a.example/path?q=b.example": "a.example",
		"a.example:8080/path":                "a.example",
		"https://a.example:x@b.example/":     "b.example",
		"https://a.example#@b.example/":      "a.example",
		"http://[2001:db8::1]:80/":           "2001:db8::1",
		"203.0.113.9:4444":                   "203.0.113.9",
		"….….a.example":                      "a.example",
		"https://a.example…":                 "a.example",
		"http://localhost:8000":              "localhost",
		"https://…/v1.2":                     "",
		"https://….example/":                 "",
		"/a/file.txt":                        "",
		"not an address.":                    "",
		"":                                   "",
	} {
		if got := hostOf(address); got != want {
			t.Errorf("hostOf(%q) = %q, want %q", address, got, want)
		}
	}
}

func TestHostsMatchWholeLabels(t *testing.T) {
	class := Class{Hosts: Words{"a.example"}}
	for address, want := range map[string]bool{
		"HTTPS://A.EXAMPLE": true, "b.a.example": true,
		"ba.example": false, "a.example.invalid": false, "https://b.invalid/a.example": false,
	} {
		if got := class.Holds(NewText(address)); got != want {
			t.Errorf("Holds(%q) = %v", address, got)
		}
	}
}

func TestLabelNamesKeepInStepWithLabels(t *testing.T) {
	for name, want := range map[string]Labels{"env.all": EnvAll, "host": Host, "network": Network, "overridable": Overridable, "net": 0} {
		if got := LabelsNamed(name); got != want {
			t.Errorf("LabelsNamed(%q) = %b, want %b", name, got, want)
		}
	}
}
