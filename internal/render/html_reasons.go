package render

import (
	"fmt"
	"html/template"
	"strings"

	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/report"
)

type (
	reasonsView struct {
		Rows []reasonView
		Sum  string
	}
	reasonView struct{ Weight, Text, ID string }
)

// ReasonsHTML draws what raised and lowered the score of r, as a sum. The report must have reasons.
func ReasonsHTML(r *report.Report) (template.HTML, error) {
	var text strings.Builder
	err := templates().ExecuteTemplate(&text, "reasons", (&page{Defanger: escape.NewDefanger(addresses(r))}).reasonsView(r.Reasons))
	return template.HTML(text.String()), err
}

// reasonsView returns nil if there are none.
func (p *page) reasonsView(reasons []report.Reason) *reasonsView {
	if len(reasons) == 0 {
		return nil
	}
	view, sum := &reasonsView{}, 0.0
	for _, reason := range reasons {
		view.Rows, sum = append(view.Rows, reasonView{fmt.Sprintf("%+.2f", reason.Weight), p.safe(reason.Text), Escape(reason.ID)}), sum+reason.Weight
	}
	view.Sum = fmt.Sprintf("%+.2f", sum)
	return view
}
