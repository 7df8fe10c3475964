package js

import (
	"math"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// objects holds JavaScript's conversions, and the members that its objects are born with.
type objects struct{ interp.PlainObjects }

// Text implements interp.ObjectModel.
func (objects) Text(m *interp.Machine, o *value.Object) (value.Value, bool) {
	switch {
	case o.Shape == value.InstanceShape || o.Shape == value.RecordShape:
		for _, name := range []string{"@@toPrimitive", "toString", "valueOf"} {
			if text, found := callOwn(m, nil, o.Value(), name, value.Unknown); found && text.Object() == nil {
				return m.ToText(text), true
			}
		}
	case o.Shape == value.FunctionShape:
		site := o.Definition.Site()
		return value.String(site.Unit.Source[site.Span.Start:site.Span.End]), true
	case o.Shape == value.ListShape && !o.Open && o.Visit != m.Visit+1:
		o.Visit = m.Visit + 1 // a list may hold itself
		defer func() { o.Visit = 0 }()
		return m.JoinTexts(o.Items, value.String(",")), true
	}
	return value.Unknown, false
}

// Number implements interp.ObjectModel.
func (objects) Number(m *interp.Machine, v value.Value) (float64, bool) {
	if list := v.As(value.ListShape); list != nil && len(list.Items) <= 1 {
		v = m.ToText(v)
	}
	switch v.Kind {
	case value.NullKind:
		return 0, true
	case value.UndefinedKind:
		return math.NaN(), true
	case value.StringKind:
		return parseNumber(v.Text()), true
	}
	return 0, false
}

// parseNumber is JavaScript's Number(text).
func parseNumber(text string) float64 {
	if text = strings.TrimSpace(text); text == "" {
		return 0
	}
	if len(text) > 2 && text[0] == '0' && text[1] > '9' {
		if n, err := strconv.ParseUint(text, 0, 64); err == nil {
			return float64(n)
		}
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil {
		return n
	}
	return math.NaN()
}

// TypeName implements interp.ObjectModel.
func (objects) TypeName(v value.Value) value.Value {
	switch o := v.Object(); {
	case v.Kind == value.UndefinedKind:
		return value.String("undefined")
	case v.Kind == value.BoolKind:
		return value.String("boolean")
	case v.Kind == value.NumberKind:
		return value.String("number")
	case strings.HasPrefix(v.Text(), symbolMark):
		return value.String("symbol")
	case v.Kind == value.StringKind || v.Kind == value.PartialKind:
		return value.String("string")
	case o != nil && o.Shape == value.APIShape && o.API.Model != "" && strings.HasPrefix(o.API.Name, "globalThis."):
		return value.String("function") // a built-in that every runtime has
	case v.IsUnknown() || o != nil && (o.Shape == value.APIShape || o.Shape == value.ChoiceShape):
		return value.Unknown
	case o.IsCallable():
		return value.String("function")
	}
	return value.String("object")
}

// Operate implements interp.ObjectModel.
func (objects) Operate(m *interp.Machine, _ *ir.Node, operator ir.Operator, a, b value.Value) (value.Value, bool) {
	if operator == ir.InstanceOf {
		return isInstance(m, a, b)
	}
	if operator == ir.Add && (a.IsText() || b.IsText() || a.Object() != nil || b.Object() != nil) {
		return m.Concat(a, b), true
	}
	return value.Unknown, false
}

// Member implements interp.ObjectModel.
func (objects) Member(m *interp.Machine, v value.Value, name string) (value.Value, bool) {
	switch o := v.Object(); {
	case name == "length" && o.IsSequence():
		return m.Length(v), true
	case name == "default" && o.Shape == value.APIShape:
		return v, true
	case name == "__esModule" && o.Shape == value.APIShape:
		return value.Undefined, true
	case name == "size" && o.IsSequence():
		return value.Unknown, true
	case name == "constructor" && o.Shape == value.InstanceShape && o.Parent != nil && o.Parent.Shape == value.ClassShape:
		return o.Parent.Value(), true
	case name == "constructor" && o.IsCallable():
		return m.Member(nil, m.Globals().Value(), "Function"), true
	case o.IsSequence() && name != "" && name[0] <= '9':
		if i, err := strconv.Atoi(name); err == nil {
			return m.Item(v, i), true
		}
		return value.Undefined, true
	}
	return value.Unknown, false
}

// Store implements interp.ObjectModel.
func (objects) Store(m *interp.Machine, n *ir.Node, o *value.Object, name string, v value.Value) bool {
	if trap, target := trapOf(o, "set"); trap.IsSpecific() {
		m.CallOn(n, trap, value.Unknown, target, value.String(name), v, o.Value())
		return true
	} else if target.IsSpecific() {
		m.SetMember(n, target, name, v)
		return true
	}
	switch name {
	case "length":
		if length, ok := v.Int(); o.Shape == value.ListShape && ok && length >= 0 && length <= len(o.Items) && m.MayChange(o) {
			o.Items = o.Items[:length:length]
			return true
		}
	case "__proto__":
		if v.Object() != o {
			o.Parent = v.Object()
			return true
		}
	}
	return false
}
