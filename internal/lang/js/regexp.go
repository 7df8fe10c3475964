package js

import (
	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// Regular expressions are only compiled when they meet a known text, and only
// those that Go's linear-time engine accepts.

func newRegexp(m *interp.Machine, c *interp.Call) value.Value {
	literal := value.Unknown
	if c.Arg(0).IsKnownText() && !c.Arg(1).IsUnknown() {
		literal = value.String("/" + c.Args[0].Text() + "/" + c.Arg(1).Text())
	}
	return m.NewHandle(m.RegexpType(), literal, nil).Value()
}

func testRegexp(m *interp.Machine, c *interp.Call) value.Value {
	taint := c.ArgumentTaint().Only(value.ConditionLabels)
	if pattern, _ := builtin.PatternFor(m, c.This, c.Arg(0)); pattern != nil {
		return value.Bool(pattern.MatchString(c.Args[0].Text())).With(taint)
	}
	m.Doubts++
	return value.Value{Taint: taint}
}

func matchText(m *interp.Machine, c *interp.Call) value.Value {
	pattern, global := builtin.PatternFor(m, c.Arg(0), c.This)
	if pattern == nil {
		return value.Unknown
	}
	found := pattern.FindStringSubmatch(c.This.Text())
	if global {
		found = pattern.FindAllString(c.This.Text(), interp.MaxItems)
	}
	if found == nil {
		return value.Null
	}
	return builtin.ListLike(m, c.This, found)
}

// replacer is String's replace, with a count of 1, and replaceAll.
func replacer(count int) interp.Builtin {
	return func(m *interp.Machine, c *interp.Call) value.Value {
		old, replacement := c.Arg(0), c.Arg(1)
		m.NoteStored(replacement)
		if old.Object() == nil && !interp.IsCallback(replacement) {
			return builtin.Substitute(m, c.This, old, replacement, count)
		}
		pattern, global := builtin.PatternFor(m, old, c.This)
		if pattern == nil {
			m.Doubts++
			return c.This.With(m.RunCallbacks(c, c.This.Taint)).With(value.Uncertain)
		}
		matches := 1
		if global {
			matches = interp.MaxItems
		}
		return builtin.ReplaceMatches(m, c, pattern, matches)
	}
}
