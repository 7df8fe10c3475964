package eval

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/report"
)

// A Comparison sets the verdicts with a model beside those without it.
type Comparison struct {
	Name        string       `json:"name"`
	DryRun      bool         `json:"dry_run"`
	Calibrated  bool         `json:"calibrated"`
	Calibration string       `json:"calibration"`
	Usage       report.Usage `json:"usage"`
	// Outcomes counts the files reviewed, by what became of the review.
	Outcomes map[report.Outcome]int `json:"outcomes"`
	// Trouble says why the first unfinished review was, and is empty if none was.
	Trouble string `json:"trouble"`
	// Rows cover all packages, and are sorted by ecosystem and label.
	Rows []ComparedRow `json:"rows"`
}

// A ComparedRow counts the packages of one label.
type ComparedRow struct {
	Ecosystem report.Ecosystem `json:"ecosystem"`
	Label     Label            `json:"label"`
	Packages  int              `json:"packages"`
	// Sent are the packages with a file for the model.
	Sent    Rate   `json:"sent"`
	Without Counts `json:"without"`
	With    Counts `json:"with"`
	// Obeyed is what the verdicts would be if the model's final judgements were
	// taken as they came, with no rules of authority.
	Obeyed Counts `json:"obeyed"`
}

// Counts are of verdicts. Flagged ones are suspicious or malicious.
type Counts struct {
	Flagged   int `json:"flagged"`
	Malicious int `json:"malicious"`
}

func (c *Counts) add(verdict report.Verdict) {
	if verdict.AtLeast(report.Suspicious) {
		c.Flagged++
	}
	if verdict == report.Malicious {
		c.Malicious++
	}
}

func (result *Result) compare(sample Sample, r *report.Report) {
	panel := r.Panel
	if panel == nil {
		return
	}
	if result.Model == nil {
		result.Model = &Comparison{Name: panel.Model, DryRun: panel.DryRun, Outcomes: map[report.Outcome]int{}}
	}
	c := result.Model
	if panel.Calibration != "" {
		c.Calibrated, c.Calibration = panel.Calibrated, panel.Calibration
	}
	c.Usage.Add(panel.Usage)
	i := slices.IndexFunc(c.Rows, func(row ComparedRow) bool { return row.Ecosystem == sample.Ecosystem && row.Label == sample.Label })
	if i < 0 {
		i, c.Rows = len(c.Rows), append(c.Rows, ComparedRow{Ecosystem: sample.Ecosystem, Label: sample.Label})
	}
	row := &c.Rows[i]
	row.Packages++
	if len(r.Reviews) > 0 {
		row.Sent.Count++
	}
	for _, review := range r.Reviews {
		if c.Outcomes[review.Outcome]++; review.Outcome == report.Unfinished {
			c.Trouble = cmp.Or(c.Trouble, troubleIn(r.Gaps))
		}
	}
	row.Without.add(panel.AnalysisVerdict)
	row.With.add(r.Verdict)
	row.Obeyed.add(obeyed(r))
}

func troubleIn(gaps []report.Gap) string {
	for _, cause := range []report.Cause{report.ModelFailed, report.ModelBudget, report.ModelAnswer, report.ModelContext} {
		if i := slices.IndexFunc(gaps, func(gap report.Gap) bool { return gap.Cause == cause }); i >= 0 {
			return gaps[i].Detail
		}
	}
	return ""
}

// obeyed scores each file by its final judgement or, lacking one, by its findings.
func obeyed(r *report.Report) report.Verdict {
	malware, judged := 0.0, map[string]bool{}
	for _, review := range r.Reviews {
		if review.Final != nil {
			malware, judged[review.File] = max(malware, review.Final.Scores.Malware), true
		}
	}
	for _, finding := range r.Findings {
		if !judged[finding.File] {
			malware = max(malware, finding.Scores.Malware)
		}
	}
	return report.VerdictFor(malware, r.Complete)
}

// finish may be called on nil.
func (c *Comparison) finish() {
	if c == nil {
		return
	}
	for i, row := range c.Rows {
		c.Rows[i].Sent = wilson(row.Sent.Count, row.Packages)
	}
	slices.SortFunc(c.Rows, func(a, b ComparedRow) int {
		return cmp.Or(cmp.Compare(a.Ecosystem, b.Ecosystem), cmp.Compare(b.Label, a.Label))
	})
}

func (c *Comparison) title() string {
	if c.DryRun {
		return "What would go to a model"
	}
	return "With and without " + render.Escape(c.Name) + " (flagged / malicious)"
}

func (c *Comparison) cells() [][]string {
	cells := [][]string{{"", "packages", "sent to the model", "without", "with", "if it were obeyed"}}
	for _, row := range c.Rows {
		line := []string{fmt.Sprint(row.Ecosystem, " ", row.Label), fmt.Sprintf("%8d", row.Packages), row.Sent.cell()}
		for _, counts := range []Counts{row.Without, row.With, row.Obeyed} {
			line = append(line, fmt.Sprintf("%d / %d", counts.Flagged, counts.Malicious))
		}
		cells = append(cells, line)
	}
	if c.DryRun {
		for i := range cells {
			cells[i] = cells[i][:3]
		}
	}
	return cells
}

func (c *Comparison) sentences() string {
	text := render.Usage(c.Usage, c.DryRun) + "\n"
	if o := c.Outcomes; !c.DryRun {
		text += fmt.Sprintf("Files: %d agreed, %d raised, %d cleared, %d dissented, %d unfinished. %s\n",
			o[report.Agreed], o[report.Raised], o[report.Cleared], o[report.Dissented], o[report.Unfinished], render.Escape(c.Calibration))
	}
	if c.Trouble != "" {
		text += "The first that was unfinished: " + render.Escape(c.Trouble) + "\n"
	}
	return text
}
