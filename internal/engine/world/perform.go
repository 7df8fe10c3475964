package world

import (
	"slices"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

// Perform implements interp.World.
func (World) Perform(m *interp.Machine, c *interp.Call) value.Value {
	api := c.API
	target := m.Pick(c, api.Target)
	if choice := target.As(value.ChoiceShape); choice != nil && choice.Open && api.Effect == catalog.CodeEval && m.Phase.Unasked() &&
		!slices.ContainsFunc(choice.Items, func(code value.Value) bool { return !code.IsKnownText() }) {
		m.AddGap(report.Budget, true, m.Unit.File, "It runs one of more pieces of code than can be kept apart. Read them by hand.")
	}
	return m.EachChoice(target, func(target value.Value) value.Value { return behave(m, c, target) })
}

func behave(m *interp.Machine, c *interp.Call, target value.Value) value.Value {
	api := c.API
	if api.Address != "" {
		target = m.Concat(value.String(api.Address), target)
	}
	if api.Effect == catalog.NetSend || api.Effect == catalog.NetConnect {
		target = addressFor(m, c, target)
	}
	result := act(m, c, target)
	if api.Labels != 0 {
		result = result.With(m.Origin(c.Node, api.Labels, api.Title(), target))
	}
	result.Taint = result.Taint.Without(api.Hides)
	if path := m.Pick(c, api.Saves); !path.IsNullish() && path.Text() != "-" && path.As(value.RecordShape) == nil {
		save(m, c, path, target, result)
	}
	if api.Calls != nil && api.Result == nil {
		return m.CallPicked(c)
	} else if api.Calls != nil {
		result := m.CallPicked(c)
		if api.Options.Has(catalog.Later) {
			result = value.Undefined
		}
		return m.NewHandle(api.Result, result, result.Carried()).Value()
	}
	if receiver := c.This.As(value.HandleShape); receiver != nil && api.Keeps {
		m.Remember(receiver, target, result.Taint)
	}
	if api.Result != nil {
		if api.Shown != "" {
			target = result
		}
		handle := m.NewHandle(api.Result, target, result.Taint)
		if receiver := c.This.As(value.HandleShape); receiver != nil && !handle.HasRest {
			handle.Rest, handle.HasRest = receiver.Rest, receiver.HasRest
		}
		result = handle.Value()
	}
	m.QueueCallbacks(c, result.Carried())
	return result
}

// act makes the API's effect, and returns its plain result.
func act(m *interp.Machine, c *interp.Call, target value.Value) value.Value {
	switch api := c.API; api.Effect {
	case catalog.NetSend, catalog.NetConnect:
		return send(m, c, target)
	case catalog.ProcessStart:
		return startProcess(m, c, target)
	case catalog.CodeEval:
		return m.EvalCode(c, target)
	case catalog.FileRead:
		return ReadFile(m, c, target)
	case catalog.FileList:
		return listFolder(m, c, target)
	case catalog.FileWrite:
		writeFile(m, c, target, payloadOf(m, c), true)
	case catalog.NativeLoad:
		if api.Data != nil {
			m.Emit(c, api.Effect, value.Unknown, payloadOf(m, c))
		} else {
			UseFile(m, c, api.Effect, target, target, "")
		}
	case "":
		if api.Codec != "" {
			return builtin.Transcode(m, c, api.Codec, target)
		}
		if m.Doubts++; api.Shown != "" {
			return m.Named(api.Shown)
		}
		return m.Fresh(c.Taint().Union(payloadOf(m, c).Carried()))
	case catalog.FileDelete:
		deleteFile(m, c, target)
	default:
		m.Emit(c, api.Effect, value.PathOf(target), payloadOf(m, c))
	}
	return m.Fresh(c.ArgumentTaint())
}

// payloadOf returns what the API sends or writes, with the content of any file that it uploads.
func payloadOf(m *interp.Machine, c *interp.Call) value.Value {
	data := m.Pick(c, c.API.Data)
	if path := m.Pick(c, c.API.Reads); !path.IsNullish() {
		content := readAll(m, c, path)
		if data.IsNullish() {
			return content
		}
		return data.With(content.Taint)
	}
	return data
}
