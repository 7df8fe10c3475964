package interp

import (
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/internal/engine/catalog"
)

// The methods here serve several dialects. Their receiver is always text, and
// may have holes, through which they see as through any word.

func receiver(_ *machine, c *call) value      { return c.this }
func firstArgument(_ *machine, c *call) value { return c.option(0, "s").orUnknown() }

func (v value) orUnknown() value {
	if v.kind == undefinedKind {
		return unknown
	}
	return v
}

// like returns text of the same kind as v.
func (m *machine) like(v value, text string) value {
	if v.kind == partialKind {
		return m.retext(text)
	}
	return textOf(v.kind, text)
}

// question wraps a test of known texts. The answer has no traced labels.
func question(ask func(text, other string) value) builtin {
	return func(m *machine, c *call) value {
		taint := c.taint().only(conditionLabels)
		if !c.this.isKnownText() || !c.arg(0).isKnownText() || len(c.args) > 1 {
			m.doubts++
			return value{taint: taint}
		}
		m.earn(stepsPerCharacter)
		m.spend(len(c.this.text()) / 256)
		return ask(c.this.text(), c.args[0].text()).with(taint)
	}
}

func test(holds func(text, other string) bool) builtin {
	return question(func(text, other string) value { return boolean(holds(text, other)) })
}

func search(find func(text, other string) int) builtin {
	return question(func(text, other string) value {
		if at := find(text, other); at >= 0 {
			return integer(utf8.RuneCountInString(text[:at]))
		}
		return integer(-1)
	})
}

// changeCase leaves a string with holes alone, as it would spoil their placeholders.
func changeCase(change func(string) string) builtin {
	return pure(func(m *machine, c *call) value {
		if c.this.kind == partialKind || !m.allocate(len(c.this.text())) {
			return c.this
		}
		return textOf(c.this.kind, change(c.this.text()))
	})
}

func strip(left, right bool) builtin {
	return func(m *machine, c *call) value {
		cut := " \t\r\n\f\v"
		if c.arg(0).isKnownText() && c.this.kind != partialKind {
			cut = c.args[0].text()
		}
		text := c.this.text()
		if left {
			text = strings.TrimLeft(text, cut)
		}
		if right {
			text = strings.TrimRight(text, cut)
		}
		return m.like(c.this, text)
	}
}

func splitText(m *machine, c *call) value {
	text, separator := c.this.text(), c.option(0, "sep")
	if list := m.lastSplit.of(c.this, separator); list != nil && len(c.args)+len(c.keywords) <= 1 {
		return list.value()
	}
	if !m.allocate(len(text)) || len(text) > maxItems {
		return unknown
	}
	limit := -1
	if splits, ok := c.option(1, "maxsplit").int(); ok && splits >= 0 && !m.unit.dialect.coerces {
		limit = splits + 1
	}
	var parts []string
	switch {
	case separator.isNullish() && m.unit.dialect.coerces:
		parts = []string{text}
	case separator.isNullish():
		parts = strings.Fields(text)
	case !separator.isKnownText() || separator.text() == "" && c.this.kind == partialKind:
		return unknown
	default:
		parts = strings.SplitN(text, separator.text(), limit)
	}
	list := m.listLike(c.this, parts)
	if limit < 0 && len(parts) > maxDoubtfulItems {
		m.lastSplit = split{c.this, separator, list.object(), len(parts)}
	}
	return list
}

// A split is a long text cut into parts. Packers cut it anew for each part that they read.
type split struct {
	text, separator value
	list            *object
	parts           int
}

// of returns the list if it is of that text, and looks untouched.
func (s *split) of(text, separator value) *object {
	if s.list != nil && s.text.sameBytes(text) && s.separator.same(separator) && len(s.list.items) == s.parts && !s.list.open {
		return s.list
	}
	return nil
}

func (m *machine) listLike(v value, parts []string) value {
	if !m.allocate(len(parts) * valueBytes) {
		return unknown
	}
	items := make([]value, len(parts))
	for i, part := range parts {
		items[i] = m.like(v, part)
	}
	return m.newList(items).value()
}

func splitLines(m *machine, c *call) value {
	return m.listLike(c.this, strings.Split(strings.TrimSuffix(strings.ReplaceAll(c.this.text(), "\r\n", "\n"), "\n"), "\n"))
}

func partition(m *machine, c *call) value {
	if !c.arg(0).isKnownText() {
		return unknown
	}
	before, after, found := strings.Cut(c.this.text(), c.args[0].text())
	if !found {
		return m.listLike(c.this, []string{before, "", ""})
	}
	return m.listLike(c.this, []string{before, c.args[0].text(), after})
}

func replaceText(m *machine, c *call) value {
	count, limited := c.arg(2).int()
	if !limited {
		count = -1
	}
	return m.substitute(c.this, c.arg(0), c.arg(1), count)
}

func (m *machine) substitute(text, old, replacement value, count int) value {
	if !old.isKnownText() {
		return text.with(uncertain)
	}
	replacement = m.toText(replacement)
	if !m.allocate(len(text.text()) + strings.Count(text.text(), old.text())*len(replacement.text())) {
		return unknown
	}
	result := textOf(max(text.kind, replacement.kind), strings.Replace(text.text(), old.text(), replacement.text(), count))
	if replacement.isKnownText() && !result.same(text) {
		return result.with(scrambled)
	}
	return result
}

// joinArgument is separator.join(items), and joinReceiver items.join(separator).
func joinArgument(m *machine, c *call) value { return m.joinAll(c, c.arg(0), c.this) }

func joinReceiver(m *machine, c *call) value {
	separator := c.arg(0)
	if separator.kind == undefinedKind {
		separator = str(",")
	}
	return m.joinAll(c, c.this, separator)
}

func (m *machine) joinAll(c *call, iterable, separator value) value {
	all := m.itemsOf(c.node, iterable)
	parts := all.known
	if all.open {
		if len(parts) == 0 && !all.rest.isText() {
			return m.fresh(all.rest.carried())
		}
		parts = append(parts[:len(parts):len(parts)], all.rest)
	}
	m.spend(len(parts) / 4)
	joined := m.joinTexts(parts, separator)
	if o := iterable.object(); o != nil && o.open {
		joined = joined.with(uncertain)
	}
	// Text made up of single characters is hard to read in the source.
	if len(parts) > maxChoices && len(joined.text()) <= 2*len(parts) {
		joined = joined.with(scrambled)
	}
	return joined
}

// characterOf is chr and String.fromCharCode.
func characterOf(m *machine, c *call) value {
	var out []byte
	for _, arg := range c.args {
		code, known := m.toNumber(arg)
		if !known {
			return value{taint: scrambledIf(!arg.has(catalog.Argument))}
		}
		out = utf8.AppendRune(out, toInt32(code))
	}
	if c.hasMore {
		return value{taint: scrambledIf(!c.more.has(catalog.Argument))}
	}
	m.earn(stepsPerCharacter)
	return str(string(out)).with(scrambled)
}

func scrambledIf(condition bool) *Taint {
	if condition {
		return scrambled
	}
	return nil
}

// codeOf returns the code of the first character of a text.
func (m *machine) codeOf(character value) value {
	if !character.isKnownText() || character.text() == "" {
		return unknown
	}
	m.earn(stepsPerCharacter)
	if character.kind == bytesKind {
		return integer(int(character.text()[0]))
	}
	code, _ := utf8.DecodeRuneInString(character.text())
	return integer(int(code))
}

// translate is str.translate, with a table of codes or of bytes.
func translate(m *machine, c *call) value {
	table := c.arg(0)
	if !c.this.isKnownText() || !m.allocate(len(c.this.text())*valueBytes) || table.as(recordShape) == nil {
		return value{taint: scrambled}
	}
	translated := strings.Map(func(r rune) rune {
		switch to, found := table.object().get(numberKey + formatNumber(float64(r))); {
		case !found:
			return r
		case to.isKnownText():
			code, _ := m.codeOf(to).int()
			return rune(code)
		case to.isNumeric():
			return rune(to.number())
		}
		return -1
	}, c.this.text())
	return textOf(c.this.kind, translated).with(scrambled)
}

// makeTranslation is str.maketrans.
func makeTranslation(m *machine, c *call) value {
	from, to := []rune(c.arg(0).text()), []rune(c.arg(1).text())
	if len(from) != len(to) || len(from) == 0 {
		return unknown
	}
	table := m.newObject(recordShape)
	for i := range from {
		m.setField(table, numberKey+formatNumber(float64(from[i])), integer(int(to[i])))
	}
	return table.value()
}
