package eval

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/internal/render"
)

// WriteText writes the result for people, with the totals last, where they stay on screen.
func (result *Result) WriteText(out io.Writer, style render.Style) error {
	var text strings.Builder
	section := func(title string, cells [][]string) {
		if len(cells) > 0 {
			text.WriteString(style.Heading(title) + "\n" + align(cells) + "\n")
		}
	}
	cases := func(title string, list []Case) {
		section(fmt.Sprintf("%s in the tuning set (%d)", title, len(list)), caseCells(list))
	}
	cases("Misses", result.Misses)
	cases("Malicious but only suspicious", result.Understated)
	cases("False alarms", result.FalseAlarms)
	cases("Incomplete", result.Incomplete)
	section("Tuning set", rowCells(result.Tuning))
	section("Held out (a third, by hash of path; never named)", rowCells(result.HeldOut))
	section("All", rowCells(result.All))
	if c := result.Model; c != nil {
		section(c.title(), c.cells())
		text.WriteString(c.sentences())
	}
	text.WriteString("Flagged is suspicious or malicious. Brackets hold 95% Wilson intervals.\n")
	text.WriteString(result.Speed.sentence() + "\n")
	_, err := io.WriteString(out, text.String())
	return err
}

func caseCells(cases []Case) [][]string {
	var cells [][]string
	for _, c := range cases {
		cells = append(cells, []string{string(c.Verdict), render.Escape(cmp.Or(c.Rule, "-")), string(c.Gap), render.Escape(c.Path)})
	}
	return cells
}

func rowCells(rows []Row) [][]string {
	if len(rows) == 0 {
		return nil
	}
	cells := [][]string{{"", "packages", "flagged", "malicious", "incomplete"}}
	for _, row := range rows {
		name := "  " + render.Escape(row.Group)
		switch {
		case row.Group != "":
		case row.Label == Malicious:
			name = string(row.Ecosystem) + " recall"
		default:
			name = string(row.Ecosystem) + " false alarms"
		}
		cells = append(cells, []string{name, fmt.Sprintf("%8d", row.Packages), row.Flagged.cell(), row.Malicious.cell(), row.Incomplete.cell()})
	}
	return cells
}

func (r Rate) cell() string {
	return fmt.Sprintf("%4d %5.1f%% [%.1f, %.1f]", r.Count, 100*r.Share, 100*r.Low, 100*r.High)
}

// align pads cells into columns, and leaves out a column that is empty throughout.
func align(rows [][]string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			if widths[i] > 0 {
				line += fmt.Sprintf("  %-*s", widths[i], cell)
			}
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return text.String()
}

func (s *Speed) sentence() string {
	text := fmt.Sprintf("%s, %.1f MB unpacked: %.1f s (%.1f MB/s)",
		render.Count(s.Packages, "package"), float64(s.UnpackedBytes)/1e6, s.WallSeconds, s.MBPerSecond)
	if s.CPUSeconds > 0 {
		text += fmt.Sprintf(", %.1f s of CPU (%.1f MB/s a core)", s.CPUSeconds, s.MBPerCPUSecond)
	}
	if s.PeakMemoryBytes > 0 {
		text += fmt.Sprintf(", peak memory %d MiB", s.PeakMemoryBytes>>20)
	}
	return text + "."
}
