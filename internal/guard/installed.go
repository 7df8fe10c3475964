package guard

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/report"
)

// watch runs the manager, and then compares what it installed with what was judged.
func (s *session) watch(ctx context.Context, w *manager.Workspace, i invocation) (int, error) {
	trees, started := s.trees(w), time.Now()
	before := s.driver.Installed(trees)
	s.started = true
	status, err := s.startWithoutTrace(ctx, i)
	if err != nil {
		return 0, err
	}
	inScripts := sync.OnceValue(func() []report.Package { return s.judgedInScripts(started) })
	for place, p := range s.driver.Installed(trees) {
		if before[place] != p && !s.Seeded.Has(p.Name) && !s.ledger.covers(p) && !s.driver.IsAccountedFor(place) && !slices.Contains(inScripts(), p) {
			s.expect(p, shown(place))
		}
	}
	return status, s.removeTraces(context.WithoutCancel(ctx), trees, started)
}

// startWithoutTrace keeps the gate's address out of a result that is printed.
func (s *session) startWithoutTrace(ctx context.Context, i invocation) (int, error) {
	if !s.Parsed.VerbIn(s.Printing) {
		return s.startWithScripts(i)
	}
	var output strings.Builder
	status, err := s.execute(i, s.Stdin, &output, s.Stderr)
	text, unmended := s.gates.restore(ctx, output.String(), false)
	if err = cmp.Or(err, unmended); err == nil {
		_, err = io.WriteString(s.Stdout, text)
	}
	return status, err
}

func (s *session) expect(p report.Package, place string) {
	if !s.ledger.covers(p) {
		s.strays = append(s.strays, p)
		s.ledger.note(s.ledger.unjudged, fmt.Sprintf("%s@%s in %s", p.Name, p.Version, place))
	}
}

// trees returns patterns for the places that the manager may install to.
func (s *session) trees(w *manager.Workspace) (patterns []string) {
	for _, pattern := range s.Trees {
		unset := false
		pattern = os.Expand(strings.ReplaceAll(pattern, "{scratch}", s.Scratch), func(name string) string {
			unset = unset || s.Env.Get(name) == ""
			return s.Env.Get(name)
		})
		if !unset {
			patterns = append(patterns, pattern)
		}
	}
	return s.driver.Trees(w, patterns)
}

// removeTraces mends what was written by those that were not meant to: the
// receipt for a tool, or the lockfile of a project that a scaffolding tool made.
func (s *session) removeTraces(ctx context.Context, trees []string, since time.Time) error {
	const depth = 2
	if s.gates.host == "" {
		return nil
	}
	files := append(manager.Glob(trees, s.Receipts...), s.Parsed.Values(manager.Words{"-o", "--output", "--output-file", "--report"})...)
	walk(s.Folder, depth, func(file string) {
		if ecosystems.Projects().IsListing(filepath.ToSlash(file)) {
			files = append(append(files, file), manager.Join([]string{filepath.Dir(file)}, s.Traces)...)
		}
	})
	for _, file := range files {
		// File times are coarser than the clock.
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.ModTime().Before(since.Add(-2*time.Second)) {
			continue
		}
		data, _ := os.ReadFile(file) // one that cannot be read was not written by the manager
		text, err := s.gates.restore(ctx, string(data), false)
		if err == nil && text != string(data) {
			err = manager.Snapshot{file: []byte(text)}.Write()
		}
		if err != nil {
			return fmt.Errorf("%s still names the gate: %w", shown(file), err)
		}
	}
	return nil
}
