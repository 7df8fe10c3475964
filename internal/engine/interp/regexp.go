package interp

import (
	"regexp"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// Regular expressions are only compiled when they meet a known text, and only
// those that Go's linear-time engine accepts.

func (m *machine) regexpType() *catalog.API {
	return catalog.Modules(m.unit.dialect.language).Member("<regexp>")
}

func (m *machine) evalRegexp(n *ir.Node) value {
	return m.newHandle(m.regexpType(), str(n.Text), nil).value()
}

func newRegexp(m *machine, c *call) value {
	literal := unknown
	if c.arg(0).isKnownText() && !c.arg(1).isUnknown() {
		literal = str("/" + c.args[0].text() + "/" + c.arg(1).text())
	}
	return m.newHandle(m.regexpType(), literal, nil).value()
}

var unicodeEscape = regexp.MustCompile(`\\u([0-9a-fA-F]{4})`)

// compiled returns nil for anything but a regular expression that can be run.
func (m *machine) compiled(v value) (pattern *regexp.Regexp, global bool) {
	const longest, compileSteps = 120, 500
	handle := v.as(handleShape)
	if handle == nil || handle.api != m.regexpType() {
		return nil, false
	}
	literal := handle.rest.text()
	end := strings.LastIndexByte(literal, '/')
	if end < 1 || end > longest {
		return nil, false
	}
	pattern, known := m.patterns[literal]
	if !known {
		source := unicodeEscape.ReplaceAllString(literal[1:end], `\x{$1}`)
		for _, flag := range "ims" {
			if strings.ContainsRune(literal[end:], flag) {
				source = "(?" + string(flag) + ")" + source
			}
		}
		pattern, _ = regexp.Compile(source)
		m.patterns[literal] = pattern
		m.spend(compileSteps)
	}
	return pattern, strings.Contains(literal[end:], "g")
}

// patternFor is compiled, for a subject that is known and within the budget.
func (m *machine) patternFor(v, subject value) (*regexp.Regexp, bool) {
	if !subject.isKnownText() || subject.has(catalog.Uncertain) || m.spent() {
		return nil, false
	}
	m.earn(len(subject.text()))
	m.spend(len(subject.text()))
	return m.compiled(v)
}

func testRegexp(m *machine, c *call) value {
	taint := c.argumentTaint().only(conditionLabels)
	if pattern, _ := m.patternFor(c.this, c.arg(0)); pattern != nil {
		return boolean(pattern.MatchString(c.args[0].text())).with(taint)
	}
	m.doubts++
	return value{taint: taint}
}

func matchText(m *machine, c *call) value {
	pattern, global := m.patternFor(c.arg(0), c.this)
	if pattern == nil {
		return unknown
	}
	found := pattern.FindStringSubmatch(c.this.text())
	if global {
		found = pattern.FindAllString(c.this.text(), maxItems)
	}
	if found == nil {
		return null
	}
	return m.listLike(c.this, found)
}

// replacer is String's replace, with a count of 1, and replaceAll.
func replacer(count int) builtin {
	return func(m *machine, c *call) value {
		old, replacement := c.arg(0), c.arg(1)
		m.noteWallet(replacement)
		if old.object() == nil && !isCallback(replacement) {
			return m.substitute(c.this, old, replacement, count)
		}
		pattern, global := m.patternFor(old, c.this)
		if pattern == nil {
			m.doubts++
			return c.this.with(m.runCallbacks(c, c.this.taint)).with(uncertain)
		}
		matches := 1
		if global {
			matches = maxItems
		}
		return m.replaceMatches(c, pattern, matches)
	}
}

func (m *machine) replaceMatches(c *call, pattern *regexp.Regexp, count int) value {
	text, replacement := c.this.text(), c.arg(1)
	var parts []value
	end, doubts := 0, m.doubts
	for _, match := range pattern.FindAllStringSubmatchIndex(text, count) {
		piece := replacement
		if isCallback(replacement) {
			var groups []value
			for i := 0; i < len(match); i += 2 {
				groups = append(groups, str(text[max(match[i], 0):max(match[i+1], 0)]))
			}
			if piece = m.callOn(c.node, replacement, unknown, groups...); m.doubts != doubts || m.spent() {
				return piece.derived()
			}
		} else if replacement.isKnownText() && len(replacement.text()) < bytesPerStep {
			piece = str(string(pattern.ExpandString(nil, replacement.text(), text, match)))
		}
		parts, end = append(parts, str(text[end:match[0]]), piece), match[1]
	}
	if len(parts) == 0 {
		return c.this
	}
	return m.joinTexts(append(parts, str(text[end:])), str("")).with(scrambled)
}

// substitutePattern is Python's re.sub(pattern, replacement, text).
func substitutePattern(m *machine, c *call) value {
	if len(c.args) == 3 && c.args[0].isKnownText() && !strings.ContainsAny(c.args[1].text(), `\$`) && c.args[1].isKnownText() {
		literal := m.newHandle(m.regexpType(), str("/"+c.args[0].text()+"/"), nil).value()
		if pattern, _ := m.patternFor(literal, c.args[2]); pattern != nil {
			c.this = c.args[2]
			return m.replaceMatches(c, pattern, maxItems).with(c.argumentTaint())
		}
	}
	return m.callUnknown(c)
}
