package managers

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/guard/manager"
)

func (s *driver) configHome() string {
	return cmp.Or(s.Env.Get("XDG_CONFIG_HOME"), s.Env.Get("APPDATA"), filepath.Join(s.Home(), ".config"))
}

// ResolveThroughGate returns the command and the setup that make uv resolve through the gate, and changes the
// copies of its files to suit. uv writes an index into the lockfile and the manifest as it was given,
// so each is replaced where it is named, and restoring the addresses gives what uv alone would have written.
func (s *driver) ResolveThroughGate(ctx context.Context, c *manager.Command, copies manager.Snapshot, _ bool) (*manager.Command, manager.Setup, error) {
	main, _, err := s.indexes(ctx)
	if err != nil {
		return nil, manager.Setup{}, err
	}
	env := map[string]string{"UV_FIND_LINKS": "", "UV_INDEX_URL": s.Gates.StandIn(main)}
	homes := []string{s.systemConfig(), s.configHome(), s.Env.Get("UV_CONFIG_FILE")}
	for i, file := range s.uvSettingsFiles() {
		if text := manager.ReadText(file); text != "" {
			copies[manager.Absolute(file)] = []byte(text)
			env[[]string{"XDG_CONFIG_DIRS", "XDG_CONFIG_HOME", "UV_CONFIG_FILE"}[i]] = s.Mirror().Path(manager.Absolute(homes[i]))
		}
	}
	for _, data := range copies {
		root, _ := document.ParseTOML(string(data)) // uv will say what is wrong with it
		settings := cmp.Or(root.Get("tool", "uv"), root)
		for _, index := range settings.All("index") {
			s.Gates.StandIn(index.Text("url"))
		}
		s.Gates.StandIns(append(settings.Texts("extra-index-url"), settings.Text("index-url")))
		if settings.Text("index-url") != "" {
			delete(env, "UV_INDEX_URL")
		}
	}
	for _, name := range []string{"UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"} {
		if given := strings.Fields(s.Env.Get(name)); len(given) > 0 {
			env[name] = s.Gates.StandIns(given)
		}
	}
	c = c.Mapped(s.Gates.StandIn, s.Flags.Index, s.Flags.ExtraIndex)
	for file, data := range copies {
		if data != nil {
			copies[file] = quotedAddress.ReplaceAllFunc(data, s.replaceQuoted)
		}
	}
	return c, manager.Setup{Env: env}, s.Gates.Err()
}

var quotedAddress = regexp.MustCompile(`["']https?://[^"'\s]+["']`)

// replaceQuoted replaces an address in quotes if it is that of an index with a gate.
func (s *driver) replaceQuoted(quoted []byte) []byte {
	address := string(quoted[1 : len(quoted)-1])
	if !s.Gates.Has(address) {
		return quoted
	}
	return slices.Concat(quoted[:1], []byte(s.Gates.StandIn(address)), quoted[:1])
}

// uvSettingsFiles returns the system's file, the user's and one named by a variable, whether or not they exist.
func (s *driver) uvSettingsFiles() []string {
	if !s.isUV() {
		return nil
	}
	return []string{filepath.Join(s.systemConfig(), "uv", "uv.toml"), filepath.Join(s.configHome(), "uv", "uv.toml"), s.Env.Get("UV_CONFIG_FILE")}
}

// systemConfig returns the folder that has uv's settings for all users.
func (s *driver) systemConfig() string {
	for _, folder := range filepath.SplitList(cmp.Or(s.Env.Get("XDG_CONFIG_DIRS"), "/etc/xdg")) {
		if manager.Exists(filepath.Join(folder, "uv", "uv.toml")) {
			return folder
		}
	}
	return "/etc"
}

var uvProject = regexp.MustCompile(`(?m)^\s*\[(project|tool\.uv\.workspace)[\].]`)

// SyncsFirst reports whether uv run would install a project before it runs anything.
func (s *driver) SyncsFirst(w *manager.Workspace) bool {
	return !s.Parsed.Has(manager.Words{"--no-project", "--no-sync"}) && !s.RunsAlone() && uvProject.MatchString(manager.ReadText(filepath.Join(w.Roots[0], "pyproject.toml")))
}

var inlineMetadata = regexp.MustCompile(`(?m)^# /// script\r?$`)

// RunsAlone reports whether uv run is given a script that lists its own dependencies, and so ignores the project.
func (s *driver) RunsAlone() bool {
	return slices.ContainsFunc(s.Parsed.Operands, func(script string) bool {
		return strings.HasSuffix(script, ".py") && inlineMetadata.MatchString(manager.ReadText(script))
	})
}

// isUV reports whether the manager follows uv's settings.
func (s *driver) isUV() bool { return s.Ignores == "PIP_" }
