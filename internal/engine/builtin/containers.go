package builtin

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// WithFallback prefers a known address to the variable that may replace it, but
// not a known folder to one that has a name, such as $TEMP.
func WithFallback(m *interp.Machine, v, fallback value.Value) value.Value {
	if m.HostOf(fallback) != "" || fallback.Object() != nil || v.Identity() == 0 && fallback.IsSpecific() {
		return m.Join(v, fallback)
	}
	return v.With(fallback.Taint)
}

// AppendItems adds the arguments to the end of the receiver.
func AppendItems(m *interp.Machine, c *interp.Call) value.Value {
	list := c.This.Object()
	for _, arg := range c.Args {
		m.NoteStore(list, arg.Carried())
		m.Push(list, arg)
	}
	if c.HasMore {
		m.StoreUnknown(list, c.More)
	}
	return m.Length(c.This)
}

// ExtendList adds the items of the argument to the end of the receiver.
func ExtendList(m *interp.Machine, c *interp.Call) value.Value {
	m.NoteStore(c.This.Object(), c.Arg(0).Carried())
	m.Extend(c.Node, c.This.Object(), c.Arg(0))
	return value.Null
}

// Splice replaces count items from a position, and returns those removed.
func Splice(m *interp.Machine, list *value.Object, at, count int, inserted []value.Value) []value.Value {
	if at < 0 {
		at += len(list.Items)
	}
	at = min(max(at, 0), len(list.Items))
	count = min(max(count, 0), len(list.Items)-at)
	removed := list.Items[at : at+count : at+count]
	switch {
	case !m.MayChange(list):
	case at == 0 && len(inserted) == 0:
		list.Items = list.Items[count:]
	case at+count == len(list.Items) && len(inserted) == 0:
		removed, list.Items = slices.Clone(removed), list.Items[:at]
	default:
		list.Items = slices.Concat(list.Items[:at], inserted, list.Items[at+count:])
		m.Spend(len(list.Items) / 8)
	}
	for _, v := range inserted {
		m.NoteStore(list, v.Carried())
		list.Hold(v)
	}
	return removed
}

// TakeItem removes the item at a position, which the first argument may give.
func TakeItem(position int) interp.Builtin {
	return func(m *interp.Machine, c *interp.Call) value.Value {
		list := c.This.Object()
		at, known := c.Arg(0).Int()
		if len(c.Args) == 0 {
			at, known = position, true
		}
		if !known || list.HasRest || len(list.Items) == 0 {
			return m.AnyMember(c.This, value.Unknown)
		}
		for _, item := range Splice(m, list, at, 1, nil) {
			return item.With(c.This.Taint)
		}
		return value.Unknown
	}
}

// InsertItem takes a position and an item.
func InsertItem(m *interp.Machine, c *interp.Call) value.Value {
	at, _ := c.Arg(0).Int()
	Splice(m, c.This.Object(), at, 0, []value.Value{c.Arg(1)})
	return value.Null
}

// ReverseList reverses the receiver in place.
func ReverseList(m *interp.Machine, c *interp.Call) value.Value {
	if list := c.This.Object(); m.MayChange(list) {
		list.Items = slices.Clone(list.Items)
		slices.Reverse(list.Items)
		m.Spend(len(list.Items) / 8)
	}
	return c.This.With(value.Scrambled)
}

// CopyReceiver is CopyOf as a method.
func CopyReceiver(m *interp.Machine, c *interp.Call) value.Value { return CopyOf(m, c, c.This) }

// CopyOf returns a shallow copy of a container, and any other value as it is.
func CopyOf(m *interp.Machine, c *interp.Call, v value.Value) value.Value {
	switch o := v.Object(); {
	case o.IsSequence():
		return m.Slice(v, value.Null, value.Null, value.Null)
	case o != nil && (o.Shape == value.RecordShape || o.Shape == value.EnvironmentShape || o.Shape == value.ModuleShape):
		record := m.NewObject(value.RecordShape)
		m.CopyFields(record, v)
		if o.Shape == value.EnvironmentShape {
			return record.Value().With(v.Taint.Without(catalog.EnvAll))
		}
		return record.Value().With(v.Taint)
	case o != nil && o.Shape == value.ChoiceShape:
		return m.EachChoice(v, func(one value.Value) value.Value { return CopyOf(m, c, one) })
	}
	return v
}

// ListFrom turns an iterable into a list.
func ListFrom(m *interp.Machine, c *interp.Call, iterable value.Value) value.Value {
	list := m.NewObject(value.ListShape)
	if !iterable.IsNullish() {
		m.Extend(c.Node, list, iterable)
	}
	return list.Value().With(iterable.Taint)
}

// FindItem returns the position of the argument in the receiver, or -1.
func FindItem(m *interp.Machine, c *interp.Call) value.Value {
	if i, known := m.PositionOf(c.This.Object(), c.Arg(0)); known {
		return value.Int(i).With(c.Taint().Only(value.ConditionLabels))
	}
	m.Doubts++
	return value.Unknown
}

// MapItems lists what f gives for each item, unless f also returns false.
func MapItems(m *interp.Machine, c *interp.Call, iterable value.Value, f func(item, position value.Value) (value.Value, bool)) value.Value {
	list, all := m.NewObject(value.ListShape), m.ItemsOf(c.Node, iterable)
	all.Open = all.Open || len(all.Known) == 0 && m.DeadSince == 0 && iterable.Object() != nil && iterable.Object().Open
	i := 0
	m.ForEach(all, func(item value.Value) bool {
		position, exact := value.Int(i), m.Branch <= list.Born
		if i++; !exact {
			position = value.Unknown
		}
		if v, keep := f(item, position); keep && exact {
			m.Push(list, v)
		} else if keep {
			m.StoreUnknown(list, v)
		}
		return true
	})
	return list.Value()
}

// KeepIf is for mapItems: it keeps an item unless the condition is known to fail.
func KeepIf(m *interp.Machine, item, condition value.Value) (value.Value, bool) {
	holds, known := m.Truth(condition)
	if !known {
		m.Doubts++
		return item.With(value.Uncertain), true
	}
	return item, holds
}

// entriesOf lists a record's keys, its values, or pairs of both.
func entriesOf(m *interp.Machine, record value.Value, entry func(key, v value.Value) value.Value) value.Value {
	if record.As(value.ChoiceShape) != nil {
		return m.EachChoice(record, func(one value.Value) value.Value { return entriesOf(m, one, entry) })
	}
	list, keys := m.NewObject(value.ListShape), m.KeysOf(record)
	for _, key := range keys.Known {
		m.Push(list, entry(key, m.Index(nil, record, key)))
	}
	if o := record.Object(); keys.Open && o != nil && o.HasRest && o.Shape == value.RecordShape {
		m.StoreUnknown(list, entry(keys.Rest, o.Rest))
	} else if keys.Open {
		m.StoreUnknown(list, entry(keys.Rest, m.Fresh(keys.Rest.Taint)))
	}
	return list.Value()
}

// KeyList lists the keys of a record.
func KeyList(m *interp.Machine, record value.Value) value.Value {
	return entriesOf(m, record, func(key, _ value.Value) value.Value { return key })
}

// ValueList lists the values of a record.
func ValueList(m *interp.Machine, record value.Value) value.Value {
	return entriesOf(m, record, func(_, v value.Value) value.Value { return v })
}

// PairList lists a record's keys, each with its value.
func PairList(m *interp.Machine, record value.Value) value.Value {
	return entriesOf(m, record, func(key, v value.Value) value.Value { return m.ListOf(key, v) })
}

// GetEntry is dict.get(key, fallback).
func GetEntry(m *interp.Machine, c *interp.Call) value.Value {
	o, key, fallback := c.This.Object(), c.Arg(0), c.Option(1, "default")
	if fallback.Kind == value.UndefinedKind {
		fallback = m.Unit.Dialect.Nothing
	}
	if name, known := m.KeyName(key); known && o.Shape == value.RecordShape && o.Find(name) < 0 && !o.Open {
		return fallback.With(value.Uncertain)
	} else if known && o.Find(name) >= 0 {
		return m.Index(c.Node, c.This, key)
	}
	return WithFallback(m, m.Index(c.Node, c.This, key), fallback)
}

// SetDefault returns the entry of a key, which it first sets if there is none.
func SetDefault(m *interp.Machine, c *interp.Call) value.Value {
	o := c.This.Object()
	if name, known := m.KeyName(c.Arg(0)); !known || o.Find(name) < 0 && o.Shape != value.EnvironmentShape {
		m.SetIndex(nil, c.This, c.Arg(0), c.Arg(1))
		return c.Arg(1)
	}
	return m.Index(c.Node, c.This, c.Arg(0))
}

// SetEntry takes a key and its new value.
func SetEntry(m *interp.Machine, c *interp.Call) value.Value {
	m.SetIndex(nil, c.This, c.Arg(0), c.Arg(1))
	return c.This
}

// UpdateRecord copies the arguments, keywords included, into the receiver.
func UpdateRecord(m *interp.Machine, c *interp.Call) value.Value {
	o := c.This.Object()
	m.NoteStore(o, c.ArgumentTaint())
	for _, arg := range c.Args {
		m.CopyFields(o, arg)
	}
	for _, keyword := range c.Keywords {
		m.SetField(o, keyword.Name, keyword.Value)
	}
	if c.HasMore {
		m.StoreUnknown(o, c.More.Derived())
	}
	return c.This
}

// Fold calls a function with the sum so far and each item. An undefined sum starts as the first item.
func Fold(m *interp.Machine, c *interp.Call, function, iterable, sum value.Value) value.Value {
	MapItems(m, c, iterable, func(item, position value.Value) (value.Value, bool) {
		switch {
		case sum.Kind == value.UndefinedKind && !position.IsUnknown():
			sum = item
		case position.IsUnknown():
			sum = m.Join(m.CallOn(c.Node, function, value.Unknown, sum.OrUnknown(), item, position), sum)
		default:
			sum = m.CallOn(c.Node, function, value.Unknown, sum, item, position)
		}
		return value.Unknown, false
	})
	return sum.OrUnknown()
}

func newRecord(m *interp.Machine, c *interp.Call) value.Value {
	c.This = m.NewObject(value.RecordShape).Value()
	return UpdateRecord(m, c)
}
