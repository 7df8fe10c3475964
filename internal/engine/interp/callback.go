package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// There is no event loop. A callback runs when the function that registered it
// ends, which is late enough for it to see that function's variables, and
// early enough for a promise that it resolves to have its value when awaited.

// A callback waits for the end of its frame.
type callback struct {
	node     *ir.Node
	function value
	given    *Taint
	guard    *Taint
}

func isCallback(v value) bool {
	o := v.object()
	return o != nil && (o.shape == functionShape || o.shape == boundShape || o.shape == apiShape && o.api.Effect == catalog.CodeEval ||
		o.shape == choiceShape && o.items[0].as(functionShape) != nil)
}

// eachCallback visits the functions among a call's arguments.
func (c *call) eachCallback(visit func(value)) {
	for _, arg := range c.args {
		if isCallback(arg) {
			visit(arg)
		}
	}
	for i := range c.keywords {
		if isCallback(c.keywords[i].value) {
			visit(c.keywords[i].value)
		}
	}
}

// runCallbacks calls each function among the arguments now, with unknowns that
// have the given taint, and returns the taint of the results.
func (m *machine) runCallbacks(c *call, given *Taint) (results *Taint) {
	c.eachCallback(func(function value) {
		m.maybe(func() { results = results.union(m.callWithUnknowns(c.node, function, given).carried()) })
	})
	return results
}

// queueCallbacks is runCallbacks for an API that calls back later.
func (m *machine) queueCallbacks(c *call, given *Taint) {
	c.eachCallback(func(function value) {
		m.doubts++
		m.frame.callbacks = append(m.frame.callbacks, callback{c.node, function, given, m.guard})
	})
}

func (m *machine) runQueuedCallbacks() {
	guard, ended := m.guard, m.takeFlow()
	for i := 0; i < len(m.frame.callbacks); i++ {
		next := m.frame.callbacks[i]
		m.guard = next.guard
		m.maybe(func() { m.callWithUnknowns(next.node, next.function, next.given) })
	}
	m.frame.callbacks, m.guard, m.flow = nil, guard, ended
}

// later is setTimeout and its kin.
func later(m *machine, c *call) value {
	switch function := c.arg(0); {
	case function.isText():
		m.runCode(c, ir.JavaScript, function, m.scope)
	case c.api.Traits.Has("repeats"):
		m.endless++
		m.runCallbacks(c, nil)
		m.endless--
	case len(c.args) > 2:
		c.args = append(c.args[:0], m.bound(function, unknown, c.args[2:]...))
		fallthrough
	default:
		m.queueCallbacks(c, nil)
	}
	return m.fresh(nil)
}

// listen is on(event, listener). The listener gets what the emitter carries, and
// is kept for any emit. Data comes before the end, in whatever order they are asked for.
func listen(m *machine, c *call) value {
	event, given := c.arg(0).text(), c.this.carried()
	if meaning := catalog.Modules(ir.JavaScript).Member("<event>").Member(event); meaning != nil {
		given = given.union(m.origin(c.node, meaning.Labels, event, unknown))
	}
	if emitter := c.this.object(); emitter != nil && emitter.shape != choiceShape && event != "" && isCallback(c.arg(1)) {
		listener := c.args[1]
		if earlier, ok := emitter.get("<on>" + event); ok {
			listener = m.join(earlier, listener)
		}
		m.setField(emitter, "<on>"+event, listener)
	}
	if event == "data" {
		m.runCallbacks(c, given)
	} else {
		m.queueCallbacks(c, given)
	}
	return c.this
}

func emitEvent(m *machine, c *call) value {
	if emitter := c.this.object(); emitter != nil && len(c.args) > 0 {
		if listener, ok := emitter.get("<on>" + c.args[0].text()); ok {
			m.maybe(func() { m.callOn(c.node, listener, c.this, c.args[1:]...) })
		}
	}
	m.doubts++
	return unknown
}

func newPromise(m *machine, c *call) value {
	promise := m.newObject(promiseShape).value()
	resolve := m.apiObject(c.api.Result.Member("resolve")).value()
	m.callOn(c.node, c.arg(0), unknown, m.bound(resolve, promise), unknown)
	return promise
}

func resolvePromise(m *machine, c *call) value {
	if promise, result := c.this.as(promiseShape), awaited(c.arg(0)); promise != nil && !result.isNullish() {
		m.storeUnknown(promise, result)
	}
	return undefined
}

// then takes any receiver for a promise, as an async function's result is a plain value here.
func then(m *machine, c *call) value {
	result := awaited(c.this)
	if isCallback(c.arg(0)) || c.arg(0).as(apiShape) != nil {
		result = m.callOn(c.node, c.args[0], unknown, result)
	}
	if m.doubts++; len(c.args) > 1 {
		c.args = c.args[1:]
		m.runCallbacks(c, nil)
	}
	return result.orUnknown()
}

// catchRejection is catch and finally, whose handlers do not see the value. An error
// may hold the answer of a server, though.
func catchRejection(m *machine, c *call) value {
	m.runCallbacks(c, c.this.carried().only(catalog.Network))
	return c.this
}

func awaitAll(m *machine, c *call) value {
	return m.mapItems(c, c.arg(0), func(item, _ value) (value, bool) { return awaited(item), true })
}

// awaited returns what a promise resolves to.
func awaited(v value) value {
	for depth := 0; v.as(promiseShape) != nil && depth < maxOwnerDepth; depth++ {
		v = v.object().rest.with(v.taint)
	}
	return v
}

// pipeline pipes each stream into the next.
func pipeline(m *machine, c *call) value {
	stream := c.arg(0)
	for _, next := range c.args[min(1, len(c.args)):] {
		if !isCallback(next) {
			stream = m.callNamed(c.node, stream, "pipe", next)
		}
	}
	m.queueCallbacks(c, nil)
	return m.fresh(nil)
}
