package js

import (
	"slices"
	"strings"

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
	case c.API.Options.Has(catalog.Repeats) && len(c.Args) <= 2:
		m.Endless++
		m.RunCallbacks(c, nil)
		m.Endless--
		m.QueueCallbacks(c, nil)
	case len(c.Args) > c.API.With[0].Position:
		c.Args = append(c.Args[:0], m.Bound(function, value.Unknown, c.Args[min(c.API.With[0].Position, len(c.Args)):]...))
		fallthrough
	default:
		m.QueueCallbacks(c, nil)
	}
	return m.Fresh(nil)
}

// pipeline pipes each stream into the next.
func pipeline(m *interp.Machine, c *interp.Call) value.Value {
	stream := c.Arg(0)
	for _, next := range c.Args[min(1, len(c.Args)):] {
		if !interp.IsCallback(next) {
			stream = m.CallNamed(c.Node, stream, "pipe", next)
		} else if !next.Same(c.Args[len(c.Args)-1]) || strings.Contains(c.API.Name, "promises") {
			stream = m.CallOn(c.Node, next, value.Unknown, stream)
		} else {
			m.Queue(c.Node, next, nil)
		}
	}
	return m.Fresh(nil)
}

// The fields of an emitter's state that keep, for each event, its listeners and what it was last sent with.
const (
	listenersOf = "<on>"
	sentWith    = "<sent>"
)

// listen is on(event, listener). The listener gets what the emitter carries, and
// is kept for any emit. Data comes before the end, in whatever order they are asked for.
func listen(m *interp.Machine, c *interp.Call) value.Value {
	return m.EachChoice(c.This, func(emitter value.Value) value.Value {
		listenTo(m, c, emitter, c.Arg(0).Text(), c.Arg(1))
		return emitter
	})
}

func listenTo(m *interp.Machine, c *interp.Call, emitter value.Value, event string, listener value.Value) {
	if handler, found := ownMethod(listener, "handleEvent"); found {
		listener = m.Bound(handler, listener)
	}
	given := value.Value{Taint: emitter.Carried()}
	if meaning := m.Unit.Dialect.API("<event>").Member(event); meaning != nil && meaning.Model != "" && emitter.As(value.APIShape) != nil {
		given = builtin.Channel(m)
		m.Listen(given, listener)
	} else if meaning != nil {
		given = given.With(m.Origin(c.Node, meaning.Labels, event, value.Unknown))
	}
	if !interp.IsCallback(listener) {
		m.QueueCallbacks(c, given.Taint)
		return
	}
	if cell := m.CellOf(emitter); cell != nil {
		state := m.StateOf(cell)
		earlier, _ := state.Get(listenersOf + event)
		m.SetField(state, listenersOf+event, m.Join(listener, earlier))
		m.Listen(emitter, listener)
		if sent, found := state.Get(sentWith + event); found {
			m.Maybe(func() { m.CallOn(c.Node, listener, emitter, m.ItemsOf(c.Node, sent).Known...) })
		}
	}
	if m.Doubts++; event == "data" {
		m.CallBack(c.Node, listener, emitter, given.With(emitter.Carried()))
	} else {
		m.QueueOn(c.Node, listener, emitter, given.With(emitter.Carried()))
	}
}

// emitEvent calls the listeners of an event, or all of them if its name is not known.
func emitEvent(m *interp.Machine, c *interp.Call) value.Value {
	m.Doubts++
	cell := m.CellOf(c.This)
	if cell == nil || len(c.Args) == 0 {
		return value.Unknown
	}
	state, event, sent := m.StateOf(cell), c.Args[0], m.ListOf(c.Args[1:]...)
	if c.HasMore || !event.IsKnownText() || c.This.IsUnknown() {
		m.Absorb(c.Node, c.This, c.ArgumentTaint())
	}
	if sent.Carried().Traced() != 0 {
		m.SetField(state, sentWith+event.Text(), sent)
	}
	for _, field := range slices.Clone(state.Slots) {
		if name, listens := strings.CutPrefix(field.Name, listenersOf); listens && (name == event.Text() || name == "" || !event.IsKnownText()) {
			m.Maybe(func() { m.CallOn(c.Node, field.Value, c.This, c.Args[1:]...) })
		}
	}
	return value.Unknown
}

// nextEvent is events.once and events.on, which give the arguments of an event as a list.
func nextEvent(m *interp.Machine, c *interp.Call) value.Value {
	promise := m.NewPromise().Value()
	listenTo(m, c, c.Arg(0), c.Arg(1).Text(), m.Bound(m.APIObject(m.Unit.Dialect.API("<promise>").Member("gather")).Value(), promise))
	if c.API.Options.Has(catalog.Repeats) {
		return m.OpenList(promise)
	}
	return promise
}

func gatherArguments(m *interp.Machine, c *interp.Call) value.Value {
	arguments := m.ListOf(c.Args...)
	if c.HasMore {
		m.StoreUnknown(arguments.Object(), c.More)
	}
	if promise := c.This.As(value.PromiseShape); promise != nil && arguments.Carried().Traced() != 0 {
		m.Resolve(c.Node, promise, arguments)
	}
	return value.Undefined
}

// startWorker runs a file or a text beside the code that starts it, and returns the channel between them.
func startWorker(m *interp.Machine, c *interp.Call) value.Value {
	m.Absorb(c.Node, builtin.Channel(m), m.DeepTaint(m.Pick(c, c.API.Args["data"])))
	if inline, _ := m.Truth(m.Pick(c, c.API.Args["inline"])); inline {
		m.RunCode(c, ir.JavaScript, c.Arg(0), nil)
	} else {
		m.World.Perform(m, c)
	}
	return builtin.Channel(m)
}
