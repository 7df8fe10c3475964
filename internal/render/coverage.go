package render

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/customs/customs/report"
)

// coverage says in one line what was read, and what was not.
func (p *page) coverage(all []report.Coverage) {
	var halves []string
	for _, read := range []bool{true, false} {
		var languages []string
		files, bytes := 0, int64(0)
		for _, c := range all {
			if c.Read == read {
				languages, files, bytes = append(languages, c.Language), files+c.Files, bytes+c.Bytes
			}
		}
		const mostNamed = 3
		if len(languages) > mostNamed {
			languages = append(languages[:mostNamed], "…")
		}
		if label := "read"; files > 0 {
			if !read {
				label = "not read"
			}
			halves = append(halves, fmt.Sprintf("%s: %s, %s (%s)", label, Count(files, "file"), humanize.Bytes(uint64(bytes)), strings.Join(languages, ", ")))
		}
	}
	if len(halves) > 0 {
		p.line(p.paint(faint, "  "+Escape(strings.Join(halves, "; "))))
	}
}
