package server_test

import (
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

var (
	stepLink  = regexp.MustCompile(`<a class="step"(?: href="([^"]*)")?>`)
	targetRow = regexp.MustCompile(`<tr id="here"[^>]*><td class="n" data-line="(\d+)">[^<]*</td><td><code>(.*?)</code>`)
	anyTag    = regexp.MustCompile(`<[^>]*>`)
	firstWord = regexp.MustCompile(`^[\w"'(\[{$]{1,12}`)
)

func textOf(markup string) string { return html.UnescapeString(anyTag.ReplaceAllString(markup, "")) }

// followSteps follows the link of each step on a scan's page, and returns how many steps there are and what is wrong.
func (s *site) followSteps(scan store.Scan) (count int, faults []string) {
	steps := map[report.Location]report.Step{}
	for _, f := range s.report(scan).Findings {
		for _, step := range f.Trace {
			at := report.Location{File: step.File, Layer: step.Layer, Line: step.Line, Column: step.Column}
			if count++; at.Layer != 0 {
				at.File = ""
			}
			steps[at] = step
		}
	}
	links := stepLink.FindAllStringSubmatch(s.expect(s.get(fmt.Sprint("/scans/", scan.ID)), http.StatusOK).body, -1)
	if len(links) != count {
		faults = append(faults, fmt.Sprintf("the page shows %d of %d steps", len(links), count))
	}
	followed, shown := map[string]bool{}, map[report.Location]bool{}
	for _, link := range links {
		address, _, _ := strings.Cut(html.UnescapeString(link[1]), "#")
		if followed[address] {
			continue
		}
		followed[address] = true
		q := must(url.Parse(address)).Query()
		number := func(name string) int { n, _ := strconv.Atoi(q.Get(name)); return n }
		at := report.Location{File: q.Get("file"), Layer: number("layer"), Line: number("line"), Column: number("column")}
		shown[at] = address != "" && shows(s.get(address), steps[at])
	}
	for at := range steps {
		if !shown[at] {
			faults = append(faults, fmt.Sprintf("%+v is not shown", at))
		}
	}
	return count, faults
}

// shows reports whether a page points at a step's line, with the step's code marked. A step without a line stands for its whole file.
func shows(page answer, step report.Step) bool {
	if page.status != http.StatusOK || step.Line == 0 {
		return page.status == http.StatusOK && strings.Contains(page.body, `data-line="1"`)
	}
	row, code := targetRow.FindStringSubmatch(page.body), []rune(step.Code)
	if row == nil || row[1] != strconv.Itoa(step.Line) {
		return false
	}
	word, text := firstWord.FindString(string(code[min(step.CodeColumn-1, len(code)):])), escape.Refang(textOf(row[2]))
	for length := len(word); length > 0; length-- {
		// A long line is broken, and the word may be too.
		if length == len(word) && strings.Contains(text, word) || strings.HasSuffix(strings.ReplaceAll(text, "hxx", "htt"), word[:length]) {
			return strings.Contains(row[2], "<mark")
		}
	}
	return word == ""
}

func wrapped(code string) string {
	return fmt.Sprintf("eval(Buffer.from(%q, \"base64\").toString());\n", base64.StdEncoding.EncodeToString([]byte(code)))
}

// padding is longer than a page of the source browser, and than a layer in an ordinary report.
var padding = strings.Repeat("// This line is here to push the harm out of sight.\n", 2000)

func withScript(name, version, script string) registrytest.Package {
	p := stealer(name, version)
	p.Files["setup.js"] = script
	return p
}

func TestEachStepLinksToItsLine(t *testing.T) {
	t.Parallel()
	s := newSite(t, "").start()
	deep := leak
	for range 24 {
		deep = wrapped(deep)
	}
	wide := "\xff\xfe"
	for _, unit := range utf16.Encode([]rune(leak)) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	for name, script := range map[string]string{
		"padded": wrapped(wrapped(padding + leak)), "deep": deep, "wide": wide, "carriage": strings.ReplaceAll(leak, "\n", "\r"),
		"minified": strings.Repeat("function é(a){return a+1};", 3000) + strings.ReplaceAll(leak, "\n", ""),
	} {
		s.registry.AddNPM(withScript(name, "1.0.0", script))
	}
	// The harm of a release can be in several of its files.
	s.registry.AddSdist(registrytest.Package{Name: "both", Version: "1.0", Files: map[string]string{"setup.py": "# coding: latin-1\nx = '\xe9\xe9'; " + pythonLeak}})
	s.registry.AddWheel(registrytest.Package{Name: "both", Version: "1.0", Files: map[string]string{"both.py": "\n\n" + pythonLeak}})
	scans := s.scan("npm:padded", "npm:deep", "npm:wide", "npm:carriage", "npm:minified", "pypi:both")
	for _, scan := range scans {
		s.awaitArchive(scan)
		if steps, faults := s.followSteps(scan); steps == 0 || faults != nil {
			t.Errorf("%s has %d steps: %q", scan.Target(), steps, faults)
		}
	}
	for _, layer := range s.report(scans[0]).Layers {
		if !layer.Truncated {
			t.Errorf("the JSON report has all %d bytes of layer %d", len(layer.Text), layer.ID)
		}
	}
	s.expect(s.get(pathOf(scans[0], "/report?format=html")), http.StatusOK, `href="#report-0-layer-2-line-2004"`, `id="report-0-layer-2-line-2004">request.end(`)
}
