package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// CallUnknown stands for code that cannot be seen. Its result has the labels of all
// that it was given. It may keep those in its receiver or its first argument, and
// it may call the functions that it was given, now and when it is given more.
func (m *Machine) CallUnknown(c *Call) value.Value {
	m.Doubts++
	given := c.ArgumentTaint()
	for _, arg := range c.Args {
		if o := arg.Object(); o != nil && (o.Shape == value.InstanceShape || o.Shape == value.RecordShape && o.Holds == nil && len(o.Slots) <= value.MaxChoices) {
			given = given.Union(m.DeepTaint(arg).Weakened(weakWhenHandedOver(o)))
		}
	}
	given = given.Union(m.World.Unknown(m, c))
	owner := c.This
	if c.name == "" && (c.callee.IsUnknown() || owner.IsUnknown() && owner.Cell() == nil) {
		owner = c.callee
	}
	taint := c.callee.Carried().Union(c.This.Carried()).Union(given).Without(catalog.Uncertain | catalog.Overridable | catalog.Started)
	cell := m.keep(c, owner, given)
	if m.isDecoration(c) {
		if cell := owner.Cell(); cell != nil && cell != value.Library {
			m.listen(m.StateOf(cell), c.Args[0])
		} else if decorated := c.Args[0].Object(); decorated != nil && decorated.Cell == nil {
			decorated.Cell = m.newCell()
		}
		return c.Args[0]
	}
	result := m.Fresh(taint.Union(cell.Absorbed)).In(cell)
	if public := withoutKeys(result.Taint, c.name); public != result.Taint {
		result = m.Opaque(public)
	}
	m.handOver(c, result)
	return m.seen(result)
}

// weakWhenHandedOver returns the labels of an argument that unknown code is not taken to use for certain.
// It uses all of a plain record, but perhaps only a part of an object with many concerns.
func weakWhenHandedOver(o *value.Object) catalog.Labels {
	if len(o.Slots) > value.MaxChoices {
		return catalog.Traced
	}
	return 0
}

// keep lets an unknown call store what it was given, and returns the cell of its result.
func (m *Machine) keep(c *Call, owner value.Value, given *effect.Taint) *value.Cell {
	given = given.Only(catalog.Traced)
	own := c.This.Carried().Only(catalog.Traced)
	forEffect := (given != nil || own != nil) && m.Frame.Discards(c.Node)
	if !forEffect && !c.keeps {
		given = given.Weakened(catalog.Traced)
	}
	isText := m.Unit.Dialect.TextMethods[c.name] != nil && !c.keeps
	if given != nil && !isText && (forEffect || c.keeps || owner.As(value.HandleShape) == nil) {
		owner = m.absorbInReceiver(c, owner, given)
	}
	first := c.Arg(0)
	if stream := slices.IndexFunc(c.Keywords, func(k value.Slot) bool { return k.Value.As(value.HandleShape) != nil }); stream >= 0 && len(c.Args) == 0 {
		first = c.Keywords[stream].Value
	}
	if forEffect && isContainer(first) {
		if m.Absorb(c.Node, first, given); first.As(value.RecordShape) == nil { // as in source.copy(target); a record is only options
			m.Absorb(c.Node, first, own)
		}
	}
	if plugIn := first.Object(); plugIn != nil && plugIn.HasUnknownBase() && owner.As(value.HandleShape) != nil {
		m.CellOf(owner) // so that it hears what the handle is given later
	}
	if cell := owner.Cell(); cell != nil && cell != value.Library && !isText {
		if len(c.Args) <= 1 {
			m.waitOnCell(owner)
		}
		return cell
	}
	if cell := first.Cell(); cell != nil && cell != value.Library && first.IsUnknown() && !isText {
		return cell // most likely a wrapper, a view or a child of it
	}
	cell := m.newCell()
	if first.As(value.HandleShape) != nil || first.As(value.BufferShape) != nil {
		m.listen(m.StateOf(cell), first)
	}
	return cell
}

func isContainer(v value.Value) bool {
	o := v.Object()
	return o.IsSequence() || o != nil && (o.Shape == value.RecordShape || o.Shape == value.HandleShape) || o == nil && v.Cell() != nil
}

// absorbInReceiver gives a receiver that has no cell one, if a variable holds it. It returns the receiver.
func (m *Machine) absorbInReceiver(c *Call, receiver value.Value, given *effect.Taint) value.Value {
	if n := c.Node; receiver.IsUnknown() && receiver.Cell() == nil && c.name != "" && n != nil && len(n.Kids) > 0 && n.Kids[0].Op == ir.Member {
		receiver = receiver.In(m.newCell())
		m.Replace(n.Kids[0].Kids[0], receiver)
	}
	m.Absorb(c.Node, receiver, given)
	return receiver
}

// handOver gives unknown code the functions and objects among the arguments, and the named ones as fields of its result.
func (m *Machine) handOver(c *Call, result value.Value) {
	cell := result.Cell()
	callBack := func(function value.Value) {
		m.listen(m.StateOf(cell), function)
		if returned := m.CallBack(c.Node, function, result, m.seen(result)); returned.Traced() != 0 && (m.Unit.Dialect.ChainsCallbacks || !m.Frame.Discards(c.Node)) {
			m.Absorb(c.Node, result, returned)
		}
	}
	c.eachCallback(callBack)
	c.eachLiteralMethod(func(_, method value.Value) { callBack(method) })
	keepFields := func(fields []value.Slot) {
		for _, field := range fields {
			if field.Value.Carried().Traced() != 0 {
				m.SetField(m.StateOf(cell), field.Name, field.Value)
			}
		}
	}
	keepFields(c.Keywords)
	for _, arg := range c.Args {
		if o := arg.Object(); o != nil && o.HasUnknownBase() {
			m.listen(m.StateOf(cell), arg)
			if c.Taint().Traced() != 0 {
				m.notify(c.Node, arg, result)
			}
		} else if o != nil && o.Shape == value.RecordShape && o.Holds != nil && len(o.Slots) <= MaxDoubtfulItems {
			keepFields(o.Slots)
		}
	}
}

// isDecoration reports whether the call is a decorator's. What it decorates is
// not run then, but by whoever calls the name later.
func (m *Machine) isDecoration(c *Call) bool {
	if len(c.Args) != 1 || c.Node == nil || !m.Unit.Dialect.Decorates {
		return false
	}
	n := c.Node
	for n.Op == ir.Call && len(n.Kids) == 2 {
		n = n.Kids[1]
	}
	return n.Op == ir.Class || n.Op == ir.Function && n.Text != ""
}

// Discards reports whether a call is a statement of its own, but for an await or
// a catch, or is returned to one that is.
func (f *Frame) Discards(call *ir.Node) bool {
	n := f.Statement
	if n != nil && n.Op == ir.Return {
		return n.Kids[0] == call && f.Caller != nil && f.Caller.Discards(f.Call.Node)
	}
	for n != nil && n != call {
		switch {
		case n.Op == ir.Unary, n.Op == ir.Member && n.Text == "catch", n.Op == ir.Call:
			n = n.Kids[0]
		default:
			return false
		}
	}
	return n != nil
}

// CallUnknownMethod is CallUnknown for a method that the catalog names, but that turns out to be another.
func (m *Machine) CallUnknownMethod(c *Call) value.Value {
	c.name = c.API.LastName()
	return m.CallUnknown(c)
}

// CallMutator is CallUnknown for a method whose name says that the receiver keeps the arguments.
func (m *Machine) CallMutator(c *Call) value.Value {
	c.keeps = true
	return m.CallUnknownMethod(c)
}
