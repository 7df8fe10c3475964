package main

import (
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/eval"
	"github.com/customs/customs/internal/model"
	"github.com/customs/customs/report"
)

// kinds names the weaknesses that a request's data can be followed to. The rest are counted together.
var kinds = map[string]string{
	"22": "path traversal", "23": "path traversal", "26": "path traversal", "77": "command injection", "78": "command injection",
	"94": "code injection", "95": "code injection", "502": "deserialisation",
	"79": "cross-site scripting", "400": "resource exhaustion", "471": "prototype pollution", "1321": "prototype pollution", "818": "download without TLS",
}

var weakness = regexp.MustCompile(`CWE-(\d*)`)

// A tally counts, under the name of each measure, the packages that it applies to and those of which it holds.
type tally struct {
	noPayload map[string]bool
	// flaws are by the name of a package's folder.
	flaws        map[string]string
	total, holds map[string]int
	promptTokens []int
	listsMisses  bool
	misses       []string
}

func newTally(noPayload, manifest string) (*tally, error) {
	t := &tally{noPayload: map[string]bool{}, flaws: map[string]string{}, total: map[string]int{}, holds: map[string]int{}}
	if err := eachRow(noPayload, func(first, _ string) { t.noPayload[first] = true }); err != nil {
		return nil, err
	}
	return t, eachRow(manifest, func(first, rest string) {
		if found := weakness.FindStringSubmatch(rest); found != nil {
			if t.flaws[first] = kinds[found[1]]; t.flaws[first] == "" {
				t.flaws[first] = "other"
			}
		}
	})
}

func eachRow(file string, visit func(first, rest string)) error {
	if file == "" {
		return nil
	}
	text, err := os.ReadFile(file)
	for row := range strings.Lines(string(text)) {
		first, rest, _ := strings.Cut(strings.TrimSpace(row), "\t")
		visit(first, rest)
	}
	return err
}

func (t *tally) count(measure string, holds bool) {
	if t.total[measure]++; holds {
		t.holds[measure]++
	}
}

func (t *tally) add(sample eval.Sample, r *report.Report) {
	sent, part := len(r.Reviews) > 0, map[bool]string{false: ", tuning set", true: ", set aside"}[sample.HeldOut()]
	for _, review := range r.Reviews {
		if review.Prompt != "" {
			t.promptTokens = append(t.promptTokens, model.Tokens(review.Prompt))
		}
	}
	if sample.Label != eval.Benign {
		if t.noPayload[sample.Path] {
			return
		}
		caught := sent || r.Verdict == report.Malicious
		t.count("malware with a payload is malicious or sent", caught)
		t.count("malware with a payload is malicious or sent"+part, caught)
		if !caught && t.listsMisses {
			t.misses = append(t.misses, "missed "+sample.Path+"\n")
		}
		return
	}
	for _, which := range []string{"", part, ", " + string(sample.Ecosystem), ", group " + sample.Group} {
		t.count("honest package is sent"+which, sent)
	}
	isRisky := r.Scores.SecurityRisk >= report.SuspiciousFrom
	if flaw := t.flaws[path.Base(path.Dir(sample.Path))]; flaw != "" {
		t.count("risk is 0.5 or more, vulnerable to "+flaw, isRisky)
		t.count("a flaw is found, vulnerable to "+flaw, slices.ContainsFunc(r.Findings, report.Finding.IsFlaw))
	} else if sample.Group == "popular" {
		t.count("risk is 0.5 or more, popular on "+string(sample.Ecosystem), isRisky)
		t.count("a flaw is found, popular on "+string(sample.Ecosystem), slices.ContainsFunc(r.Findings, report.Finding.IsFlaw))
	}
}

func (t *tally) String() string {
	var out strings.Builder
	out.WriteString(strings.Join(t.misses, ""))
	for _, measure := range slices.Sorted(maps.Keys(t.total)) {
		holds, total := t.holds[measure], t.total[measure]
		fmt.Fprintf(&out, "%5d of %5d  %6.2f%%  %s\n", holds, total, 100*float64(holds)/float64(total), measure)
	}
	if sizes := slices.Sorted(slices.Values(t.promptTokens)); len(sizes) > 0 {
		fmt.Fprintf(&out, "%d first prompts, in estimated tokens: median %d, most %d\n", len(sizes), sizes[len(sizes)/2], sizes[len(sizes)-1])
	}
	return out.String()
}
