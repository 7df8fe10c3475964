package builtin

import (
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// The methods here serve several dialects. Their receiver is always text, and
// may have holes, through which they see as through any word.

// Receiver is a method that changes nothing that matters here.
func Receiver(_ *interp.Machine, c *interp.Call) value.Value { return c.This }

func firstArgument(_ *interp.Machine, c *interp.Call) value.Value {
	return c.Option(0, "s").OrUnknown()
}

// TextLike returns text of the same kind as v.
func TextLike(m *interp.Machine, v value.Value, text string) value.Value {
	if v.Kind == value.PartialKind {
		return m.Retext(text)
	}
	return value.Text(v.Kind, text)
}

// question wraps a test of known texts. The answer has no traced labels.
func question(ask func(text, other string) value.Value) interp.Builtin {
	return func(m *interp.Machine, c *interp.Call) value.Value {
		taint := c.Taint().Only(value.ConditionLabels)
		if !c.This.IsKnownText() || !c.Arg(0).IsKnownText() || len(c.Args) > 1 {
			m.Doubts++
			return value.Value{Taint: taint}
		}
		m.Earn(interp.StepsPerCharacter)
		m.Spend(len(c.This.Text()) / 256)
		return ask(c.This.Text(), c.Args[0].Text()).With(taint)
	}
}

// TextTest makes a method of a question about the receiver and one other text.
func TextTest(holds func(text, other string) bool) interp.Builtin {
	return question(func(text, other string) value.Value { return value.Bool(holds(text, other)) })
}

// TextSearch makes a method of a search, which answers in characters.
func TextSearch(find func(text, other string) int) interp.Builtin {
	return question(func(text, other string) value.Value {
		if at := find(text, other); at >= 0 {
			return value.Int(utf8.RuneCountInString(text[:at]))
		}
		return value.Int(-1)
	})
}

// ChangeCase leaves a string with holes alone, as it would spoil their placeholders.
func ChangeCase(change func(string) string) interp.Builtin {
	return interp.Pure(func(m *interp.Machine, c *interp.Call) value.Value {
		if c.This.Kind == value.PartialKind || !m.Allocate(len(c.This.Text())) {
			return c.This
		}
		return value.Text(c.This.Kind, change(c.This.Text()))
	})
}

// Strip makes a method that trims those ends of the receiver.
func Strip(left, right bool) interp.Builtin {
	return func(m *interp.Machine, c *interp.Call) value.Value {
		cut := " \t\r\n\f\v"
		if c.Arg(0).IsKnownText() && c.This.Kind != value.PartialKind {
			cut = c.Args[0].Text()
		}
		text := c.This.Text()
		if left {
			text = strings.TrimLeft(text, cut)
		}
		if right {
			text = strings.TrimRight(text, cut)
		}
		return TextLike(m, c.This, text)
	}
}

// SplitText cuts the receiver at a separator.
func SplitText(m *interp.Machine, c *interp.Call) value.Value {
	text, separator := c.This.Text(), c.Option(0, "sep")
	if list := lastSplit.Of(m).of(c.This, separator); list != nil && len(c.Args)+len(c.Keywords) <= 1 {
		return list.Value()
	}
	if !m.Allocate(len(text)) || len(text) > interp.MaxItems {
		return value.Unknown
	}
	limit := -1
	if splits, ok := c.Option(1, "maxsplit").Int(); ok && splits >= 0 && !m.Unit.Dialect.Coerces {
		limit = splits + 1
	}
	var parts []string
	switch {
	case separator.IsNullish() && m.Unit.Dialect.Coerces:
		parts = []string{text}
	case separator.IsNullish():
		parts = strings.Fields(text)
	case !separator.IsKnownText() || separator.Text() == "" && c.This.Kind == value.PartialKind:
		return value.Unknown
	default:
		parts = strings.SplitN(text, separator.Text(), limit)
	}
	list := ListLike(m, c.This, parts)
	if limit < 0 && len(parts) > interp.MaxDoubtfulItems {
		*lastSplit.Of(m) = split{c.This, separator, list.Object(), len(parts)}
	}
	return list
}

var lastSplit = interp.NewState[split]()

// A split is a long text cut into parts. Packers cut it anew for each part that they read.
type split struct {
	text, separator value.Value
	list            *value.Object
	parts           int
}

// of returns the list if it is of that text, and looks untouched.
func (s *split) of(text, separator value.Value) *value.Object {
	if s.list != nil && s.text.SameBytes(text) && s.separator.Same(separator) && len(s.list.Items) == s.parts && !s.list.Open {
		return s.list
	}
	return nil
}

// ListLike lists parts as texts of the same kind as v.
func ListLike(m *interp.Machine, v value.Value, parts []string) value.Value {
	if !m.Allocate(len(parts) * interp.ValueBytes) {
		return value.Unknown
	}
	items := make([]value.Value, len(parts))
	for i, part := range parts {
		items[i] = TextLike(m, v, part)
	}
	return m.NewList(items).Value()
}

// ReplaceText takes the old text, the new, and optionally a count.
func ReplaceText(m *interp.Machine, c *interp.Call) value.Value {
	count, limited := c.Arg(2).Int()
	if !limited {
		count = -1
	}
	return Substitute(m, c.This, c.Arg(0), c.Arg(1), count)
}

// Substitute replaces the first count occurrences of old, or all if count is negative.
func Substitute(m *interp.Machine, text, old, replacement value.Value, count int) value.Value {
	if !old.IsKnownText() {
		return text.With(value.Uncertain)
	}
	replacement = m.ToText(replacement)
	if !m.Allocate(len(text.Text()) + strings.Count(text.Text(), old.Text())*len(replacement.Text())) {
		return value.Unknown
	}
	result := value.Text(max(text.Kind, replacement.Kind), strings.Replace(text.Text(), old.Text(), replacement.Text(), count))
	if replacement.IsKnownText() && !result.Same(text) {
		return result.With(value.Scrambled)
	}
	return result
}

// JoinArgument is separator.join(items), and joinReceiver items.join(separator).
func JoinArgument(m *interp.Machine, c *interp.Call) value.Value {
	return JoinAll(m, c, c.Arg(0), c.This)
}

// JoinReceiver is items.join(separator).
func JoinReceiver(m *interp.Machine, c *interp.Call) value.Value {
	separator := c.Arg(0)
	if separator.Kind == value.UndefinedKind {
		separator = value.String(",")
	}
	return JoinAll(m, c, c.This, separator)
}

// JoinAll joins the items of an iterable.
func JoinAll(m *interp.Machine, c *interp.Call, iterable, separator value.Value) value.Value {
	all := m.ItemsOf(c.Node, iterable)
	if all.Rest.Carried().Labels()&catalog.EnvAll != 0 {
		all.Rest = all.Rest.With(value.Serialised)
	}
	parts := all.Known
	if all.Open {
		if len(parts) == 0 && !all.Rest.IsText() {
			return m.Fresh(all.Rest.Carried())
		}
		parts = append(parts[:len(parts):len(parts)], all.Rest)
	}
	m.Spend(len(parts) / 4)
	joined := m.JoinTexts(parts, separator)
	if o := iterable.Object(); o != nil && o.Open {
		joined = joined.With(value.Uncertain)
	}
	// Text made up of single characters is hard to read in the source.
	if len(parts) > value.MaxChoices && len(joined.Text()) <= 2*len(parts) {
		joined = joined.With(value.Scrambled)
	}
	return joined
}

// characterOf is chr and String.fromCharCode.
func characterOf(m *interp.Machine, c *interp.Call) value.Value {
	var out []byte
	for _, arg := range c.Args {
		code, known := m.ToNumber(arg)
		if !known {
			return value.Value{Taint: scrambledIf(!arg.Has(catalog.Argument))}
		}
		out = utf8.AppendRune(out, value.ToInt32(code))
	}
	if c.HasMore {
		return value.Value{Taint: scrambledIf(!c.More.Has(catalog.Argument))}
	}
	m.Earn(interp.StepsPerCharacter)
	return value.String(string(out)).With(value.Scrambled)
}

func scrambledIf(condition bool) *effect.Taint {
	if condition {
		return value.Scrambled
	}
	return nil
}

// CodeOf returns the code of the first character of a text.
func CodeOf(m *interp.Machine, character value.Value) value.Value {
	if !character.IsKnownText() || character.Text() == "" {
		return value.Unknown
	}
	m.Earn(interp.StepsPerCharacter)
	if character.Kind == value.BytesKind {
		return value.Int(int(character.Text()[0]))
	}
	code, _ := utf8.DecodeRuneInString(character.Text())
	return value.Int(int(code))
}

func toString(m *interp.Machine, c *interp.Call) value.Value {
	switch v := c.Arg(0); {
	case len(c.Args) > 1:
		return ConvertText(m, c, v, c.Args[1], true)
	case v.Kind == value.UndefinedKind:
		return value.String("")
	case v.IsUnknown():
		return v
	case v.As(value.HandleShape) != nil || v.As(value.InstanceShape) != nil || v.Object() == nil || v.As(value.ChoiceShape) != nil:
		return m.EachChoice(v, m.ToText)
	default:
		return m.Fresh(m.DeepTaint(v).Union(value.Serialised))
	}
}
