package project

import (
	"path"
	"regexp/syntax"
	"slices"
	"strings"
)

// MatchPath is path.Match in which ** stands for any number of folders.
func MatchPath(pattern, name string) bool {
	parts := strings.Split(name, "/")
	// matched[i] says that the pattern so far matches parts[:i].
	matched := make([]bool, len(parts)+1)
	matched[0] = true
	for piece := range strings.SplitSeq(path.Clean(pattern), "/") {
		next := make([]bool, len(matched))
		for i := range matched {
			if piece == "**" {
				next[i] = matched[i] || i > 0 && next[i-1]
			} else if i > 0 && matched[i-1] {
				next[i], _ = path.Match(piece, parts[i-1]) // a bad pattern matches nothing
			}
		}
		matched = next
	}
	return matched[len(parts)]
}

// literalsTest returns whether a text has the literal parts that a match of the pattern needs. That
// is many times faster than the pattern, which a search of a machine would try on every file.
func literalsTest(pattern *syntax.Regexp) func(text string) bool {
	var parts []func(string) bool
	for _, part := range pattern.Sub {
		parts = append(parts, literalsTest(part))
	}
	switch {
	case pattern.Op == syntax.OpLiteral && pattern.Flags&syntax.FoldCase == 0:
		literal := string(pattern.Rune)
		return func(text string) bool { return strings.Contains(text, literal) }
	case pattern.Op == syntax.OpConcat, pattern.Op == syntax.OpCapture:
		return func(text string) bool {
			return !slices.ContainsFunc(parts, func(has func(string) bool) bool { return !has(text) })
		}
	case pattern.Op == syntax.OpAlternate:
		return func(text string) bool {
			return slices.ContainsFunc(parts, func(has func(string) bool) bool { return has(text) })
		}
	}
	return func(string) bool { return true }
}
