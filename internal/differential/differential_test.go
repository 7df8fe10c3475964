package differential

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/customs/customs"
	"github.com/customs/customs/report"
)

const (
	// leastBlocked is the percentage of leaking programs that must be malicious.
	leastBlocked = 99
	// mostShown is the number of failing programs whose source is printed.
	mostShown = 5
)

// A result holds the verdicts on a program and on its twin.
type result struct {
	program
	leak, twin report.Verdict
}

func (r result) failed() bool { return r.leak != report.Malicious || r.twin == report.Malicious }

func TestScanAgreesWithTheRuntime(t *testing.T) {
	for _, l := range languages {
		t.Run(l.name, func(t *testing.T) {
			g := l.grammar(t)
			count, seed := setting(t, "CUSTOMS_TEST_PROGRAMS", len(g.constructs)), setting(t, "CUSTOMS_TEST_SEED", 1)
			singles := l.compare(t, g.singles())
			composed := l.compare(t, g.compose(count, uint64(seed)))
			all := slices.Concat(singles, composed)
			blocked := countOf(composed, func(r result) bool { return r.leak == report.Malicious })
			clean := countOf(all, func(r result) bool { return r.leak == report.Clean })
			accused := countOf(all, func(r result) bool { return r.twin == report.Malicious })
			t.Logf("%d constructs, seed %d: %d of %d composed leaks are malicious; with each construct alone, %d leaks are clean and %d twins malicious",
				len(g.constructs), seed, blocked, count, clean, accused)
			if blocked*100 < count*leastBlocked || clean > 0 || accused > 0 {
				t.Errorf("want %d%% of leaks malicious, none clean, and no twin malicious\n%s", leastBlocked, l.explain(singles, composed))
			}
		})
	}
}

// compare runs and scans each program and its twin. One that does not do in
// the runtime what it was composed to do is a fault of the snippets.
func (l language) compare(t *testing.T, programs []program) (results []result) {
	t.Helper()
	var sources []string
	for _, p := range programs {
		sources = append(sources, l.write(p, true), l.write(p, false))
	}
	faults := 0
	for i, o := range l.run(t, sources) {
		if leaks := i%2 == 0; len(o.Errors) > 0 || o.sent(canary) != leaks || o.sent(plainText) == leaks {
			if faults++; faults <= mostShown {
				t.Errorf("the generator is at fault: %s sent %q, with errors %q\n%s", programs[i/2], o.Sent, o.Errors, sources[i])
			}
		}
	}
	if faults > 0 {
		t.Fatalf("%d programs are faulty", faults)
	}
	scanner, exhaustive := newScanner(t, customs.Options{}), newScanner(t, customs.Options{Exhaustive: true})
	scan := func(source string) report.Verdict {
		files := map[string]string{l.file: source}
		r, thorough := scanner.ScanFiles(t.Context(), "program", files), exhaustive.ScanFiles(t.Context(), "program", files)
		if !slices.EqualFunc(r.Findings, thorough.Findings, func(a, b report.Finding) bool { return a.Fingerprint == b.Fingerprint }) {
			t.Errorf("an exhaustive scan has other findings in\n%s", source)
		}
		return r.Verdict
	}
	for i, p := range programs {
		results = append(results, result{p, scan(sources[2*i]), scan(sources[2*i+1])})
	}
	return results
}

func newScanner(t *testing.T, options customs.Options) *customs.Scanner {
	t.Helper()
	scanner, err := customs.New(options)
	if err != nil {
		t.Fatal(err)
	}
	return scanner
}

// explain lists the constructs that fail alone, then the failing combinations
// that have none of those.
func (l language) explain(singles, composed []result) string {
	var text strings.Builder
	failsAlone := map[string]bool{}
	for _, r := range singles {
		if r.failed() {
			failsAlone[r.constructs[0].name] = true
			fmt.Fprintf(&text, "alone: %s: leak %s, twin %s\n", r.program, r.leak, r.twin)
		}
	}
	unexplained := slices.DeleteFunc(slices.Clone(composed), func(r result) bool {
		return !r.failed() || slices.ContainsFunc(r.constructs, func(s snippet) bool { return failsAlone[s.name] })
	})
	fmt.Fprintf(&text, "%d constructs fail alone, and %d combinations of the others\n", len(failsAlone), len(unexplained))
	for i, r := range unexplained[:min(len(unexplained), 8*mostShown)] {
		fmt.Fprintf(&text, "combined: %s: leak %s, twin %s\n", r.program, r.leak, r.twin)
		if i < mostShown {
			fmt.Fprintln(&text, l.write(r.program, r.leak != report.Malicious))
		}
	}
	return text.String()
}

func countOf(results []result, holds func(result) bool) (count int) {
	for _, r := range results {
		if holds(r) {
			count++
		}
	}
	return count
}

// setting returns the number in an environment variable, or usual if it is unset.
func setting(t *testing.T, name string, usual int) int {
	t.Helper()
	text := os.Getenv(name)
	if text == "" {
		return usual
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 {
		t.Fatalf("%s is %q, and must be a positive number", name, text)
	}
	return number
}
