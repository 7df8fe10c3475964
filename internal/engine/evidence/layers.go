package evidence

import (
	"slices"

	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/report"
)

// Bounds on the layers of an ordinary report, and on all that are listed whole.
const (
	maxLayers          = 20
	maxLayerBytes      = 64 << 10
	maxWholeLayerBytes = 32 << 20
)

// layers lists each unit, cut to the bytes allowed for it.
func layers(lines locator, units []*effect.Unit, allowed func(*effect.Unit) int) []report.Layer {
	found := []report.Layer{}
	for _, unit := range units {
		unit, bytes := unit.Shown(), allowed(unit)
		found = append(found, report.Layer{
			ID: unit.Layer, Decoders: append([]string{}, unit.Decoders...), Location: lines.locate(unit.Parent),
			Text: shorten(unit.Source, bytes), Truncated: len(unit.Source) > bytes,
		})
	}
	return found
}

// WholeLayers lists every layer in full. If they are too large together, those
// that findings point into come first, and the innermost before the others.
func WholeLayers(units []*effect.Unit, findings []report.Finding) []report.Layer {
	cited, order := citedLayers(findings), slices.Clone(units)
	slices.Reverse(order)
	slices.SortStableFunc(order, func(a, b *effect.Unit) int { return compareBool(cited[b.Layer], cited[a.Layer]) })
	allowed, spare := map[*effect.Unit]int{}, maxWholeLayerBytes
	for _, unit := range order {
		allowed[unit] = max(spare, maxLayerBytes/64)
		spare -= min(len(unit.Shown().Source), spare)
	}
	return layers(locator{}, units, func(unit *effect.Unit) int { return allowed[unit] })
}

// CutLayers bounds a report's layers to the start of the first and last, and of those that findings point into.
func CutLayers(all []report.Layer, findings []report.Finding) []report.Layer {
	cited, kept := citedLayers(findings), []report.Layer{}
	for i, layer := range all {
		bytes := maxLayerBytes
		if i >= maxLayers/2 && i < len(all)-maxLayers/2 {
			if !cited[layer.ID] {
				continue
			}
			bytes /= 64
		}
		if len(layer.Text) > bytes {
			layer.Text, layer.Truncated = shorten(layer.Text, bytes), true
		}
		kept = append(kept, layer)
	}
	return kept
}

func citedLayers(findings []report.Finding) map[int]bool {
	cited := map[int]bool{}
	for _, f := range findings {
		for _, step := range f.Trace {
			cited[step.Layer] = true
		}
	}
	return cited
}
