package evidence

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/rules"
)

// siteOf returns the place of the word SINK in a source.
func siteOf(source string) effect.Site {
	start := uint32(strings.Index(source, "SINK"))
	return effect.Site{Unit: &effect.Unit{File: "a.py", Source: source}, Span: ir.Span{Start: start, End: start + 4}}
}

func TestLocationsCountLinesAndCharacters(t *testing.T) {
	for source, want := range map[string][2]int{
		"SINK":                               {1, 1},
		"a\n\nSINK\n":                        {3, 1},
		"a\r\n  SINK\r\n":                    {2, 3},
		"a\rb\r SINK":                        {3, 2},
		"a\né漢 SINK":                         {2, 4},
		strings.Repeat(" ", 70_000) + "SINK": {1, 70_001},
	} {
		at := locator{}.locate(siteOf(source))
		if [2]int{at.Line, at.Column} != want || source[at.Offset:at.Offset+at.Length] != "SINK" {
			t.Errorf("%.20q: got %+v, want %v", source, at, want)
		}
	}
}

func TestAStepShowsItsLineOrAWindowOfIt(t *testing.T) {
	if step := (locator{}).step(siteOf("a\r\nx = SINK()\r\nb"), ""); step.Code != "x = SINK()" {
		t.Errorf("a short line is shown as %q", step.Code)
	}
	padding := strings.Repeat("漢", 500)
	step := locator{}.step(siteOf(padding+"SINK"+padding), "")
	if !strings.HasPrefix(step.Code, "…漢") || !strings.HasSuffix(step.Code, "漢…") || utf8.RuneCountInString(step.Code) > windowWidth {
		t.Errorf("a long line is shown as %q", step.Code)
	}
	if marked := string([]rune(step.Code)[step.CodeColumn-1:]); !strings.HasPrefix(marked, "SINK") {
		t.Errorf("the column points at %q", marked)
	}
}

func sending(source, address string) rules.Match {
	return rules.Match{
		Rule:   &rules.Rule{ID: "a/b"},
		Effect: &effect.Effect{Operation: catalog.NetSend, Site: siteOf(source), Target: effect.Operand{Text: address}},
	}
}

func TestFingerprintsSurviveMovedLines(t *testing.T) {
	original := fingerprint(sending("SINK", "https://a.example/1"))
	if fingerprint(sending("import os\n\n  SINK", "https://a.example/2")) != original {
		t.Error("a moved line changed the fingerprint")
	}
	if fingerprint(sending("SINK", "https://b.example/1")) == original {
		t.Error("another host has the same fingerprint")
	}
}

func TestARequestThatCarriesNoSecretIsNotCalledASend(t *testing.T) {
	if got := EffectLabel(sending("SINK", "https://a.example/").Effect); got != "contacts a.example" {
		t.Errorf("the label is %q", got)
	}
}

func TestStepsAtOnePlaceTellTheWholeFlow(t *testing.T) {
	match := sending("SINK", "https://a.example/")
	site := match.Effect.Site
	match.Effect.Calls = []effect.Step{{Site: site, Verb: "calls", Name: "system"}}
	match.Origins = []*effect.Origin{{Labels: catalog.HostName, Site: site}}
	if trace := finding(locator{}, match).Trace; len(trace) != 1 || trace[0].Label != "reads the host name, then contacts a.example" {
		t.Errorf("the trace is %+v", trace)
	}
}
