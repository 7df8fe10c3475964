package interp

import (
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// packageRoot is where the package's code believes itself to be installed.
const packageRoot = "/package-root/"

// A module is a file that has been loaded.
type module struct {
	unit  *Unit
	scope *scope
	// object has the module's variables as its fields.
	object *object
	// stars are the APIs whose names were all imported.
	stars []*catalog.API
	// descriptor is JavaScript's module object.
	descriptor *object
	main       bool
}

func (m *machine) newModule(unit *Unit, main bool) *module {
	loaded := &module{unit: unit, object: m.newObject(moduleShape), main: main}
	loaded.object.module = loaded
	loaded.scope = &scope{vars: &loaded.object.table, module: loaded, captured: true}
	switch unit.dialect.language {
	case ir.Python:
		name := strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(unit.File, ".py"), "/__init__"), "/", ".")
		if main {
			name = "__main__"
		}
		m.add(&loaded.object.table, "__name__", str(name).with(started))
		m.add(&loaded.object.table, "__file__", str(packageRoot+unit.File))
	case ir.JavaScript:
		m.defineCommonJS(loaded)
	}
	return loaded
}

// load runs a file once as a module and once as a program. It returns nil if
// the file cannot be read.
func (m *machine) load(language ir.Language, file string, main bool) *module {
	loaded, known := m.modules[file]
	if known && (loaded == nil || loaded.main || !main || !m.phase.Unasked()) {
		return loaded
	}
	if strings.HasSuffix(file, "/") { // a namespace package
		m.modules[file] = m.newModule(m.newUnit(language, file, ""), false)
		return m.modules[file]
	}
	tree := m.loader.LowerFile(language, file)
	if tree == nil {
		m.modules[file] = nil
		return nil
	}
	loaded = m.newModule(m.newUnit(tree.Language, file, tree.Source), main)
	m.modules[file] = loaded
	m.units = append(m.units, loaded.unit)
	context, endless := m.context, m.endless
	m.context, m.endless = nil, 0
	m.runTree(tree, loaded.unit, loaded.scope)
	m.context, m.endless = context, endless
	return loaded
}

// runTree runs a whole unit, and returns the value of its last statement.
func (m *machine) runTree(tree *ir.Tree, unit *Unit, in *scope) value {
	outerUnit, outerScope, outerFrame, guard, exits := m.unit, m.scope, m.frame, m.guard, m.exits
	m.unit, m.scope, m.frame = unit, in, &frame{}
	if in.parent == nil && in.module.descriptor != nil {
		m.frame.this = in.module.exported()
	}
	m.discoveries++
	m.grantCode(len(tree.Source))
	m.noteComments(tree)
	if root := tree.Root; len(root.Kids) > 0 && root.Kids[0].Op == ir.String && unit.dialect.language == ir.Python && in.parent == nil {
		m.define("__doc__", str(root.Kids[0].Text))
	}
	result := m.eval(tree.Root)
	if m.takeFlow().kind == returning {
		result = m.frame.result
	}
	m.finishCode()
	m.unit, m.scope, m.frame, m.guard, m.exits = outerUnit, outerScope, outerFrame, guard, exits
	return result
}

func (m *machine) evalImport(n *ir.Node) value {
	imported := m.importModule(n, n.Text)
	switch here := m.scope.module; {
	case here.descriptor != nil && n.Has(ir.Outermost):
		return m.defaultExport(n, imported)
	case here.descriptor != nil && n.Has(ir.Star):
		if exports := here.exported().object(); exports != nil {
			m.copyFields(exports, imported)
		}
	case n.Has(ir.Outermost):
		if outermost, _, dotted := strings.Cut(n.Text, "."); dotted {
			return m.importModule(n, outermost)
		}
	case n.Has(ir.Star):
		m.eachChoice(imported, m.importAll)
	}
	return imported
}

func (m *machine) importAll(imported value) value {
	here := m.scope.module
	switch o := imported.object(); {
	case o == nil || o == here.object:
	case o.shape == apiShape:
		here.stars = append(here.stars, o.api)
	case o.shape == moduleShape:
		for _, star := range o.module.stars {
			if !slices.Contains(here.stars, star) {
				here.stars = append(here.stars, star)
			}
		}
		for _, s := range o.slots {
			if !strings.HasPrefix(s.name, "__") {
				m.define(s.name, s.value)
			}
		}
		m.spend(len(o.slots) / 4)
	}
	return unknown
}

// importModule returns the package's own module of that name, the catalog's,
// or both: a dummy file must not hide what the real library would do.
func (m *machine) importModule(n *ir.Node, name string) value {
	if written := m.files["*/"+name+".py"]; written != nil && m.unit.dialect.language == ir.Python && m.unit.depth < maxOwnerDepth {
		m.runCode(&call{node: n}, ir.Python, written.content, nil)
	}
	api := m.catalogModule(name)
	own, found := m.importOwn(n, m.unit.File, name)
	switch {
	case api == nil && !found:
		m.doubts++
		return m.fresh(nil)
	case api == nil:
		return own
	case !found:
		return m.apiValue(n, api)
	}
	return m.join(m.apiValue(n, api), own)
}

func (m *machine) catalogModule(name string) *catalog.API {
	modules := catalog.Modules(m.unit.dialect.language)
	if name == "" || name[0] == '.' || name[0] == '<' {
		return nil
	}
	if m.unit.dialect.language == ir.JavaScript {
		name = strings.ReplaceAll(strings.TrimPrefix(name, "node:"), "/", ".")
	}
	if api := modules.Find(name); api != nil || m.unit.dialect.language != ir.Python {
		return api
	}
	// A vendored copy, such as pip._vendor.requests, does what the original does.
	for _, marker := range []string{"vendor.", "vendored.", "packages.", "extern."} {
		if _, rest, found := strings.Cut(name, marker); found {
			return modules.Find(rest)
		}
	}
	return nil
}

func (m *machine) importOwn(n *ir.Node, from, name string) (value, bool) {
	language := m.unit.dialect.language
	if language != ir.Python && language != ir.JavaScript {
		return unknown, false
	}
	if below, absolute := strings.CutPrefix(name, packageRoot); absolute {
		from, name = "", "./"+below
	}
	file, found := m.loader.Resolve(language, from, name)
	for i := 0; !found && i < len(m.searchPath) && !strings.HasPrefix(name, "."); i++ {
		file, found = m.loader.Resolve(language, m.searchPath[i]+"/", "."+name)
	}
	if !found {
		return unknown, false
	}
	if data, isData := m.loadData(n, file); isData {
		return data, true
	}
	if _, known := m.modules[file]; !known {
		if len(m.calls) >= maxCallDepth {
			m.postpone(m.phase, func() { m.importOwn(n, from, name) })
			return unknown, true
		}
		// Python runs the packages around a module first.
		if dot := strings.LastIndexByte(name, '.'); dot > 0 && name[dot-1] != '.' && language == ir.Python {
			m.importOwn(n, from, name[:dot])
		}
	}
	m.calls = append(m.calls, Step{m.site(n), "imports", name})
	loaded := m.load(language, file, false)
	m.calls = m.calls[:len(m.calls)-1]
	if loaded == nil {
		return unknown, true
	}
	return loaded.exported(), true
}

// moduleMember finds what is an attribute of a module without being one of its
// variables: a submodule, or a name that it imported with a star.
func (m *machine) moduleMember(n *ir.Node, mod *module, name string) (value, bool) {
	for _, star := range mod.stars {
		if api := star.Member(name); api != nil {
			return m.apiValue(n, api), true
		}
	}
	file := mod.unit.File
	if strings.HasSuffix(file, "/") || strings.HasPrefix(path.Base(file), "__init__.") {
		return m.importOwn(n, file, "."+name)
	}
	return unknown, false
}

// addSearchPath is sys.path.insert and its kin.
func addSearchPath(m *machine, c *call) value {
	file := m.pathOf(m.pick(c, c.api.Target))
	folder, own := strings.CutPrefix(path.Clean(strings.ReplaceAll(file.text(), `\`, "/")), packageRoot)
	if archive, _, found := m.ownFile(m.fileKey(file)); found { // Python imports from a zip of any name
		folder, own = archive+"!", true
	}
	if own && len(m.searchPath) < maxOwnerDepth && !slices.Contains(m.searchPath, folder) {
		m.searchPath = append(m.searchPath, folder)
	}
	return null
}
