// Package program says where the code of a package starts to run, and how its
// files find each other. Ecosystems and triggers write it, and the interpreter reads it.
package program

import (
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/report"
)

// An Entry is a place where code starts to run.
type Entry struct {
	Phase report.Phase
	// File holds the code, or declares it when Code or Module is set.
	File     string
	Language ir.Language
	// Code, if set, runs instead of the whole file: a .pth line, an npm script.
	Code string
	// Module, if set, is imported instead, as seen from File, and the dotted
	// name Function in it, if set, is called: a console script, a build hook.
	Module, Function string
	// Hooks says that the installer calls whatever the module defines.
	Hooks bool
	// HookPrefix, if set, starts the name of each function that is a hook.
	HookPrefix string
	// Span is where File declares Code or Module.
	Span ir.Span
	// Main says that the file is started as a program, not imported.
	Main bool
	// Launch says that the code runs on every start of one of the package's commands.
	Launch bool
	// Trigger says in a few words what runs it, as the first step of a trace.
	Trigger string
	// Traits, separated by spaces, go on all the effects that follow from it.
	Traits string
}

// A Declaration is something that a manifest makes the installer do without
// any code, such as fetching a dependency from a URL.
type Declaration struct {
	// Operation is an effect of the catalog, such as dependency.url.
	Operation string
	Target    string
	File      string
	Span      ir.Span
}

// A Resolver finds imports inside the package, as the runtime would.
type Resolver interface {
	// Language returns the language whose imports it finds.
	Language() ir.Language
	// Resolve returns the file that the import of name in the file from loads.
	// A Python namespace package is a folder, returned with a trailing slash.
	Resolve(from, name string) (file string, found bool)
}

// A Redirector is a Resolver for a language whose manifests can give an import several meanings.
type Redirector interface {
	// Redirects returns all the names that an import may stand for, or nil if it only stands for itself.
	Redirects(from, name string) []string
}
