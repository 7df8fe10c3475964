package python

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/internal/engine/world"
)

// modules is Python's import system.
type modules struct{}

// searchPath holds the package's folders that its code has added to sys.path.
var searchPath = interp.NewState[[]string]()

// Define implements interp.ModuleSystem.
func (modules) Define(m *interp.Machine, mod *interp.Module) {
	name := strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(mod.Unit.File, ".py"), "/__init__"), "/", ".")
	if mod.Main {
		name = "__main__"
	}
	m.AddSlot(&mod.Object.Table, "__name__", value.String(name).With(value.Started))
	m.AddSlot(&mod.Object.Table, "__file__", value.String(interp.PackageRoot+mod.Unit.File))
}

// Begin implements interp.ModuleSystem.
func (modules) Begin(m *interp.Machine, _ *interp.Module, tree *ir.Tree) {
	if statements := tree.Root.Kids; len(statements) > 0 && statements[0].Op == ir.String {
		m.Define("__doc__", value.String(statements[0].Text))
	}
}

// Evaluate implements interp.ModuleSystem.
func (p modules) Evaluate(m *interp.Machine, n *ir.Node) value.Value {
	imported := p.Import(m, n, n.Text)
	if outermost, _, dotted := strings.Cut(n.Text, "."); dotted && n.Has(ir.Outermost) {
		return p.Import(m, n, outermost)
	}
	if n.Has(ir.Star) {
		m.EachChoice(imported, func(one value.Value) value.Value { return importAll(m, one) })
	}
	return imported
}

// Import implements interp.ModuleSystem. The module may be a file that the package has just written.
func (modules) Import(m *interp.Machine, n *ir.Node, name string) value.Value {
	const maxLayers = 5 // a written module may write and import itself
	if content, written := world.WrittenAs(m, name+".py"); written && m.Unit.Depth < maxLayers {
		m.RunCode(&interp.Call{Node: n}, ir.Python, content, nil)
	}
	own, found := importOwn(m, n, m.Unit.File, name)
	return m.OwnOrLibrary(n, libraryModule(m, name), own, found)
}

// Submodule implements interp.ModuleSystem.
func (modules) Submodule(m *interp.Machine, n *ir.Node, mod *interp.Module, name string) (value.Value, bool) {
	if file := mod.Unit.File; strings.HasSuffix(file, "/") || strings.HasPrefix(path.Base(file), "__init__.") {
		return importOwn(m, n, file, "."+name)
	}
	return value.Unknown, false
}

func libraryModule(m *interp.Machine, name string) *catalog.API {
	library := m.Unit.Dialect.Library
	if api := library.Module(name); api != nil || strings.HasPrefix(name, ".") {
		return api
	}
	// A vendored copy, such as pip._vendor.requests, does what the original does.
	for _, marker := range []string{"vendor.", "vendored.", "packages.", "extern."} {
		if _, rest, found := strings.Cut(name, marker); found {
			return library.Module(rest)
		}
	}
	return nil
}

func importOwn(m *interp.Machine, n *ir.Node, from, name string) (value.Value, bool) {
	file, found := m.Loader.Resolve(ir.Python, from, name)
	for folders := *searchPath.Of(m); !found && len(folders) > 0 && !strings.HasPrefix(name, "."); folders = folders[1:] {
		file, found = m.Loader.Resolve(ir.Python, folders[0]+"/", "."+name)
	}
	if !found {
		return value.Unknown, false
	}
	if world.LoadNative(m, n, file) {
		return m.Fresh(nil), true
	}
	loaded := m.ImportFile(n, name, file, func() { // the packages around a module run first
		if dot := strings.LastIndexByte(name, '.'); dot > 0 && name[dot-1] != '.' {
			importOwn(m, n, from, name[:dot])
		}
	})
	if loaded == nil {
		return value.Unknown, true
	}
	return loaded.Object.Value(), true
}

func importAll(m *interp.Machine, imported value.Value) value.Value {
	here := m.Scope.Module
	switch o := imported.Object(); {
	case o == nil || o == here.Object:
	case o.Shape == value.APIShape:
		here.Stars = append(here.Stars, o.API)
	case o.Shape == value.ModuleShape:
		for _, star := range interp.ModuleOf(o).Stars {
			if !slices.Contains(here.Stars, star) {
				here.Stars = append(here.Stars, star)
			}
		}
		for _, s := range o.Slots {
			if !strings.HasPrefix(s.Name, "__") {
				m.Define(s.Name, s.Value)
			}
		}
		m.Spend(len(o.Slots) / 4)
	}
	return value.Unknown
}

// addSearchPath is sys.path.insert and its kin.
func addSearchPath(m *interp.Machine, c *interp.Call) value.Value {
	file := value.PathOf(m.Pick(c, c.API.Target))
	folder, own := strings.CutPrefix(path.Clean(strings.ReplaceAll(file.Text(), `\`, "/")), interp.PackageRoot)
	if archive, _, found := world.OwnFile(m, world.FileKey(m, file)); found { // Python imports from a zip of any name
		folder, own = archive+"!", true
	}
	const maxFolders = 5
	if folders := searchPath.Of(m); own && len(*folders) < maxFolders && !slices.Contains(*folders, folder) {
		*folders = append(*folders, folder)
	}
	return value.Null
}

// packageData reads a file that lies beside a module, as pkgutil.get_data does.
func packageData(m *interp.Machine, c *interp.Call) value.Value {
	folder := value.String(interp.PackageRoot + path.Dir(m.Unit.File))
	if file, found := m.Loader.Resolve(ir.Python, m.Unit.File, c.Arg(0).Text()); found && c.Arg(0).Text() != "" {
		folder = value.String(interp.PackageRoot + path.Dir(file))
	}
	if len(c.Args) < 2 {
		return world.AsResult(m, c, folder)
	}
	file := builtin.JoinPath(m, []value.Value{folder, c.Args[1]})
	if c.API.Options.Has(catalog.GivesPaths) {
		return world.AsResult(m, c, file)
	}
	return world.ReadFile(m, c, file)
}

// Candidates implements interp.ModuleSystem.
func (modules) Candidates(m *interp.Machine, prefix, suffix string) (names []string) {
	parent := prefix[:strings.LastIndexByte(prefix, '.')+1]
	file, found := m.Loader.Resolve(ir.Python, m.Unit.File, cmp.Or(strings.TrimSuffix(parent, "."), parent))
	if !found || parent == "" {
		return nil
	}
	folder := file[:strings.LastIndexByte(file, '/')+1]
	for _, match := range m.Loader.Matching(folder+prefix[len(parent):], strings.ReplaceAll(suffix, ".", "/")+".py") {
		names = append(names, parent+strings.ReplaceAll(strings.TrimSuffix(match[len(folder):], ".py"), "/", "."))
	}
	return names
}
