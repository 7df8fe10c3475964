package interp

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// KeyName returns the name under which a key is stored.
func (m *Machine) KeyName(key value.Value) (string, bool) {
	switch {
	case key.IsKnownText():
		return key.Text(), true
	case key.Kind == value.NumberKind && !m.Unit.Dialect.KeysAreMembers:
		return value.NumberKey + value.FormatNumber(key.Number()), true
	case key.IsConstant():
		return m.ToText(key).Text(), true
	}
	return "", false
}

// Index reads v[key].
func (m *Machine) Index(n *ir.Node, v, key value.Value) value.Value {
	o := v.Object()
	if i, ok := key.Int(); ok && (o.IsSequence() || v.IsKnownText()) {
		return m.Item(v, i).With(key.Taint.Only(^catalog.Gate))
	}
	if key.As(value.ChoiceShape) != nil {
		return m.EachChoice(key, func(one value.Value) value.Value { return m.Index(n, v, one) })
	}
	name, known := m.KeyName(key)
	m.Detector.Lookup(m, n, known)
	switch {
	case o != nil && o.Shape == value.ChoiceShape:
		return m.EachChoice(v, func(one value.Value) value.Value { return m.Index(n, one, key) })
	case o != nil && o.Shape == value.InstanceShape:
		if item, found := m.Unit.Dialect.Objects.Item(m, n, v, key); found {
			return item
		}
	case o != nil && (o.Shape == value.APIShape || o.Shape == value.HandleShape) && o.API.Member("[]") != nil:
		return m.CallAPIWith(n, o.API.Member("[]"), v, key)
	}
	switch {
	case !known:
		return m.AnyMember(v, key)
	case o == nil || m.Unit.Dialect.KeysAreMembers || o.Shape != value.RecordShape && o.Shape != value.EnvironmentShape:
		return m.ComputedMember(n, v, key, name)
	}
	if found, ok := o.Get(name); ok {
		return found.With(v.Taint.Only(m.passedOn(o))).With(key.Taint.Only(catalog.Uncertain | catalog.Decoded | catalog.Scrambled))
	}
	if o.Shape == value.EnvironmentShape {
		return m.World.Variable(m, n, name)
	}
	return m.guessed(o.Rest).With(v.Taint)
}

// ComputedMember reads an attribute whose name is a value, and marks an API
// whose name the source hides.
func (m *Machine) ComputedMember(n *ir.Node, v, key value.Value, name string) value.Value {
	found := m.Member(n, v, name)
	if api := found.As(value.APIShape); api != nil && api.API.Effect != "" && !strings.Contains(m.Unit.Source, name) {
		return found.With(value.Scrambled)
	}
	return found.With(key.Taint.Only(catalog.Uncertain))
}

// AnyMember reads under a key that is not known.
func (m *Machine) AnyMember(v, key value.Value) value.Value {
	found := m.memberAtUnknown(v, key)
	if found.IsUnknown() && !found.Has(catalog.Serialised) && !key.Has(catalog.EnvAll) && v.As(value.RecordShape) != nil { // one variable of a copy
		found.Taint = found.Taint.Weakened(catalog.EnvAll)
	}
	return found
}

func (m *Machine) memberAtUnknown(v, key value.Value) value.Value {
	o := v.Object()
	taint := key.Carried().Only(^(catalog.Gate | catalog.Uncertain))
	switch {
	case o == nil:
		return m.Fresh(v.Carried().Union(taint)).In(v.Cell())
	case o.Shape == value.EnvironmentShape:
		return m.Fresh(taint.Union(effect.Untraced(catalog.EnvVariable)))
	case o.IsSequence():
		candidates := o.Items[:min(len(o.Items), value.MaxChoices)]
		if o.HasRest {
			candidates = append(slices.Clip(candidates), o.Rest)
		}
		item := m.anyOf(candidates)
		if len(o.Items) > value.MaxChoices && o.Items[0].Object().IsCallable() {
			item = m.anyOf(o.Items)
		} else if len(o.Items) > value.MaxChoices || !item.IsSpecific() {
			return m.Fresh(v.Carried().Union(taint))
		}
		return item.With(v.Taint).With(taint.Only(catalog.Network))
	case o.Shape == value.HandleShape:
		return m.Fresh(v.Carried())
	case o.HasRest && len(o.Slots) == 0:
		return o.Rest.With(v.Taint).With(value.Uncertain)
	case o.Shape == value.RecordShape && len(o.Slots) > 0 && len(o.Slots) <= 2*value.MaxChoices:
		// A small table, such as of addresses by platform.
		var candidates []value.Value
		for i := range o.Slots {
			candidates = append(candidates, o.Slots[i].Value)
		}
		if item := m.anyOf(candidates); item.IsSpecific() {
			item.Taint = item.Taint.Weakened(catalog.Traced)
			return item.With(v.Taint).With(taint.Only(catalog.Platform | catalog.CommandLine))
		}
	}
	if len(o.Slots) > 0 && o.Slots[0].Value.IsCharacter() && len(o.Slots) > 2*value.MaxChoices { // an alphabet, which only encodes the key
		return m.Fresh(v.Taint.Union(taint))
	}
	return m.Fresh(v.Taint.Union(o.Holds.Weakened(catalog.Traced)).Union(taint.Only(^catalog.Traced | catalog.Decoded)))
}

// Item reads a list or a known text at a known position.
func (m *Machine) Item(v value.Value, i int) value.Value {
	d := m.Unit.Dialect
	if v.IsKnownText() {
		m.Earn(StepsPerCharacter)
		if length := m.TextLength(v); i < 0 && d.CountsFromEnd {
			i += length
		} else if i >= length {
			i = -1
		}
		switch {
		case i < 0:
			return d.Missing.With(v.Taint)
		case v.Kind == value.BytesKind:
			return value.Int(int(v.Text()[i])).With(v.Taint)
		}
		return m.substring(v, i, i+1)
	}
	list := v.Object()
	if i < 0 && d.CountsFromEnd {
		i += len(list.Items)
	}
	switch {
	case i >= 0 && i < len(list.Items) && list.HasRest && list.Shape == value.BufferShape:
		return list.Items[i].With(v.Taint).With(list.Rest.Carried()).With(value.Uncertain)
	case i >= 0 && i < len(list.Items) && list.HasRest:
		return list.Items[i].With(v.Taint).With(list.Rest.Carried().Weakened(catalog.Traced)).With(value.Uncertain)
	case i >= 0 && i < len(list.Items):
		return list.Items[i].With(v.Taint)
	case list.HasRest && !list.Rest.IsUnknown():
		return list.Rest.With(v.Taint).With(value.Uncertain)
	case list.Open:
		return m.Fresh(list.Rest.Taint.Union(v.Taint)).In(list.Rest.Cell())
	}
	return d.Missing.With(v.Taint)
}

// Length has no traced labels: a count gives little away.
func (m *Machine) Length(v value.Value) value.Value {
	taint := v.Taint.Only(^catalog.Traced)
	if v.IsKnownText() {
		m.LongestLength = max(m.LongestLength, len(v.Text()))
		return value.Int(m.TextLength(v)).With(taint)
	}
	if o := v.Object(); o != nil && !o.Open && (o.IsSequence() || o.Shape == value.RecordShape) {
		if o.IsSequence() {
			m.LongestLength = max(m.LongestLength, len(o.Items))
			return value.Int(len(o.Items)).With(taint)
		}
		return value.Int(len(o.Slots)).With(taint)
	}
	return value.Value{Taint: taint}
}
