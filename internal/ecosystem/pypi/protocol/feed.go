package protocol

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/pypi/naming"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// Feed follows the RSS feed of updates. The index refuses new files for a release that is older than 14 days.
var Feed = &ecosystem.Feed{Read: readUpdates, OpenFor: 14 * 24 * time.Hour}

// readUpdates reads the RSS feed, which holds only the latest releases and has
// no paging. So the position is the list of those that it held last time.
func readUpdates(ctx context.Context, poll ecosystem.Poll) (ecosystem.Page, error) {
	body, err := ecosystem.FetchFeed(ctx, poll.Registry, report.PyPI, poll.Address, "application/rss+xml, text/xml")
	if err != nil {
		return ecosystem.Page{}, err
	}
	var document struct {
		XMLName xml.Name `xml:"rss"`
		Titles  []string `xml:"channel>item>title"`
	}
	if err := xml.Unmarshal(bytes.Map(allowedInXML, body), &document); err != nil {
		return ecosystem.Page{}, fmt.Errorf("%s did not answer with RSS (%w): its path usually ends in updates.xml", registry.Redact(poll.Address), err)
	}
	known := strings.Split(poll.Position, "\n")
	p := ecosystem.Page{Position: poll.Position}
	var held []string
	for _, title := range slices.Backward(document.Titles) {
		words := strings.Fields(title)
		if len(words) != 2 || !naming.ValidName(words[0]) || !naming.IsExact(words[1]) {
			poll.Log.Warn("the feed names something that is no release", "title", title)
			continue
		}
		title = strings.Join(words, " ")
		if held = append(held, title); !slices.Contains(known, title) {
			p.Releases = append(p.Releases, ecosystem.NewRelease{Package: report.Package{Ecosystem: report.PyPI, Name: words[0], Version: words[1]}})
		}
	}
	if len(held) > 0 {
		p.Position, p.Lost = strings.Join(held, "\n"), poll.Position != "" && len(p.Releases) == len(held)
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
