package eval

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/report"
)

func TestReadLabels(t *testing.T) {
	for name, text := range map[string]string{
		"tabs":        "path\tecosystem\tlabel\tgroup\nd/a.whl\tpypi\tbenign\tg\n",
		"spreadsheet": "\ufeffsep=;\r\nCorpus;;\r\nGroup;Label;Path;Ecosystem;Note\r\n;;;\r\ng; Benign ;\"d/a.whl\";PyPI;\"x\r\ny\"\r\n",
		"stray quote": "path,ecosystem,label,group,note\n# \"a\nd/a.whl,pypi,benign,g,\"5 inch\npath,ecosystem,label,group\n",
		"backslashes": "path\tecosystem\tlabel\tgroup\nd\\a.whl\tpypi\tbenign\tg",
	} {
		samples, err := ReadLabels(strings.NewReader(text), "corpus")
		if err != nil || len(samples) != 1 {
			t.Errorf("%s: %v, %v", name, samples, err)
		} else if s := samples[0]; s.Target != filepath.Join("corpus", "d", "a.whl") || s.Ecosystem != report.PyPI || s.Label != Benign || s.Group != "g" {
			t.Errorf("%s: %+v", name, s)
		}
	}
}

func TestReadLabelsNamesTheFault(t *testing.T) {
	const header = "path\tecosystem\tlabel\n"
	for text, want := range map[string]string{
		"":                                          "no header",
		"PK\x03\x04\x00\x00 a workbook":             "save it as tab-separated text",
		"\npath\tlabel\n":                           `line 2: the header has no "ecosystem" column`,
		"path\tecosystem\tlabel\tlabel":             `line 1: two columns are named "label"`,
		header + "\na\tcargo\tbenign":               `line 3: the ecosystem is "cargo"`,
		header + "a\tnpm\tbad":                      `line 2: the label is "bad"`,
		header + "\tnpm\tbenign":                    "line 2: the path is empty",
		header + "a npm benign":                     `line 2: "a npm benign" has no ecosystem or label`,
		header + "a\tnpm\tbenign\n./a\tnpm\tbenign": `line 3: "./a" is already on line 2`,
	} {
		if _, err := ReadLabels(strings.NewReader(text), "."); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestWilson(t *testing.T) {
	for _, c := range []struct {
		count, total int
		low, high    float64
	}{{81, 263, 0.2553, 0.3662}, {0, 20, 0, 0.1611}, {1, 29, 0.0061, 0.1718}} {
		if got := wilson(c.count, c.total); math.Abs(got.Low-c.low) > 1e-4 || math.Abs(got.High-c.high) > 1e-4 {
			t.Errorf("%d of %d: %+v", c.count, c.total, got)
		}
	}
}

func TestMeasureCountsAllAndNamesOnlyTheTuningSet(t *testing.T) {
	var samples []Sample
	var reports []*report.Report
	verdicts := []report.Verdict{report.Clean, report.Incomplete, report.Suspicious, report.Malicious}
	for i := range 600 {
		label, verdict := []Label{Malicious, Benign}[i/300], verdicts[i%4]
		samples = append(samples, Sample{Path: fmt.Sprintf("p%d.zip", i), Ecosystem: report.PyPI, Label: label, Group: "g"})
		reports = append(reports, &report.Report{Verdict: verdict, Complete: verdict != report.Incomplete, Artifacts: []report.Artifact{{UnpackedBytes: 10}}})
	}
	result := Measure(samples, slices.Values(reports))
	if row := result.All[0]; len(result.All) != 4 || row.Label != Malicious || row.Packages != 300 ||
		row.Flagged.Share != 0.5 || row.Malicious.Count != 75 || row.Incomplete.Count != 75 || result.Speed.UnpackedBytes != 6000 {
		t.Errorf("got %+v, %+v", result.All, result.Speed)
	}
	if n := result.HeldOut[0].Packages; n < 80 || n > 120 || n+result.Tuning[0].Packages != 300 {
		t.Errorf("%d of 300 are held out", n)
	}
	var text strings.Builder
	if err := result.WriteText(&text, render.Style{}); err != nil {
		t.Fatal(err)
	}
	for i, s := range samples {
		right := s.Label == Benign && reports[i].Verdict == report.Clean || s.Label == Malicious && reports[i].Verdict == report.Malicious
		if named := strings.Contains(text.String(), s.Path); named != (!right && !s.HeldOut()) {
			t.Errorf("%+v, %s: named is %v", s, reports[i].Verdict, named)
		}
	}
}
