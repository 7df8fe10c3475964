package builtin

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// awaitAll waits for each of a list of promises, or for each argument.
func awaitAll(m *interp.Machine, c *interp.Call) value.Value {
	all, promise := m.Pick(c, c.API.Target), m.NewPromise()
	results := MapItems(m, c, all, func(item, _ value.Value) (value.Value, bool) {
		result, reason := value.Awaited(m.Unit.Dialect.Objects.Promised(m, c.Node, item)), interp.ReasonOf(item)
		if item.As(value.PromiseShape) != nil && !result.IsSpecific() {
			m.Catching(func() { result = m.Await(c.Node, item) })
			m.Then(c.Node, item, m.Bound(m.APIObject(m.Unit.Dialect.API("<promise>").Member("resolve")).Value(), promise.Value()), value.Undefined)
		}
		if !c.API.Options.Has(catalog.Settled) {
			m.Reject(c.Node, promise, reason)
			return result, true
		}
		outcome := m.NewObject(value.RecordShape)
		m.SetField(outcome, "status", value.Unknown)
		m.SetField(outcome, "value", result)
		m.SetField(outcome, "reason", reason.OrUnknown())
		return outcome.Value(), true
	})
	if c.API.Options.Has(catalog.AnyOne) {
		results = m.Lumped(m.ItemsOf(c.Node, results), 0).Rest
	}
	m.Resolve(c.Node, promise, results)
	return promise.Value()
}

// resolvePromise is the function that settles its receiver.
func resolvePromise(m *interp.Machine, c *interp.Call) value.Value {
	switch promise := c.This.As(value.PromiseShape); {
	case promise == nil:
	case c.API.Options.Has(catalog.Rejects):
		m.Reject(c.Node, promise, c.Arg(0))
	default:
		m.Resolve(c.Node, promise, c.Arg(0))
	}
	return value.Undefined
}

// onRequest registers handlers that wait for the user to pick a subcommand, a route or a tool.
// Given none, it returns a decorator that does.
func onRequest(m *interp.Machine, c *interp.Call) value.Value {
	if c.API.Options.Has(catalog.Routes) && !strings.HasPrefix(c.Arg(0).Text(), "/") {
		return m.CallUnknownMethod(c)
	}
	m.Doubts++
	// A decorator remembers its route.
	route := value.Undefined
	if strings.HasPrefix(c.Arg(0).Text(), "/") || isRouteDecorator(c.This) {
		route = value.String("/")
		m.NoteHandlers(c)
	}
	if m.OnRequest(c); !m.Unit.Dialect.Decorates {
		return c.This
	}
	if i := slices.IndexFunc(c.Args, interp.IsCallback); i >= 0 {
		return c.Args[i]
	}
	return m.NewHandle(m.Unit.Dialect.API("<registrar>"), route, nil).Value()
}

func isRouteDecorator(v value.Value) bool {
	handle := v.As(value.HandleShape)
	return handle != nil && handle.Rest.Text() == "/"
}

// channels holds the one value that stands for every channel between a package's threads and processes.
var channels = interp.NewState[value.Value]()

// Channel returns that value.
func Channel(m *interp.Machine) value.Value {
	shared := channels.Of(m)
	if shared.Cell() == nil {
		*shared = m.Opaque(nil)
	}
	return shared.With(shared.Cell().Absorbed)
}

func channel(m *interp.Machine, c *interp.Call) value.Value {
	if c.API.Data != nil {
		m.Absorb(c.Node, Channel(m), m.DeepTaint(m.Pick(c, c.API.Data)))
	}
	return Channel(m)
}
