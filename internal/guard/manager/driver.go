package manager

import (
	"context"
	"io/fs"

	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

// A Driver does for one Session what its family's table cannot say.
type Driver interface {
	// SettingsFiles returns those that the manager obeys, whether or not they exist.
	SettingsFiles(*Workspace) []string
	// ReadSettings changes sources so that the scanner fetches from where the manager would, and with its credentials.
	ReadSettings(*Workspace, *Sources)

	// PointAtGate returns the command and the setup that make the manager ask the gate.
	// With strict it fails if some packages would go round it.
	PointAtGate(ctx context.Context, c *Command, strict bool) (*Command, Setup, error)
	// ResolveThroughGate is PointAtGate for a rehearsal, and may change the copies of the project's files to suit.
	ResolveThroughGate(ctx context.Context, c *Command, copies Snapshot, strict bool) (*Command, Setup, error)

	// Trees returns patterns for the usual places that the manager installs to, after those of its table.
	Trees(w *Workspace, fromTable []string) []string
	// Installed returns the packages in trees, by folder.
	Installed(trees []string) map[string]report.Package
	// IsAccountedFor reports whether an installed package came inside another, from a
	// folder on this machine, or from a source that the user has allowed.
	IsAccountedFor(folder string) bool

	// Defaults has the rest, for a family with no use for them.

	// ImpliedFlags returns those that the user's settings stand for, and that change how a command is covered.
	ImpliedFlags() []string
	// Changes returns the folders of installed packages that the command may change, whether or not they exist.
	// The first is the project's main one.
	Changes(*Workspace) []string
	// Present returns the installed packages that the command would run without fetching them, or nil.
	Present(*Workspace) *project.Inventory
	// MembersLock reports whether a monorepo's members have lockfiles of their own, beside the root's.
	MembersLock(*Workspace) bool
	// CheckNamed fails if something that the command line names would go round the gate unseen.
	CheckNamed(named *project.Inventory) error
	// RedirectLists returns the command with copies of those lists of packages that name registries, which would beat the gate.
	RedirectLists(c *Command, named *project.Inventory) (*Command, error)
	// SyncsFirst reports whether a SyncAndRun command would install a project before it runs anything.
	SyncsFirst(*Workspace) bool
	// RunsAlone reports whether such a command is given a script that lists its own dependencies.
	RunsAlone() bool
}

// Sources are where the scanner fetches from.
type Sources struct {
	// Address is the registry that the user has named, or empty.
	Address  string
	Project  fs.FS
	Platform string
	Getenv   func(string) string
}

// Defaults can be embedded in a Driver.
type Defaults struct{}

// ImpliedFlags implements Driver.
func (Defaults) ImpliedFlags() []string { return nil }

// Changes implements Driver.
func (Defaults) Changes(*Workspace) []string { return nil }

// Present implements Driver.
func (Defaults) Present(*Workspace) *project.Inventory { return nil }

// MembersLock implements Driver.
func (Defaults) MembersLock(*Workspace) bool { return false }

// CheckNamed implements Driver.
func (Defaults) CheckNamed(*project.Inventory) error { return nil }

// RedirectLists implements Driver.
func (Defaults) RedirectLists(c *Command, _ *project.Inventory) (*Command, error) { return c, nil }

// SyncsFirst implements Driver.
func (Defaults) SyncsFirst(*Workspace) bool { return true }

// RunsAlone implements Driver.
func (Defaults) RunsAlone() bool { return false }
