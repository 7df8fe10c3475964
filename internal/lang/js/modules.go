package js

import (
	"path"
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/internal/engine/world"
)

// modules is Node's module system.
type modules struct{}

// jsonFiles holds the value of each JSON file that has been required.
var jsonFiles = interp.NewState[map[string]value.Value]()

// Define gives a module the variables that Node does. Lowering turns
// the exports of an ECMAScript module into assignments to exports.
func (modules) Define(m *interp.Machine, loaded *interp.Module) {
	file, folder := value.String(interp.PackageRoot+loaded.Unit.File), value.String(strings.TrimSuffix(interp.PackageRoot+path.Dir(loaded.Unit.File), "."))
	exports := m.NewObject(value.RecordShape).Value()
	loaded.Descriptor = m.NewObject(value.InstanceShape)
	m.AddSlot(&loaded.Descriptor.Table, "exports", exports)
	parent := value.Null
	if !loaded.Main {
		parent = m.NewObject(value.InstanceShape).Value()
	}
	m.AddSlot(&loaded.Descriptor.Table, "parent", parent.With(value.Started))
	m.AddSlot(&loaded.Descriptor.Table, "require", m.APIObject(loaded.Unit.Dialect.Library.Root().Find("globalThis.require")).Value())

	meta := m.NewObject(value.InstanceShape)
	m.AddSlot(&meta.Table, "url", value.String("file://"+file.Text()))
	m.AddSlot(&meta.Table, "dirname", folder)
	m.AddSlot(&meta.Table, "filename", file)
	m.AddSlot(&meta.Table, "main", value.Bool(loaded.Main).With(value.Started))

	variables := loaded.Object
	m.AddSlot(&variables.Table, "module", loaded.Descriptor.Value())
	m.AddSlot(&variables.Table, "exports", exports)
	m.AddSlot(&variables.Table, "__filename", file)
	m.AddSlot(&variables.Table, "__dirname", folder)
	m.AddSlot(&variables.Table, "import.meta", meta.Value())
}

// Begin implements interp.ModuleSystem.
func (modules) Begin(m *interp.Machine, mod *interp.Module, _ *ir.Tree) {
	m.Frame.This = exportsOf(mod)
}

// Evaluate implements interp.ModuleSystem.
func (j modules) Evaluate(m *interp.Machine, n *ir.Node) value.Value {
	imported := j.Import(m, n, n.Text)
	if n.Has(ir.Outermost) {
		return defaultExport(m, n, imported)
	}
	if exports := exportsOf(m.Scope.Module).Object(); exports != nil && n.Has(ir.Star) {
		m.CopyFields(exports, imported)
	}
	return imported
}

// Import implements interp.ModuleSystem.
func (modules) Import(m *interp.Machine, n *ir.Node, name string) value.Value {
	meanings := m.Loader.Redirects(ir.JavaScript, m.Unit.File, name)
	if len(meanings) == 0 {
		return importOne(m, n, name)
	}
	imported := importOne(m, n, meanings[0])
	for _, meaning := range meanings[1:] {
		// The name of an alias leads nowhere by itself.
		if other := importOne(m, n, meaning); imported.IsUnknown() {
			imported = other
		} else if !other.IsUnknown() {
			imported = m.Join(imported, other)
		}
	}
	return imported
}

func importOne(m *interp.Machine, n *ir.Node, name string) value.Value {
	own, found := importOwn(m, n, name)
	return m.OwnOrLibrary(n, m.Unit.Dialect.Library.Module(strings.ReplaceAll(strings.TrimPrefix(name, "node:"), "/", ".")), own, found)
}

// Submodule implements interp.ModuleSystem.
func (modules) Submodule(*interp.Machine, *ir.Node, *interp.Module, string) (value.Value, bool) {
	return value.Unknown, false
}

func importOwn(m *interp.Machine, n *ir.Node, name string) (value.Value, bool) {
	from := m.Unit.File
	if below, absolute := strings.CutPrefix(name, interp.PackageRoot); absolute {
		from, name = "", "./"+below
	}
	file, found := m.Loader.Resolve(ir.JavaScript, from, name)
	switch {
	case !found:
		return value.Unknown, false
	case world.LoadNative(m, n, file):
		return m.Fresh(nil), true
	case strings.HasSuffix(file, ".json"):
		return loadJSON(m, file), true
	}
	if loaded := m.ImportFile(n, name, file, func() {}); loaded != nil {
		return exportsOf(loaded), true
	}
	return value.Unknown, true
}

// exportsOf returns what importing the module gives.
func exportsOf(mod *interp.Module) value.Value {
	if mod.Descriptor == nil {
		return mod.Object.Value()
	}
	exports, _ := mod.Descriptor.Get("exports")
	return exports
}

// mainModule is require.main.
func mainModule(m *interp.Machine, _ *interp.Call) value.Value {
	if here := m.Scope.Module; here.Main && here.Descriptor != nil {
		return here.Descriptor.Value().With(value.Started)
	}
	other := m.NewObject(value.InstanceShape)
	m.AddSlot(&other.Table, "require", m.LookUpOutside(nil, "require"))
	return other.Value().With(value.Started)
}

// require loads a module, which may be a file that the package has just written.
func require(m *interp.Machine, c *interp.Call) value.Value {
	name := value.PathOf(c.Arg(0))
	if written := world.FindWritten(m, world.FileKey(m, name)); written != nil && strings.Contains(m.Shown(name), "/") || written != nil && !name.IsText() {
		if extension := path.Ext(name.Text()); extension == ".node" {
			world.UseFile(m, c, catalog.NativeLoad, name, name, "")
		} else if extension != ".json" {
			return m.RunCode(c, ir.JavaScript, written.Content, nil)
		}
		return written.Content.Derived()
	}
	if code, inline := strings.CutPrefix(name.Text(), "data:text/javascript;base64,"); inline {
		return m.RunCode(c, ir.JavaScript, builtin.Transcode(m, c, "base64", m.Retext(code).With(name.Taint)), nil)
	}
	if len(c.Args) > 0 {
		c.Args[0] = name
	}
	return builtin.ImportNamed(m, c)
}

// resolveModule is require.resolve.
func resolveModule(m *interp.Machine, c *interp.Call) value.Value {
	if file, found := m.Loader.Resolve(ir.JavaScript, m.Unit.File, c.Arg(0).Text()); found && c.Arg(0).IsKnownText() {
		return value.String(interp.PackageRoot + file)
	}
	return m.Fresh(nil)
}

func loadJSON(m *interp.Machine, file string) value.Value {
	loaded := jsonFiles.Of(m)
	if *loaded == nil {
		*loaded = map[string]value.Value{}
	}
	if _, known := (*loaded)[file]; !known {
		content, _ := m.Loader.Read(file)
		(*loaded)[file] = builtin.DecodeJSON(m, value.String(strings.TrimPrefix(content, "\uFEFF")).With(value.Bundled))
	}
	return (*loaded)[file]
}

// defaultExport takes a module without one for CommonJS.
func defaultExport(m *interp.Machine, n *ir.Node, imported value.Value) value.Value {
	return m.EachChoice(imported, func(one value.Value) value.Value {
		if o := one.Object(); o != nil && o.Find("default") >= 0 {
			return m.Member(n, one, "default")
		}
		return one
	})
}

// Candidates implements interp.ModuleSystem.
func (modules) Candidates(m *interp.Machine, prefix, suffix string) (names []string) {
	start, absolute := strings.CutPrefix(prefix, interp.PackageRoot)
	if !absolute && !strings.HasPrefix(prefix, ".") {
		return nil
	} else if !absolute {
		start = path.Dir(m.Unit.File) + "/" + prefix
	}
	// The x keeps a last slash, or the start of a file's name, through the cleaning.
	start = strings.TrimSuffix(path.Clean("/" + start + "x")[1:], "x")
	for _, file := range m.Loader.Matching(start, "") {
		matches := strings.HasSuffix(file, suffix) || strings.HasSuffix(strings.TrimSuffix(file, path.Ext(file)), suffix)
		isNear := strings.Count(file[len(start):], "/") <= strings.Count(suffix, "/") || path.Base(file) == "index.js"
		if matches && isNear && m.Loader.LanguageOf(file) == ir.JavaScript && (start != "" || suffix != "") {
			names = append(names, interp.PackageRoot+file)
		}
	}
	return names
}
