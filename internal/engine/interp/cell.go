package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

func (m *Machine) newCell() *value.Cell {
	cell := m.heap.cells.New(&cellPool)
	m.cells++
	cell.Serial, cell.Born = m.cells, m.clock
	return cell
}

// Opaque returns an unknown with a cell of its own.
func (m *Machine) Opaque(taint *effect.Taint) value.Value { return m.Fresh(taint).In(m.newCell()) }

// StateOf returns the object that holds a cell's fields and listeners.
func (m *Machine) StateOf(cell *value.Cell) *value.Object {
	if cell.State == nil {
		cell.State = m.NewObject(value.RecordShape)
		cell.State.Born = cell.Born
	}
	return cell.State
}

// CellOf returns the cell of an object, which it makes if need be, or that of an unknown, which may be nil.
func (m *Machine) CellOf(v value.Value) *value.Cell {
	if o := v.Object(); o != nil && o.Cell == nil {
		o.Cell = m.newCell()
	}
	if cell := v.Cell(); cell != value.Library {
		return cell
	}
	return nil
}

// Listen has a function called whenever the cell of v gains labels.
func (m *Machine) Listen(v, function value.Value) {
	if cell := m.CellOf(v); cell != nil {
		m.listen(m.StateOf(cell), function)
	}
}

// Absorb stores labels somewhere in a value, and tells all that listens to it.
func (m *Machine) Absorb(n *ir.Node, target value.Value, taint *effect.Taint) {
	if taint = taint.Only(catalog.Traced); taint == nil {
		return
	}
	switch o := target.Object(); {
	case o == nil:
	case o.Shape == value.ChoiceShape:
		for _, one := range o.Items {
			m.Absorb(n, one, taint)
		}
		return
	case o.Shape == value.APIShape, o.Shape == value.ModuleShape, o.Shape == value.EnvironmentShape, o.Shape == value.PromiseShape:
		return
	case o.IsSequence():
		m.Scatter(o, value.Value{Taint: taint})
		return
	case o.Shape == value.RecordShape && o.Cell == nil:
		m.NoteStore(o, taint)
		m.StoreUnknown(o, value.Value{Taint: taint})
		return
	default:
		m.NoteStore(o, taint)
		o.Hold(value.Value{Taint: taint})
		o.Holds = o.Holds.Union(taint)
	}
	cell := m.CellOf(target)
	if cell == nil {
		return
	}
	if m.oldestWritten = min(m.oldestWritten, cell.Born); !taint.Adds(cell.Absorbed) {
		return
	}
	cell.Absorbed = cell.Absorbed.Union(taint)
	m.noteCellGain(cell, taint)
	if m.labelsThatMatter(taint) == 0 {
		return
	}
	self := m.Fresh(cell.Absorbed).In(cell)
	if target.Object() != nil && target.Object().HasUnknownBase() {
		m.notify(n, target, self)
	}
	if cell.State != nil {
		for _, listener := range cell.State.Items { // one that joins meanwhile is told as it joins
			m.notify(n, listener, self)
		}
	}
}

func (m *Machine) noteCellGain(cell *value.Cell, taint *effect.Taint) {
	if taint.Adds(cell.Holds) {
		m.gains++
		m.Spreads++
	}
	cell.Hold(taint)
	m.stamp(placeOfCell(cell), cell.Born, m.labelsThatMatter(taint) != 0)
}

// notify passes what a cell has absorbed to one listener: a function, a function that
// waits, a stream behind the cell, or an object that overrides a library's methods.
func (m *Machine) notify(n *ir.Node, listener, self value.Value) {
	m.Spend(1)
	if m.poll(); m.Nesting >= MaxNesting {
		return
	}
	switch o := listener.Object(); {
	case o == nil:
		m.Absorb(n, listener, self.Taint)
	case o.Shape == value.HandleShape && o.API.Member("write") != nil:
		m.CallNamed(n, listener, "write", self.Derived())
	case o.Shape == value.HandleShape || o.Shape == value.BufferShape:
		m.Absorb(n, listener, self.Taint)
	case o.Shape == value.InstanceShape:
		m.Absorb(n, listener, self.Taint)
		for _, method := range overridingMethods(o.Parent) {
			m.CallBack(n, method, listener, self)
		}
	case o.Shape != value.ClassShape:
		m.Absorb(n, self, m.CallBack(n, listener, self, self).Weakened(catalog.Traced))
	}
}

// overridingMethods returns the methods of a class that only a library can have called, as nothing else has.
func overridingMethods(class *value.Object) (methods []value.Value) {
	for _, member := range class.Slots {
		if f := member.Value.As(value.FunctionShape); f != nil && member.Name != ClosureOf(f).unit.Dialect.Constructor && ClosureOf(f).running == 0 {
			methods = append(methods, member.Value)
		}
	}
	return methods
}

// waitOnCell has a thread or an async function resumed when the cell of v gains labels.
func (m *Machine) waitOnCell(v value.Value) {
	if cell := v.Cell(); cell != nil && cell != value.Library && v.IsUnknown() {
		if waiter := m.waiter(); waiter != nil {
			m.listen(m.StateOf(cell), waiter.Value())
		}
	}
}

// storeInCell sets a field of an unknown, and reports whether that has a cell.
func (m *Machine) storeInCell(n *ir.Node, target value.Value, name string, v value.Value) bool {
	cell := target.Cell()
	if cell == nil || cell == value.Library {
		return false
	}
	if !isWeighty(v) && target.Carried().Traced() == 0 && (cell.State == nil || cell.State.Find(name) < 0) {
		return true
	}
	m.SetField(m.StateOf(cell), name, v)
	if taint := v.Carried().Only(catalog.Traced); taint != nil {
		m.noteCellGain(cell, taint)
	}
	if IsCallback(v) { // as in port.onmessage = f
		m.listen(cell.State, v)
		m.QueueOn(n, v, target, target)
	}
	return true
}

func fieldInCell(v value.Value, name string) (value.Value, bool) {
	if cell := v.Cell(); cell != nil && cell.State != nil {
		return cell.State.Get(name)
	}
	return value.Unknown, false
}
