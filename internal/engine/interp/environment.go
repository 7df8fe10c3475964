package interp

import (
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// wholeEnvironment is os.environ or process.env. The reference has the label
// env.all, which a read of one named variable leaves behind.
func wholeEnvironment(m *machine, c *call) value {
	if m.environment == nil {
		m.environment = m.newObject(environmentShape)
		m.environment.open, m.environment.born = true, 0
	}
	return m.environment.value().with(m.origin(c.node, catalog.EnvAll, c.api.Name, unknown))
}

// getVariable is os.getenv(name, fallback).
func getVariable(m *machine, c *call) value {
	name := c.option(0, "key")
	if !name.isKnownText() {
		return m.fresh(name.carried().union(untraced(catalog.EnvVariable)))
	}
	v := m.readVariable(c.node, name.text())
	return m.withFallback(v, c.option(1, "default"))
}

// withFallback prefers a known address to the variable that may replace it, but
// not a known folder to one that has a name, such as $TEMP.
func (m *machine) withFallback(v, fallback value) value {
	if m.hostOf(fallback) != "" || fallback.object() != nil || v.identity() == 0 && fallback.isTelling() {
		return m.join(v, fallback)
	}
	return v.with(fallback.taint)
}

func variableClass(name string) *catalog.Class {
	return catalog.Classify("variable.", catalog.Text{Folded: strings.ToLower(name)})
}

func variableLabels(name string) *Taint {
	if class := variableClass(name); class != nil {
		return untraced(class.Labels&^catalog.Traced | catalog.EnvVariable)
	}
	return untraced(catalog.EnvVariable)
}

// readVariable returns the unknown value of an environment variable.
func (m *machine) readVariable(n *ir.Node, name string) value {
	if m.environment != nil {
		if set, ok := m.environment.get(name); ok && (set.isTelling() || set.taint.traced() != 0) {
			return set
		}
	}
	shown, labels := "$"+name, catalog.EnvVariable
	if class := variableClass(name); class != nil {
		if labels |= class.Labels; class.Shown != "" {
			shown = class.Shown
		}
	}
	m.sources++
	if m.readsEnvironment != m.phase {
		m.readsEnvironment = m.phase
		m.emit(&call{node: n}, catalog.EnvRead, str(name), unknown)
	}
	m.doubts++
	return m.named(shown).with(m.origin(n, labels, "$"+name, unknown))
}

func (m *machine) evalVariable(n *ir.Node) value {
	if vars, i := m.scope.resolve(n.Text); vars != nil {
		return vars.slots[i].value
	}
	switch n.Text {
	case "0":
		return str(packageRoot + m.unit.File)
	case "0dir", "psscriptroot":
		return str(packageRoot + m.unit.File[:strings.LastIndexByte(m.unit.File, '/')+1])
	}
	if n.Text == "" || n.Text[0] < 'A' { // $1, $@ and the like
		return m.fresh(m.frame.argumentTaint())
	}
	return m.readVariable(n, n.Text)
}

func (f *frame) argumentTaint() *Taint {
	if f.call == nil {
		return argument
	}
	return f.call.argumentTaint()
}
