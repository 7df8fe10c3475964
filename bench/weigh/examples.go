package main

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/sync/errgroup"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/rules"
	"github.com/customs/customs/internal/eval"
	"github.com/customs/customs/internal/verdict"
)

const casesPattern = "testdata/*/*.txtar"

// An example is a package, and what the verdict on it should be.
type example struct {
	// group is its line in the summary.
	group, name string
	want        expectation
	// importance multiplies its loss.
	importance          float64
	inCorpus, isWritten bool
	matches             []rules.Match
	findings            []verdict.Finding
}

// An expectation says whether a package should be flagged, and whether blocked.
type expectation struct{ flagged, blocked answer }

// An answer is the sign that a margin should have, or 0 if either will do.
type answer float64

const (
	no     answer = -1
	either answer = 0
	yes    answer = 1
)

var expectations = map[string]expectation{
	"malicious": {yes, yes}, "suspicious": {yes, no}, "flagged": {yes, either}, "not-malicious": {either, no}, "clean": {no, no},
}

// The importance of each source. Grafts repeat a few payloads.
const (
	corpusImportance = 1
	graftImportance  = 0.5
	caseImportance   = 1
)

// match keeps one of the findings that would be weighed alike.
func (e *example) match(set *rules.Set, effects []*effect.Effect) *example {
	seen := map[string]bool{}
	for _, m := range set.Candidates(effects) {
		f := m.Finding
		if key := fmt.Sprint(f.Weights, f.Guessed, f.Phase, f.Run, f.File); !seen[key] {
			seen[key] = true
			e.matches = append(e.matches, m)
		}
	}
	slices.SortStableFunc(e.matches, func(a, b rules.Match) int { return int(100 * (b.Scores.Malware - a.Scores.Malware)) })
	e.findings = rules.ForScoring(e.matches)
	return e
}

func gather(ctx context.Context, o options, set *rules.Set) ([]*example, error) {
	s, err := openStore(o.store, o.since)
	if err != nil {
		return nil, err
	}
	samples, err := readLabels(o.labels)
	if err != nil {
		return nil, err
	}
	examples, err := s.examplesOf(ctx, set, slices.DeleteFunc(samples, eval.Sample.HeldOut))
	if err != nil {
		return nil, err
	}
	if o.grafts != "" {
		if samples, err = readLabels(o.grafts); err != nil {
			return nil, err
		}
		grafts, err := s.examplesOf(ctx, set, samples)
		if err != nil {
			return nil, err
		}
		for _, graft := range grafts {
			graft.group, graft.importance, graft.inCorpus = "grafts", graftImportance, false
		}
		examples = append(examples, grafts...)
	}
	cases, err := s.cases(ctx, set)
	return append(examples, cases...), err
}

func readLabels(path string) ([]eval.Sample, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return eval.ReadLabels(bytes.NewReader(text), filepath.Dir(path))
}

func (s *store) examplesOf(ctx context.Context, set *rules.Set, samples []eval.Sample) ([]*example, error) {
	examples := make([]*example, len(samples))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, sample := range samples {
		workers.Go(func() error {
			if err := s.refresh(ctx, sample); err != nil {
				return err
			}
			effects, err := s.effectsOf(sample)
			e := &example{group: fmt.Sprint(sample.Ecosystem, " ", sample.Label), name: sample.Path, want: expectations["clean"], importance: corpusImportance, inCorpus: true}
			if sample.Label == eval.Malicious {
				e.want = expectations["malicious"]
			}
			examples[i] = e.match(set, effects)
			return err
		})
	}
	return examples, workers.Wait()
}

// cases returns the rules' examples, and the cases whose sections are named case/want/path.
func (s *store) cases(ctx context.Context, set *rules.Set) (examples []*example, err error) {
	add := func(name, want string, files map[string]string) {
		if expected, known := expectations[want]; known {
			e := &example{group: "cases " + want, name: name, want: expected, importance: caseImportance, isWritten: true}
			examples = append(examples, e.match(set, s.analyse(ctx, artifact.FromFiles("case", files))))
		}
	}
	for _, rule := range set.Rules {
		for _, files := range rule.Spares {
			add(rule.ID, "clean", files)
		}
		for _, files := range rule.Matches {
			if rule.Kind == verdict.Chain {
				add(rule.ID, "flagged", files)
			}
		}
	}
	paths, err := filepath.Glob(casesPattern)
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			return nil, err
		}
		cases := map[string]map[string]string{}
		for _, section := range archive.Files {
			if parts := strings.SplitN(section.Name, "/", 3); len(parts) == 3 {
				key := parts[0] + "/" + parts[1]
				if cases[key] == nil {
					cases[key] = map[string]string{}
				}
				cases[key][parts[2]] = string(section.Data)
			}
		}
		for _, key := range slices.Sorted(maps.Keys(cases)) {
			name, want, _ := strings.Cut(key, "/")
			want, _, _ = strings.Cut(want, "@")
			add(name, want, cases[key])
		}
	}
	return examples, err
}
