package python

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// variables is globals, locals and vars.
func variables(m *interp.Machine, c *interp.Call) value.Value {
	switch {
	case len(c.Args) > 0:
		return c.Args[0]
	case c.API.Options.Has(catalog.Global) || m.Scope == m.Scope.Module.Scope:
		return m.Scope.Module.Object.Value()
	}
	record := m.NewObject(value.RecordShape)
	for _, variable := range m.Scope.Vars.Slots {
		m.AddSlot(&record.Table, variable.Name, variable.Value)
		record.Hold(value.Value{Taint: variable.Value.Carried().Weakened(catalog.Traced)})
	}
	record.Open = true
	return record.Value()
}

// listNames is dir, as far as the catalog knows the names.
func listNames(m *interp.Machine, c *interp.Call) value.Value {
	if api := c.Arg(0).As(value.APIShape); api != nil {
		return m.StringList(api.API.MemberNames())
	}
	return m.OpenList(m.Fresh(nil))
}

func partial(m *interp.Machine, c *interp.Call) value.Value {
	if len(c.Args) == 0 {
		return value.Unknown
	}
	function := m.Bound(c.Args[0], value.Unknown, c.Args[1:]...)
	function.Object().Slots = slices.Clone(c.Keywords)
	return function
}

func bindAs(b interp.Binding) interp.Builtin {
	return func(_ *interp.Machine, c *interp.Call) value.Value {
		if f := c.Arg(0).As(value.FunctionShape); f != nil {
			interp.ClosureOf(f).Binding = b
		}
		return c.Arg(0).OrUnknown()
	}
}

func newProperty(m *interp.Machine, c *interp.Call) value.Value {
	property := m.NewObject(value.AccessorShape)
	property.Items = []value.Value{c.Option(0, "fget"), c.Option(1, "fset")}
	return property.Value()
}

// addSetter is the decorator @name.setter.
func addSetter(m *interp.Machine, c *interp.Call) value.Value {
	property := c.This.As(value.AccessorShape)
	if property == nil {
		return m.CallUnknown(c)
	}
	property.Items[1] = c.Arg(0)
	return c.This
}

// getter is operator.attrgetter(name) and itemgetter(key): the API that it returns, with that as its name.
func getter(m *interp.Machine, c *interp.Call) value.Value {
	bound := m.Bound(m.APIObject(c.API.Result).Value(), value.Unknown)
	bound.Object().Slots = []value.Slot{{Name: "name", Value: c.Arg(0)}}
	return bound
}

// fillTemplate is a method that puts named values in a text. Given the environment itself, it takes single variables.
func fillTemplate(m *interp.Machine, c *interp.Call) value.Value {
	if c.Arg(0).As(value.EnvironmentShape) != nil || c.HasMore {
		return m.Fresh(c.Taint().Without(catalog.EnvAll))
	}
	return m.Fresh(c.Taint())
}

// redirect is contextlib.redirect_stdout. What is printed goes to the stream from then on.
func redirect(m *interp.Machine, c *interp.Call) value.Value {
	m.SetField(m.APIObject(m.Unit.Dialect.API("sys")), "stdout", c.Arg(0))
	return c.Arg(0)
}

// printTo is print, which writes to sys.stdout unless it is given a file.
func printTo(m *interp.Machine, c *interp.Call) value.Value {
	if _, given := c.Keyword("file"); !given {
		if stream, replaced := m.APIObject(m.Unit.Dialect.API("sys")).Get("stdout"); replaced {
			c.Keywords = append(c.Keywords, value.Slot{Name: "file", Value: stream})
		}
	}
	return m.Models["write-to"](m, c)
}
