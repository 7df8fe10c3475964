package pages

import (
	"fmt"
	"html"
	"html/template"
	"strings"

	"github.com/customs/customs/internal/server/source"
)

// cellsHTML draws a row's number and its code, or the space for them. A page has
// tens of thousands of spans, which a template would take many times as long to draw.
func cellsHTML(row *source.Row) template.HTML {
	if row == nil {
		return `<td class="n"></td><td class="void"></td>`
	}
	number, notes := fmt.Sprint(row.Line), ""
	if row.Continues {
		number = "↪"
	}
	for _, note := range row.Notes {
		notes += `<p class="remark">▲ ` + html.EscapeString(note) + `</p>`
	}
	return template.HTML(fmt.Sprintf(`<td class="n" data-line="%d">%s</td><td><code>%s</code>%s</td>`, row.Line, number, spansHTML(row), notes))
}

func spansHTML(row *source.Row) template.HTML {
	var code strings.Builder
	code.WriteString(row.Indent)
	for _, span := range row.Spans {
		text := html.EscapeString(span.Text)
		if span.Class != "" {
			text = `<span class="t-` + span.Class + `">` + text + `</span>`
		}
		if span.Marked {
			text = "<mark>" + text + "</mark>"
		}
		code.WriteString(text)
	}
	return template.HTML(code.String())
}
