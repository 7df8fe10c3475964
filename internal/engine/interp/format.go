package interp

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
)

// formatPercent is Python's template % arguments.
func (m *machine) formatPercent(template, arguments value) value {
	positional := []value{arguments}
	if tuple := arguments.as(listShape); tuple != nil && (strings.Count(template.text(), "%") > 1 || len(tuple.items) == 1) {
		positional = tuple.items
	}
	parts := make([]value, 0, 8)
	for rest := template.text(); ; {
		before, after, found := strings.Cut(rest, "%")
		parts = append(parts, textOf(template.kind, before))
		next := arguments.derived()
		if strings.HasPrefix(after, "(") {
			var name string
			name, after, _ = strings.Cut(after[1:], ")")
			next = m.index(nil, arguments, str(name))
		} else if len(positional) > 0 && !strings.HasPrefix(after, "%") {
			next, positional = positional[0], positional[1:]
		}
		verb := strings.IndexFunc(after, func(r rune) bool { return !strings.ContainsRune("0123456789.-+ #*l", r) })
		if !found || verb < 0 {
			break
		}
		parts = append(parts, m.formatVerb(after[:verb], after[verb], next))
		rest = after[verb+1:]
	}
	return m.concatAll(parts).with(template.taint).with(arguments.taint)
}

func (m *machine) formatVerb(flags string, verb byte, v value) value {
	n, isInteger := v.int()
	switch {
	case verb == '%':
		return str("%")
	case verb == 'c' && isInteger:
		return str(string(rune(n))).with(v.taint).with(scrambled)
	case isInteger && len(flags) <= 2 && strings.IndexByte("dxXo", verb) >= 0:
		return str(fmt.Sprintf("%"+flags+string(verb), n)).with(v.taint)
	case verb == 'r':
		return m.represent(v)
	}
	return v
}

// represent is repr, near enough for code that builds code.
func (m *machine) represent(v value) value {
	switch v.kind {
	case stringKind, partialKind:
		return textOf(v.kind, strconv.Quote(v.text())).with(v.taint)
	case bytesKind:
		const digits = "0123456789abcdef"
		if !m.allocate(4 * len(v.text())) {
			return m.fresh(v.taint)
		}
		out := append(make([]byte, 0, 4*len(v.text())+3), `b"`...)
		for _, b := range []byte(v.text()) {
			out = append(out, '\\', 'x', digits[b>>4], digits[b&15])
		}
		return str(string(append(out, '"'))).with(v.taint)
	}
	return m.toText(v)
}

// concatAll keeps the alternatives of the parts apart, unless they are many.
func (m *machine) concatAll(parts []value) value {
	for _, part := range parts {
		if part.as(choiceShape) != nil && len(parts) < 4*maxChoices {
			text := str("")
			for _, part := range parts {
				text = m.concat(text, part)
			}
			return text
		}
	}
	return m.joinTexts(parts, str(""))
}

// formatBraces is Python's str.format, and PowerShell's -f.
func formatBraces(m *machine, c *call) value {
	var parts []value
	next := 0
	for rest := c.this.text(); rest != ""; {
		open := strings.IndexAny(rest, "{}")
		if open < 0 {
			parts = append(parts, textOf(c.this.kind, rest))
			break
		}
		if rest[open] == '}' || strings.HasPrefix(rest[open:], "{{") {
			parts = append(parts, textOf(c.this.kind, rest[:open+1]))
			rest = strings.TrimPrefix(rest[open+1:], rest[open:open+1])
			continue
		}
		field, after, _ := strings.Cut(rest[open+1:], "}")
		parts = append(parts, textOf(c.this.kind, rest[:open]), m.formatField(c, field, &next))
		rest = after
	}
	return m.concatAll(parts).with(c.this.taint)
}

func (m *machine) formatField(c *call, field string, next *int) value {
	field, _, _ = strings.Cut(field, ":")
	field, conversion, _ := strings.Cut(field, "!")
	name, attribute, dotted := strings.Cut(field, ".")
	v, found := c.keyword(name)
	if position, err := strconv.Atoi(name); err == nil && position >= 0 {
		v = c.arg(position)
	} else if name == "" {
		v = c.arg(*next)
		*next++
	} else if !found {
		v = value{taint: c.more.taint.without(catalog.EnvAll)} // one variable of **os.environ
	}
	if v = v.orUnknown(); dotted {
		v = m.member(c.node, v, attribute)
	}
	if conversion == "r" {
		return m.represent(v)
	}
	return v
}
