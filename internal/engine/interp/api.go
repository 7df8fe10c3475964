package interp

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// APIObject returns the one object that stands for an API in this package.
func (m *Machine) APIObject(api *catalog.API) *value.Object {
	o := m.apis[api]
	if o == nil {
		o = m.NewObject(value.APIShape)
		o.API, o.Born = api, 0
		m.apis[api] = o
	}
	return o
}

// APIValue returns what reading the API's name gives.
func (m *Machine) APIValue(n *ir.Node, api *catalog.API) value.Value {
	if api != nil && api.Property {
		return m.CallAPIWith(n, api, value.Unknown)
	}
	return m.APIObject(api).Value()
}

// CallAPIWith calls an API with positional arguments.
func (m *Machine) CallAPIWith(n *ir.Node, api *catalog.API, receiver value.Value, args ...value.Value) value.Value {
	c := m.NewCall(n)
	c.This, c.Args = receiver, append(c.Args, args...)
	result := m.CallAPI(c, api)
	m.EndCall(c)
	return result
}

// CallAPI does what the catalog says that an API does.
func (m *Machine) CallAPI(c *Call, api *catalog.API) value.Value {
	c.API = api
	if c.This.As(value.APIShape) != nil && api.Model != "" && !api.Options.Has(catalog.OnModules) { // a module is no receiver
		c.This = value.Value{Taint: c.This.Taint}.In(value.Library)
	}
	switch {
	case api.Model != "":
		result := m.CallBuiltin(c, m.Models[api.Model])
		result.Taint = result.Taint.Without(api.Hides & catalog.Request)
		return result
	case api.IsBare():
		return m.CallUnknown(c)
	}
	return m.World.Perform(m, c)
}

// CallPicked is an API that calls a function, such as a thread's.
func (m *Machine) CallPicked(c *Call) value.Value {
	function := m.Pick(c, c.API.Calls)
	inner := m.NewCall(c.Node)
	if with := m.Pick(c, c.API.With); !with.IsNullish() {
		inner.Spread(m.ItemsOf(c.Node, with))
	} else if at := slices.IndexFunc(c.Args, function.Same); at >= 0 {
		inner.Args = append(inner.Args, c.Args[at+1:]...)
	}
	if keywords, given := c.Keyword("kwargs"); given {
		inner.spreadKeywords(keywords)
	}
	defer m.EndCall(inner)
	inner.concurrent = true
	if inner.keeps = function.IsUnknown(); inner.keeps || !c.API.Options.Has(catalog.Later) {
		return m.Invoke(inner, function)
	}
	if function.Object() != nil {
		waiting := m.Bound(function, value.Unknown, inner.Args...)
		waiting.Object().Slots = slices.Clone(inner.Keywords)
		if c.API.Result != nil { // a thread may run before what follows it, or after
			m.Catching(func() { m.CallBack(c.Node, waiting, value.Unknown, inner.More) })
		}
		m.Queue(c.Node, waiting, inner.More.Taint)
	}
	return function
}

// NewHandle returns a value of a catalog type, which stands for an address or path if subject is one.
func (m *Machine) NewHandle(kind *catalog.API, subject value.Value, taint *effect.Taint) *value.Object {
	handle := m.NewObject(value.HandleShape)
	handle.API, handle.Rest, handle.HasRest = kind, subject.OrUnknown(), !subject.IsNullish()
	handle.Hold(value.Value{Taint: taint})
	return handle
}

// Remember gives a handle a new subject, if there is one, and further labels.
func (m *Machine) Remember(handle *value.Object, subject value.Value, taint *effect.Taint) {
	if !subject.IsNullish() {
		handle.Rest, handle.HasRest = subject, true
	}
	m.NoteStore(handle, taint)
	handle.Hold(value.Value{Taint: taint})
}

// Pick returns the first argument that the selector finds, or undefined.
func (m *Machine) Pick(c *Call, selector catalog.Selector) value.Value {
	for _, choice := range selector {
		if v := m.PickOne(c, choice); !v.IsNullish() && (!v.Object().IsCallable() || c.API.Calls.Has(choice) || c.API.Effect == catalog.CodeEval) {
			return v
		}
	}
	if c.HasMore && len(selector) > 0 {
		return c.More
	}
	return value.Undefined
}

// PickOne returns the argument at one position or under one name, or undefined.
func (m *Machine) PickOne(c *Call, choice catalog.Choice) value.Value {
	switch {
	case choice.Position >= len(c.Args):
		return value.Undefined
	case choice.Position >= 0:
		return c.Args[choice.Position]
	}
	switch choice.Name {
	case catalog.Self:
		if handle := c.This.As(value.HandleShape); handle != nil && handle.HasRest {
			return handle.Rest
		} else if handle == nil && !c.This.IsUnknown() {
			return c.This
		}
		return value.Identified(c.This.Identity())
	case catalog.All:
		return m.ListOf(c.Args...)
	case catalog.Last:
		if len(c.Args) > 0 {
			return c.Args[len(c.Args)-1]
		}
	case catalog.AnyURL:
		for _, test := range []func(string) bool{
			func(text string) bool { return strings.Contains(text, "://") },
			func(text string) bool { return catalog.NewText(m.fillHoles(text)).Host != "" },
		} {
			if i := slices.IndexFunc(c.Args, func(v value.Value) bool { return test(v.Text()) }); i >= 0 {
				return c.Args[i]
			}
		}
	}
	v, _ := c.Keyword(choice.Name)
	if last := len(c.Args) - 1; v.IsNullish() && m.Unit.Dialect.OptionsInRecord {
		for _, options := range c.Args[max(last-1, 0):] { // the last may be a callback
			if record := options.As(value.RecordShape); record != nil && record.Find(choice.Name) >= 0 {
				v, _ = record.Get(choice.Name)
			}
		}
	}
	return v
}

// ContentOf returns what a file or stream holds, and any other value as it is.
func (m *Machine) ContentOf(v value.Value) value.Value { return m.World.Content(m, v) }
