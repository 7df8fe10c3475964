// Package managers tells guard how to drive pip, uv, pipx, Poetry and PDM.
package managers

import (
	_ "embed" // for the table
	"regexp"

	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/report"
)

//go:embed managers.yaml
var table []byte

// Family is the managers that install from a Python index.
var Family = &manager.Family{
	Ecosystem: report.PyPI, Table: table, Manifest: "pyproject.toml",
	NewDriver: func(s *manager.Session) manager.Driver { return &driver{Session: s} },

	OtherPrograms: []string{"pip3"},
	Launcher: &manager.Launcher{
		Pattern: regexp.MustCompile(`^(python|pypy|py)[\d.]*$`), Programs: []string{"python", "python3"}, Flag: "-m", Manager: "pip",
	},
	DeclaresMembers: regexp.MustCompile(`\[tool\.uv\.workspace\]`),
	Receipts:        []string{"uv-receipt.toml"},
	IndexPath:       "/simple",

	BuildsToResolve:     true,
	ChecksHashInAddress: true,
}

type driver struct {
	*manager.Session
	manager.Defaults
}
