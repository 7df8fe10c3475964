package interp

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
)

// The methods here serve several dialects. Their receiver is a list or a record.

func appendItems(m *machine, c *call) value {
	list := c.this.object()
	for _, arg := range c.args {
		m.noteStore(list, arg.carried())
		m.push(list, arg)
	}
	if c.hasMore {
		m.storeUnknown(list, c.more)
	}
	return m.length(c.this)
}

func extendList(m *machine, c *call) value {
	m.noteStore(c.this.object(), c.arg(0).carried())
	m.extend(c.node, c.this.object(), c.arg(0))
	return null
}

// splice replaces count items from a position, and returns those removed.
func (m *machine) splice(list *object, at, count int, inserted []value) []value {
	if at < 0 {
		at += len(list.items)
	}
	at = min(max(at, 0), len(list.items))
	count = min(max(count, 0), len(list.items)-at)
	removed := list.items[at : at+count : at+count]
	switch {
	case !m.mayChange(list):
	case at == 0 && len(inserted) == 0:
		list.items = list.items[count:]
	case at+count == len(list.items) && len(inserted) == 0:
		removed, list.items = slices.Clone(removed), list.items[:at]
	default:
		list.items = slices.Concat(list.items[:at], inserted, list.items[at+count:])
		m.spend(len(list.items) / 8)
	}
	for _, v := range inserted {
		list.hold(v)
	}
	return removed
}

// takeItem removes the item at a position, which the first argument may give.
func takeItem(position int) builtin {
	return func(m *machine, c *call) value {
		list := c.this.object()
		at, known := c.arg(0).int()
		if len(c.args) == 0 {
			at, known = position, true
		}
		if !known || list.hasRest || len(list.items) == 0 {
			return m.anyMember(c.this, unknown)
		}
		for _, item := range m.splice(list, at, 1, nil) {
			return item.with(c.this.taint)
		}
		return unknown
	}
}

func insertItem(m *machine, c *call) value {
	at, _ := c.arg(0).int()
	m.splice(c.this.object(), at, 0, []value{c.arg(1)})
	return null
}

func reverseList(m *machine, c *call) value {
	if list := c.this.object(); m.mayChange(list) {
		list.items = slices.Clone(list.items)
		slices.Reverse(list.items)
		m.spend(len(list.items) / 8)
	}
	return c.this.with(scrambled)
}

func copyReceiver(m *machine, c *call) value { return m.copyOf(c, c.this) }

func (m *machine) copyOf(c *call, v value) value {
	switch o := v.object(); {
	case o.isSequence():
		return m.slice(v, null, null, null)
	case o != nil && (o.shape == recordShape || o.shape == environmentShape || o.shape == moduleShape):
		record := m.newObject(recordShape)
		m.copyFields(record, v)
		return record.value().with(v.taint.without(catalog.EnvAll))
	case o != nil && o.shape == choiceShape:
		return m.eachChoice(v, func(one value) value { return m.copyOf(c, one) })
	}
	return v
}

// listFrom turns an iterable into a list.
func (m *machine) listFrom(c *call, iterable value) value {
	list := m.newObject(listShape)
	if !iterable.isNullish() {
		m.extend(c.node, list, iterable)
	}
	return list.value().with(iterable.taint)
}

func findItem(m *machine, c *call) value {
	if i, known := m.position(c.this.object(), c.arg(0)); known {
		return integer(i).with(c.taint().only(conditionLabels))
	}
	m.doubts++
	return unknown
}

// mapItems lists what f gives for each item, unless f also returns false.
func (m *machine) mapItems(c *call, iterable value, f func(item, position value) (value, bool)) value {
	list, all := m.newObject(listShape), m.itemsOf(c.node, iterable)
	all.open = all.open || len(all.known) == 0 && m.deadSince == 0 && iterable.object() != nil && iterable.object().open
	i := 0
	m.forEach(all, func(item value) bool {
		position, exact := integer(i), m.branch <= list.born
		if i++; !exact {
			position = unknown
		}
		if v, keep := f(item, position); keep && exact {
			m.push(list, v)
		} else if keep {
			m.storeUnknown(list, v)
		}
		return true
	})
	return list.value()
}

// keepIf is for mapItems: it keeps an item unless the condition is known to fail.
func (m *machine) keepIf(item, condition value) (value, bool) {
	holds, known := m.truth(condition)
	if !known {
		m.doubts++
		return item.with(uncertain), true
	}
	return item, holds
}

// entriesOf lists a record's keys, its values, or pairs of both.
func (m *machine) entriesOf(record value, entry func(key, v value) value) value {
	if record.as(choiceShape) != nil {
		return m.eachChoice(record, func(one value) value { return m.entriesOf(one, entry) })
	}
	list, keys := m.newObject(listShape), m.keysOf(record)
	for _, key := range keys.known {
		m.push(list, entry(key, m.index(nil, record, key)))
	}
	if o := record.object(); keys.open && o != nil && o.hasRest && o.shape == recordShape {
		m.storeUnknown(list, entry(keys.rest, o.rest))
	} else if keys.open {
		m.storeUnknown(list, entry(keys.rest, m.fresh(keys.rest.taint)))
	}
	return list.value()
}

func (m *machine) keyList(record value) value {
	return m.entriesOf(record, func(key, _ value) value { return key })
}

func (m *machine) valueList(record value) value {
	return m.entriesOf(record, func(_, v value) value { return v })
}

func (m *machine) pairList(record value) value {
	return m.entriesOf(record, func(key, v value) value { return m.listOf(key, v) })
}

// getEntry is dict.get(key, fallback).
func getEntry(m *machine, c *call) value {
	o, key, fallback := c.this.object(), c.arg(0), c.option(1, "default")
	if fallback.kind == undefinedKind {
		fallback = m.unit.dialect.nothing
	}
	if name, known := m.keyName(key); known && o.shape == recordShape && o.find(name) < 0 && !o.open {
		return fallback.with(uncertain)
	} else if known && o.find(name) >= 0 {
		return m.index(c.node, c.this, key)
	}
	return m.withFallback(m.index(c.node, c.this, key), fallback)
}

func setDefault(m *machine, c *call) value {
	o := c.this.object()
	if name, known := m.keyName(c.arg(0)); !known || o.find(name) < 0 && o.shape != environmentShape {
		m.setIndex(nil, c.this, c.arg(0), c.arg(1))
		return c.arg(1)
	}
	return m.index(c.node, c.this, c.arg(0))
}

func setEntry(m *machine, c *call) value {
	m.setIndex(nil, c.this, c.arg(0), c.arg(1))
	return c.this
}

// updateRecord copies the arguments, keywords included, into the receiver.
func updateRecord(m *machine, c *call) value {
	o := c.this.object()
	m.noteStore(o, c.argumentTaint())
	for _, arg := range c.args {
		m.copyFields(o, arg)
	}
	for _, keyword := range c.keywords {
		m.setField(o, keyword.name, keyword.value)
	}
	if c.hasMore {
		m.storeUnknown(o, c.more.derived())
	}
	return c.this
}

// absorb is a method such as append on a receiver that is not known. The
// variable that holds the receiver takes the arguments' labels.
func absorb(m *machine, c *call) value {
	given := c.argumentTaint()
	if given.traced()&^c.this.carried().traced() != 0 && len(c.node.Kids) > 0 && len(c.node.Kids[0].Kids) > 0 {
		if o := c.this.object(); o != nil {
			m.noteStore(o, given)
			o.hold(value{taint: given})
		} else {
			m.replace(c.node.Kids[0].Kids[0], c.this.with(given.only(catalog.Traced)))
		}
	}
	return m.callUnknown(c)
}

// serialise is json.dumps and the like: text with the labels of all that the value holds.
func serialise(m *machine, c *call) value {
	m.doubts++
	taint := m.deepTaint(c.arg(0)).union(c.more.taint)
	if text := m.textsIn(c.arg(0), 0); text != "" {
		return m.retext(text + m.placeholder(unknown)).with(taint).with(uncertain)
	}
	return m.fresh(taint)
}

// textsIn lists the known strings in a small container, so that rules can see them.
func (m *machine) textsIn(v value, depth int) string {
	const maxDepth, maxFields, maxBytes = 2, 16, 512
	o := v.object()
	if o == nil {
		if len(v.text()) > maxBytes {
			return ""
		}
		return v.text()
	}
	if o.shape != recordShape || depth >= maxDepth || len(o.slots) > maxFields {
		return ""
	}
	var out strings.Builder
	for _, field := range o.slots {
		if text := m.textsIn(field.value, depth+1); text != "" {
			out.WriteString(field.name + "=" + text + "&")
		}
	}
	return out.String()
}

// parseJSON turns known text into the value that it spells.
func parseJSON(m *machine, c *call) value {
	return m.decodeJSON(m.contentOf(c.arg(0)))
}

func (m *machine) decodeJSON(text value) value {
	const maxParsedBytes = 1 << 18
	if !text.isKnownText() || len(text.text()) > maxParsedBytes || !json.Valid([]byte(text.text())) || !m.allocate(len(text.text())*valueBytes) {
		m.doubts++
		return m.fresh(text.carried())
	}
	return m.jsonValue(json.RawMessage(strings.TrimSpace(text.text())), 0).with(text.taint)
}

func (m *machine) jsonValue(raw json.RawMessage, depth int) value {
	const maxDepth = 4
	var (
		text   string
		n      float64
		items  []json.RawMessage
		fields map[string]json.RawMessage
	)
	switch {
	case raw[0] == 't' || raw[0] == 'f':
		return boolean(raw[0] == 't')
	case raw[0] == 'n':
		return null
	case raw[0] == '"' && json.Unmarshal(raw, &text) == nil:
		return str(text)
	case raw[0] == '[' && depth < maxDepth && json.Unmarshal(raw, &items) == nil:
		list := m.newObject(listShape)
		for _, item := range items {
			m.push(list, m.jsonValue(item, depth+1))
		}
		return list.value()
	case raw[0] == '{' && depth < maxDepth && json.Unmarshal(raw, &fields) == nil:
		record := m.newObject(recordShape)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			m.setField(record, name, m.jsonValue(fields[name], depth+1))
		}
		return record.value()
	case raw[0] <= '9' && json.Unmarshal(raw, &n) == nil:
		return number(n)
	}
	return unknown
}
