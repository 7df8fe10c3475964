package builtin

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// serialise is json.dumps and the like: text with the labels of all that the value holds.
func serialise(m *interp.Machine, c *interp.Call) value.Value {
	m.Doubts++
	taint := m.DeepTaint(c.Arg(0)).Union(c.More.Taint).Union(value.Serialised)
	taint = taint.Union(m.RunCallbacks(c, taint))
	if text := textsIn(m, c.Arg(0), 0); text != "" {
		return m.Retext(text + m.Placeholder(value.Unknown)).With(taint).With(value.Uncertain)
	}
	return m.Fresh(taint)
}

// textsIn lists the known strings in a small container, so that rules can see them.
func textsIn(m *interp.Machine, v value.Value, depth int) string {
	const maxDepth, maxFields, maxBytes = 2, 16, 512
	o := v.Object()
	if o == nil {
		if len(v.Text()) > maxBytes {
			return ""
		}
		return v.Text()
	}
	if o.Shape != value.RecordShape || depth >= maxDepth || len(o.Slots) > maxFields {
		return ""
	}
	var out strings.Builder
	for _, field := range o.Slots {
		if text := textsIn(m, field.Value, depth+1); text != "" {
			out.WriteString(field.Name + "=" + text + "&")
		}
	}
	return out.String()
}

// parseJSON turns known text into the value that it spells.
func parseJSON(m *interp.Machine, c *interp.Call) value.Value {
	parsed := DecodeJSON(m, m.ContentOf(c.Arg(0)))
	return parsed.With(m.RunCallbacks(c, parsed.Carried()))
}

// DecodeJSON returns the value that a known text spells, and else an unknown with its labels.
func DecodeJSON(m *interp.Machine, text value.Value) value.Value {
	const maxParsedBytes = 1 << 18
	if !text.IsKnownText() || len(text.Text()) > maxParsedBytes || !json.Valid([]byte(text.Text())) || !m.Allocate(len(text.Text())*interp.ValueBytes) {
		m.Doubts++
		return m.Fresh(text.Carried())
	}
	return jsonValue(m, json.RawMessage(strings.TrimSpace(text.Text())), 0).With(text.Taint)
}

func jsonValue(m *interp.Machine, raw json.RawMessage, depth int) value.Value {
	const maxDepth = 4
	var (
		text   string
		n      float64
		items  []json.RawMessage
		fields map[string]json.RawMessage
	)
	switch {
	case raw[0] == 't' || raw[0] == 'f':
		return value.Bool(raw[0] == 't')
	case raw[0] == 'n':
		return value.Null
	case raw[0] == '"' && json.Unmarshal(raw, &text) == nil:
		return value.String(text)
	case raw[0] == '[' && depth < maxDepth && json.Unmarshal(raw, &items) == nil:
		list := m.NewObject(value.ListShape)
		for _, item := range items {
			m.Push(list, jsonValue(m, item, depth+1))
		}
		return list.Value()
	case raw[0] == '{' && depth < maxDepth && json.Unmarshal(raw, &fields) == nil:
		record := m.NewObject(value.RecordShape)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			m.SetField(record, name, jsonValue(m, fields[name], depth+1))
		}
		return record.Value()
	case raw[0] <= '9' && json.Unmarshal(raw, &n) == nil:
		return value.Number(n)
	}
	return value.Unknown
}
