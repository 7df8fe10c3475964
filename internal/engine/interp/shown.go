package interp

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

func (m *machine) fillUnit(unit *Unit) *filledUnit {
	var text strings.Builder
	var holes []filledHole
	for rest := unit.Source; ; {
		before, _, after, found := cutHole(rest)
		if text.WriteString(before); !found {
			break
		}
		start, end := len(unit.Source)-len(rest)+len(before), len(unit.Source)-len(after)
		hole := filledHole{ir.Span{Start: uint32(start), End: uint32(end)}, ir.Span{Start: uint32(text.Len())}}
		text.WriteString(m.fillHoles(unit.Source[start:end]))
		hole.shown.End = uint32(text.Len())
		holes, rest = append(holes, hole), after
	}
	return &filledUnit{&Unit{File: unit.File, Source: text.String(), Layer: unit.Layer, Decoders: unit.Decoders, Parent: unit.Parent}, holes}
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
