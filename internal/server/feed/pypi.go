package feed

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/customs/customs/internal/ecosystem/pypi/naming"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

// readUpdates reads the RSS feed, which holds only the latest releases and has
// no paging. So the position is the list of those that it held last time.
func (w *Watcher) readUpdates(ctx context.Context, from store.Cursor) (page, error) {
	body, err := fetch(ctx, w.Registry, report.PyPI, w.Address, "application/rss+xml, text/xml")
	if err != nil {
		return page{}, err
	}
	var document struct {
		XMLName xml.Name `xml:"rss"`
		Titles  []string `xml:"channel>item>title"`
	}
	if err := xml.Unmarshal(bytes.Map(allowedInXML, body), &document); err != nil {
		return page{}, fmt.Errorf("%s did not answer with RSS (%w): its path usually ends in updates.xml", registry.Redact(w.Address), err)
	}
	known := strings.Split(from.Position, "\n")
	p := page{position: from.Position}
	var held []string
	for _, title := range slices.Backward(document.Titles) {
		words := strings.Fields(title)
		if len(words) != 2 || !naming.ValidName(words[0]) || !naming.IsExact(words[1]) {
			w.Log.Warn("the feed names something that is no release", "title", title)
			continue
		}
		title = strings.Join(words, " ")
		if held = append(held, title); !slices.Contains(known, title) {
			p.releases = append(p.releases, store.Submission{Package: report.Package{Ecosystem: report.PyPI, Name: words[0], Version: words[1]}})
		}
	}
	if len(held) > 0 {
		p.position, p.lost = strings.Join(held, "\n"), from.Position != "" && len(p.releases) == len(held)
	}
	return p, nil
}

// allowedInXML drops what XML forbids, so that one author's summary cannot stop the watcher.
func allowedInXML(r rune) rune {
	if r < ' ' && r != '\n' && r != '\t' || r == 0xfffe || r == 0xffff {
		return -1
	}
	return r
}
