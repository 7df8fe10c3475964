package js

import (
	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// later is setTimeout and its kin.
func later(m *interp.Machine, c *interp.Call) value.Value {
	switch function := c.Arg(0); {
	case function.IsText():
		m.RunCode(c, ir.JavaScript, function, m.Scope)
	case c.API.Options.Has(catalog.Repeats):
		m.Endless++
		m.RunCallbacks(c, nil)
		m.Endless--
	case len(c.Args) > 2:
		c.Args = append(c.Args[:0], m.Bound(function, value.Unknown, c.Args[2:]...))
		fallthrough
	default:
		m.QueueCallbacks(c, nil)
	}
	return m.Fresh(nil)
}

// listen is on(event, listener). The listener gets what the emitter carries, and
// is kept for any emit. Data comes before the end, in whatever order they are asked for.
func listen(m *interp.Machine, c *interp.Call) value.Value {
	event, given := c.Arg(0).Text(), c.This.Carried()
	if meaning := m.Unit.Dialect.API("<event>").Member(event); meaning != nil {
		given = given.Union(m.Origin(c.Node, meaning.Labels, event, value.Unknown))
	}
	if emitter := c.This.Object(); emitter != nil && emitter.Shape != value.ChoiceShape && event != "" && interp.IsCallback(c.Arg(1)) {
		listener := c.Args[1]
		if earlier, ok := emitter.Get("<on>" + event); ok {
			listener = m.Join(earlier, listener)
		}
		m.SetField(emitter, "<on>"+event, listener)
	}
	if event == "data" {
		m.RunCallbacks(c, given)
	} else {
		m.QueueCallbacks(c, given)
	}
	return c.This
}

func emitEvent(m *interp.Machine, c *interp.Call) value.Value {
	if emitter := c.This.Object(); emitter != nil && len(c.Args) > 0 {
		if listener, ok := emitter.Get("<on>" + c.Args[0].Text()); ok {
			m.Maybe(func() { m.CallOn(c.Node, listener, c.This, c.Args[1:]...) })
		}
	}
	m.Doubts++
	return value.Unknown
}

func newPromise(m *interp.Machine, c *interp.Call) value.Value {
	promise := m.NewObject(value.PromiseShape).Value()
	resolve := m.APIObject(c.API.Result.Member("resolve")).Value()
	m.CallOn(c.Node, c.Arg(0), value.Unknown, m.Bound(resolve, promise), value.Unknown)
	return promise
}

func resolvePromise(m *interp.Machine, c *interp.Call) value.Value {
	if promise, result := c.This.As(value.PromiseShape), value.Awaited(c.Arg(0)); promise != nil && !result.IsNullish() {
		m.StoreUnknown(promise, result)
	}
	return value.Undefined
}

// then takes any receiver for a promise, as an async function's result is a plain value here.
func then(m *interp.Machine, c *interp.Call) value.Value {
	result := value.Awaited(c.This)
	if interp.IsCallback(c.Arg(0)) || c.Arg(0).As(value.APIShape) != nil {
		result = m.CallOn(c.Node, c.Args[0], value.Unknown, result)
	}
	if m.Doubts++; len(c.Args) > 1 {
		c.Args = c.Args[1:]
		m.RunCallbacks(c, nil)
	}
	return result.OrUnknown()
}

// catchRejection is catch and finally, whose handlers do not see the value. An error
// may hold the answer of a server, though.
func catchRejection(m *interp.Machine, c *interp.Call) value.Value {
	m.RunCallbacks(c, c.This.Carried().Only(catalog.Network))
	return c.This
}

func awaitAll(m *interp.Machine, c *interp.Call) value.Value {
	return builtin.MapItems(m, c, c.Arg(0), func(item, _ value.Value) (value.Value, bool) { return value.Awaited(item), true })
}

// pipeline pipes each stream into the next.
func pipeline(m *interp.Machine, c *interp.Call) value.Value {
	stream := c.Arg(0)
	for _, next := range c.Args[min(1, len(c.Args)):] {
		if !interp.IsCallback(next) {
			stream = m.CallNamed(c.Node, stream, "pipe", next)
		}
	}
	m.QueueCallbacks(c, nil)
	return m.Fresh(nil)
}
