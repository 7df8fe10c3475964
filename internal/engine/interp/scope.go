package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// A scope holds variables. Those of a module or class body are the fields of
// an object, which is how globals() and attributes see the same values.
type scope struct {
	vars   *table
	own    table
	parent *scope
	module *module
	// class is set in a class body, whose names its methods do not see.
	class *object
	// captured says that a closure or deferred code needs the scope after its
	// end, so that it cannot be reused.
	captured bool
}

func (m *machine) newScope(parent *scope) *scope {
	var s *scope
	if last := len(m.spareScopes) - 1; last >= 0 {
		s, m.spareScopes = m.spareScopes[last], m.spareScopes[:last]
	} else {
		s = m.heap.scopes.New(&scopePool)
		s.vars = &s.own
	}
	s.parent, s.module, s.own.born = parent, parent.module, m.clock
	return s
}

func (m *machine) release(s *scope) {
	if !s.captured {
		s.own = table{slots: s.own.slots[:0]}
		m.spareScopes = append(m.spareScopes, s)
	}
}

func (s *scope) capture() *scope {
	for outer := s; outer != nil && !outer.captured; outer = outer.parent {
		outer.captured = true
	}
	return s
}

// resolve finds the nearest binding of a name.
func (s *scope) resolve(name string) (*table, int) {
	bit := sieveBit(name)
	for ; s != nil; s = s.parent {
		if s.vars.sieve&bit != 0 {
			if i := s.vars.search(name); i >= 0 {
				return s.vars, i
			}
		}
	}
	return nil, -1
}

func (m *machine) lookUp(n *ir.Node, name string) value {
	if vars, i := m.scope.resolve(name); vars != nil {
		return vars.slots[i].value
	}
	return m.lookUpOutside(n, name)
}

// lookUpOutside finds a name that the package's code does not bind.
func (m *machine) lookUpOutside(n *ir.Node, name string) value {
	if m.unit.holes {
		if v, ok := m.holeNamed(name); ok {
			return v
		}
	}
	for _, star := range m.scope.module.stars {
		if api := star.Member(name); api != nil {
			return m.apiValue(n, api)
		}
	}
	if v, found := m.ownMember(n, m.globals(), name); found {
		return v
	}
	if name == "arguments" && m.frame.call != nil {
		return m.listOf(m.frame.call.args...)
	}
	return unknown
}

// globals returns the object that holds the language's built-in names.
func (m *machine) globals() *object {
	d := m.unit.dialect
	if m.globalObjects[d.index] == nil {
		m.globalObjects[d.index] = m.apiObject(catalog.Modules(d.language).Member(d.globals))
	}
	return m.globalObjects[d.index]
}

// bind sets the variable that a target Name stands for.
func (m *machine) bind(n *ir.Node, v value) {
	vars := m.scope.vars
	var i int
	switch {
	case n.Has(ir.Local):
		i = vars.find(n.Text)
	case n.Has(ir.Global):
		vars = m.scope.module.scope.vars
		i = vars.find(n.Text)
	default:
		if vars, i = m.scope.resolve(n.Text); vars == nil {
			vars = m.scope.module.scope.vars
			m.noteHook(n, m.globals(), n.Text, v)
		}
	}
	if i >= 0 {
		m.write(vars, i, v)
		return
	}
	// A branch that is not taken must not hide the built-in of the same name.
	if vars.born < m.branch && m.unit.dialect.language == ir.Python {
		if api := m.globals().api.Member(n.Text); api != nil && api.Effect != "" {
			v = m.join(m.apiValue(n, api), v)
		}
	}
	m.add(vars, n.Text, v)
	if v.taint.traced() != 0 {
		m.noteGain(vars)
	}
}

// define binds a name in the innermost scope.
func (m *machine) define(name string, v value) {
	if i := m.scope.vars.find(name); i >= 0 {
		m.write(m.scope.vars, i, v)
	} else {
		m.add(m.scope.vars, name, v)
	}
}
