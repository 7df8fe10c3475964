package manager

import (
	"bytes"
	"regexp"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/customs/customs/report"
)

// A Family is the package managers of one ecosystem. The first four fields are required.
type Family struct {
	Ecosystem report.Ecosystem
	// Table is YAML that maps names to a Manager each.
	Table []byte
	// Manifest is the file that marks a project.
	Manifest string
	// NewDriver is called for each command that is guarded.
	NewDriver func(*Session) Driver

	// OtherPrograms are further names that a shell should guard.
	OtherPrograms []string
	// Launcher is set if a manager can be started through another program.
	Launcher *Launcher
	// Variant returns the manager that a name stands for on this machine, where one program has several.
	Variant func(name string, version func() string) string
	// HasScript reports whether the project in a folder has something of that name to run. It is required with RunsScripts.
	HasScript func(folder, name string) bool
	// DeclaresMembers matches a manifest at the top of a monorepo.
	DeclaresMembers *regexp.Regexp
	// NamesRepository reports whether an operand is a short way to write a repository's address.
	NamesRepository func(operand string) bool
	// Receipts are files among installed packages that may record a registry's address.
	Receipts []string
	// IndexPath is where a gate serves the index that it stands in for.
	IndexPath string

	// SwitchesTakeBooleans says that true or false after a long flag is its value.
	SwitchesTakeBooleans bool
	// InstallAdds says that an install with operands edits the manifest.
	InstallAdds bool
	// BuildsToResolve says that a dependency may be built, and so run, before a lockfile lists it.
	BuildsToResolve bool
	// ChecksHashInAddress says that a hash after the # of an address is checked.
	ChecksHashInAddress bool

	read     sync.Once
	managers map[string]*Manager
}

// A Launcher starts a manager that is named after a flag, as in python -m pip.
type Launcher struct {
	// Pattern matches the program, and Programs are the names that a shell should guard.
	Pattern  *regexp.Regexp
	Programs []string
	// Manager is the one that is usually started so.
	Flag, Manager string
}

// Managers returns those of the table, by name.
func (f *Family) Managers() map[string]*Manager {
	f.read.Do(func() {
		decoder := yaml.NewDecoder(bytes.NewReader(f.Table))
		decoder.KnownFields(true)
		if err := decoder.Decode(&f.managers); err != nil {
			panic(err) // the table is embedded, and tested
		}
		for _, m := range f.managers {
			m.Family = f
		}
	})
	return f.managers
}
