package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// A scope holds variables. Those of a module or class body are the fields of
// an object, which is how globals() and attributes see the same values.
type scope struct {
	Vars   *value.Table
	own    value.Table
	parent *scope
	Module *Module
	// class is set in a class body, whose names its methods do not see.
	class *value.Object
	// exposed is an object whose members are visible as names.
	exposed *value.Object
	// captured says that a closure or deferred code needs the scope after its
	// end, so that it cannot be reused.
	captured bool
	// isContext says that the variables are a record that was given to evaluated code.
	isContext bool
}

func (m *Machine) newScope(parent *scope) *scope {
	var s *scope
	if last := len(m.spareScopes) - 1; last >= 0 {
		s, m.spareScopes = m.spareScopes[last], m.spareScopes[:last]
	} else {
		s = m.heap.scopes.New(&scopePool)
		s.Vars = &s.own
	}
	s.parent, s.Module, s.own.Born = parent, parent.Module, m.clock
	return s
}

func (m *Machine) release(s *scope) {
	if !s.captured {
		s.exposed, s.own = nil, value.Table{Slots: s.own.Slots[:0]}
		m.spareScopes = append(m.spareScopes, s)
	}
}

func (s *scope) capture() *scope {
	for outer := s; outer != nil && !outer.captured; outer = outer.parent {
		outer.captured = true
	}
	return s
}

// Resolve finds the nearest binding of a name.
func (s *scope) Resolve(name string) (*value.Table, int) {
	bit := value.SieveBit(name)
	for ; s != nil; s = s.parent {
		if s.Vars.Sieve&bit != 0 {
			if i := s.Vars.Search(name); i >= 0 {
				return s.Vars, i
			}
		}
	}
	return nil, -1
}

func (m *Machine) lookUp(n *ir.Node, name string) value.Value {
	vars, i := m.Scope.Resolve(name)
	if vars == nil {
		return m.LookUpOutside(n, name)
	}
	v := vars.Slots[i].Value
	if vars.Born < m.callStart {
		m.noteVariableRead(vars, name, v)
	}
	return v
}

// LookUpOutside finds a name that the package's code does not bind.
func (m *Machine) LookUpOutside(n *ir.Node, name string) value.Value {
	if m.Unit.holes {
		if v, ok := m.holeNamed(name); ok {
			return v
		}
	}
	m.noteVariableRead(m.Scope.Module.Scope.Vars, name, value.Unknown)
	for s := m.Scope; s != nil; s = s.parent {
		if s.exposed != nil {
			if v, from := m.findMember(n, s.exposed.Value(), name); from != nowhere {
				return v
			}
		}
	}
	for _, star := range m.Scope.Module.Stars {
		if api := star.Member(name); api != nil {
			return m.APIValue(n, api)
		}
	}
	if v, found := m.ownMember(n, m.Globals(), name); found {
		return v
	}
	if name == m.Unit.Dialect.Arguments && m.Frame.Call != nil {
		return m.argumentList()
	}
	return value.Unknown
}

// Globals returns the object that holds the language's built-in names.
func (m *Machine) Globals() *value.Object {
	d := m.Unit.Dialect
	if d != m.globalsDialect {
		m.globalsDialect, m.globalsObject = d, m.APIObject(d.API(d.Globals))
	}
	return m.globalsObject
}

// Bind sets the variable that a target Name stands for.
func (m *Machine) Bind(n *ir.Node, v value.Value) {
	if v.Kind == value.BoolKind { // a flag, such as watched = True, tells what was tested
		v = v.With(m.guard.Only(catalog.Gate))
	}
	vars := m.Scope.Vars
	var i int
	switch {
	case n.Has(ir.Local):
		i = vars.Find(n.Text)
	case n.Has(ir.Global):
		vars = m.Scope.Module.Scope.Vars
		i = vars.Find(n.Text)
	default:
		if vars, i = m.Scope.Resolve(n.Text); vars == nil {
			vars = m.Scope.outermost().Vars
			m.Detector.Replaced(m, n, m.Globals(), n.Text, v)
		}
	}
	if i >= 0 {
		// A value that is made from the old one, as in env = env.HOME, is meant to replace it.
		if old := vars.Slots[i].Value; m.Frame.tries > 0 && v.IsConstant() && old.Carried().Traced() != 0 {
			m.Frame.overwritten = append(m.Frame.overwritten, change{vars: vars, index: int32(i), value: old})
			m.Scope.capture()
		}
		m.write(vars, i, v)
		return
	}
	// A branch that is not taken must not hide the built-in of the same name.
	if vars.Born < m.Branch && m.Unit.Dialect.BindsWhenAssigned {
		if api := m.Globals().API.Member(n.Text); api != nil && api.Effect != "" {
			v = m.Join(m.APIValue(n, api), v)
		}
	}
	m.AddSlot(vars, n.Text, v)
	if v.Taint.Traced() != 0 {
		m.noteGain(vars)
	}
}

// Define binds a name in the innermost scope.
func (m *Machine) Define(name string, v value.Value) {
	if i := m.Scope.Vars.Find(name); i >= 0 {
		m.write(m.Scope.Vars, i, v)
	} else {
		m.AddSlot(m.Scope.Vars, name, v)
	}
}

// outermost returns the scope that takes the names that nothing has declared.
func (s *scope) outermost() *scope {
	for outer := s; outer != nil; outer = outer.parent {
		if outer.isContext {
			return outer
		}
	}
	return s.Module.Scope
}
