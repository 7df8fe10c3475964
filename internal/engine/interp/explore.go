package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

// explore runs a function as the package's user might, unless that can tell
// nothing new.
func (m *Machine) explore(f *closure) {
	if s := f.summary; s.explored || !m.exhaustive && s.runs > 0 && !s.acts && !s.cutShort && !m.takesSecrets(f) {
		return
	}
	steps := functionSteps
	if m.Phase == report.Unreached {
		steps /= 4
	}
	m.start(f.unit.File, steps, func() {
		m.Unit, m.Scope = f.unit, f.Scope
		name := f.Node.Text
		if name == "" {
			name = "this function"
		}
		head := f.Node.Span
		head.End = max(head.Start, min(head.End, f.Node.Kids[0].Span.Start))
		m.Calls = append(m.Calls, effect.Step{Site: m.Site(&ir.Node{Span: head}), Verb: "when the user calls", Name: name})
		m.Maybe(func() { m.runUncalled(f) })
	})
}

// runUncalled runs a function with unknown arguments, and a method on the
// example instance of its class.
func (m *Machine) runUncalled(f *closure) {
	c := m.NewCall(nil)
	defer m.EndCall(c)
	if c.addMore(value.Value{Taint: value.Argument}); f.home != nil {
		c.This = m.exampleOf(f.home)
		m.passSelf(c, f.self.Value())
	}
	if !f.summary.explored {
		f.summary.explored = true
		m.runAndLearn(c, f, m.inputsOf(c, f))
	}
}

// exampleOf returns the receiver with which uncalled methods are explored: one
// instance for each class, constructed from unknown arguments.
func (m *Machine) exampleOf(home *value.Object) value.Value {
	if home.Shape != value.ClassShape && home.Find("constructor") < 0 {
		return home.Value()
	}
	if example, ok := m.examples[home]; ok {
		return example
	}
	example := m.newInstance(home).Value()
	m.examples[home] = example
	name := m.Unit.Dialect.Constructor
	constructor, own := home.Get(name)
	if !own {
		constructor, _ = value.Inherited(home, name)
	}
	if f := constructor.As(value.FunctionShape); f != nil {
		c := &Call{This: example, More: value.Value{Taint: value.Argument}, HasMore: true, constructs: true}
		m.passSelf(c, constructor)
		if own {
			ClosureOf(f).summary.explored = true
			m.runAndLearn(c, ClosureOf(f), inputs{})
		} else {
			m.callClosure(c, ClosureOf(f))
		}
	}
	// Other methods may have changed any field since.
	for i, field := range example.Object().Slots {
		if field.Value.IsConstant() {
			example.Object().Slots[i].Value = field.Value.With(value.Uncertain)
		}
	}
	return example
}

// DriveClass runs the methods of a class as a framework would. Those that
// override the framework's own cannot be told from the rest, so all are run.
func (m *Machine) DriveClass(class *value.Object) {
	example := m.exampleOf(class)
	const maxBases = 5
	var drive func(*value.Object, int)
	drive = func(class *value.Object, depth int) {
		members := slices.Clone(class.Slots)
		// Methods that others call are best seen with the arguments that they get.
		slices.SortStableFunc(members, func(a, b value.Slot) int { return parameterCount(a.Value) - parameterCount(b.Value) })
		for _, member := range members {
			if f := member.Value.As(value.FunctionShape); f != nil && ClosureOf(f).summary.runs == 0 {
				c := &Call{This: example, HasMore: true}
				m.passSelf(c, member.Value)
				m.Maybe(func() { m.callClosure(c, ClosureOf(f)) })
			}
		}
		for _, base := range class.Items {
			if base.As(value.ClassShape) != nil && depth < maxBases {
				drive(base.Object(), depth+1)
			}
		}
	}
	drive(class, 0)
}

func parameterCount(v value.Value) int {
	if f := v.As(value.FunctionShape); f != nil {
		return len(ClosureOf(f).Node.Kids) - 1
	}
	return 0
}

// takesSecrets reports whether the name of a parameter says that the user's argument has a label.
func (m *Machine) takesSecrets(f *closure) bool {
	return slices.ContainsFunc(f.Node.Kids[1:], func(param *ir.Node) bool { return m.World.Parameter(m, param.Kids[0].Text) != 0 })
}

// exploring reports whether the code that runs was picked by the user. All such functions
// are tried in turn, each by itself, so that less needs to be known of one to judge another.
func (m *Machine) exploring() bool { return m.Trigger == report.API || m.Trigger == report.Request }
