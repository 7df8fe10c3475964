package managers

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/report"
)

// Trees returns patterns for the folders that hold or lie above site-packages.
func (s *driver) Trees(w *manager.Workspace, patterns []string) []string {
	folders := slices.Concat(manager.Join(manager.Upward(s.Folder), []string{".venv"}), []string{s.Env.Get("VIRTUAL_ENV"), s.Env.Get("CONDA_PREFIX")})
	for _, named := range append(s.Parsed.Values(s.Flags.Target), s.Launch[0], "python3") {
		folders = append(folders, named)
		if program, err := exec.LookPath(named); err == nil {
			folders = append(folders, filepath.Dir(filepath.Dir(manager.Absolute(program))))
		}
	}
	if s.Name == "pip" {
		folders = append(folders, filepath.Join(s.Home(), ".local"), "/usr/local")
		patterns = append(patterns, filepath.Join(manager.Literal(s.Home()), ".pyenv", "versions", "*"))
	}
	for _, folder := range append(folders, w.Top()) {
		if folder != "" {
			patterns = append(patterns, manager.Literal(manager.Absolute(folder)))
		}
	}
	return patterns
}

// Changes returns virtual environments and target folders. A Python of the system is no part of a project.
func (s *driver) Changes(w *manager.Workspace) (folders []string) {
	if s.Parsed.Mode == manager.Gated && !s.Parsed.VerbIn(manager.Words{"install", "pip:install", "pip:sync"}) || s.Name == "pipx" {
		return nil
	}
	if target := s.Parsed.Last(manager.Words{"-t", "--target"}); target != "" {
		return []string{manager.Absolute(target)}
	}
	candidates := []string{s.Env.Get("VIRTUAL_ENV")}
	if s.Parsed.Mode != manager.Gated {
		folders = manager.Join(w.Roots, []string{".venv", "__pypackages__"})
		if named := s.Env.Get("UV_PROJECT_ENVIRONMENT"); named != "" && s.isUV() {
			candidates = append(candidates, named, filepath.Join(w.Top(), named))
		}
	} else if s.isUV() {
		candidates = append(candidates, manager.Join(manager.Upward(s.Folder), []string{".venv"})...)
	}
	if s.Environment != nil && !manager.Exists(folders[0]) {
		printed, _ := s.Output(s.Environment) // there may be none yet
		candidates = append(candidates, printed)
	}
	for _, named := range append(s.Parsed.Values(s.Flags.Target), s.Launch[0]) {
		if program, err := exec.LookPath(named); err == nil && (named != s.Launch[0] || s.Name == "pip") {
			named = filepath.Dir(filepath.Dir(program))
		}
		candidates = append(candidates, named)
	}
	for _, folder := range candidates {
		if folder != "" && manager.Exists(filepath.Join(folder, "pyvenv.cfg")) {
			folders = append(folders, manager.Absolute(folder))
		}
	}
	return folders
}

func (*driver) Installed(trees []string) map[string]report.Package {
	found := map[string]report.Package{}
	for _, folder := range manager.Glob(trees, "*.dist-info", "lib/py*/*-packages/*.dist-info", "Lib/site-packages/*.dist-info") {
		name, version, _ := strings.Cut(strings.TrimSuffix(filepath.Base(folder), ".dist-info"), "-")
		found[folder] = report.Package{Ecosystem: report.PyPI, Name: name, Version: version}
	}
	return found
}

func (s *driver) IsAccountedFor(place string) bool {
	origin := manager.ReadJSON(filepath.Join(place, "direct_url.json"))
	return origin.Get("dir_info") != nil || origin.Get("url") != nil && !s.Sealed()
}
