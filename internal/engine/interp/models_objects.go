package interp

import "github.com/customs/customs/internal/engine/ir"

// The models here are those of JavaScript's Object, Map and util.

func assignObject(m *machine, c *call) value {
	target := c.arg(0)
	if o := target.object(); o == nil || o.shape == choiceShape {
		c.this = m.newObject(recordShape).value()
	} else {
		c.this, c.args = target, c.args[1:]
	}
	return updateRecord(m, c)
}

func createObject(m *machine, c *call) value {
	o := m.newObject(recordShape)
	o.parent = c.arg(0).object()
	o.open = c.arg(0).isUnknown()
	return o.value()
}

func defineProperty(m *machine, c *call) value {
	m.applyDescriptor(c.node, c.arg(0), c.arg(1), c.arg(2))
	return c.arg(0)
}

func defineProperties(m *machine, c *call) value {
	if descriptors := c.arg(1).as(recordShape); descriptors != nil {
		for _, field := range descriptors.slots {
			m.applyDescriptor(c.node, c.arg(0), str(field.name), field.value)
		}
	}
	return c.arg(0)
}

func (m *machine) applyDescriptor(n *ir.Node, target, key, descriptor value) {
	o, described := target.object(), descriptor.object()
	if o == nil || described == nil {
		return
	}
	name, known := m.keyName(key)
	v, hasValue := described.get("value")
	getter, hasGetter := described.get("get")
	switch {
	case !known:
		m.setIndex(nil, target, key, v)
	case hasValue:
		m.setMember(&ir.Node{Span: n.Span}, target, name, v)
	case hasGetter && o.shape != choiceShape:
		m.setField(o, name, m.accessor(o, name, getter, false))
	}
}

func getPrototype(_ *machine, c *call) value {
	if o := c.arg(0).object(); o != nil && o.parent != nil {
		return o.parent.value()
	}
	return null
}

// setPrototype is Object.setPrototypeOf and, with the trait of-instances, util.inherits.
func setPrototype(m *machine, c *call) value {
	o, parent := c.arg(0).object(), c.arg(1).object()
	switch {
	case o == nil || parent == nil || o == parent || o.shape == apiShape:
	case !c.api.Traits.Has("of-instances"):
		o.parent = parent
	case o.shape == functionShape && (parent.shape == functionShape || parent.shape == classShape):
		m.prototypeOf(o).parent = m.prototypeOf(parent)
	}
	return c.arg(0)
}

// newMap keeps a Map's entries apart from its methods, in a record of their own.
func newMap(m *machine, c *call) value {
	entries := m.newObject(recordShape)
	m.copyFields(entries, c.arg(0))
	handle := m.newHandle(c.api.Result, undefined, nil)
	m.setField(handle, contentField, entries.value())
	return handle.value()
}

// onMap runs a method on the entries of a Map.
func onMap(method builtin) builtin {
	return func(m *machine, c *call) value {
		if o := c.this.object(); o != nil {
			if entries, ok := o.get(contentField); ok && entries.as(recordShape) != nil {
				c.this = entries
				return method(m, c)
			}
		}
		return m.callUnknown(c)
	}
}
