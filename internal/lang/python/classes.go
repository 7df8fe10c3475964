package python

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// metaclassField keeps a class's metaclass.
const metaclassField = "<metaclass>"

// Defined runs what the definition of a class sets off in its members, bases and metaclass.
func (objects) Defined(m *interp.Machine, n *ir.Node, class *value.Object, keywords []value.Slot) {
	c := &interp.Call{Node: n, Keywords: keywords}
	for _, member := range slices.Clone(class.Slots) {
		callSpecial(m, n, member.Value, "__set_name__", class.Value(), value.String(member.Name))
	}
	if hook, found := value.Inherited(class, "__init_subclass__"); found {
		m.CallWith(c, hook, class.Value())
	}
	metaclass, named := c.Keyword("metaclass")
	if !named {
		metaclass, _ = value.Inherited(class, metaclassField)
	}
	meta := metaclass.As(value.ClassShape)
	if meta == nil {
		return
	}
	namespace := m.NewObject(value.RecordShape)
	m.CopyFields(namespace, class.Value())
	m.SetField(class, metaclassField, metaclass)
	class.Parent = meta
	name, bases := value.String(n.Text), m.ListOf(class.Items...)
	if prepare, found := meta.Get("__prepare__"); found {
		m.CallWithUnknowns(n, prepare, nil)
	}
	if create, found := meta.Get("__new__"); found {
		m.CallWith(c, create, metaclass, name, bases, namespace.Value())
		m.CopyFields(class, namespace.Value())
	}
	if initialise, found := meta.Get("__init__"); found {
		m.CallWith(c, initialise, class.Value(), name, bases, namespace.Value())
	}
}

// Construct runs a metaclass's __call__ and the class's __new__, which see the arguments
// too. Only a result of theirs that has labels takes the place of the instance.
func (objects) Construct(m *interp.Machine, c *interp.Call, class *value.Object) (value.Value, bool) {
	if class.Shape != value.ClassShape {
		return value.Unknown, false
	}
	create, found := class.Get("__new__")
	if !found {
		create, _ = value.Inherited(class, "__new__")
	}
	hooks := []value.Value{create}
	if meta := class.Parent; meta != nil {
		if call, found := meta.Get("__call__"); found {
			hooks = append(hooks, call)
		}
		if own, _ := meta.Get("__new__"); own.Same(create) {
			hooks = hooks[1:]
		}
	}
	for _, hook := range hooks {
		if hook.As(value.FunctionShape) == nil {
			continue
		}
		if made := m.CallWith(c, hook, class.Value()); made.Carried().Traced() != 0 && (made.Object() != nil || !hasConstructor(class)) {
			return made, true
		}
	}
	return value.Unknown, false
}

func hasConstructor(class *value.Object) bool {
	_, inherited := value.Inherited(class, "__init__")
	return inherited || class.Find("__init__") >= 0
}

// Constructed implements interp.ObjectModel.
func (objects) Constructed(m *interp.Machine, n *ir.Node, instance value.Value) {
	callFirstSpecial(m, n, instance, "__post_init__", "__attrs_post_init__")
	queueSpecial(m, n, instance, "__del__")
}

// FillFields takes a class without a constructor for a data class or a named tuple.
func (objects) FillFields(m *interp.Machine, c *interp.Call, class *value.Object) []value.Value {
	instance, args := c.This.Object(), c.Args
	for _, name := range fieldNames(class, 0) {
		if class != instance.Parent {
			break
		} else if len(args) == 0 {
			if fallback, _ := class.Get(name); fallback.Carried().Traced() != 0 && instance.Find(name) < 0 {
				m.SetField(instance, name, fallback)
			}
			continue
		}
		m.SetField(instance, name, args[0])
		instance.Items, args = append(instance.Items, args[0]), args[1:]
	}
	if class.Open { // the base's methods can read the fields too
		m.Absorb(c.Node, c.This, c.ArgumentTaint())
	}
	return args
}

// fieldNames lists what a class and its bases declare apart from methods, in order.
func fieldNames(class *value.Object, depth int) (names []string) {
	const maxBases = 4
	for _, base := range class.Items {
		if base.As(value.ClassShape) != nil && depth < maxBases {
			names = append(names, fieldNames(base.Object(), depth+1)...)
		}
	}
	for _, member := range class.Slots {
		isCode := member.Value.Object().IsCallable() || member.Value.As(value.AccessorShape) != nil
		if !isCode && !strings.HasPrefix(member.Name, "__") && member.Name != metaclassField && !slices.Contains(names, member.Name) {
			names = append(names, member.Name)
		}
	}
	return names
}

// namedTuple is collections.namedtuple(name, fields).
func namedTuple(m *interp.Machine, c *interp.Call) value.Value {
	class, fields := m.NewClass(c.Node), c.Option(1, "field_names")
	if fields.IsKnownText() {
		fields = m.StringList(strings.Fields(strings.ReplaceAll(fields.Text(), ",", " ")))
	}
	for _, field := range m.ItemsOf(c.Node, fields).Known {
		m.SetField(class, field.Text(), value.Unknown)
	}
	return class.Value()
}

// typeOf is type(object), and type(name, bases, members).
func typeOf(m *interp.Machine, c *interp.Call) value.Value {
	if instance := c.Arg(0).As(value.InstanceShape); len(c.Args) == 1 && instance != nil && instance.Parent != nil {
		return instance.Parent.Value()
	}
	if len(c.Args) < 3 {
		return m.Fresh(nil)
	}
	class := m.NewClass(c.Node)
	for _, base := range m.ItemsOf(c.Node, c.Args[1]).Known {
		if base.As(value.ClassShape) != nil {
			class.Items = append(class.Items, base)
		}
	}
	m.CopyFields(class, c.Args[2])
	return class.Value()
}

// field is a data class's field(default=…) or field(default_factory=…).
func field(m *interp.Machine, c *interp.Call) value.Value {
	if factory := m.Pick(c, c.API.Calls); factory.Object().IsCallable() {
		return m.CallOn(c.Node, factory, value.Unknown).With(value.Uncertain)
	}
	return m.Pick(c, c.API.Target).OrUnknown().With(value.Uncertain)
}

// newObject is object.__new__(class).
func newObject(m *interp.Machine, c *interp.Call) value.Value {
	if class := c.Arg(0).As(value.ClassShape); class != nil {
		return m.NewInstance(class)
	}
	return m.CallUnknown(c)
}

// setDirectly is object.__setattr__, which passes by the class's own.
func setDirectly(m *interp.Machine, c *interp.Call) value.Value {
	if c.This.As(value.InstanceShape) != nil {
		c.Args = slices.Insert(c.Args, 0, c.This)
	}
	if name, known := m.KeyName(c.Arg(1)); known && c.Arg(0).Object() != nil {
		m.SetField(c.Args[0].Object(), name, c.Arg(2))
	} else {
		m.Absorb(c.Node, c.Arg(0), c.Arg(2).Carried())
	}
	return value.Null
}
