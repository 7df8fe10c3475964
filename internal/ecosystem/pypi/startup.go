package pypi

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/report"
)

const (
	newlines = "\r\n"
	// lineBreaks are those of str.splitlines, which newer versions of site use.
	lineBreaks = newlines + "\v\f\x1c\x1d\x1e\u0085\u2028\u2029"
)

// enterStartupFile adds the lines of a .pth or .start file that run code.
func (s *survey) enterStartupFile(m artifact.Member, installed bool) {
	// Model weights share the extension .pth.
	if m.File.Content != artifact.Text && !installed {
		return
	}
	text, err := m.File.Text()
	if err != nil {
		s.layout.Gaps = append(s.layout.Gaps, ecosystem.UnreadGap(m.File, err, installed))
		return
	}
	template := program.Entry{
		Phase: report.Startup, File: m.File.Path, Language: ir.Python,
		Trigger: "Python runs this line of " + m.Name + " every time it starts",
	}
	if !installed {
		template.Phase, template.Trigger = report.Unreached, "Python would run this line if "+m.Name+" were in site-packages"
	}
	for _, breaks := range []string{newlines, lineBreaks} {
		for span, line := range lines(text, breaks) {
			entry := template
			entry.Span = span
			if artifact.Extension(m.Name) == ".start" {
				entry.Module, entry.Function = splitReference(line)
			} else if strings.HasPrefix(line, "import ") || strings.HasPrefix(line, "import\t") {
				entry.Code = line
			}
			if entry.Code != "" || entry.Module != "" {
				s.enter(entry)
			}
		}
	}
}

// lines yields each line of text after its BOM, without the break.
func lines(text, breaks string) iter.Seq2[ir.Span, string] {
	return func(yield func(ir.Span, string) bool) {
		for start := len(text) - len(strings.TrimPrefix(text, bom)); start < len(text); {
			end := len(text)
			if i := strings.IndexAny(text[start:], breaks); i >= 0 {
				end = start + i
			}
			if !yield(ir.Span{Start: uint32(start), End: uint32(end)}, text[start:end]) {
				return
			}
			_, width := utf8.DecodeRuneInString(text[end:])
			start = end + width
		}
	}
}
