package render

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs/report"
)

func matchesOf(pattern, page string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		found = append(found, strings.Join(match[1:], ""))
	}
	return found
}

func TestHTMLShowsLayersWholeAndInnermostFirst(t *testing.T) {
	const depth, lines = 12, 3000
	sink := report.Location{File: "a.js", Layer: depth, Line: lines + 1}
	r := &report.Report{Verdict: report.Malicious, Findings: []report.Finding{{Location: sink, Trace: []report.Step{{Location: sink, Code: "harm()"}}}}}
	for id := 1; id <= depth; id++ {
		r.Layers = append(r.Layers, report.Layer{ID: id, Location: report.Location{File: "a.js", Layer: id - 1, Line: 1}, Text: strings.Repeat("filler\n", lines) + "harm()"})
	}
	page := rendered(t, "html", Style{}, r)
	if order := matchesOf(`<summary>Layer (\d+)`, page); len(order) != depth || order[0] != "12" || strings.Count(page, "harm()</li>") != depth {
		t.Errorf("the layers are %v, and %d are whole", order, strings.Count(page, "harm()</li>"))
	}
	links, anchors := matchesOf(`href="#([^"]*)"`, page), matchesOf(`id="([^"]*)"`, page)
	if !slices.Contains(links, "report-0-layer-12-line-3001") || slices.ContainsFunc(links, func(link string) bool { return !slices.Contains(anchors, link) }) {
		t.Errorf("the links are %v, and the anchors %v", links, anchors)
	}
}

func TestHTMLFoldsTheCleanAndTheRepeated(t *testing.T) {
	twice := []report.Finding{{Rule: "a/b"}, {Rule: "c/d"}, {Rule: "a/b"}}
	page := rendered(t, "html", Style{},
		&report.Report{Target: "honest", Verdict: report.Clean},
		&report.Report{Target: "odd", Verdict: report.Suspicious, Summary: "It is odd."},
		&report.Report{Target: "thief", Verdict: report.Malicious, Summary: "It steals.", Findings: twice},
		&report.Report{Target: "copy", Verdict: report.Malicious, Summary: "It steals."})
	got := matchesOf(`class="report"( open)?>.*?<code(>\w+)`, page)
	if want := []string{" open>thief", ">copy", " open>odd", ">honest"}; !slices.Equal(got, want) || !strings.Contains(page, "1 more of this rule") {
		t.Errorf("the reports are %q", got)
	}
	if got := matchesOf(`href="#report-\d">([^<]*)`, page); !slices.Equal(got, []string{"malicious: thief", "suspicious: odd"}) {
		t.Errorf("the index is %q", got)
	}
}

func TestHTMLAddsUpTheReasons(t *testing.T) {
	r := &report.Report{Reasons: []report.Reason{{ID: "a/b", Text: "Sends <secrets>", Weight: 2.5}, {ID: "api", Text: "Only when called", Weight: -1}}}
	got := matchesOf(`<tr><td>([^<]*)</td><td(>[^<]*) <`, rendered(t, "html", Style{}, r))
	if want := []string{"&#43;2.50>Sends &lt;secrets&gt;", "-1.00>Only when called", "&#43;1.50>In all"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
