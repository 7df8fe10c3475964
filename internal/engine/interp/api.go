package interp

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/report"
)

// apiObject returns the one object that stands for an API in this package.
func (m *machine) apiObject(api *catalog.API) *object {
	o := m.apis[api]
	if o == nil {
		o = m.newObject(apiShape)
		o.api, o.born = api, 0
		m.apis[api] = o
	}
	return o
}

// apiValue returns what reading the API's name gives.
func (m *machine) apiValue(n *ir.Node, api *catalog.API) value {
	if api != nil && api.Property {
		return m.callAPIWith(n, api, unknown)
	}
	return m.apiObject(api).value()
}

func (m *machine) callAPIWith(n *ir.Node, api *catalog.API, receiver value, args ...value) value {
	c := m.newCall(n)
	c.this, c.args = receiver, append(c.args, args...)
	result := m.callAPI(c, api)
	m.endCall(c)
	return result
}

// callAPI does what the catalog says that an API does.
func (m *machine) callAPI(c *call, api *catalog.API) value {
	c.api = api
	if c.this.as(apiShape) != nil && api.Model != "" { // a module is no receiver
		c.this = value{taint: c.this.taint}
	}
	switch {
	case api.Model != "":
		return m.callBuiltin(c, models[api.Model])
	case api.IsBare():
		return m.callUnknown(c)
	}
	target := m.pick(c, api.Target)
	if choice := target.as(choiceShape); choice != nil && choice.open && api.Effect == catalog.CodeEval && m.phase.Unasked() &&
		!slices.ContainsFunc(choice.items, func(code value) bool { return !code.isKnownText() }) {
		m.addGap(report.Budget, true, m.unit.File, "It runs one of more pieces of code than can be kept apart. Read them by hand.")
	}
	return m.eachChoice(target, func(target value) value { return m.behave(c, target) })
}

func (m *machine) behave(c *call, target value) value {
	api := c.api
	if api.Address != "" {
		target = m.concat(str(api.Address), target)
	}
	if api.Effect == catalog.NetSend || api.Effect == catalog.NetConnect {
		target = m.addressFor(c, target)
	}
	result := m.act(c, target)
	if api.Labels != 0 {
		result = result.with(m.origin(c.node, api.Labels, api.Title(), target))
	}
	result.taint = result.taint.without(api.Hides)
	if path := m.pick(c, api.Saves); !path.isNullish() && path.text() != "-" && path.as(recordShape) == nil {
		m.save(c, path, target, result)
	}
	if api.Calls != nil && api.Result == nil {
		return m.callPicked(c)
	} else if api.Calls != nil {
		m.callPicked(c)
		return m.newHandle(api.Result, undefined, nil).value()
	}
	if receiver := c.this.as(handleShape); receiver != nil && api.Keeps {
		m.remember(receiver, target, result.taint)
	}
	if api.Result != nil {
		if api.Shown != "" {
			target = result
		}
		handle := m.newHandle(api.Result, target, result.taint)
		if receiver := c.this.as(handleShape); receiver != nil && !handle.hasRest {
			handle.rest, handle.hasRest = receiver.rest, receiver.hasRest
		}
		result = handle.value()
	}
	m.queueCallbacks(c, result.carried())
	return result
}

// act makes the API's effect, and returns its plain result.
func (m *machine) act(c *call, target value) value {
	switch api := c.api; api.Effect {
	case catalog.NetSend, catalog.NetConnect:
		return m.send(c, target)
	case catalog.ProcessStart:
		return m.startProcess(c, target)
	case catalog.CodeEval:
		return m.evalCode(c, target)
	case catalog.FileRead:
		return m.readFile(c, target)
	case catalog.FileList:
		return m.listFolder(c, target)
	case catalog.FileWrite:
		m.writeFile(c, target, m.data(c), true)
	case catalog.NativeLoad:
		if api.Data != nil {
			m.emit(c, api.Effect, unknown, m.data(c))
		} else {
			m.useFile(c, api.Effect, target, target, "")
		}
	case "":
		if api.Codec != "" {
			return m.transcode(c, api.Codec, target)
		}
		if m.doubts++; api.Shown != "" {
			return m.named(api.Shown)
		}
		return m.fresh(c.taint().union(m.data(c).carried()))
	case catalog.FileDelete:
		m.emit(c, api.Effect, m.pathOf(target), target.derived())
	default:
		m.emit(c, api.Effect, m.pathOf(target), m.data(c))
	}
	return m.fresh(c.argumentTaint())
}

// data returns what the API sends or writes, with the content of any file that it uploads.
func (m *machine) data(c *call) value {
	data := m.pick(c, c.api.Data)
	if path := m.pick(c, c.api.Uploads); !path.isNullish() {
		content := m.eachChoice(path, func(one value) value { return m.readFile(c, one) })
		if data.isNullish() {
			return content
		}
		return data.with(content.taint)
	}
	return data
}

// callPicked is an API that calls a function, such as a thread's.
func (m *machine) callPicked(c *call) value {
	function := m.pick(c, c.api.Calls)
	inner := m.newCall(c.node)
	if with := m.pick(c, c.api.With); !with.isNullish() {
		inner.spread(m.itemsOf(c.node, with))
	} else if at := slices.IndexFunc(c.args, function.same); at >= 0 {
		inner.args = append(inner.args, c.args[at+1:]...)
	}
	if keywords, given := c.keyword("kwargs"); given {
		inner.spreadKeywords(keywords)
	}
	defer m.endCall(inner)
	if !c.api.Traits.Has("later") {
		return m.fresh(m.invoke(inner, function).carried())
	}
	if function.object() != nil {
		waiting := m.bound(function, unknown, inner.args...)
		waiting.object().slots = slices.Clone(inner.keywords)
		m.frame.callbacks = append(m.frame.callbacks, callback{c.node, waiting, inner.more.taint, m.guard})
	}
	return function
}

func (m *machine) newHandle(kind *catalog.API, subject value, taint *Taint) *object {
	handle := m.newObject(handleShape)
	handle.api, handle.rest, handle.hasRest = kind, subject.orUnknown(), !subject.isNullish()
	handle.hold(value{taint: taint})
	return handle
}

func (m *machine) remember(handle *object, subject value, taint *Taint) {
	if !subject.isNullish() {
		handle.rest, handle.hasRest = subject, true
	}
	m.noteStore(handle, taint)
	handle.hold(value{taint: taint})
}

// pick returns the first argument that the selector finds, or undefined.
func (m *machine) pick(c *call, selector catalog.Selector) value {
	for _, choice := range selector {
		if v := m.pickOne(c, choice); !v.isNullish() && (!v.object().isCallable() || c.api.Calls.Has(choice) || c.api.Effect == catalog.CodeEval) {
			return v
		}
	}
	if c.hasMore && len(selector) > 0 {
		return c.more
	}
	return undefined
}

func (m *machine) pickOne(c *call, choice catalog.Choice) value {
	switch {
	case choice.Position >= len(c.args):
		return undefined
	case choice.Position >= 0:
		return c.args[choice.Position]
	}
	switch choice.Name {
	case catalog.Self:
		if handle := c.this.as(handleShape); handle != nil && handle.hasRest {
			return handle.rest
		} else if handle == nil && !c.this.isUnknown() {
			return c.this
		}
		return identified(c.this.identity())
	case catalog.All:
		return m.listOf(c.args...)
	case catalog.Last:
		if len(c.args) > 0 {
			return c.args[len(c.args)-1]
		}
	case catalog.AnyURL:
		for _, test := range []func(string) bool{
			func(text string) bool { return strings.Contains(text, "://") },
			func(text string) bool { return catalog.NewText(m.fillHoles(text)).Host != "" },
		} {
			if i := slices.IndexFunc(c.args, func(v value) bool { return test(v.text()) }); i >= 0 {
				return c.args[i]
			}
		}
	}
	v, _ := c.keyword(choice.Name)
	if last := len(c.args) - 1; v.isNullish() && m.unit.dialect.prototypes {
		for _, options := range c.args[max(last-1, 0):] { // the last may be a callback
			if record := options.as(recordShape); record != nil && record.find(choice.Name) >= 0 {
				v, _ = record.get(choice.Name)
			}
		}
	}
	return v
}
