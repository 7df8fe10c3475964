package render

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/net/html"

	"github.com/customs/customs/internal/testtool"
	"github.com/customs/customs/report"
)

// audited returns the samples as the packages of a project.
func audited() []*report.Report {
	reports := samples()
	for i, r := range reports {
		r.Complete = r.Verdict != report.Incomplete
		r.Project = &report.Project{Uses: []report.Use{{File: "my app/uv.lock", Line: 10 * (i + 1), Workspace: "api", Chain: []string{"outer@2.0", r.Target}}}}
	}
	reports[2].Findings[0].Scores = reports[2].Scores
	reports[2].Project.Lift = "[[exception]]\npackage = \"pypi:demo@1.0\"\nreason = \"\"\n"
	reports[3].Project.Excused = true
	reports[3].Project.Exceptions = []report.Exception{{Reason: "only test data", File: "customs.toml", Line: 3}}
	return append(reports, &report.Report{
		Target: "package.json", Verdict: report.Clean, Complete: true, Project: &report.Project{Uses: []report.Use{{File: "package.json"}}},
		Gaps: []report.Gap{{Cause: report.Unlocked, File: "package.json", Detail: "the rest went unchecked"}},
	})
}

// saying returns a report that has text wherever a package could put some.
func saying(text string) *report.Report {
	at := report.Location{File: text, Artifact: text, Line: 1, Length: 5}
	f := report.Finding{Rule: "a/b", Message: text, Location: at, Trace: []report.Step{{Location: at, Label: text, Code: text, CodeColumn: 3}}}
	opinion := report.Assessment{Model: text, Viewpoint: text, Analysis: strings.ReplaceAll(text, "\n", " "), Citations: report.Citations{
		Struck: []report.Quote{{Quote: strings.ReplaceAll(text, "\n", " ")}},
	}}
	return &report.Report{
		Panel: &report.Panel{Model: text, Calibration: text},
		Reviews: []report.Review{{
			File: text, Reason: text, Notes: []string{text}, Reports: []report.Assessment{opinion}, Final: &opinion,
			Critiques: []report.Critique{{Model: text, Review: "## " + opinion.Analysis + "\n\n- " + opinion.Analysis}},
		}},
		Target: text, Verdict: report.Malicious, Summary: text, Package: report.Package{Name: text, Version: text},
		Findings: []report.Finding{f}, Recommendations: []string{text}, Signals: []report.Signal{{Detail: text}},
		Indicators: []report.Indicator{{Kind: "path", Value: text}}, Gaps: []report.Gap{{File: text, Detail: text, Blocking: true}},
		Layers: []report.Layer{{Location: at, Text: text}},
		Change: &report.Change{Target: text, Added: report.Behaviour{Dependencies: []report.Dependency{{Name: text, Spec: text}}}},
		Project: &report.Project{
			Uses: []report.Use{{File: text, Workspace: text, Chain: []string{text, text}}}, Lift: text,
			History: []report.Commit{{Action: "added", Subject: text}}, Exceptions: []report.Exception{{Reason: text}},
		},
	}
}

const markup = "</style></pre></details><script>x()</script>\"><img src=x onerror=x()>\n```\n# @someone #1 [link](//x.invalid) ![i](x) `` https://x.invalid/"

func TestProjectFormats(t *testing.T) {
	for format, path := range map[string]string{"text": "testdata/project.txt", "markdown": "testdata/project.md"} {
		got := rendered(t, format, Style{}, audited()...)
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path); err != nil || got != string(want) {
			t.Errorf("differs from %s (%v); run with -update if this is right:\n%s", path, err, got)
		}
	}
}

// sarifSchemaOf takes the OASIS schema from the source of go-sarif, whose own
// Validate checks its encoding of a log, and not the bytes that were written.
func sarifSchemaOf(t *testing.T) *jsonschema.Schema {
	folder, err := exec.Command(testtool.Require(t, "go"), "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(folder)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(source), "`")
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text[:strings.LastIndex(text, "`")]))
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err = cmp.Or(err, compiler.AddResource(sarifSchema, document)); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile(sarifSchema)
}

func validSARIF(t *testing.T, schema *jsonschema.Schema, text string) *sarif.Run {
	t.Helper()
	var log sarif.Report
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err = cmp.Or(err, schema.Validate(value), json.Unmarshal([]byte(text), &log)); err != nil {
		t.Fatal(err)
	}
	return log.Runs[0]
}

func TestSARIF(t *testing.T) {
	schema := sarifSchemaOf(t)
	validSARIF(t, schema, rendered(t, "sarif", Style{}))
	validSARIF(t, schema, rendered(t, "sarif", Style{}, samples()...))
	for _, result := range validSARIF(t, schema, rendered(t, "sarif", Style{}, saying(markup))).Results {
		if text := *result.Message.Text; strings.Contains(text, "](") || strings.Contains(text, "https:") {
			t.Errorf("a link in %s", text)
		}
	}
	results := validSARIF(t, schema, rendered(t, "sarif", Style{}, audited()...)).Results
	if len(results) != 3 {
		t.Fatalf("%d results", len(results))
	}
	at := results[0].Locations[0].PhysicalLocation
	if *at.ArtifactLocation.URI != "my%20app/uv.lock" || *at.Region.StartLine != 30 || results[0].Level != "error" || len(results[0].CodeFlows[0].ThreadFlows[0].Locations) != 3 {
		t.Errorf("the finding is at %s:%d: %+v", *at.ArtifactLocation.URI, *at.Region.StartLine, results[0])
	}
	if *results[1].RuleID != "exception/excused" || results[1].Level != "note" || len(results[1].Suppressions) != 1 || results[2].Level != "note" {
		t.Errorf("the gaps are %+v and %+v", results[1], results[2])
	}
}

// elementsOf returns the tags and attribute names of a page, in order.
func elementsOf(t *testing.T, page string) (elements []string) {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	for n := range root.Descendants() {
		if n.Type == html.ElementNode {
			elements = append(elements, n.Data)
		}
		for _, attribute := range n.Attr {
			elements = append(elements, attribute.Key+"=")
		}
	}
	return elements
}

func TestHTMLKeepsTextAsText(t *testing.T) {
	page := rendered(t, "html", Style{}, saying(markup))
	got := elementsOf(t, page)
	if want := elementsOf(t, rendered(t, "html", Style{}, saying("harmless\nwords on as\nmany lines"))); !slices.Equal(got, want) {
		t.Errorf("package text changed the page's elements:\n%v\n%v", got, want)
	}
	if slices.Contains(got, "src=") || slices.Contains(got, "link") || slices.Contains(got, "script") || strings.Contains(page, "url(") {
		t.Error("the page needs another file, or runs a script")
	}
	r := samples()[2]
	if drawn, err := FindingsHTML(r, func(report.Location) string { return "" }); err != nil || !strings.Contains(string(drawn), "data=dict(<mark>os.environ</mark>)") {
		t.Errorf("%v\n%s", err, drawn)
	}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	own := regexp.MustCompile(`^(#+ |<details( open)?><summary>[\w ,.]+</summary>$|</details>$|<sub>[\w .]+</sub>$)|\\[@#]&#8203;|&#\d+;|\\.`)
	fence := ""
	for line := range strings.Lines(rendered(t, "markdown", Style{}, saying(markup))) {
		line = strings.TrimSuffix(line, "\n")
		switch ticks := line[:len(line)-len(strings.TrimLeft(line, "`"))]; {
		case fence != "":
			if len(ticks) >= len(fence) {
				fence = ""
			}
		case len(ticks) >= 3:
			fence = ticks
		case strings.HasPrefix(line, "### "):
			if !strings.HasPrefix(line, "### malicious: ```` ") || !strings.HasSuffix(line, " ````") {
				t.Errorf("the target is not one code span: %s", line)
			}
		case strings.ContainsAny(own.ReplaceAllString(line, ""), "<>[]`@#") || strings.Contains(line, "https:"):
			t.Errorf("markup in %s", line)
		}
	}
	if fence != "" {
		t.Error("a code block is left open")
	}
}

func TestMarkdownFitsInAComment(t *testing.T) {
	reports := append(slices.Repeat([]*report.Report{audited()[3]}, 2000), audited()[2])
	if got := rendered(t, "markdown", Style{}, reports...); len(got) > 65536 || !strings.Contains(got, "### malicious") || !strings.Contains(got, "more reports") {
		t.Errorf("%d bytes, starting\n%.500s", len(got), got)
	}
}

func TestReviewsCrowdNoReportOutOfAComment(t *testing.T) {
	long := saying("words")
	long.Reviews[0].Critiques[0].Review = strings.Repeat("- a point\n", 4000)
	got := rendered(t, "markdown", Style{}, long, long, long)
	if len(got) > 65536 || strings.Count(got, "### malicious") != 3 || strings.Count(got, "#### Critique") != 1 || strings.Count(got, "do not fit here") != 2 {
		t.Errorf("%d bytes, starting\n%.500s", len(got), got)
	}
}

func TestQuotesInMarkdownStayCode(t *testing.T) {
	for line, want := range map[string]string{
		"at `a_b(<c>)` and `@d`, @e": "at `a_b(<c>)` and `@d`, \\@&#8203;e",
		"open `<b>":                  "open \\`&#60;b&#62;",
		"``<b>`` `":                  "\\`\\`&#60;b&#62;\\`\\` \\`",
	} {
		if got := markdownWithCode(line); got != want {
			t.Errorf("%s: got %s", line, got)
		}
	}
}

func TestAPackageThatAModelClearedIsShown(t *testing.T) {
	r := audited()[0]
	r.Panel, r.Reviews = &report.Panel{Model: "m"}, []report.Review{{File: "a.py", Outcome: report.Cleared}}
	for _, format := range []string{"text", "markdown", "html"} {
		if got := rendered(t, format, Style{}, r); r.Verdict != report.Clean || !strings.Contains(got, "a.py: cleared") {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}

func TestTextGivesTheCauseOfAnIncompleteReportOnce(t *testing.T) {
	r := &report.Report{Verdict: report.Incomplete, Summary: "Not fully judged: it is cut short", Gaps: []report.Gap{{Blocking: true, Detail: "it is cut short"}}}
	if got := rendered(t, "text", Style{}, r); strings.Count(got, "it is cut short") != 1 {
		t.Error(got)
	}
}
