package manager

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/customs/customs/internal/registry"
)

// A Session is one guarded command, as its Driver sees it.
type Session struct {
	*Manager
	Name string
	// Line is the whole command, Launch the words of it that start the manager, and Parsed the rest.
	Line, Launch []string
	Parsed       *Command
	// Folder is where the manager starts to look for its project, and Scratch is removed at the end.
	Folder, Scratch string
	FolderIsNamed   bool
	Env             Environment
	Gates           Gates

	// Output returns what the manager prints for a question that installs nothing.
	Output func(args []string) (string, error)
	// Registries returns those that the user's settings name.
	Registries func(context.Context) ([]string, error)
	// Sealed reports whether the manager is kept from repositories and other hosts.
	Sealed func() bool
}

// Gates are a session's gates, each of which opens when it is first asked for.
type Gates interface {
	// Root returns the address of a gate for the user's own registries.
	Root() string
	// StandIn returns the address of a gate for one index, and StandIns those for several, parted by spaces.
	StandIn(index string) string
	StandIns(indexes []string) string
	// Has reports whether an index has a gate.
	Has(index string) bool
	// Fill returns a setup with the gates' addresses in it.
	Fill(template Setup, main, extras string) Setup
	// Err returns the first failure to open one.
	Err() error
}

// IndexKey spells an address without credentials or a final slash.
func IndexKey(address string) string { return strings.TrimRight(registry.Redact(address), "/") }

// Mirror returns the place for copies of the user's files.
func (s *Session) Mirror() Mirror { return Mirror(filepath.Join(s.Scratch, "mirror")) }

// Home returns the user's folder.
func (s *Session) Home() string { return cmp.Or(s.Env.Get("HOME"), s.Env.Get("USERPROFILE")) }

// Expand fills in the variables in text.
func (s *Session) Expand(text string) string {
	return Variable.ReplaceAllStringFunc(text, func(reference string) string {
		parts := Variable.FindStringSubmatch(reference)
		return cmp.Or(s.Env.Get(parts[1]), parts[2])
	})
}
