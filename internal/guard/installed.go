package guard

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

// watch runs the manager, and then compares what it installed with what was judged.
func (s *session) watch(ctx context.Context, w *workspace, i invocation) (int, error) {
	trees, started := s.trees(w), time.Now()
	before := s.installed(trees)
	status, err := s.startWithoutTrace(ctx, i)
	if err != nil {
		return 0, err
	}
	for place, p := range s.installed(trees) {
		if before[place] != p && !s.Seeded.has(p.Name) && !s.ledger.covers(p) && !s.isAccountedFor(place) {
			s.expect(p, shown(place))
		}
	}
	return status, s.removeTraces(context.WithoutCancel(ctx), trees, started)
}

// startWithoutTrace keeps the gate's address out of a result that is printed.
func (s *session) startWithoutTrace(ctx context.Context, i invocation) (int, error) {
	if !s.command.verbIn(s.Printing) {
		return s.start(i)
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
		s.ledger.note(s.ledger.unjudged, fmt.Sprintf("%s@%s in %s", p.Name, p.Version, place))
	}
}

// trees returns patterns for the places that the manager may install to: node_modules
// folders, or for Python the folders that hold or lie above site-packages.
func (s *session) trees(w *workspace) (patterns []string) {
	for _, pattern := range s.Trees {
		unset := false
		pattern = os.Expand(strings.ReplaceAll(pattern, "{scratch}", s.scratch), func(name string) string {
			unset = unset || s.env.get(name) == ""
			return s.env.get(name)
		})
		if !unset {
			patterns = append(patterns, pattern)
		}
	}
	switch {
	case s.Ecosystem == report.PyPI:
		return append(patterns, s.pythonTrees(w)...)
	case s.command.has(s.Flags.Global):
		c := command{verb: s.GlobalTree, flags: s.command.only(s.Flags.Folder)}
		if tree, err := s.ask(c.spelled(nil)); err == nil {
			return []string{literal(tree)}
		}
	case s.command.mode != run:
		for _, tree := range join(w.folders, []string{"node_modules"}) {
			patterns = append(patterns, literal(tree))
		}
	}
	return patterns
}

func (s *session) pythonTrees(w *workspace) (patterns []string) {
	folders := slices.Concat(join(upward(s.folder), []string{".venv"}), []string{s.env.get("VIRTUAL_ENV"), s.env.get("CONDA_PREFIX")})
	for _, named := range append(s.command.values(s.Flags.Target), s.program[0], "python3") {
		folders = append(folders, named)
		if program, err := exec.LookPath(named); err == nil {
			folders = append(folders, filepath.Dir(filepath.Dir(absolute(program))))
		}
	}
	if s.name == "pip" {
		folders = append(folders, filepath.Join(s.home(), ".local"), "/usr/local")
		patterns = append(patterns, filepath.Join(literal(s.home()), ".pyenv", "versions", "*"))
	}
	for _, folder := range append(folders, w.top()) {
		if folder != "" {
			patterns = append(patterns, literal(absolute(folder)))
		}
	}
	return patterns
}

// literal returns a pattern that matches just one path.
func literal(path string) string {
	return strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(path)
}

func glob(patterns []string, below ...string) (found []string) {
	for _, pattern := range join(patterns, below) {
		matches, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
		found = append(found, matches...)
	}
	return found
}

// installed returns the packages in trees, by folder.
func (s *session) installed(trees []string) map[string]report.Package {
	found := map[string]report.Package{}
	if s.Ecosystem == report.NPM {
		for _, p := range ecosystems.Projects().Read(project.Disk, glob(trees, "."), project.Options{}).Packages {
			if p.Version != "" {
				found[p.Location] = report.Package{Ecosystem: report.NPM, Name: p.Name, Version: p.Version}
			}
		}
		return found
	}
	for _, folder := range glob(trees, "*.dist-info", "lib/py*/*-packages/*.dist-info", "Lib/site-packages/*.dist-info") {
		name, version, _ := strings.Cut(strings.TrimSuffix(filepath.Base(folder), ".dist-info"), "-")
		found[folder] = report.Package{Ecosystem: report.PyPI, Name: name, Version: version}
	}
	return found
}

var bundles = regexp.MustCompile(`"bundled?Dependencies"`)

// isAccountedFor reports whether a package came inside another, from a folder
// on this machine, or from a source that the user has allowed.
func (s *session) isAccountedFor(place string) bool {
	if s.Ecosystem == report.PyPI {
		origin := readJSON(filepath.Join(place, "direct_url.json"))
		return origin.Get("dir_info") != nil || origin.Get("url") != nil && !s.sealed()
	}
	return slices.ContainsFunc(upward(filepath.Dir(place)), func(folder string) bool {
		return strings.Contains(filepath.Dir(folder), "node_modules") && bundles.MatchString(readText(filepath.Join(folder, "package.json")))
	})
}

// removeTraces mends what was written by those that were not meant to: uv's
// record of a tool, or the lockfile of a project that a scaffolding tool made.
func (s *session) removeTraces(ctx context.Context, trees []string, since time.Time) error {
	const depth = 2
	if s.gates.host == "" {
		return nil
	}
	files := append(glob(trees, "uv-receipt.toml"), s.command.values(words{"-o", "--output", "--output-file", "--report"})...)
	walk(s.folder, depth, func(file string) {
		if ecosystems.Projects().IsListing(filepath.ToSlash(file)) {
			files = append(append(files, file), join([]string{filepath.Dir(file)}, s.Records)...)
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
			err = snapshot{file: []byte(text)}.write()
		}
		if err != nil {
			return fmt.Errorf("%s still names the gate: %w", shown(file), err)
		}
	}
	return nil
}
