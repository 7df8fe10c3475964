package interp

import (
	"cmp"
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// A Call is a callee with its arguments. Calls are reused, so nothing may keep
// one, or its slices, after it returns.
type Call struct {
	Node     *ir.Node
	API      *catalog.API
	callee   value.Value
	This     value.Value
	Args     []value.Value
	Keywords []value.Slot
	// More stands for the arguments in a spread of unknown length, if HasMore.
	More    value.Value
	HasMore bool
	// name is that of a method that was not found.
	name string
	// keeps says that the receiver is known to store the arguments.
	keeps bool
	// bound says that this goes in the first parameter.
	bound bool
	// constructs says that this is a new object, and the call's result.
	constructs bool
	// concurrent says that it is a thread, a timer or the like.
	concurrent bool
	// isNew says that new code brings a settled function something that it has not had.
	isNew bool
	// forks counts the times that the callee has turned out to be one of several.
	forks uint8
}

// maxForks ends a cycle of alternatives that stand for each other, as those of a
// __getattr__ that delegates do. Functions among the last are still run.
const maxForks = 3

// NewCall returns an empty call, to be given back with EndCall.
func (m *Machine) NewCall(n *ir.Node) *Call {
	last := len(m.spareCalls) - 1
	if last < 0 {
		return &Call{Node: n}
	}
	c := m.spareCalls[last]
	m.spareCalls = m.spareCalls[:last]
	*c = Call{Node: n, Args: c.Args[:0], Keywords: c.Keywords[:0]}
	return c
}

// EndCall lets a call be used again.
func (m *Machine) EndCall(c *Call) { m.spareCalls = append(m.spareCalls, c) }

// Arg returns a positional argument, or undefined.
func (c *Call) Arg(i int) value.Value {
	if i < len(c.Args) {
		return c.Args[i]
	}
	if c.HasMore {
		return c.More
	}
	return value.Undefined
}

// Keyword returns the argument of that name.
func (c *Call) Keyword(name string) (value.Value, bool) {
	for i := range c.Keywords {
		if c.Keywords[i].Name == name {
			return c.Keywords[i].Value, true
		}
	}
	return value.Undefined, false
}

// Option returns an argument that may be given by position or by keyword.
func (c *Call) Option(i int, name string) value.Value {
	if v, ok := c.Keyword(name); ok {
		return v
	}
	return c.Arg(i)
}

// IsToLibrary reports whether the callee comes straight from a library that the catalog lacks.
func (c *Call) IsToLibrary() bool {
	return c.This.Cell() == value.Library || c.callee.Cell() == value.Library
}

// ArgumentTaint is the taint of all arguments, without the receiver.
func (c *Call) ArgumentTaint() *effect.Taint {
	taint := c.More.Carried()
	for _, arg := range c.Args {
		taint = taint.Union(arg.Carried())
	}
	for i := range c.Keywords {
		taint = taint.Union(c.Keywords[i].Value.Carried())
	}
	return taint
}

// Taint is that of the receiver and all arguments.
func (c *Call) Taint() *effect.Taint { return c.This.Carried().Union(c.ArgumentTaint()) }

func (m *Machine) evalCall(n *ir.Node) value.Value {
	c := m.NewCall(n)
	callee, name, isMethod := n.Kids[0], "", false
	switch callee.Op {
	case ir.Member:
		c.This, name, isMethod = m.Eval(callee.Kids[0]), callee.Text, true
	case ir.Index:
		receiver, key := m.Eval(callee.Kids[0]), m.Eval(callee.Kids[1])
		if m.Unit.Dialect.KeysAreMembers && key.Kind == value.StringKind && receiver.As(value.APIShape) == nil {
			m.Detector.Lookup(m, callee, true)
			c.This, name, isMethod = receiver, key.Text(), true
		} else if c.callee = m.Index(callee, receiver, key); m.Unit.Dialect.ImplicitReceiver {
			c.This = receiver
		}
	default:
		c.callee = m.Eval(callee)
	}
	m.evalArguments(c, n.Kids[1:])
	var result value.Value
	switch {
	case n.Has(ir.New) && isMethod:
		result = m.construct(c, m.Member(callee, c.This, name))
	case n.Has(ir.New):
		result = m.construct(c, c.callee)
	case isMethod:
		result = m.FromRequest(callee, m.CallMethod(c, name))
	case c.callee.Has(catalog.CommandLine) && c.callee.Object() != nil: // a subcommand, picked from a table
		guard := m.guard
		m.guard = guard.Union(effect.Untraced(catalog.CommandLine))
		result = m.Invoke(c, c.callee)
		m.guard = guard.Union(m.guard.Only(catalog.Gate))
	default:
		result = m.Invoke(c, c.callee)
	}
	m.EndCall(c)
	return m.seen(result)
}

func (m *Machine) evalArguments(c *Call, arguments []*ir.Node) {
	for _, n := range arguments {
		switch {
		case n.Op == ir.Keyword:
			c.Keywords = append(c.Keywords, value.Slot{Name: n.Text, Value: m.Eval(n.Kids[0])})
		case n.Op == ir.Spread && n.Has(ir.Keyed):
			c.spreadKeywords(m.Eval(n.Kids[0]))
		case n.Op == ir.Spread:
			c.Spread(m.ItemsOf(n, m.Eval(n.Kids[0])))
		default:
			v := m.Eval(n)
			c.Args = append(c.Args, v)
		}
	}
}

// Spread adds the items of an iterable as arguments.
func (c *Call) Spread(all Items) {
	for _, item := range all.Known {
		c.Args = append(c.Args, item.With(all.Taint))
	}
	if all.Open {
		c.addMore(all.Rest.With(all.Taint))
	}
}

func (c *Call) spreadKeywords(v value.Value) {
	record := cmp.Or(v.As(value.RecordShape), v.As(value.InstanceShape))
	if record == nil {
		c.addMore(v.Derived())
		return
	}
	c.Keywords = append(c.Keywords, record.Slots...)
	if record.Open {
		c.addMore(record.Rest.Derived())
	}
}

func (c *Call) addMore(v value.Value) { c.More, c.HasMore = v.With(c.More.Carried()), true }

// CallMethod calls the member of c.this that has that name.
func (m *Machine) CallMethod(c *Call, name string) value.Value {
	receiver := c.This
	if o := receiver.Object(); o != nil {
		if o.Shape == value.ChoiceShape {
			return m.EachChoice(receiver, func(one value.Value) value.Value {
				return m.withCopy(c, func(c *Call) value.Value { c.This = one; return m.CallMethod(c, name) })
			})
		}
		if found, from := m.findMember(c.Node, receiver, name); from != nowhere {
			if o.Shape == value.SuperShape {
				c.This = o.Items[1]
			}
			if from == fromClass || o.Shape == value.ClassShape {
				m.passSelf(c, found)
			} else if from == fromSelf && !m.Unit.Dialect.ImplicitReceiver {
				c.This = value.Unknown
			}
			return m.Invoke(c, found.With(receiver.Taint.Only(catalog.Scrambled|catalog.Decoded)))
		}
	}
	if method := m.Unit.Dialect.Method(receiver, name); method != nil {
		return m.CallBuiltin(c, method)
	}
	if api := m.Unit.anyType.Member(name); api != nil {
		return m.CallAPI(c, api)
	}
	if o := receiver.Object(); o != nil && o.HasRest && o.Rest.Object().IsCallable() && o.Shape == value.RecordShape {
		return m.Invoke(c, o.Rest)
	}
	if field, found := fieldInCell(receiver, name); found && field.Object().IsCallable() {
		return m.Invoke(c, field)
	}
	c.name = name
	return m.CallUnknown(c)
}

// withCopy lets one of several callees change the call without the others seeing it.
func (m *Machine) withCopy(c *Call, use func(*Call) value.Value) value.Value {
	duplicate := m.NewCall(c.Node)
	args, keywords := append(duplicate.Args, c.Args...), append(duplicate.Keywords, c.Keywords...)
	*duplicate = *c
	duplicate.Args, duplicate.Keywords = args, keywords
	result := use(duplicate)
	m.EndCall(duplicate)
	m.flow = flow{}
	return result
}

// Invoke calls any value.
func (m *Machine) Invoke(c *Call, callee value.Value) value.Value {
	c.callee = callee
	o := callee.Object()
	if o == nil || m.Nesting >= MaxNesting {
		return m.CallUnknown(c)
	}
	m.Nesting++
	var result value.Value
	switch o.Shape {
	case value.FunctionShape:
		if o.Cell != nil && o.Cell.State != nil { // a decorator has registered other functions with it
			m.Absorb(c.Node, callee, c.ArgumentTaint())
		}
		result = m.callClosure(c, ClosureOf(o))
	case value.APIShape:
		result = m.CallAPI(c, o.API)
	case value.ClassShape:
		result = m.construct(c, callee)
	case value.SuperShape:
		c.This = o.Items[1]
		result = m.initialiseBases(c, o.Items[0].Object())
	case value.BoundShape:
		result = m.callBound(c, o)
	case value.ChoiceShape:
		result = m.invokeEach(c, callee)
	case value.ResumeShape:
		m.resume(o.Definition.(*continuation), c.More)
	default:
		c.This = callee
		result = m.CallMethod(c, "__call__")
	}
	m.Nesting--
	return result
}

// Bound returns a function with its receiver and leading arguments. A string
// in place of the function names a built-in method.
func (m *Machine) Bound(function, receiver value.Value, leading ...value.Value) value.Value {
	o := m.NewObject(value.BoundShape)
	o.Items = append([]value.Value{function, receiver}, leading...)
	return o.Value()
}

func (m *Machine) invokeEach(c *Call, choice value.Value) value.Value {
	m.Spend(1)
	m.poll()
	return m.EachChoice(choice, func(one value.Value) value.Value {
		return m.withCopy(c, func(c *Call) value.Value {
			if c.forks++; c.forks > maxForks && leadsToLookUp(one) {
				return m.CallUnknown(c)
			}
			return m.Invoke(c, one)
		})
	})
}

// leadsToLookUp reports whether calling v means finding another callee first.
func leadsToLookUp(v value.Value) bool {
	if bound := v.As(value.BoundShape); bound != nil {
		return bound.Items[0].As(value.FunctionShape) == nil && bound.Items[0].As(value.APIShape) == nil
	}
	return !v.Object().IsCallable()
}

func (m *Machine) callBound(c *Call, o *value.Object) value.Value {
	function := o.Items[0]
	c.This, c.Args = o.Items[1], slices.Insert(c.Args, 0, o.Items[2:]...)
	c.Keywords = append(c.Keywords, o.Slots...)
	if m.Spend(1); function.IsText() {
		if c.forks++; c.forks > 2*maxForks {
			return m.CallUnknown(c)
		}
		return m.CallMethod(c, function.Text())
	}
	if !c.This.IsUnknown() {
		m.passSelf(c, function)
	}
	return m.Invoke(c, function)
}

// CallOn calls a function as a method of receiver, which may be unknown.
func (m *Machine) CallOn(n *ir.Node, function, receiver value.Value, args ...value.Value) value.Value {
	c := m.NewCall(n)
	c.This, c.Args = receiver, append(c.Args, args...)
	if !receiver.IsUnknown() {
		m.passSelf(c, function)
	}
	result := m.Invoke(c, function)
	m.EndCall(c)
	return result
}

// CallNamed calls the method of that name.
func (m *Machine) CallNamed(n *ir.Node, receiver value.Value, name string, args ...value.Value) value.Value {
	c := m.NewCall(n)
	c.This, c.Args = receiver, append(c.Args, args...)
	result := m.CallMethod(c, name)
	m.EndCall(c)
	return result
}

// CallWithUnknowns calls a function with arguments of which only the taint is known.
func (m *Machine) CallWithUnknowns(n *ir.Node, function value.Value, taint *effect.Taint) value.Value {
	c := m.NewCall(n)
	c.addMore(value.Value{Taint: taint})
	result := m.Invoke(c, function)
	m.EndCall(c)
	return result
}

// A Builtin computes the result of a call that the catalog or a dialect names.
type Builtin func(m *Machine, c *Call) value.Value

// CallBuiltin runs a builtin once for each alternative of an argument that is a choice.
func (m *Machine) CallBuiltin(c *Call, run Builtin) value.Value {
	for i, arg := range c.Args {
		if choice := arg.As(value.ChoiceShape); choice != nil && choice.Items[0].IsText() {
			return m.EachChoice(arg, func(one value.Value) value.Value {
				return m.withCopy(c, func(c *Call) value.Value {
					c.Args[i] = one
					return run(m, c)
				})
			})
		}
	}
	return run(m, c)
}

// Pure wraps a builtin whose result is made from its receiver and arguments alone.
func Pure(compute Builtin) Builtin {
	return func(m *Machine, c *Call) value.Value {
		result := compute(m, c)
		if result.IsUnknown() {
			m.Doubts++
			if result.Identity() == 0 {
				result = m.Fresh(result.Taint)
			}
		}
		return result.With(c.Taint())
	}
}
