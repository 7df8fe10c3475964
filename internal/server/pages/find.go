package pages

import (
	"fmt"

	"github.com/customs/customs/internal/server/source"
	"github.com/customs/customs/report"
)

// A search is what was found in a package's layers, files and file names.
type search struct {
	Hits []hit
	// More says that the search stopped early, and Unread counts the files that could not be searched.
	More   bool
	Unread int
}

type hit struct {
	Place, Address string
	// Row is nil where a file's name matches.
	Row *source.Row
}

// search returns nil unless the page is a search's own, with no file or layer chosen.
func (b *browser) search() *search {
	const maxHits = 200
	if b.At.Query == "" || b.At.File != "" || b.At.Layer != 0 {
		return nil
	}
	query, found := source.NewQuery(b.At.Query), &search{}
	look := func(title string, in report.Location, d *source.Document) {
		for _, h := range query.Hits(d, maxHits+1-len(found.Hits), b.defanger) {
			in.Line, in.Column = h.At.Line, h.At.Column
			found.Hits = append(found.Hits, hit{fmt.Sprintf("%s:%d", title, in.Line), b.To(in), &h.Row})
		}
	}
	for _, layer := range b.Layers {
		if len(found.Hits) <= maxHits && query.In(layer.Text) {
			look(fmt.Sprint("layer ", layer.ID), report.Location{Layer: layer.ID}, b.layerDocument(layer))
		}
	}
	for i := 0; b.files != nil && i < len(b.files.Files) && len(found.Hits) <= maxHits; i++ {
		file := b.files.Files[i]
		in := report.Location{File: file.Path}
		if query.In(file.Path) {
			found.Hits = append(found.Hits, hit{Place: file.Path, Address: b.To(in)})
		}
		if text, err := source.Text(file); err != nil {
			found.Unread++
		} else if query.In(text) {
			look(file.Path, in, source.NewDocument(file.Path, text))
		}
	}
	found.Hits, found.More = found.Hits[:min(len(found.Hits), maxHits)], len(found.Hits) > maxHits
	return found
}
