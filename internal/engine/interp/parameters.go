package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

func (m *Machine) bindParameters(c *Call, f *closure) {
	args, self := c.Args, c.bound
	for i, param := range f.Node.Kids[1:] {
		target := param.Kids[0]
		var v value.Value
		switch {
		case param.Has(ir.Rest) && param.Has(ir.Keyed):
			v = m.otherKeywords(c, f)
		case param.Has(ir.Rest):
			rest := m.NewList(slices.Clone(args))
			if self {
				rest.Items = slices.Insert(rest.Items, 0, c.This)
				rest.Hold(c.This)
			}
			if c.HasMore {
				m.StoreUnknown(rest, c.More)
			}
			v, args, self = rest.Value(), nil, false
		case self:
			v, self = c.This, false
		case len(args) > 0 && !param.Has(ir.KeywordOnly):
			v, args = args[0], args[1:]
			if m.Unit.Dialect.LateDefaults {
				v = m.orDefault(v, param.Kids[1:])
			}
		default:
			v = m.omittedArgument(c, f, i)
		}
		if target.Op == ir.Name {
			m.Define(target.Text, v)
		} else {
			m.assign(target, v)
		}
	}
}

// omittedArgument finds the value of the i-th parameter, which no positional argument fills.
func (m *Machine) omittedArgument(c *Call, f *closure, i int) value.Value {
	param := f.Node.Kids[i+1]
	v, found := c.Keyword(param.Kids[0].Text)
	switch {
	case found:
		return v
	case c.HasMore && c.More.IsUnknown():
		v = m.Fresh(c.More.Taint).In(c.More.Cell())
		if name := param.Kids[0].Text; c.More.Taint == value.Argument {
			v = v.With(m.Origin(param, m.World.Parameter(m, name), name, value.Unknown))
		}
	case c.HasMore:
		v = c.More
	}
	switch {
	case m.Unit.Dialect.LateDefaults:
		return m.orDefault(v, param.Kids[1:])
	case param.Kids[1] == nil || i >= len(f.defaults):
		return v.OrUnknown()
	case c.HasMore:
		return m.Join(v, f.defaults[i])
	}
	return f.defaults[i]
}

func (m *Machine) otherKeywords(c *Call, f *closure) value.Value {
	record := m.NewObject(value.RecordShape)
	for _, keyword := range c.Keywords {
		if !slices.ContainsFunc(f.Node.Kids[1:], func(param *ir.Node) bool { return param.Kids[0].Text == keyword.Name }) {
			m.SetField(record, keyword.Name, keyword.Value)
		}
	}
	if c.HasMore {
		m.StoreUnknown(record, c.More.Derived())
	}
	return record.Value()
}

// argumentList returns the arguments of the innermost function that has its own.
func (m *Machine) argumentList() value.Value {
	c := m.Frame.Call
	list := m.ListOf(c.Args...)
	if c.HasMore {
		m.StoreUnknown(list.Object(), c.More)
	}
	return list
}
