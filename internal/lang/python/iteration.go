package python

import (
	"slices"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

func countRange(m *interp.Machine, c *interp.Call) value.Value {
	const maxCounted = 1 << 20
	bounds := []int{0, 0, 1}
	for i, arg := range c.Args[:min(len(c.Args), len(bounds))] {
		n, known := arg.Int()
		if !known || arg.Has(catalog.Uncertain) {
			return m.OpenList(m.Fresh(nil))
		}
		if len(c.Args) == 1 {
			i = 1
		}
		bounds[i] = n
	}
	if bounds[2] == 0 {
		return value.Unknown
	}
	count := interp.CountSteps(bounds[0], bounds[1], bounds[2])
	// A long count is only spelled out where it can be the length of something.
	if count > 1<<12 && (count > maxCounted || count > m.LongestLength) || !m.Allocate(count*interp.ValueBytes) {
		return m.OpenList(m.Fresh(nil))
	}
	list := m.NewObject(value.ListShape)
	list.Items, list.Counted = make([]value.Value, count), true
	for i := range list.Items {
		list.Items[i] = value.Int(bounds[0] + i*bounds[2])
	}
	return list.Value()
}

func enumerate(m *interp.Machine, c *interp.Call) value.Value {
	start, _ := c.Option(1, "start").Int()
	all, list := m.ItemsOf(c.Node, c.Arg(0)), m.NewObject(value.ListShape)
	list.Counted = all.Counted
	for i, item := range all.Known {
		m.Push(list, m.ListOf(value.Int(start+i), item.With(all.Taint)))
	}
	m.Spend(len(all.Known))
	if all.Open {
		m.StoreUnknown(list, m.ListOf(value.Unknown, all.Rest.With(all.Taint)))
	}
	return list.Value()
}

func zip(m *interp.Machine, c *interp.Call) value.Value {
	columns, rows, open := make([]interp.Items, len(c.Args)), interp.MaxItems, len(c.Args) == 0
	for i, arg := range c.Args {
		columns[i] = m.ItemsOf(c.Node, arg)
		if cycle := arg.As(value.ListShape); cycle == nil || !cycle.Cycles {
			rows, open = min(rows, len(columns[i].Known)), open || columns[i].Open
		}
	}
	list := m.NewObject(value.ListShape)
	list.Counted = !slices.ContainsFunc(columns, func(column interp.Items) bool { return !column.Counted })
	row := func(item func(interp.Items) value.Value) value.Value {
		cells := make([]value.Value, len(columns))
		for i, column := range columns {
			cells[i] = item(column).With(column.Taint)
		}
		return m.NewList(cells).Value()
	}
	for i := 0; i < rows && rows < interp.MaxItems; i++ {
		m.Push(list, row(func(column interp.Items) value.Value { return column.Known[i%len(column.Known)] }))
	}
	if m.Spend(len(list.Items)); open {
		m.StoreUnknown(list, row(func(column interp.Items) value.Value {
			return m.Fresh(m.TaintOfAll(column.Known).Union(column.Rest.Carried()))
		}))
	}
	return list.Value()
}

func cycle(m *interp.Machine, c *interp.Call) value.Value {
	list := builtin.ListFrom(m, c, c.Arg(0))
	list.Object().Cycles = len(list.Object().Items) > 0
	return list
}

// next takes an iterator for a list, and consumes it.
func next(m *interp.Machine, c *interp.Call) value.Value {
	if interp.IsGenerator(c.Arg(0)) {
		c.This, c.Args = c.Args[0], nil
		return advance(m, c)
	}
	list := c.Arg(0).As(value.ListShape)
	if list == nil {
		return m.Lumped(m.ItemsOf(c.Node, c.Arg(0)), 0).Rest.With(c.Arg(1).Carried())
	}
	c.This, c.Args = c.Args[0], nil
	item := builtin.TakeItem(0)(m, c)
	if list.Cycles {
		m.Push(list, item)
	}
	return item
}

func mapFunction(m *interp.Machine, c *interp.Call) value.Value {
	function, iterable := c.Arg(0), c.Arg(1)
	if len(c.Args) <= 2 {
		return builtin.MapItems(m, c, iterable, func(item, _ value.Value) (value.Value, bool) {
			return m.CallOn(c.Node, function, value.Unknown, item), true
		})
	}
	c.Args = c.Args[1:]
	return builtin.MapItems(m, c, zip(m, c), func(row, _ value.Value) (value.Value, bool) {
		return m.CallOn(c.Node, function, value.Unknown, m.ItemsOf(c.Node, row).Known...), true
	})
}

func filterFunction(m *interp.Machine, c *interp.Call) value.Value {
	return builtin.MapItems(m, c, c.Arg(1), func(item, _ value.Value) (value.Value, bool) {
		if c.Arg(0).IsNullish() {
			return builtin.KeepIf(m, item, item)
		}
		return builtin.KeepIf(m, item, m.CallOn(c.Node, c.Arg(0), value.Unknown, item))
	})
}

// reduce folds a list.
func reduce(m *interp.Machine, c *interp.Call) value.Value {
	function, sum := m.Pick(c, c.API.Calls), m.Pick(c, c.API.Args["initial"])
	return builtin.Fold(m, c, function, m.Pick(c, c.API.Target), sum)
}

func reversed(m *interp.Machine, c *interp.Call) value.Value {
	c.This = builtin.ListFrom(m, c, c.Arg(0))
	return builtin.ReverseList(m, c)
}

func sorted(m *interp.Machine, c *interp.Call) value.Value {
	if key, _ := c.Keyword("key"); key.Object().IsCallable() {
		builtin.MapItems(m, c, c.Arg(0), func(item, _ value.Value) (value.Value, bool) {
			return m.CallOn(c.Node, key, value.Unknown, item), false
		})
	}
	return builtin.ListFrom(m, c, c.Arg(0))
}

// advance takes the next item of a generator. At its end, what it returns is thrown.
func advance(m *interp.Machine, c *interp.Call) value.Value {
	item, done := m.Advance(c.This, c.Arg(0))
	if ended, known := m.Truth(done); ended || !known {
		stop := m.NewObject(value.InstanceShape)
		m.SetField(stop, "value", interp.Returned(c.This))
		m.SetField(stop, "args", m.ListOf(interp.Returned(c.This)))
		if m.Throw(stop.Value()); ended {
			return m.AnyMember(c.This, value.Unknown)
		}
	}
	return item
}

func sortReceiver(m *interp.Machine, c *interp.Call) value.Value {
	c.Args = append(c.Args[:0], c.This)
	sorted(m, c)
	return value.Null
}
