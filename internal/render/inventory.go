package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/customs/customs/report"
)

// maxNamed is how many packages a line of the inventory names.
const maxNamed = 40

// stock lists what is worth knowing about a project's packages, harmful or not.
var stock = []struct {
	label string
	has   func(*report.Report) bool
}{
	{"install scripts", func(r *report.Report) bool {
		return r.Profile != nil && slices.ContainsFunc(r.Profile.EntryPoints, func(e report.EntryPoint) bool { return e.Phase == report.Install })
	}},
	{"native code", func(r *report.Report) bool { return hasGap(r, report.NativeCode) }},
	{"a coarser pass", func(r *report.Report) bool { return hasGap(r, report.Budget) }},
}

func hasGap(r *report.Report, cause report.Cause) bool {
	return slices.ContainsFunc(r.Gaps, func(gap report.Gap) bool { return gap.Cause == cause })
}

// An inventory holds, for each label of stock, the targets that have it.
type inventory map[string][]string

func (v *inventory) add(r *report.Report) {
	for _, kind := range stock {
		if r.Project != nil && kind.has(r) {
			if *v == nil {
				*v = inventory{}
			}
			(*v)[kind.label] = append((*v)[kind.label], r.Target)
		}
	}
}

func (v inventory) facts() (facts []fact) {
	for _, kind := range stock {
		if targets := v[kind.label]; targets != nil {
			facts = append(facts, fact{fmt.Sprintf("%d with %s", len(targets), kind.label), someOf(targets, maxNamed)})
		}
	}
	return facts
}

// someOf returns the first n names, escaped, and counts the rest.
func someOf(names []string, n int) string {
	text := strings.Join(describeEach(first(names, n), func(name string) string { return (&page{}).safe(name) }), ", ")
	if len(names) > n {
		text += fmt.Sprintf(" and %d more", len(names)-n)
	}
	return text
}

func (p *page) inventory(v inventory) {
	if v != nil {
		p.line(p.Heading("Inventory"))
	}
	for _, f := range v.facts() {
		p.text.WriteString(p.Wrap("  ", f.Label+": "+f.Text))
	}
}

func (v inventory) markdown() string {
	if v == nil {
		return ""
	}
	var lines strings.Builder
	for _, f := range v.facts() {
		fmt.Fprintf(&lines, "- **%s** %s\n", f.Label, markdownText(fmt.Sprintf("%.2000s", f.Text)))
	}
	p := &page{}
	p.folded("Inventory", false, lines.String())
	return p.text.String()
}
