package interp

import (
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// PackageRoot is where the package's code believes itself to be installed.
const PackageRoot = "/package-root/"

// A Module is a file that has been loaded.
type Module struct {
	Unit  *Unit
	Scope *scope
	// Object has the module's variables as its fields.
	Object *value.Object
	// Stars are the APIs whose names were all imported.
	Stars []*catalog.API
	// Descriptor describes the module to its own code, in a language that has such an object.
	Descriptor *value.Object
	Main       bool
	// imports are the modules that its loading asked for, and run is the run that loaded it.
	imports []*Module
	run     int
}

func (m *Machine) newModule(unit *Unit, main bool) *Module {
	loaded := &Module{Unit: unit, Object: m.NewObject(value.ModuleShape), Main: main, run: m.Run}
	loaded.Object.Definition = loaded
	loaded.Scope = &scope{Vars: &loaded.Object.Table, Module: loaded, captured: true}
	unit.Dialect.Modules.Define(m, loaded)
	return loaded
}

// load runs a file once as a module and once as a program. It returns nil if
// the file cannot be read.
func (m *Machine) load(language ir.Language, file string, main bool) *Module {
	loaded, known := m.modules[file]
	if known && (loaded == nil || loaded.Main || !main || !m.Phase.Unasked()) {
		m.noteImport(loaded)
		return loaded
	}
	if strings.HasSuffix(file, "/") { // a namespace package
		m.modules[file] = m.newModule(m.newUnit(language, file, ""), false)
		return m.modules[file]
	}
	tree := m.Loader.LowerFile(language, file)
	if tree == nil {
		m.modules[file] = nil
		return nil
	}
	loaded = m.newModule(m.newUnit(tree.Language, file, tree.Source), main)
	m.modules[file] = loaded
	m.Units = append(m.Units, loaded.Unit)
	context, endless := m.Context, m.Endless
	m.Context, m.Endless = nil, 0
	m.noteImport(loaded)
	m.loading = append(m.loading, loaded)
	m.runTree(tree, loaded.Unit, loaded.Scope)
	m.loading = m.loading[:len(m.loading)-1]
	m.Context, m.Endless = context, endless
	return loaded
}

// runTree runs a whole unit, and returns the value of its last statement.
func (m *Machine) runTree(tree *ir.Tree, unit *Unit, in *scope) value.Value {
	outerUnit, outerScope, outerFrame, guard, exits := m.Unit, m.Scope, m.Frame, m.guard, m.exits
	m.Unit, m.Scope, m.Frame = unit, in, &Frame{}
	if m.Frame.isNew = tree.Root.Mark() == Unseen; m.Frame.isNew {
		MarkRan(tree.Root)
		m.discoveries++
		m.codeBytes += len(tree.Source)
		m.grantCode(len(tree.Source))
		m.Detector.Begin(m, tree)
	}
	if in.parent == nil {
		unit.Dialect.Modules.Begin(m, in.Module, tree)
	}
	result := m.Eval(tree.Root)
	if m.takeFlow().kind == returning {
		result = m.Frame.result
	}
	m.finishCode()
	m.Unit, m.Scope, m.Frame, m.guard, m.exits = outerUnit, outerScope, outerFrame, guard, exits
	return result
}

// Site implements value.Definition.
func (mod *Module) Site() effect.Site { return effect.Site{Unit: &mod.Unit.Unit} }

// ModuleOf returns the module whose variables o holds, or nil.
func ModuleOf(o *value.Object) *Module {
	mod, _ := o.Definition.(*Module)
	return mod
}

// ImportModule returns the module of that name, as the running code would find it.
func (m *Machine) ImportModule(n *ir.Node, name string) value.Value {
	return m.Unit.Dialect.Modules.Import(m, n, name)
}

// OwnOrLibrary returns the package's own module, the library's, or both: a
// dummy file must not hide what the real library would do.
func (m *Machine) OwnOrLibrary(n *ir.Node, api *catalog.API, own value.Value, found bool) value.Value {
	switch {
	case api == nil && !found:
		m.Doubts++
		return m.Fresh(nil).In(value.Library)
	case api == nil:
		return own
	case !found:
		return m.APIValue(n, api)
	}
	return m.Join(m.APIValue(n, api), own)
}

// ImportFile loads the file that an import of name resolves to, after calling
// prepare if that is the first time. It returns nil if the file cannot be run now.
func (m *Machine) ImportFile(n *ir.Node, name, file string, prepare func()) *Module {
	if _, loaded := m.modules[file]; !loaded {
		if len(m.Calls) >= MaxCallDepth {
			m.postpone(func() { m.ImportFile(n, name, file, prepare) })
			return nil
		}
		prepare()
	}
	return m.LoadFrom(effect.Step{Site: m.Site(n), Verb: "imports", Name: name}, m.Unit.Dialect.Language, file, false)
}

// LoadFrom is load, with the step that leads there.
func (m *Machine) LoadFrom(step effect.Step, language ir.Language, file string, main bool) *Module {
	m.Calls = append(m.Calls, step)
	loaded := m.load(language, file, main)
	m.Calls = m.Calls[:len(m.Calls)-1]
	return loaded
}

// moduleMember finds what is an attribute of a module without being one of its
// variables: a submodule, or a name that it imported with a star.
func (m *Machine) moduleMember(n *ir.Node, mod *Module, name string) (value.Value, bool) {
	for _, star := range mod.Stars {
		if api := star.Member(name); api != nil {
			return m.APIValue(n, api), true
		}
	}
	return m.Unit.Dialect.Modules.Submodule(m, n, mod, name)
}
