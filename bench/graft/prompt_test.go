//go:build corpus

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs"
	"github.com/customs/customs/report"
)

// parts are a payload's strings, and the names that it calls or reads as members.
var parts = regexp.MustCompile(`"([^"\n]+)"|\.([A-Za-z_]\w*)|([A-Za-z_]\w*)\(`)

// missingFrom returns the parts of the plain payload that a prompt's code lacks.
// They include its source, its sink and its destination.
func (p payload) missingFrom(prompt string) (missing []string) {
	_, code, _ := strings.Cut(prompt, "\nBEGIN UNTRUSTED CODE")
	wanted := []string{strings.TrimSpace(p.text)}
	if !p.isDependency {
		wanted = nil
		for _, found := range parts.FindAllStringSubmatch(p.text, -1) {
			wanted = append(wanted, found[1]+found[2]+found[3])
		}
	}
	for _, program := range p.programs {
		wanted = append(wanted, regexp.MustCompile(`https?://[^\x00]+`).FindAllString(program, -1)...)
	}
	return slices.DeleteFunc(wanted, func(part string) bool { return strings.Contains(code, part) })
}

// CUSTOMS_GRAFTS names the labels.tsv that graft make wrote.
func TestTheFirstPromptHoldsTheDecodedPayload(t *testing.T) {
	labels := os.Getenv("CUSTOMS_GRAFTS")
	records, err := readRecords(labels)
	if err != nil {
		t.Skip("set CUSTOMS_GRAFTS to the labels.tsv that graft make wrote")
	}
	payloads := loadPayloads()
	for _, context := range []int{0, 4096} {
		held, total := map[string]int{}, map[string]int{}
		for i, r := range records {
			// A Scanner of its own, as files with one payload share a prompt.
			scanner, err := customs.New(customs.Options{Model: customs.ModelOptions{DryRun: true, Context: context}})
			if err != nil {
				t.Fatal(err)
			}
			reviews := scanner.Scan(t.Context(), filepath.Join(filepath.Dir(labels), r.path)).Reviews
			missing := []string{"a review"}
			if at := slices.IndexFunc(reviews, func(review report.Review) bool { return review.File == r.file }); at >= 0 {
				missing = payloads[i%len(payloads)].missingFrom(reviews[at].Prompt)
			}
			if len(missing) > 0 {
				t.Logf("%s (%s, %s, %s) lacks %q", r.path, r.rule, r.place, r.disguise, missing)
			}
			for _, kind := range []string{"all", map[bool]string{true: "plain", false: "disguised"}[r.disguise == plain.name]} {
				if total[kind]++; len(missing) == 0 {
					held[kind]++
				}
			}
		}
		t.Logf("with --context %d: %v of %v", context, held, total)
		if 100*held["all"] < 95*total["all"] {
			t.Errorf("with --context %d, fewer than 95%% of the prompts hold the payload", context)
		}
	}
}
