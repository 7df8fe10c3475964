// Package managers tells guard how to drive npm, pnpm, Yarn and bun.
package managers

import (
	_ "embed" // for the table
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/report"
)

//go:embed managers.yaml
var table []byte

// Family is the managers that install from an npm registry.
var Family = &manager.Family{
	Ecosystem: report.NPM, Table: table, Manifest: "package.json",
	NewDriver: func(s *manager.Session) manager.Driver { return &driver{Session: s, settings: installerSettings{}} },

	Variant:         variant,
	HasScript:       hasScript,
	DeclaresMembers: regexp.MustCompile(`"workspaces"\s*:|(?m)^packages\s*:`),
	NamesRepository: func(operand string) bool { return shorthand.MatchString(operand) && !manager.Exists(operand) },

	SwitchesTakeBooleans: true,
	InstallAdds:          true,
}

type driver struct {
	*manager.Session
	manager.Defaults
	settings installerSettings
}

// shorthand is owner/name, which stands for a repository.
var shorthand = regexp.MustCompile(`^\w[\w.-]*/[\w.-]+(#.*)?$`)

func variant(name string, version func() string) string {
	if name != "yarn" {
		return name
	}
	if v := version(); v != "" && !strings.HasPrefix(v, "1.") {
		return "yarn-berry"
	}
	return name
}

func hasScript(folder, name string) bool {
	return manager.ReadJSON(filepath.Join(folder, "package.json")).Get("scripts", name) != nil || manager.Exists(filepath.Join(folder, "node_modules", ".bin", name))
}

var unsharedLockfile = regexp.MustCompile(`(?i)shared[-_]?workspace[-_]?lockfile\W+false|no-shared-workspace-lockfile`)

func (s *driver) MembersLock(w *manager.Workspace) bool {
	return slices.ContainsFunc(s.allSettings(w), unsharedLockfile.MatchString)
}
