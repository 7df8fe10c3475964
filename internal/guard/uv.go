package guard

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/document"
)

// redirectUV returns the command and the setup that make uv resolve through the gate, and changes the
// copies of its files to suit. uv writes an index into the lockfile and the manifest as it was given,
// so each is replaced where it is named, and restoring the addresses gives what uv alone would have written.
func (s *session) redirectUV(ctx context.Context, c *command, copies snapshot) (*command, setup, error) {
	main, _, err := s.indexes(ctx)
	if err != nil {
		return nil, setup{}, err
	}
	env := map[string]string{"UV_FIND_LINKS": "", "UV_INDEX_URL": s.gates.standIn(main)}
	homes := []string{s.systemConfig(), s.configHome(), s.env.get("UV_CONFIG_FILE")}
	for i, file := range s.uvSettingsFiles() {
		if text := readText(file); text != "" {
			copies[absolute(file)] = []byte(text)
			env[[]string{"XDG_CONFIG_DIRS", "XDG_CONFIG_HOME", "UV_CONFIG_FILE"}[i]] = s.mirror().path(absolute(homes[i]))
		}
	}
	for _, data := range copies {
		root, _ := document.ParseTOML(string(data)) // uv will say what is wrong with it
		settings := cmp.Or(root.Get("tool", "uv"), root)
		for _, index := range settings.All("index") {
			s.gates.standIn(index.Text("url"))
		}
		s.gates.standIns(append(settings.Texts("extra-index-url"), settings.Text("index-url")))
		if settings.Text("index-url") != "" {
			delete(env, "UV_INDEX_URL")
		}
	}
	for _, name := range []string{"UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"} {
		if given := strings.Fields(s.env.get(name)); len(given) > 0 {
			env[name] = s.gates.standIns(given)
		}
	}
	c = c.mapped(s.gates.standIn, s.Flags.Index, s.Flags.ExtraIndex)
	for file, data := range copies {
		if data != nil {
			copies[file] = quotedAddress.ReplaceAllFunc(data, s.gates.replaceQuoted)
		}
	}
	return c, setup{Env: env}, s.gates.err
}

var quotedAddress = regexp.MustCompile(`["']https?://[^"'\s]+["']`)

// uvSettingsFiles returns the system's file, the user's and one named by a variable, whether or not they exist.
func (s *session) uvSettingsFiles() []string {
	if !s.isUV() {
		return nil
	}
	return []string{filepath.Join(s.systemConfig(), "uv", "uv.toml"), filepath.Join(s.configHome(), "uv", "uv.toml"), s.env.get("UV_CONFIG_FILE")}
}

// systemConfig returns the folder that has uv's settings for all users.
func (s *session) systemConfig() string {
	for _, folder := range filepath.SplitList(cmp.Or(s.env.get("XDG_CONFIG_DIRS"), "/etc/xdg")) {
		if exists(filepath.Join(folder, "uv", "uv.toml")) {
			return folder
		}
	}
	return "/etc"
}

var uvProject = regexp.MustCompile(`(?m)^\s*\[(project|tool\.uv\.workspace)[\].]`)

// syncsFirst reports whether uv run would install a project before it runs anything.
func (s *session) syncsFirst(w *workspace) bool {
	return !s.command.has(words{"--no-project", "--no-sync"}) && !s.runsInlineScript() && uvProject.MatchString(readText(filepath.Join(w.roots[0], "pyproject.toml")))
}

var inlineMetadata = regexp.MustCompile(`(?m)^# /// script\r?$`)

// runsInlineScript reports whether uv run is given a script that lists its own dependencies, and so ignores the project.
func (s *session) runsInlineScript() bool {
	return slices.ContainsFunc(s.command.operands, func(script string) bool {
		return strings.HasSuffix(script, ".py") && inlineMetadata.MatchString(readText(script))
	})
}

// isUV reports whether the manager follows uv's settings.
func (s *session) isUV() bool { return s.Ignores == "PIP_" }
