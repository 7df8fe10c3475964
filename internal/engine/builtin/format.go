package builtin

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// FormatPercent is Python's template % arguments.
func FormatPercent(m *interp.Machine, template, arguments value.Value) value.Value {
	positional := []value.Value{arguments}
	if tuple := arguments.As(value.ListShape); tuple != nil && (strings.Count(template.Text(), "%") > 1 || len(tuple.Items) == 1) {
		positional = tuple.Items
	}
	parts := make([]value.Value, 0, 8)
	for rest := template.Text(); ; {
		before, after, found := strings.Cut(rest, "%")
		parts = append(parts, value.Text(template.Kind, before))
		next := arguments.Derived()
		if strings.HasPrefix(after, "(") {
			var name string
			name, after, _ = strings.Cut(after[1:], ")")
			next = m.Index(nil, arguments, value.String(name))
		} else if len(positional) > 0 && !strings.HasPrefix(after, "%") {
			next, positional = positional[0], positional[1:]
		}
		verb := strings.IndexFunc(after, func(r rune) bool { return !strings.ContainsRune("0123456789.-+ #*l", r) })
		if !found || verb < 0 {
			break
		}
		parts = append(parts, formatVerb(m, after[:verb], after[verb], next))
		rest = after[verb+1:]
	}
	return ConcatAll(m, parts).With(template.Taint).With(arguments.Taint)
}

func formatVerb(m *interp.Machine, flags string, verb byte, v value.Value) value.Value {
	n, isInteger := v.Int()
	switch {
	case verb == '%':
		return value.String("%")
	case verb == 'c' && isInteger:
		return value.String(string(rune(n))).With(v.Taint).With(value.Scrambled)
	case isInteger && len(flags) <= 2 && strings.IndexByte("dxXo", verb) >= 0:
		return value.String(fmt.Sprintf("%"+flags+string(verb), n)).With(v.Taint)
	case verb == 'r':
		return Represent(m, v)
	}
	return v
}

// Represent is repr, near enough for code that builds code.
func Represent(m *interp.Machine, v value.Value) value.Value {
	switch v.Kind {
	case value.StringKind, value.PartialKind:
		return value.Text(v.Kind, strconv.Quote(v.Text())).With(v.Taint)
	case value.BytesKind:
		const digits = "0123456789abcdef"
		if !m.Allocate(4 * len(v.Text())) {
			return m.Fresh(v.Taint)
		}
		out := append(make([]byte, 0, 4*len(v.Text())+3), `b"`...)
		for _, b := range []byte(v.Text()) {
			out = append(out, '\\', 'x', digits[b>>4], digits[b&15])
		}
		return value.String(string(append(out, '"'))).With(v.Taint)
	}
	return m.ToText(v)
}

// ConcatAll keeps the alternatives of the parts apart, unless they are many.
func ConcatAll(m *interp.Machine, parts []value.Value) value.Value {
	for _, part := range parts {
		if part.As(value.ChoiceShape) != nil && len(parts) < 4*value.MaxChoices {
			text := value.String("")
			for _, part := range parts {
				text = m.Concat(text, part)
			}
			return text
		}
	}
	return m.JoinTexts(parts, value.String(""))
}

// FormatBraces is Python's str.format, and PowerShell's -f.
func FormatBraces(m *interp.Machine, c *interp.Call) value.Value {
	var parts []value.Value
	next := 0
	for rest := c.This.Text(); rest != ""; {
		open := strings.IndexAny(rest, "{}")
		if open < 0 {
			parts = append(parts, value.Text(c.This.Kind, rest))
			break
		}
		if rest[open] == '}' || strings.HasPrefix(rest[open:], "{{") {
			parts = append(parts, value.Text(c.This.Kind, rest[:open+1]))
			rest = strings.TrimPrefix(rest[open+1:], rest[open:open+1])
			continue
		}
		field, after, _ := strings.Cut(rest[open+1:], "}")
		parts = append(parts, value.Text(c.This.Kind, rest[:open]), formatField(m, c, field, &next))
		rest = after
	}
	return ConcatAll(m, parts).With(c.This.Taint)
}

func formatField(m *interp.Machine, c *interp.Call, field string, next *int) value.Value {
	field, _, _ = strings.Cut(field, ":")
	field, conversion, _ := strings.Cut(field, "!")
	name, attribute, dotted := strings.Cut(field, ".")
	v, found := c.Keyword(name)
	if position, err := strconv.Atoi(name); err == nil && position >= 0 {
		v = c.Arg(position)
	} else if name == "" {
		v = c.Arg(*next)
		*next++
	} else if !found {
		v = value.Value{Taint: c.More.Taint.Without(catalog.EnvAll)} // one variable of **os.environ
	}
	if v = v.OrUnknown(); dotted {
		v = m.Member(c.Node, v, attribute)
	}
	if conversion == "r" {
		return Represent(m, v)
	}
	return v
}

// ListText spells a list of constants in brackets.
func ListText(m *interp.Machine, o *value.Object) (value.Value, bool) {
	if o.Shape != value.ListShape || o.Open || slices.ContainsFunc(o.Items, func(v value.Value) bool { return !v.IsConstant() }) {
		return value.Unknown, false
	}
	spelled := make([]value.Value, len(o.Items))
	for i, item := range o.Items {
		spelled[i] = Represent(m, item)
	}
	return ConcatAll(m, []value.Value{value.String("["), m.JoinTexts(spelled, value.String(", ")), value.String("]")}), true
}
