package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
)

func countRange(m *machine, c *call) value {
	const maxCounted = 1 << 20
	bounds := []int{0, 0, 1}
	for i, arg := range c.args[:min(len(c.args), len(bounds))] {
		n, known := arg.int()
		if !known || arg.has(catalog.Uncertain) {
			return m.openList(m.fresh(nil))
		}
		if len(c.args) == 1 {
			i = 1
		}
		bounds[i] = n
	}
	if bounds[2] == 0 {
		return unknown
	}
	count := countSteps(bounds[0], bounds[1], bounds[2])
	// A long count is only spelled out where it can be the length of something.
	if count > 1<<12 && (count > maxCounted || count > m.longestLength) || !m.allocate(count*valueBytes) {
		return m.openList(m.fresh(nil))
	}
	list := m.newObject(listShape)
	list.items, list.counted = make([]value, count), true
	for i := range list.items {
		list.items[i] = integer(bounds[0] + i*bounds[2])
	}
	return list.value()
}

func enumerate(m *machine, c *call) value {
	start, _ := c.option(1, "start").int()
	all, list := m.itemsOf(c.node, c.arg(0)), m.newObject(listShape)
	list.counted = all.counted
	for i, item := range all.known {
		m.push(list, m.listOf(integer(start+i), item.with(all.taint)))
	}
	m.spend(len(all.known))
	if all.open {
		m.storeUnknown(list, m.listOf(unknown, all.rest.with(all.taint)))
	}
	return list.value()
}

func zip(m *machine, c *call) value {
	columns, rows, open := make([]items, len(c.args)), maxItems, len(c.args) == 0
	for i, arg := range c.args {
		columns[i] = m.itemsOf(c.node, arg)
		if cycle := arg.as(listShape); cycle == nil || !cycle.cycles {
			rows, open = min(rows, len(columns[i].known)), open || columns[i].open
		}
	}
	list := m.newObject(listShape)
	list.counted = !slices.ContainsFunc(columns, func(column items) bool { return !column.counted })
	row := func(item func(items) value) value {
		cells := make([]value, len(columns))
		for i, column := range columns {
			cells[i] = item(column).with(column.taint)
		}
		return m.newList(cells).value()
	}
	for i := 0; i < rows && rows < maxItems; i++ {
		m.push(list, row(func(column items) value { return column.known[i%len(column.known)] }))
	}
	if m.spend(len(list.items)); open {
		m.storeUnknown(list, row(func(column items) value { return m.fresh(m.taintOfAll(column.known).union(column.rest.carried())) }))
	}
	return list.value()
}

func cycle(m *machine, c *call) value {
	list := m.listFrom(c, c.arg(0))
	list.object().cycles = len(list.object().items) > 0
	return list
}

// next takes an iterator for a list, and consumes it.
func next(m *machine, c *call) value {
	list := c.arg(0).as(listShape)
	if list == nil {
		return m.fresh(c.argumentTaint())
	}
	c.this, c.args = c.args[0], nil
	item := takeItem(0)(m, c)
	if list.cycles {
		m.push(list, item)
	}
	return item
}

func mapFunction(m *machine, c *call) value {
	function, iterable := c.arg(0), c.arg(1)
	if len(c.args) <= 2 {
		return m.mapItems(c, iterable, func(item, _ value) (value, bool) { return m.callOn(c.node, function, unknown, item), true })
	}
	c.args = c.args[1:]
	return m.mapItems(c, zip(m, c), func(row, _ value) (value, bool) {
		return m.callOn(c.node, function, unknown, m.itemsOf(c.node, row).known...), true
	})
}

func filterFunction(m *machine, c *call) value {
	return m.mapItems(c, c.arg(1), func(item, _ value) (value, bool) {
		if c.arg(0).isNullish() {
			return m.keepIf(item, item)
		}
		return m.keepIf(item, m.callOn(c.node, c.arg(0), unknown, item))
	})
}

// reduce folds a list. It takes the function and the list from the catalog's
// Calls and Target, and the initial value from Data.
func reduce(m *machine, c *call) value {
	function, sum := m.pick(c, c.api.Calls), m.pick(c, c.api.Data)
	return m.fold(c, function, m.pick(c, c.api.Target), sum)
}

func (m *machine) fold(c *call, function, iterable, sum value) value {
	m.mapItems(c, iterable, func(item, position value) (value, bool) {
		switch {
		case sum.kind == undefinedKind && !position.isUnknown():
			sum = item
		case position.isUnknown():
			sum = m.join(m.callOn(c.node, function, unknown, sum.orUnknown(), item, position), sum)
		default:
			sum = m.callOn(c.node, function, unknown, sum, item, position)
		}
		return unknown, false
	})
	return sum.orUnknown()
}

func reversed(m *machine, c *call) value {
	c.this = m.listFrom(c, c.arg(0))
	return reverseList(m, c)
}

func newRecord(m *machine, c *call) value {
	c.this = m.newObject(recordShape).value()
	return updateRecord(m, c)
}

func sorted(m *machine, c *call) value {
	if key, _ := c.keyword("key"); key.object().isCallable() {
		m.mapItems(c, c.arg(0), func(item, _ value) (value, bool) { return m.callOn(c.node, key, unknown, item), false })
	}
	return m.listFrom(c, c.arg(0))
}
