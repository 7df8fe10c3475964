package interp

import (
	"path"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// defineCommonJS gives a module the variables that Node does. Lowering turns
// the exports of an ECMAScript module into assignments to exports.
func (m *machine) defineCommonJS(loaded *module) {
	file, folder := str(packageRoot+loaded.unit.File), str(strings.TrimSuffix(packageRoot+path.Dir(loaded.unit.File), "."))
	exports := m.newObject(recordShape).value()
	loaded.descriptor = m.newObject(instanceShape)
	m.add(&loaded.descriptor.table, "exports", exports)
	parent := null
	if !loaded.main {
		parent = m.newObject(instanceShape).value()
	}
	m.add(&loaded.descriptor.table, "parent", parent.with(started))
	m.add(&loaded.descriptor.table, "require", m.apiObject(catalog.Modules(ir.JavaScript).Find("globalThis.require")).value())

	meta := m.newObject(instanceShape)
	m.add(&meta.table, "url", str("file://"+file.text()))
	m.add(&meta.table, "dirname", folder)
	m.add(&meta.table, "filename", file)
	m.add(&meta.table, "main", boolean(loaded.main).with(started))

	variables := loaded.object
	m.add(&variables.table, "module", loaded.descriptor.value())
	m.add(&variables.table, "exports", exports)
	m.add(&variables.table, "__filename", file)
	m.add(&variables.table, "__dirname", folder)
	m.add(&variables.table, "import.meta", meta.value())
}

// exported returns what importing the module gives.
func (mod *module) exported() value {
	if mod.descriptor == nil {
		return mod.object.value()
	}
	exports, _ := mod.descriptor.get("exports")
	return exports
}

// mainModule is require.main.
func mainModule(m *machine, _ *call) value {
	if here := m.scope.module; here.main && here.descriptor != nil {
		return here.descriptor.value().with(started)
	}
	other := m.newObject(instanceShape)
	m.add(&other.table, "require", m.lookUpOutside(nil, "require"))
	return other.value().with(started)
}

// require loads a module, which may be a file that the package has just written.
func require(m *machine, c *call) value {
	name := m.pathOf(c.arg(0))
	if written := m.written(m.fileKey(name)); written != nil && strings.Contains(m.shown(name), "/") || written != nil && !name.isText() {
		if extension := path.Ext(name.text()); extension == ".node" {
			m.useFile(c, catalog.NativeLoad, name, name, "")
		} else if extension != ".json" {
			return m.runCode(c, ir.JavaScript, written.content, nil)
		}
		return written.content.derived()
	}
	if code, inline := strings.CutPrefix(name.text(), "data:text/javascript;base64,"); inline {
		return m.runCode(c, ir.JavaScript, m.transcode(c, "base64", m.retext(code).with(name.taint)), nil)
	}
	if len(c.args) > 0 {
		c.args[0] = name
	}
	return importNamed(m, c)
}

// resolveModule is require.resolve.
func resolveModule(m *machine, c *call) value {
	if file, found := m.loader.Resolve(ir.JavaScript, m.unit.File, c.arg(0).text()); found && c.arg(0).isKnownText() {
		return str(packageRoot + file)
	}
	return m.fresh(nil)
}

// loadData deals with the files that Node loads but that are not source.
func (m *machine) loadData(n *ir.Node, file string) (value, bool) {
	if _, native := m.loader.Stat(file); native {
		m.useFile(&call{node: n}, catalog.NativeLoad, str(file), str(file), "")
		return m.fresh(nil), true
	}
	if !strings.HasSuffix(file, ".json") {
		return unknown, false
	}
	if _, known := m.jsonFiles[file]; !known {
		content, _ := m.loader.Read(file)
		m.jsonFiles[file] = m.decodeJSON(str(strings.TrimPrefix(content, "\uFEFF")).with(bundled))
	}
	return m.jsonFiles[file], true
}

// defaultExport takes a module without one for CommonJS.
func (m *machine) defaultExport(n *ir.Node, imported value) value {
	return m.eachChoice(imported, func(one value) value {
		if o := one.object(); o != nil && o.find("default") >= 0 {
			return m.member(n, one, "default")
		}
		return one
	})
}
