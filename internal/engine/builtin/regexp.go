package builtin

import (
	"regexp"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// patterns holds the compiled form of each literal, or nil if it has none.
var patterns = interp.NewState[map[string]*regexp.Regexp]()

var unicodeEscape = regexp.MustCompile(`\\u([0-9a-fA-F]{4})`)

// compileRegexp returns nil for anything but a regular expression that can be run.
func compileRegexp(m *interp.Machine, v value.Value) (pattern *regexp.Regexp, global bool) {
	const longest, compileSteps = 120, 500
	handle := v.As(value.HandleShape)
	if handle == nil || handle.API != m.RegexpType() {
		return nil, false
	}
	literal := handle.Rest.Text()
	end := strings.LastIndexByte(literal, '/')
	if end < 1 || end > longest {
		return nil, false
	}
	compiled := patterns.Of(m)
	if *compiled == nil {
		*compiled = map[string]*regexp.Regexp{}
	}
	pattern, known := (*compiled)[literal]
	if !known {
		source := unicodeEscape.ReplaceAllString(literal[1:end], `\x{$1}`)
		for _, flag := range "ims" {
			if strings.ContainsRune(literal[end:], flag) {
				source = "(?" + string(flag) + ")" + source
			}
		}
		pattern, _ = regexp.Compile(source)
		(*compiled)[literal] = pattern
		m.Spend(compileSteps)
	}
	return pattern, strings.Contains(literal[end:], "g")
}

// PatternFor is compiled, for a subject that is known and within the budget.
func PatternFor(m *interp.Machine, v, subject value.Value) (*regexp.Regexp, bool) {
	if !subject.IsKnownText() || subject.Has(catalog.Uncertain) || m.Spent() {
		return nil, false
	}
	m.Earn(len(subject.Text()))
	m.Spend(len(subject.Text()))
	return compileRegexp(m, v)
}

// ReplaceMatches replaces the first count matches in the receiver with the second argument, or with what that returns.
func ReplaceMatches(m *interp.Machine, c *interp.Call, pattern *regexp.Regexp, count int) value.Value {
	text, replacement := c.This.Text(), c.Arg(1)
	var parts []value.Value
	end, doubts := 0, m.Doubts
	for _, match := range pattern.FindAllStringSubmatchIndex(text, count) {
		piece := replacement
		if interp.IsCallback(replacement) {
			var groups []value.Value
			for i := 0; i < len(match); i += 2 {
				groups = append(groups, value.String(text[max(match[i], 0):max(match[i+1], 0)]))
			}
			if piece = m.CallOn(c.Node, replacement, value.Unknown, groups...); m.Doubts != doubts || m.Spent() {
				return piece.Derived()
			}
		} else if replacement.IsKnownText() && len(replacement.Text()) < interp.BytesPerStep {
			piece = value.String(string(pattern.ExpandString(nil, replacement.Text(), text, match)))
		}
		parts, end = append(parts, value.String(text[end:match[0]]), piece), match[1]
	}
	if len(parts) == 0 {
		return c.This
	}
	return m.JoinTexts(append(parts, value.String(text[end:])), value.String("")).With(value.Scrambled)
}
