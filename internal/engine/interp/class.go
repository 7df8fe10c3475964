package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

func (m *Machine) evalClass(n *ir.Node) value.Value {
	class := m.NewObject(value.ClassShape)
	var keywords []value.Slot
	for _, kid := range n.Kids[1:] {
		if kid.Op == ir.Keyword {
			keywords = append(keywords, value.Slot{Name: kid.Text, Value: m.Eval(kid.Kids[0])})
		} else {
			addBase(class, m.Eval(kid))
		}
	}
	outerScope, outerThis := m.Scope, m.Frame.This
	if m.Unit.Dialect.BlockScopes && n.Text != "" {
		m.Scope = m.newScope(m.Scope)
		m.Define(n.Text, class.Value())
	}
	class.Definition = &closure{Node: n, Scope: m.Scope.capture(), unit: m.Unit, home: class}
	m.Scope = &scope{Vars: &class.Table, parent: m.Scope, Module: m.Scope.Module, class: class, captured: true}
	m.Frame.This = class.Value()
	m.Eval(n.Kids[0])
	m.Scope, m.Frame.This = outerScope, outerThis
	m.Unit.Dialect.Objects.Defined(m, n, class, keywords)
	return class.Value()
}

// addBase adds a base to a class.
func addBase(o *value.Object, base value.Value) {
	switch parent := base.Object(); {
	case parent == nil:
		o.Open = true
	case parent.Shape == value.ChoiceShape:
		addBase(o, parent.Items[0])
	case parent.Shape == value.APIShape:
		o.Open = o.Open || !parent.API.Options.Has(catalog.Whole)
		if o.API == nil {
			o.API = parent.API.Result
		}
	default:
		o.Items = append(o.Items, base)
		if prototype, ok := parent.Get("prototype"); ok {
			o.Items = append(o.Items, prototype)
		}
		if o.API == nil && parent.Shape == value.ClassShape {
			o.API = parent.API
		}
		o.Open = o.Open || parent.Shape == value.ClassShape && parent.Open
	}
}

// evalClassMember defines a method or field in the class whose body is running.
// A field is set on the class too, so that its code is met even if no instance is made.
func (m *Machine) evalClassMember(n *ir.Node) value.Value {
	if m.Scope.class == nil {
		return m.evalOpaque(n)
	}
	class, body := m.Scope.class, m.Scope
	if initial := n.Kids[1]; n.Has(ir.Field) && !n.Has(ir.Static) && (len(initial.Kids) > 0 || initial.Op == ir.List || initial.Op == ir.Map) {
		ClosureOf(class).fields = append(ClosureOf(class).fields, n)
	}
	m.Scope = body.parent // members are not variables
	m.definePair(class, n)
	m.Scope = body
	return value.Unknown
}

// Accessor returns the property of that name with its getter or setter replaced.
func (m *Machine) Accessor(o *value.Object, name string, function value.Value, sets bool) value.Value {
	property := m.NewObject(value.AccessorShape)
	property.Items = []value.Value{value.Unknown, value.Unknown}
	if old, _ := o.Get(name); old.As(value.AccessorShape) != nil {
		copy(property.Items, old.Object().Items)
	}
	if sets {
		property.Items[1] = function
	} else {
		property.Items[0] = function
	}
	return property.Value()
}

// PrototypeOf returns what the instances of a constructor inherit from.
func (m *Machine) PrototypeOf(function *value.Object) *value.Object {
	if function.Shape == value.ClassShape {
		return function
	}
	if prototype, _ := function.Get("prototype"); prototype.Object() != nil {
		return prototype.Object()
	}
	prototype := m.NewObject(value.InstanceShape)
	m.AddSlot(&prototype.Table, "constructor", function.Value())
	prototype.Born = function.Born
	m.SetField(function, "prototype", prototype.Value())
	return prototype
}

func (m *Machine) newInstance(class *value.Object) *value.Object {
	instance := m.NewObject(value.InstanceShape)
	instance.Parent = class
	return instance
}

// construct makes an instance.
func (m *Machine) construct(c *Call, class value.Value) value.Value {
	o := class.Object()
	switch {
	case o != nil && o.Shape == value.ChoiceShape:
		return m.EachChoice(class, func(one value.Value) value.Value {
			return m.withCopy(c, func(c *Call) value.Value { return m.construct(c, one) })
		})
	case o == nil || o.Shape != value.ClassShape && o.Shape != value.FunctionShape:
		c.This = value.Unknown
		return m.Invoke(c, class)
	}
	if made, done := m.Unit.Dialect.Objects.Construct(m, c, o); done {
		return made
	}
	instance := m.newInstance(m.PrototypeOf(o)).Value()
	m.setFields(instance.Object(), o, 0)
	c.This, c.constructs, c.bound = instance, true, false
	if result := m.initialise(c, o); result.Object() != nil && m.Unit.Dialect.Prototypes && !result.Has(catalog.Uncertain) {
		return result
	}
	m.Unit.Dialect.Objects.Constructed(m, c.Node, instance)
	return instance
}

// initialise runs the constructor of a class on c.this.
func (m *Machine) initialise(c *Call, class *value.Object) value.Value {
	if class.Shape != value.ClassShape {
		return m.Invoke(c, class.Value())
	}
	constructor, found := class.Get(ClosureOf(class).unit.Dialect.Constructor)
	if !found {
		return m.initialiseBases(c, class)
	}
	m.passSelf(c, constructor)
	return m.Invoke(c, constructor)
}

func (m *Machine) initialiseBases(c *Call, class *value.Object) value.Value {
	if class.Shape == value.ClassShape && len(class.Items) > 0 {
		if constructor, found := value.Inherited(class, ClosureOf(class).unit.Dialect.Constructor); found {
			m.passSelf(c, constructor)
			return m.Invoke(c, constructor)
		}
	}
	// An unknown base keeps its arguments somewhere.
	if instance := c.This.Object(); instance != nil {
		for _, keyword := range c.Keywords {
			m.SetField(instance, keyword.Name, keyword.Value)
		}
		m.Absorb(c.Node, c.This, m.TaintOfAll(m.Unit.Dialect.Objects.FillFields(m, c, class)).Union(c.More.Carried()))
		c.eachLiteralMethod(func(_, method value.Value) { m.Listen(c.This, method) })
	}
	m.Doubts++
	return value.Unknown
}

// passSelf arranges for a method found on a class to get its receiver.
func (m *Machine) passSelf(c *Call, method value.Value) {
	f := method.As(value.FunctionShape)
	if choice := method.As(value.ChoiceShape); choice != nil {
		f = choice.Items[0].As(value.FunctionShape)
	}
	if f == nil || ClosureOf(f).unit.Dialect.ImplicitReceiver {
		return
	}
	receiver := c.This.Object()
	switch ClosureOf(f).Binding {
	case bindsInstance:
		c.bound = receiver != nil && receiver.Shape != value.ClassShape
	case BindsClass:
		if c.bound = true; receiver != nil && receiver.Shape == value.InstanceShape && receiver.Parent != nil {
			c.This = receiver.Parent.Value()
		}
	}
}

// bindSelf returns a member found on a class as read from receiver.
func (m *Machine) bindSelf(member, receiver value.Value) value.Value {
	if f := member.As(value.FunctionShape); f == nil || ClosureOf(f).unit.Dialect.ImplicitReceiver {
		return member
	}
	if super := receiver.As(value.SuperShape); super != nil {
		receiver = super.Items[1]
	}
	return m.Bound(member, receiver)
}

// Super returns the bases of the running method's class, bound to its receiver.
func (m *Machine) Super() value.Value {
	f := m.Frame.closure
	if f == nil || f.home == nil {
		return value.Unknown
	}
	o := m.NewObject(value.SuperShape)
	o.Items = []value.Value{f.home.Value(), m.Frame.This}
	if !m.Unit.Dialect.ImplicitReceiver && !m.Frame.Call.bound {
		o.Items[1] = m.Frame.Call.Arg(0)
	}
	return o.Value()
}

// NewClass returns a class without code, as a library makes one. Its base is unknown.
func (m *Machine) NewClass(n *ir.Node) *value.Object {
	class := m.NewObject(value.ClassShape)
	class.Definition, class.Open = &closure{Node: n, Scope: m.Scope.capture(), unit: m.Unit, home: class}, true
	return class
}

// Construct makes an instance, as new does.
func (m *Machine) Construct(c *Call, class value.Value) value.Value { return m.construct(c, class) }

// NewInstance returns an instance whose constructor has not run.
func (m *Machine) NewInstance(class *value.Object) value.Value { return m.newInstance(class).Value() }

// CallWith calls a function with the arguments of c, after those given.
func (m *Machine) CallWith(c *Call, function value.Value, leading ...value.Value) value.Value {
	return m.withCopy(c, func(c *Call) value.Value {
		c.This, c.bound, c.constructs, c.Args = value.Unknown, false, false, slices.Insert(c.Args, 0, leading...)
		return m.Invoke(c, function)
	})
}

// setFields gives an instance its own value of each field that its classes declare.
func (m *Machine) setFields(instance, class *value.Object, depth int) {
	const maxBases = 8
	if class == nil || class.Shape != value.ClassShape || depth == maxBases || m.Spent() {
		return
	}
	for _, base := range class.Items {
		m.setFields(instance, base.Object(), depth+1)
	}
	definition := ClosureOf(class)
	if len(definition.fields) == 0 || definition.running > 0 {
		return
	}
	unit, scope, this := m.Unit, m.Scope, m.Frame.This
	m.Unit, m.Scope, m.Frame.This, definition.running = definition.unit, definition.Scope, instance.Value(), 1
	for _, field := range definition.fields {
		m.definePair(instance, field)
	}
	m.Unit, m.Scope, m.Frame.This, definition.running = unit, scope, this, 0
}
