package interp

import (
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/report"
)

// eval runs a node and returns its value. Leaves are handled here, where they
// cost no more than a switch.
func (m *machine) eval(n *ir.Node) value {
	m.steps++
	switch n.Op {
	case ir.Name:
		return m.lookUp(n, n.Text)
	case ir.String:
		if m.unit.holes {
			return m.retext(n.Text)
		}
		return str(n.Text)
	case ir.Number:
		return number(n.Number())
	case ir.This:
		return m.frame.this
	}
	if m.nesting >= maxNesting {
		m.addGap(report.Limit, true, m.unit.File, "Code is nested too deeply to follow. Read the file by hand.")
		return unknown
	}
	m.nesting++
	v := evaluators[n.Op](m, n)
	m.nesting--
	return v
}

// evalOr is eval for a kid that may be absent.
func (m *machine) evalOr(n *ir.Node, absent value) value {
	if n == nil {
		return absent
	}
	return m.eval(n)
}

type evaluator func(*machine, *ir.Node) value

var evaluators [ir.Declare + 1]evaluator

func init() {
	constant := func(v value) evaluator { return func(*machine, *ir.Node) value { return v } }
	evaluators = [...]evaluator{
		ir.Opaque:    (*machine).evalOpaque,
		ir.Null:      constant(null),
		ir.Undefined: constant(undefined),
		ir.True:      constant(boolean(true)),
		ir.False:     constant(boolean(false)),
		ir.Bytes:     func(_ *machine, n *ir.Node) value { return bytesOf(n.Text) },
		ir.Regexp:    (*machine).evalRegexp,
		ir.Template:  (*machine).evalTemplate,
		ir.Super:     func(m *machine, _ *ir.Node) value { return m.super() },
		ir.List:      (*machine).evalList,
		ir.Map:       (*machine).evalMap,
		ir.Pair:      (*machine).evalClassMember,
		ir.Spread:    (*machine).evalOpaque,
		ir.Member:    func(m *machine, n *ir.Node) value { return m.member(n, m.eval(n.Kids[0]), n.Text) },
		ir.Index:     func(m *machine, n *ir.Node) value { return m.index(n, m.eval(n.Kids[0]), m.eval(n.Kids[1])) },
		ir.Slice:     (*machine).evalSlice,
		ir.Call:      (*machine).evalCall,
		ir.Keyword:   (*machine).evalOpaque,
		ir.Unary:     (*machine).evalUnary,
		ir.Binary:    (*machine).evalBinary,
		ir.Logical:   (*machine).evalLogical,
		ir.Assign:    (*machine).evalAssign,
		ir.Default:   (*machine).evalOpaque,
		ir.Function:  (*machine).evalFunction,
		ir.Param:     (*machine).evalOpaque,
		ir.Class:     (*machine).evalClass,
		ir.Collect:   (*machine).evalCollect,
		ir.Yield:     (*machine).evalYield,
		ir.Import:    (*machine).evalImport,
		ir.Command:   (*machine).evalCommand,
		ir.Redirect:  (*machine).evalRedirect,
		ir.ReadFile:  (*machine).evalReadFile,
		ir.Variable:  (*machine).evalVariable,
		ir.Block:     (*machine).evalBlock,
		ir.If:        (*machine).evalIf,
		ir.Loop:      (*machine).evalLoop,
		ir.ForEach:   (*machine).evalForEach,
		ir.Switch:    (*machine).evalSwitch,
		ir.Case:      (*machine).evalOpaque,
		ir.Labeled:   (*machine).evalLabeled,
		ir.Break:     func(m *machine, n *ir.Node) value { return m.jump(breaking, n.Text) },
		ir.Continue:  func(m *machine, n *ir.Node) value { return m.jump(continuing, n.Text) },
		ir.Return:    (*machine).evalReturn,
		ir.Throw:     (*machine).evalThrow,
		ir.Try:       (*machine).evalTry,
		ir.Catch:     (*machine).evalCatch,
		ir.Declare:   (*machine).evalDeclare,
	}
}

func (m *machine) evalOpaque(n *ir.Node) value {
	if n.Op == ir.Opaque && n.Text != "" {
		return m.largeInteger(n.Text)
	}
	var taint *Taint
	for _, kid := range n.Kids {
		taint = taint.union(m.evalOr(kid, unknown).carried())
	}
	return value{taint: taint}
}

func (m *machine) evalTemplate(n *ir.Node) value {
	text := str("")
	for _, part := range n.Kids {
		text = m.concat(text, m.eval(part))
	}
	return text
}

func (m *machine) evalList(n *ir.Node) value {
	list := m.newObject(listShape)
	list.items = m.roomForValues(len(n.Kids))
	for _, kid := range n.Kids {
		if kid.Op == ir.Spread {
			m.extend(kid, list, m.eval(kid.Kids[0]))
			continue
		}
		item := m.eval(kid)
		m.noteWallet(item)
		list.hold(item)
		list.items = append(list.items, item)
	}
	return list.value()
}

// extend appends the items of an iterable to a list.
func (m *machine) extend(n *ir.Node, list *object, iterable value) {
	items := m.itemsOf(n, iterable)
	if len(items.known) > maxDoubtfulItems && m.spent() {
		items = m.unknownItems(iterable.carried())
	}
	for _, item := range items.known {
		m.push(list, item)
	}
	m.spend(len(items.known))
	if o := iterable.object(); o != nil && (o.open || o.shape == choiceShape) {
		list.open = true
	}
	if items.open {
		m.storeUnknown(list, items.rest)
	}
}

func (m *machine) evalMap(n *ir.Node) value {
	record := m.newObject(recordShape)
	record.slots = m.heap.slots.Take(&slotPool, len(n.Kids))[:0]
	for _, kid := range n.Kids {
		switch kid.Op {
		case ir.Pair:
			m.definePair(record, kid)
		case ir.Spread:
			m.copyFields(record, m.eval(kid.Kids[0]))
		default:
			m.storeUnknown(record, m.eval(kid))
		}
	}
	return record.value()
}

func (m *machine) definePair(o *object, pair *ir.Node) {
	key, v := m.eval(pair.Kids[0]), m.eval(pair.Kids[1])
	name, known := m.keyName(key)
	if !known {
		m.storeUnknown(o, v.with(key.carried()))
		return
	}
	adopt(o, v)
	m.noteWallet(v)
	if pair.Has(ir.Getter | ir.Setter) {
		v = m.accessor(o, name, v, pair.Has(ir.Setter))
	}
	m.setField(o, name, v)
}

// copyFields copies what source holds into o, as dict.update and Object.assign do.
func (m *machine) copyFields(o *object, source value) {
	from := source.object()
	switch {
	case source.isConstant():
	case from == nil || from.shape == choiceShape || from.shape == handleShape || from.shape == apiShape:
		m.storeUnknown(o, source.derived())
	case from.isSequence():
		for _, item := range from.items {
			if pair := item.as(listShape); pair != nil && len(pair.items) == 2 {
				m.setIndex(nil, o.value(), pair.items[0], pair.items[1])
			} else {
				m.storeUnknown(o, item.derived())
			}
		}
		if from.hasRest {
			m.storeUnknown(o, from.rest.derived())
		}
	default:
		for i := range from.slots {
			m.setField(o, from.slots[i].name, from.slots[i].value)
		}
		m.spend(len(from.slots) / 4)
		if from.shape == environmentShape && o.shape == recordShape {
			o.shape = environmentShape
			o.hold(source.derived())
		} else if from.open || from.shape == environmentShape {
			m.storeUnknown(o, from.rest.with(source.taint))
		}
	}
}

func (m *machine) evalCollect(n *ir.Node) value {
	outerScope, outerYields := m.scope, m.frame.yields
	list := m.newObject(listShape)
	m.scope, m.frame.yields = m.newScope(m.scope), list
	m.eval(n.Kids[0])
	m.release(m.scope)
	m.scope, m.frame.yields = outerScope, outerYields
	if !n.Has(ir.Keyed) {
		return list.value()
	}
	record := m.newObject(recordShape)
	m.copyFields(record, list.value())
	return record.value()
}

// evalYield gathers the value. A generator is run at once, and stands for the
// list of what it yields.
func (m *machine) evalYield(n *ir.Node) value {
	list, operand := m.frame.yields, n.Kids[0]
	if list == nil {
		return m.evalOpaque(n)
	}
	if operand != nil && operand.Op == ir.Spread {
		iterable := m.eval(operand.Kids[0])
		m.extend(n, list, iterable)
		return iterable.derived()
	}
	v := m.evalOr(operand, null)
	m.push(list, v)
	// Compilers turn await into yield, and then the value comes back.
	return awaited(v)
}

func (m *machine) evalDeclare(n *ir.Node) value {
	for _, name := range n.Kids {
		if m.scope.vars.find(name.Text) < 0 {
			m.add(m.scope.vars, name.Text, undefined)
		}
	}
	return unknown
}
