package value

import (
	"strconv"
	"strings"

	"github.com/customs/customs/internal/engine/ir"
)

// A string with holes holds a placeholder, __hole123__, for each unknown part.
// The number is the part's identity. Text operations and front ends pass a
// placeholder through as a word, so a command or a path keeps its unknown
// parts, and their labels, all the way to a sink.
const (
	HoleStart = "__hole"
	HoleEnd   = "__"
)

// PartOf returns the identity of a named part of an unknown.
func PartOf(identity uint64, name string) uint64 {
	if identity == 0 {
		return 0
	}
	for i := range min(len(name), 24) {
		identity = (identity ^ uint64(name[i])) * 1099511628211
	}
	return identity>>24 | 1<<40
}

// CutHole splits text around its first placeholder.
func CutHole(text string) (before string, identity uint64, after string, found bool) {
	for from := 0; ; {
		at := strings.Index(text[from:], HoleStart)
		if at < 0 {
			return text, 0, "", false
		}
		from += at + len(HoleStart)
		digits, rest, closed := strings.Cut(text[from:min(len(text), from+24)], HoleEnd)
		if id, err := strconv.ParseUint(digits, 10, 64); closed && err == nil {
			return text[:from-len(HoleStart)], id, text[min(len(text), from+24)-len(rest):], true
		}
	}
}

// PlaceholdersIn returns where the placeholders of a text are.
func PlaceholdersIn(text string) (spans []ir.Span) {
	for rest := text; ; {
		before, _, after, found := CutHole(rest)
		if !found {
			return spans
		}
		spans = append(spans, ir.Span{Start: uint32(len(text) - len(rest) + len(before)), End: uint32(len(text) - len(after))})
		rest = after
	}
}
