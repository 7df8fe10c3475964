package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/ir"
)

func (m *machine) evalClass(n *ir.Node) value {
	class := m.newObject(classShape)
	metaclass := unknown
	for _, kid := range n.Kids[1:] {
		if kid.Op == ir.Keyword && kid.Text == "metaclass" {
			metaclass = m.eval(kid.Kids[0])
		} else {
			class.extend(m.eval(kid))
		}
	}
	outerScope, outerThis := m.scope, m.frame.this
	if m.unit.dialect.prototypes && n.Text != "" {
		m.scope = m.newScope(m.scope)
		m.define(n.Text, class.value())
	}
	class.closure = &closure{node: n, scope: m.scope.capture(), unit: m.unit, home: class}
	m.scope = &scope{vars: &class.table, parent: m.scope, module: m.scope.module, class: class, captured: true}
	m.frame.this = class.value()
	m.eval(n.Kids[0])
	m.scope, m.frame.this = outerScope, outerThis
	if !m.unit.dialect.prototypes {
		m.runClassHooks(n, class, metaclass)
	}
	return class.value()
}

// extend adds a base to a class.
func (o *object) extend(base value) {
	switch parent := base.object(); {
	case parent == nil:
	case parent.shape == choiceShape:
		o.extend(parent.items[0])
	case parent.shape == apiShape:
		if o.api == nil {
			o.api = parent.api.Result
		}
	default:
		o.items = append(o.items, base)
		if prototype, ok := parent.get("prototype"); ok {
			o.items = append(o.items, prototype)
		}
		if o.api == nil && parent.shape == classShape {
			o.api = parent.api
		}
	}
}

// evalClassMember defines a method or field in the class whose body is running.
// A field's value is shared by the instances, which is near enough.
func (m *machine) evalClassMember(n *ir.Node) value {
	if m.scope.class == nil {
		return m.evalOpaque(n)
	}
	class, body := m.scope.class, m.scope
	m.scope = body.parent // members are not variables
	m.definePair(class, n)
	m.scope = body
	return unknown
}

// accessor returns the property of that name with its getter or setter replaced.
func (m *machine) accessor(o *object, name string, function value, sets bool) value {
	property := m.newObject(accessorShape)
	property.items = []value{unknown, unknown}
	if old, _ := o.get(name); old.as(accessorShape) != nil {
		copy(property.items, old.object().items)
	}
	if sets {
		property.items[1] = function
	} else {
		property.items[0] = function
	}
	return property.value()
}

func (m *machine) prototypeOf(function *object) *object {
	if function.shape == classShape {
		return function
	}
	if prototype, _ := function.get("prototype"); prototype.object() != nil {
		return prototype.object()
	}
	prototype := m.newObject(instanceShape)
	m.add(&prototype.table, "constructor", function.value())
	prototype.born = function.born
	m.setField(function, "prototype", prototype.value())
	return prototype
}

func (m *machine) newInstance(class *object) *object {
	instance := m.newObject(instanceShape)
	instance.parent = class
	return instance
}

// construct makes an instance.
func (m *machine) construct(c *call, class value) value {
	o := class.object()
	switch {
	case o != nil && o.shape == choiceShape:
		return m.eachChoice(class, func(one value) value {
			return m.withCopy(c, func(c *call) value { return m.construct(c, one) })
		})
	case o == nil || o.shape != classShape && o.shape != functionShape:
		c.this = unknown
		return m.invoke(c, class)
	}
	instance := m.newInstance(m.prototypeOf(o)).value()
	c.this, c.constructs, c.bound = instance, true, false
	if result := m.initialise(c, o); result.object() != nil && m.unit.dialect.prototypes && !result.has(uncertain.labels) {
		return result
	}
	if !m.unit.dialect.prototypes {
		m.callSpecial(c.node, instance, "__post_init__")
		m.queueSpecial(c.node, instance, "__new__")
		m.queueSpecial(c.node, instance, "__del__")
	}
	return instance
}

// initialise runs the constructor of a class on c.this.
func (m *machine) initialise(c *call, class *object) value {
	if class.shape != classShape {
		return m.invoke(c, class.value())
	}
	constructor, found := class.get(class.closure.unit.dialect.constructor)
	if !found {
		return m.initialiseBases(c, class)
	}
	m.passSelf(c, constructor)
	return m.invoke(c, constructor)
}

func (m *machine) initialiseBases(c *call, class *object) value {
	if class.shape == classShape && len(class.items) > 0 {
		if constructor, found := inherited(class, class.closure.unit.dialect.constructor); found {
			m.passSelf(c, constructor)
			return m.invoke(c, constructor)
		}
	}
	// An unknown base keeps its arguments somewhere.
	if instance := c.this.object(); instance != nil {
		for _, keyword := range c.keywords {
			m.setField(instance, keyword.name, keyword.value)
		}
		if taint := m.taintOfAll(c.args); taint.traced() != 0 {
			m.storeUnknown(instance, value{taint: taint})
		}
	}
	m.doubts++
	return unknown
}

// passSelf arranges for a method found on a class to get its receiver.
func (m *machine) passSelf(c *call, method value) {
	f := method.as(functionShape)
	if choice := method.as(choiceShape); choice != nil {
		f = choice.items[0].as(functionShape)
	}
	if f == nil || f.closure.unit.dialect.prototypes {
		return
	}
	receiver := c.this.object()
	switch f.closure.binding {
	case bindsInstance:
		c.bound = receiver != nil && receiver.shape != classShape
	case bindsClass:
		if c.bound = true; receiver != nil && receiver.shape == instanceShape && receiver.parent != nil {
			c.this = receiver.parent.value()
		}
	}
}

// bindSelf returns a member found on a class as read from receiver.
func (m *machine) bindSelf(member, receiver value) value {
	if f := member.as(functionShape); f == nil || f.closure.unit.dialect.prototypes {
		return member
	}
	if super := receiver.as(superShape); super != nil {
		receiver = super.items[1]
	}
	return m.bound(member, receiver)
}

func (m *machine) super() value {
	f := m.frame.closure
	if f == nil || f.home == nil {
		return unknown
	}
	o := m.newObject(superShape)
	o.items = []value{f.home.value(), m.frame.this}
	if !m.unit.dialect.prototypes && !m.frame.call.bound {
		o.items[1] = m.frame.call.arg(0)
	}
	return o.value()
}

// exampleOf returns the receiver with which uncalled methods are explored: one
// instance for each class, constructed from unknown arguments.
func (m *machine) exampleOf(home *object) value {
	if home.shape != classShape && home.find("constructor") < 0 {
		return home.value()
	}
	if example, ok := m.examples[home]; ok {
		return example
	}
	example := m.newInstance(home).value()
	m.examples[home] = example
	name := m.unit.dialect.constructor
	constructor, own := home.get(name)
	if !own {
		constructor, _ = inherited(home, name)
	}
	if f := constructor.as(functionShape); f != nil {
		c := &call{this: example, more: value{taint: argument}, hasMore: true, constructs: true}
		m.passSelf(c, constructor)
		if own {
			f.closure.summary.explored = true
			m.runAndLearn(c, f.closure, m.inputsOf(c, f.closure))
		} else {
			m.callClosure(c, f.closure)
		}
	}
	// Other methods may have changed any field since.
	for i, field := range example.object().slots {
		if field.value.isConstant() {
			example.object().slots[i].value = field.value.with(uncertain)
		}
	}
	return example
}

// driveClass runs the methods of a class as a framework would. Those that
// override the framework's own cannot be told from the rest, so all are run.
func (m *machine) driveClass(class *object) {
	example := m.exampleOf(class)
	var drive func(*object, int)
	drive = func(class *object, depth int) {
		members := slices.Clone(class.slots)
		// Methods that others call are best seen with the arguments that they get.
		slices.SortStableFunc(members, func(a, b slot) int { return parameterCount(a.value) - parameterCount(b.value) })
		for _, member := range members {
			if f := member.value.as(functionShape); f != nil && f.closure.summary.runs == 0 {
				c := &call{this: example, hasMore: true}
				m.passSelf(c, member.value)
				m.maybe(func() { m.callClosure(c, f.closure) })
			}
		}
		for _, base := range class.items {
			if base.as(classShape) != nil && depth < maxOwnerDepth {
				drive(base.object(), depth+1)
			}
		}
	}
	drive(class, 0)
}

func parameterCount(v value) int {
	if f := v.as(functionShape); f != nil {
		return len(f.closure.node.Kids) - 1
	}
	return 0
}
