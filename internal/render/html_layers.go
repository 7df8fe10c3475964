package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/report"
)

type (
	layerView struct {
		Anchor, Title string
		// Place is where it is run, and Link that place's anchor if it is in another layer.
		Place, Link, Decoders string
		Lines                 []lineView
		Open, Truncated       bool
	}
	lineView struct {
		// Anchor is set if a trace or an inner layer points at the line.
		Anchor, Text string
	}
)

// InnermostFirst returns layers with the most deeply nested first, as those hold what the others hide.
func InnermostFirst(layers []report.Layer) []report.Layer {
	depths := map[int]int{}
	for _, layer := range layers { // each comes after the one that runs it
		depths[layer.ID] = depths[layer.Layer] + 1
	}
	return slices.SortedStableFunc(slices.Values(layers), func(a, b report.Layer) int {
		return cmp.Or(depths[b.ID]-depths[a.ID], b.ID-a.ID)
	})
}

// layerLinks returns the anchors of the lines of a report's layers. Files are not in the page, and have none.
func layerLinks(r *report.Report, prefix string) Linker {
	return func(at report.Location) string {
		if at.Layer == 0 || !slices.ContainsFunc(r.Layers, func(layer report.Layer) bool { return layer.ID == at.Layer }) {
			return ""
		}
		return fmt.Sprintf("#%s-layer-%d-line-%d", prefix, at.Layer, max(at.Line, 1))
	}
}

func (p *page) layerViews(r *report.Report, prefix string) (views []layerView) {
	link, cited := layerLinks(r, prefix), map[[2]int]bool{}
	for _, f := range r.Findings {
		for _, step := range f.Trace {
			cited[[2]int{step.Layer, max(step.Line, 1)}] = true
		}
	}
	for _, layer := range r.Layers {
		cited[[2]int{layer.Layer, max(layer.Line, 1)}] = true
	}
	for i, layer := range InnermostFirst(r.Layers) {
		view := layerView{
			Anchor: fmt.Sprintf("%s-layer-%d", prefix, layer.ID), Title: fmt.Sprint("Layer ", layer.ID), Open: i == 0, Truncated: layer.Truncated,
			Place: p.safe(place(layer.Location)), Link: link(layer.Location), Decoders: p.safe(strings.Join(layer.Decoders, " → ")),
		}
		ending := "\n"
		if !strings.Contains(layer.Text, ending) {
			ending = "\r"
		}
		for n, text := range strings.Split(layer.Text, ending) {
			line := lineView{Text: p.escapeLong(strings.TrimRight(text, "\r"))}
			if cited[[2]int{layer.ID, n + 1}] {
				line.Anchor = fmt.Sprintf("%s-line-%d", view.Anchor, n+1)
			}
			view.Lines = append(view.Lines, line)
		}
		views = append(views, view)
	}
	return views
}

// escapeLong takes a line in pieces, as escaping needs many times a text's size in memory.
func (p *page) escapeLong(line string) string {
	const piece = 1 << 20
	var escaped strings.Builder
	for line != "" {
		end := min(len(line), piece)
		for ; end < min(len(line), piece+utf8.UTFMax) && !utf8.RuneStart(line[end]); end++ {
		}
		escaped.WriteString(p.Escape(line[:end]))
		line = line[end:]
	}
	return escaped.String()
}
