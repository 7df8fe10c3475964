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
		return m.lookUp(n, n.Text)
	case ir.String:
		if m.Unit.holes {
			return m.Retext(n.Text)
		}
		return value.String(n.Text)
	case ir.Number:
		return value.Number(n.Number())
	case ir.This:
		return m.Frame.This
	}
	if m.Nesting >= MaxNesting {
		m.AddGap(report.Limit, true, m.Unit.File, "Code is nested too deeply to follow. Read the file by hand.")
		return value.Unknown
	}
	m.Nesting++
	v := evaluators[n.Op](m, n)
	m.Nesting--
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
		ir.Bytes:     func(_ *Machine, n *ir.Node) value.Value { return value.Bytes(n.Text) },
		ir.Regexp:    (*Machine).evalRegexp,
		ir.Template:  (*Machine).evalTemplate,
		ir.Super:     func(m *Machine, _ *ir.Node) value.Value { return m.Super() },
		ir.List:      (*Machine).evalList,
		ir.Map:       (*Machine).evalMap,
		ir.Pair:      (*Machine).evalClassMember,
		ir.Spread:    (*Machine).evalOpaque,
		ir.Member:    func(m *Machine, n *ir.Node) value.Value { return m.Member(n, m.Eval(n.Kids[0]), n.Text) },
		ir.Index:     func(m *Machine, n *ir.Node) value.Value { return m.Index(n, m.Eval(n.Kids[0]), m.Eval(n.Kids[1])) },
		ir.Slice:     (*Machine).evalSlice,
		ir.Call:      (*Machine).evalCall,
		ir.Keyword:   (*Machine).evalOpaque,
		ir.Unary:     (*Machine).evalUnary,
		ir.Binary:    (*Machine).evalBinary,
		ir.Logical:   (*Machine).evalLogical,
		ir.Assign:    (*Machine).evalAssign,
		ir.Default:   (*Machine).evalOpaque,
		ir.Function:  (*Machine).evalFunction,
		ir.Param:     (*Machine).evalOpaque,
		ir.Class:     (*Machine).evalClass,
		ir.Collect:   (*Machine).evalCollect,
		ir.Yield:     (*Machine).evalYield,
		ir.Import:    func(m *Machine, n *ir.Node) value.Value { return m.Unit.Dialect.Modules.Evaluate(m, n) },
		ir.Command:   inWorld,
		ir.Redirect:  inWorld,
		ir.ReadFile:  inWorld,
		ir.Variable:  inWorld,
		ir.Block:     (*Machine).evalBlock,
		ir.If:        (*Machine).evalIf,
		ir.Loop:      (*Machine).evalLoop,
		ir.ForEach:   (*Machine).evalForEach,
		ir.Switch:    (*Machine).evalSwitch,
		ir.Case:      (*Machine).evalOpaque,
		ir.Labeled:   (*Machine).evalLabeled,
		ir.Break:     func(m *Machine, n *ir.Node) value.Value { return m.Jump(breaking, n.Text) },
		ir.Continue:  func(m *Machine, n *ir.Node) value.Value { return m.Jump(continuing, n.Text) },
		ir.Return:    (*Machine).evalReturn,
		ir.Throw:     (*Machine).evalThrow,
		ir.Try:       (*Machine).evalTry,
		ir.Catch:     (*Machine).evalCatch,
		ir.Declare:   (*Machine).evalDeclare,
	}
}

func (m *Machine) evalOpaque(n *ir.Node) value.Value {
	if n.Op == ir.Opaque && n.Text != "" {
		return m.Unit.Dialect.Objects.Literal(m, n.Text)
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

func (m *Machine) evalList(n *ir.Node) value.Value {
	list := m.NewObject(value.ListShape)
	list.Items = m.roomForValues(len(n.Kids))
	for _, kid := range n.Kids {
		if kid.Op == ir.Spread {
			m.Extend(kid, list, m.Eval(kid.Kids[0]))
			continue
		}
		item := m.Eval(kid)
		m.NoteStored(item)
		list.Hold(item)
		list.Items = append(list.Items, item)
	}
	return list.Value()
}

// Extend appends the items of an iterable to a list.
func (m *Machine) Extend(n *ir.Node, list *value.Object, iterable value.Value) {
	items := m.ItemsOf(n, iterable)
	if len(items.Known) > MaxDoubtfulItems && m.Spent() {
		items = m.unknownItems(iterable.Carried())
	}
	for _, item := range items.Known {
		m.Push(list, item)
	}
	m.Spend(len(items.Known))
	if o := iterable.Object(); o != nil && (o.Open || o.Shape == value.ChoiceShape) {
		list.Open = true
	}
	if items.Open {
		m.StoreUnknown(list, items.Rest)
	}
}

func (m *Machine) evalMap(n *ir.Node) value.Value {
	record := m.NewObject(value.RecordShape)
	record.Slots = m.heap.slots.Take(&slotPool, len(n.Kids))[:0]
	for _, kid := range n.Kids {
		switch kid.Op {
		case ir.Pair:
			m.definePair(record, kid)
		case ir.Spread:
			m.CopyFields(record, m.Eval(kid.Kids[0]))
		default:
			m.StoreUnknown(record, m.Eval(kid))
		}
	}
	return record.Value()
}

func (m *Machine) definePair(o *value.Object, pair *ir.Node) {
	key, v := m.Eval(pair.Kids[0]), m.Eval(pair.Kids[1])
	name, known := m.KeyName(key)
	if !known {
		m.StoreUnknown(o, v.With(key.Carried()))
		return
	}
	adopt(o, v)
	m.NoteStored(v)
	if pair.Has(ir.Getter | ir.Setter) {
		v = m.Accessor(o, name, v, pair.Has(ir.Setter))
	}
	m.SetField(o, name, v)
}

// CopyFields copies what source holds into o, as dict.update and Object.assign do.
func (m *Machine) CopyFields(o *value.Object, source value.Value) {
	from := source.Object()
	switch {
	case source.IsConstant():
	case from == nil || from.Shape == value.ChoiceShape || from.Shape == value.HandleShape || from.Shape == value.APIShape:
		m.StoreUnknown(o, source.Derived())
	case from.IsSequence():
		for _, item := range from.Items {
			if pair := item.As(value.ListShape); pair != nil && len(pair.Items) == 2 {
				m.SetIndex(nil, o.Value(), pair.Items[0], pair.Items[1])
			} else {
				m.StoreUnknown(o, item.Derived())
			}
		}
		if from.HasRest {
			m.StoreUnknown(o, from.Rest.Derived())
		}
	default:
		for i := range from.Slots {
			m.SetField(o, from.Slots[i].Name, from.Slots[i].Value)
		}
		m.Spend(len(from.Slots) / 4)
		if from.Shape == value.EnvironmentShape && o.Shape == value.RecordShape {
			o.Shape = value.EnvironmentShape
			o.Hold(source.Derived())
		} else if from.Open || from.Shape == value.EnvironmentShape {
			m.StoreUnknown(o, from.Rest.With(source.Taint))
		}
	}
}

func (m *Machine) evalCollect(n *ir.Node) value.Value {
	outerScope, outerYields := m.Scope, m.Frame.yields
	list := m.NewObject(value.ListShape)
	m.Scope, m.Frame.yields = m.newScope(m.Scope), list
	m.Eval(n.Kids[0])
	m.release(m.Scope)
	m.Scope, m.Frame.yields = outerScope, outerYields
	if !n.Has(ir.Keyed) {
		return list.Value()
	}
	record := m.NewObject(value.RecordShape)
	m.CopyFields(record, list.Value())
	return record.Value()
}

// evalYield gathers the value. A generator is run at once, and stands for the
// list of what it yields.
func (m *Machine) evalYield(n *ir.Node) value.Value {
	list, operand := m.Frame.yields, n.Kids[0]
	if list == nil {
		return m.evalOpaque(n)
	}
	if operand != nil && operand.Op == ir.Spread {
		iterable := m.Eval(operand.Kids[0])
		m.Extend(n, list, iterable)
		return iterable.Derived()
	}
	v := m.EvalOr(operand, value.Null)
	m.Push(list, v)
	// Compilers turn await into yield, and then the value comes back.
	return value.Awaited(v)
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
