package interp

import (
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/value"
)

// ToBytes packs a list of numbers.
func (m *Machine) ToBytes(list value.Value) value.Value {
	packed, ok := m.packBytes(list.Object())
	if !ok {
		return m.Fresh(list.Carried())
	}
	return packed.With(list.Taint)
}

// onPackedBytes lets a mutable buffer use a method of bytes.
func onPackedBytes(method Builtin) Builtin {
	if method == nil {
		return nil
	}
	return func(m *Machine, c *Call) value.Value {
		if c.This = m.ToBytes(c.This); c.This.IsUnknown() {
			return c.This
		}
		return method(m, c)
	}
}

// HostOf returns the host that an address names, or "".
func (m *Machine) HostOf(address value.Value) string {
	if !address.IsText() {
		return ""
	}
	return catalog.NewText(m.Shown(address)).Host
}

// BufferOf returns bytes that can change.
func (m *Machine) BufferOf(content value.Value) value.Value {
	buffer := m.NewList(value.Characters(value.Bytes(content.Text())))
	buffer.Shape = value.BufferShape
	buffer.Hold(content.Derived())
	return buffer.Value()
}

// ToText converts as str() or String() would. The result is always text.
func (m *Machine) ToText(v value.Value) value.Value {
	var text string
	switch v.Kind {
	case value.StringKind, value.BytesKind, value.PartialKind:
		return v
	case value.NumberKind:
		text = value.FormatNumber(v.Number())
	case value.BoolKind:
		text = m.Unit.Dialect.Booleans[int(v.Number())]
	case value.NullKind:
		text = m.Unit.Dialect.Null
	case value.UndefinedKind:
		text = "undefined"
	case value.ObjectKind:
		if known, ok := m.objectText(v.Object()); ok {
			return known.With(v.Taint)
		}
		if v.Object().Shape != value.HandleShape {
			v = v.With(m.DeepTaint(v).Weakened(weakWhenHandedOver(v.Object()))).With(value.Serialised)
		}
		fallthrough
	default:
		return value.Text(value.PartialKind, m.Placeholder(v)).With(v.Carried())
	}
	return value.String(text).With(v.Taint)
}

func (m *Machine) objectText(o *value.Object) (value.Value, bool) {
	switch {
	case o.Shape == value.HandleShape && o.API.Options.Has(catalog.PrintsAsTarget) && o.HasRest:
		return m.ToText(o.Rest), true
	case o.Shape == value.ChoiceShape && o.Items[0].IsText():
		return o.Items[0].With(o.Holds).With(value.Uncertain), true
	case o.Shape == value.BufferShape:
		return m.packBytes(o)
	}
	return m.Unit.Dialect.Objects.Text(m, o)
}

// Concat joins two values as text.
func (m *Machine) Concat(a, b value.Value) value.Value {
	if choice := a.As(value.ChoiceShape); choice != nil {
		return m.EachChoice(a, func(one value.Value) value.Value { return m.Concat(one, b) })
	}
	if choice := b.As(value.ChoiceShape); choice != nil {
		return m.EachChoice(b, func(one value.Value) value.Value { return m.Concat(a, one) })
	}
	if a.IsKnownText() && a.Text() == "" && b.IsUnknown() {
		return b.With(a.Taint)
	}
	a, b = m.ToText(a), m.ToText(b)
	if b.Has(catalog.Overridable) && endsHost(a.Text()) { // what follows the host cannot replace it
		b.Taint = b.Taint.Without(catalog.Overridable)
	}
	taint := a.Taint.Union(b.Taint)
	joined, ok := m.appendText(a.Text(), b.Text())
	if !ok {
		return m.Fresh(taint.Union(value.Overflowed))
	}
	return value.Text(max(a.Kind, b.Kind), joined).With(taint)
}

// endsHost reports whether a text is a web address that goes on past its host.
func endsHost(text string) bool {
	_, rest, found := strings.Cut(text[:min(len(text), 256)], "://")
	return found && strings.HasPrefix(text, "http") && strings.Contains(rest, "/")
}

// appendText returns a+b. A loop that grows a string a piece at a time would
// take quadratic time, so a long result keeps room to grow in place.
func (m *Machine) appendText(a, b string) (string, bool) {
	const shortText = 256
	if len(a)+len(b) > MaxTextBytes {
		m.noteSpent()
		return "", false
	}
	if len(a) < shortText {
		return a + b, m.Allocate(len(a) + len(b))
	}
	if !value.String(m.growing.String()).SameBytes(value.String(a)) {
		if !m.Allocate(len(a)) {
			return "", false
		}
		m.growing = strings.Builder{}
		m.growing.Grow(len(a) + len(b))
		m.growing.WriteString(a)
	}
	m.growing.WriteString(b)
	return m.growing.String(), m.Allocate(len(b))
}

// JoinTexts joins items with a separator.
func (m *Machine) JoinTexts(items []value.Value, separator value.Value) value.Value {
	separator = m.ToText(separator)
	var out strings.Builder
	size := 0
	for _, item := range items {
		size += max(len(item.Text()), 1) + len(separator.Text())
	}
	out.Grow(min(size, MaxTextBytes))
	k, taint := separator.Kind, separator.Taint
	for i, item := range items {
		item = m.ToText(item)
		if i > 0 {
			out.WriteString(separator.Text())
		}
		if taint = taint.Union(item.Taint); out.Len() <= MaxTextBytes {
			out.WriteString(item.Text())
		}
		k = max(k, item.Kind)
	}
	if out.Len() > MaxTextBytes || !m.Allocate(out.Len()) {
		return m.Fresh(taint.Union(value.Overflowed))
	}
	return value.Text(k, out.String()).With(taint)
}

func (m *Machine) packBytes(list *value.Object) (value.Value, bool) {
	packed := make([]byte, len(list.Items))
	for i, item := range list.Items {
		if item.Kind != value.NumberKind {
			return value.Unknown, false
		}
		packed[i] = byte(value.ToInt32(item.Number()))
	}
	m.Spend(len(packed) / 16)
	return value.Bytes(string(packed)).With(list.Holds).With(value.Scrambled), !list.HasRest
}
