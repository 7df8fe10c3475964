package interp

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
)

func getAttribute(m *machine, c *call) value {
	return m.eachChoice(c.option(1, "name"), func(key value) value {
		if !key.isKnownText() {
			return m.anyMember(c.arg(0), key)
		}
		found := m.computedMember(c.node, c.arg(0), key, key.text())
		if len(c.args) > 2 && found.isUnknown() {
			return m.join(found, c.args[2])
		}
		return found
	})
}

func setAttribute(m *machine, c *call) value {
	if c.arg(1).isKnownText() {
		m.setMember(c.node, c.arg(0), c.args[1].text(), c.arg(2))
	} else {
		m.setIndex(nil, c.arg(0), c.arg(1), c.arg(2))
	}
	return null
}

// variables is globals, locals and vars.
func variables(m *machine, c *call) value {
	switch {
	case len(c.args) > 0:
		return c.args[0]
	case c.api.Traits.Has("global") || m.scope == m.scope.module.scope:
		return m.scope.module.object.value()
	}
	record := m.newObject(recordShape)
	for _, variable := range m.scope.vars.slots {
		m.add(&record.table, variable.name, variable.value)
		record.hold(value{taint: variable.value.carried().weakened(catalog.Traced)})
	}
	record.open = true
	return record.value()
}

// listNames is dir, as far as the catalog knows the names.
func listNames(m *machine, c *call) value {
	if api := c.arg(0).as(apiShape); api != nil {
		return m.stringList(api.api.MemberNames())
	}
	return m.openList(m.fresh(nil))
}

// importNamed is __import__, import_module, require and their kin.
func importNamed(m *machine, c *call) value {
	name := c.option(0, "name")
	if !name.isKnownText() {
		m.doubts++
		return m.fresh(name.carried().without(catalog.Traced))
	}
	imported := m.importModule(c.node, name.text())
	if outermost, _, dotted := strings.Cut(name.text(), "."); dotted && c.api.Traits.Has("outermost") && c.option(3, "fromlist").isNullish() {
		imported = m.importModule(c.node, outermost)
	}
	return imported.with(name.taint.only(catalog.Decoded | catalog.Scrambled))
}

// runFile is execfile and runpy.run_path.
func runFile(m *machine, c *call) value {
	file := m.pick(c, c.api.Target)
	if key := m.fileKey(file); m.written(key) == nil {
		if _, _, own := m.ownFile(key); !own {
			return m.fresh(nil)
		}
	}
	return m.evalCode(c, m.readFile(c, file))
}

func partial(m *machine, c *call) value {
	if len(c.args) == 0 {
		return unknown
	}
	function := m.bound(c.args[0], unknown, c.args[1:]...)
	function.object().slots = slices.Clone(c.keywords)
	return function
}

func bindAs(b binding) builtin {
	return func(_ *machine, c *call) value {
		if f := c.arg(0).as(functionShape); f != nil {
			f.closure.binding = b
		}
		return c.arg(0).orUnknown()
	}
}

func newProperty(m *machine, c *call) value {
	property := m.newObject(accessorShape)
	property.items = []value{c.option(0, "fget"), c.option(1, "fset")}
	return property.value()
}

// addSetter is the decorator @name.setter.
func addSetter(m *machine, c *call) value {
	property := c.this.as(accessorShape)
	if property == nil {
		return m.callUnknown(c)
	}
	property.items[1] = c.arg(0)
	return c.this
}

// judgeBytecode stands for compiled code of which only the names and constants
// could be read. Constants that are commands, code or addresses are taken to be
// used by the APIs that are named beside them.
func judgeBytecode(m *machine, c *call) value {
	names, _ := c.keyword("names")
	constants, _ := c.keyword("constants")
	var modules []*catalog.API
	var apis []*catalog.API
	for _, name := range m.itemsOf(c.node, names).known {
		if module := m.catalogModule(name.text()); module != nil {
			modules = append(modules, module)
		}
	}
	for _, name := range m.itemsOf(c.node, names).known {
		for _, module := range append(modules, m.globals().api) {
			if api := module.Member(name.text()); api != nil && (api.Effect == catalog.NetSend || api.Effect == catalog.ProcessStart) {
				apis = append(apis, api)
			}
		}
	}
	for _, constant := range m.itemsOf(c.node, constants).known {
		for _, api := range apis[:min(len(apis), maxChoices)] {
			if isAddress := strings.Contains(constant.text(), "://") && !strings.Contains(constant.text(), " "); isNotable(constant) && isAddress == (api.Effect == catalog.NetSend) {
				m.callAPIWith(c.node, api, unknown, constant)
			}
		}
	}
	return unknown
}

// attributeGetter is operator.attrgetter(name).
func attributeGetter(m *machine, c *call) value {
	getter := m.bound(m.apiObject(c.api.Result).value(), unknown)
	getter.object().slots = []slot{{name: "name", value: c.arg(0)}}
	return getter
}
