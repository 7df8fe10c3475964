package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

// Eval runs a node and returns its value. Leaves are handled here, where they
// cost no more than a switch.
func (m *Machine) Eval(n *ir.Node) value.Value {
	m.steps++
	switch n.Op {
	case ir.Name:
		return m.seen(m.lookUp(n, n.Text))
	case ir.String:
		if m.Unit.holes {
			return m.Retext(n.Text)
		}
		if n == m.Frame.Statement { // a docstring
			return value.String(n.Text)
		}
		return m.WithBulk(value.String(n.Text))
	case ir.Number:
		return value.Number(n.Number())
	case ir.This:
		return m.seen(m.Frame.This)
	}
	if m.Nesting >= MaxNesting {
		m.AddGap(report.Limit, true, m.Unit.File, "Code is nested too deeply to follow. Read the file by hand.")
		return value.Unknown
	}
	m.Nesting++
	v := evaluators[n.Op](m, n)
	if m.Nesting--; m.TakesNotes {
		m.noteText(n, v)
	}
	return v
}

// EvalOr is eval for a kid that may be absent.
func (m *Machine) EvalOr(n *ir.Node, absent value.Value) value.Value {
	if n == nil {
		return absent
	}
	return m.Eval(n)
}

type evaluator func(*Machine, *ir.Node) value.Value

var evaluators [ir.Declare + 1]evaluator

func init() {
	constant := func(v value.Value) evaluator { return func(*Machine, *ir.Node) value.Value { return v } }
	inWorld := func(m *Machine, n *ir.Node) value.Value { return m.World.Evaluate(m, n) }
	evaluators = [...]evaluator{
		ir.Opaque:    (*Machine).evalOpaque,
		ir.Null:      constant(value.Null),
		ir.Undefined: constant(value.Undefined),
		ir.True:      constant(value.Bool(true)),
		ir.False:     constant(value.Bool(false)),
		ir.Bytes:     func(m *Machine, n *ir.Node) value.Value { return m.WithBulk(value.Bytes(n.Text)) },
		ir.Regexp:    (*Machine).evalRegexp,
		ir.Template:  (*Machine).evalTemplate,
		ir.Super:     func(m *Machine, _ *ir.Node) value.Value { return m.Super() },
		ir.List:      (*Machine).evalList,
		ir.Map:       (*Machine).evalMap,
		ir.Pair:      (*Machine).evalClassMember,
		ir.Spread:    (*Machine).evalOpaque,
		ir.Member: func(m *Machine, n *ir.Node) value.Value {
			return m.FromRequest(n, m.seen(m.Member(n, m.Eval(n.Kids[0]), n.Text)))
		},
		ir.Index: func(m *Machine, n *ir.Node) value.Value {
			return m.seen(m.Index(n, m.Eval(n.Kids[0]), m.Eval(n.Kids[1])))
		},
		ir.Slice:    (*Machine).evalSlice,
		ir.Call:     (*Machine).evalCall,
		ir.Keyword:  (*Machine).evalOpaque,
		ir.Unary:    (*Machine).evalUnary,
		ir.Binary:   (*Machine).evalBinary,
		ir.Logical:  (*Machine).evalLogical,
		ir.Assign:   (*Machine).evalAssign,
		ir.Default:  (*Machine).evalOpaque,
		ir.Function: (*Machine).evalFunction,
		ir.Param:    (*Machine).evalOpaque,
		ir.Class:    (*Machine).evalClass,
		ir.Collect:  (*Machine).evalCollect,
		ir.Yield:    (*Machine).evalYield,
		ir.Import:   func(m *Machine, n *ir.Node) value.Value { return m.Unit.Dialect.Modules.Evaluate(m, n) },
		ir.Command:  inWorld,
		ir.Redirect: inWorld,
		ir.ReadFile: inWorld,
		ir.Variable: inWorld,
		ir.Block:    (*Machine).evalBlock,
		ir.If:       (*Machine).evalIf,
		ir.Loop:     (*Machine).evalLoop,
		ir.ForEach:  (*Machine).evalForEach,
		ir.Switch:   (*Machine).evalSwitch,
		ir.Case:     (*Machine).evalOpaque,
		ir.Labeled:  (*Machine).evalLabeled,
		ir.Break:    func(m *Machine, n *ir.Node) value.Value { return m.Jump(breaking, n.Text) },
		ir.Continue: func(m *Machine, n *ir.Node) value.Value { return m.Jump(continuing, n.Text) },
		ir.Return:   (*Machine).evalReturn,
		ir.Throw:    (*Machine).evalThrow,
		ir.Try:      (*Machine).evalTry,
		ir.Catch:    (*Machine).evalCatch,
		ir.Declare:  (*Machine).evalDeclare,
	}
}

func (m *Machine) evalOpaque(n *ir.Node) value.Value {
	if n.Op == ir.Opaque && n.Text != "" {
		return m.withBulkAt(n, m.Unit.Dialect.Objects.Literal(m, n.Text))
	}
	var taint *effect.Taint
	for _, kid := range n.Kids {
		taint = taint.Union(m.EvalOr(kid, value.Unknown).Carried())
	}
	return value.Value{Taint: taint}
}

func (m *Machine) evalTemplate(n *ir.Node) value.Value {
	text := value.String("")
	for _, part := range n.Kids {
		text = m.Concat(text, m.Eval(part))
	}
	return text
}

func (m *Machine) evalDeclare(n *ir.Node) value.Value {
	for _, name := range n.Kids {
		if m.Scope.Vars.Find(name.Text) < 0 {
			m.AddSlot(m.Scope.Vars, name.Text, value.Undefined)
		}
	}
	return value.Unknown
}

// RegexpType returns the catalog's type for regular expressions.
func (m *Machine) RegexpType() *catalog.API {
	return m.Unit.Dialect.API("<regexp>")
}

func (m *Machine) evalRegexp(n *ir.Node) value.Value {
	return m.NewHandle(m.RegexpType(), value.String(n.Text), nil).Value()
}
