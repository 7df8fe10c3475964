package effect

import (
	"sort"
	"strings"

	"github.com/customs/customs/internal/engine/ir"
)

// A filledUnit is a layer as people see it, with … or a name such as $TEMP
// in place of each placeholder.
type filledUnit struct {
	*Unit
	holes []filledHole
}

// A filledHole is one unknown part, in the text that was parsed and in the one shown.
type filledHole struct{ parsed, shown ir.Span }

// FillHoles gives a layer the form that people see, in which show has replaced each placeholder.
func (u *Unit) FillHoles(placeholders []ir.Span, show func(placeholder string) string) {
	var text strings.Builder
	var holes []filledHole
	end := uint32(0)
	for _, parsed := range placeholders {
		text.WriteString(u.Source[end:parsed.Start])
		start := text.Len()
		text.WriteString(show(u.Source[parsed.Start:parsed.End]))
		holes, end = append(holes, filledHole{parsed, ir.Span{Start: uint32(start), End: uint32(text.Len())}}), parsed.End
	}
	text.WriteString(u.Source[end:])
	u.filled = &filledUnit{&Unit{File: u.File, Source: text.String(), Layer: u.Layer, Decoders: u.Decoders, Parent: u.Parent}, holes}
}

// offset moves an offset of the parsed text into the shown one.
func (f *filledUnit) offset(parsed uint32) uint32 {
	earlier := sort.Search(len(f.holes), func(i int) bool { return f.holes[i].parsed.Start >= parsed })
	if earlier == 0 {
		return parsed
	}
	last := f.holes[earlier-1]
	return last.shown.End + max(parsed, last.parsed.End) - last.parsed.End
}

// Shown returns the unit as reports give it, with no placeholders.
func (u *Unit) Shown() *Unit {
	if u == nil || u.filled == nil {
		return u
	}
	return u.filled.Unit
}

// Shown returns the same place in the unit as reports give it.
func (s Site) Shown() Site {
	if s.Unit != nil && s.Unit.filled != nil {
		filled := s.Unit.filled
		s.Unit, s.Span = filled.Unit, ir.Span{Start: filled.offset(s.Span.Start), End: filled.offset(s.Span.End)}
	}
	return s
}

// A Unit is a text that was run: a file, or a layer that other code built.
type Unit struct {
	// File holds the text or, for a layer, the code that it came from.
	File   string
	Source string
	// Layer counts from 1, and is 0 for a file.
	Layer    int
	Decoders []string
	// Parent is where a layer is run.
	Parent Site
	// filled is set for a layer with holes.
	filled *filledUnit
}
