// Package eval measures recall, false alarms and speed on labelled packages.
//
// A third of the packages are held out: they count in the totals but are never
// named, so tuning on the named ones can be checked against them.
package eval

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/customs/customs/report"
)

// A Result is the outcome of a run.
type Result struct {
	Schema int           `json:"schema"`
	Engine report.Engine `json:"engine"`
	// Tuning, HeldOut and All are sorted by ecosystem, label and group.
	Tuning  []Row `json:"tuning"`
	HeldOut []Row `json:"held_out"`
	All     []Row `json:"all"`
	// The cases come from the tuning set only, in the order of the labels.
	// Misses are malicious and not flagged; Understated are malicious and only suspicious.
	Misses      []Case `json:"misses"`
	Understated []Case `json:"understated"`
	FalseAlarms []Case `json:"false_alarms"`
	Incomplete  []Case `json:"incomplete"`
	Speed       Speed  `json:"speed"`
	// Model is left out if none was used. The figures above are with it.
	Model *Comparison `json:"model,omitempty"`
}

// A Row counts the verdicts on the packages of one label. Its first two rates
// are recall if that is Malicious, and false alarms if it is Benign.
type Row struct {
	Ecosystem report.Ecosystem `json:"ecosystem"`
	Label     Label            `json:"label"`
	// Group is empty in the row that covers all groups.
	Group    string `json:"group"`
	Packages int    `json:"packages"`
	// Flagged counts suspicious and malicious verdicts.
	Flagged   Rate `json:"flagged"`
	Malicious Rate `json:"malicious"`
	// Incomplete counts reports that are not complete, whatever their verdict.
	Incomplete Rate `json:"incomplete"`
}

// A Rate is a share from 0 to 1, with its 95% Wilson score interval.
type Rate struct {
	Count int     `json:"count"`
	Share float64 `json:"share"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// A Case is a package worth looking into.
type Case struct {
	Path      string           `json:"path"`
	Ecosystem report.Ecosystem `json:"ecosystem"`
	Group     string           `json:"group"`
	Verdict   report.Verdict   `json:"verdict"`
	Malware   float64          `json:"malware"`
	// Rule is that of the worst finding, and Gap the cause of the first blocking gap, if any.
	Rule string       `json:"rule"`
	Gap  report.Cause `json:"gap"`
}

// Speed is what a run cost. A megabyte is 1,000,000 unpacked bytes, and what
// the operating system does not tell is 0.
type Speed struct {
	Packages        int     `json:"packages"`
	UnpackedBytes   int64   `json:"unpacked_bytes"`
	WallSeconds     float64 `json:"wall_seconds"`
	CPUSeconds      float64 `json:"cpu_seconds"`
	MBPerSecond     float64 `json:"mb_per_second"`
	MBPerCPUSecond  float64 `json:"mb_per_cpu_second"`
	PeakMemoryBytes int64   `json:"peak_memory_bytes"`
}

// Measure scores reports, one for each sample in order, and times their making.
func Measure(samples []Sample, reports iter.Seq[*report.Report]) *Result {
	result := &Result{Schema: report.Schema, Misses: []Case{}, Understated: []Case{}, FalseAlarms: []Case{}, Incomplete: []Case{}}
	tuning, heldOut, all := tally{}, tally{}, tally{}
	speed := &result.Speed
	started := time.Now()
	cpuBefore, _ := usage()
	for r := range reports {
		sample := samples[speed.Packages]
		speed.Packages++
		for _, artifact := range r.Artifacts {
			speed.UnpackedBytes += artifact.UnpackedBytes
		}
		result.Engine = r.Engine
		all.add(sample, r)
		result.compare(sample, r)
		if sample.HeldOut() {
			heldOut.add(sample, r)
		} else {
			tuning.add(sample, r)
			result.name(sample, r)
		}
	}
	cpu, peak := usage()
	speed.WallSeconds, speed.CPUSeconds, speed.PeakMemoryBytes = time.Since(started).Seconds(), (cpu - cpuBefore).Seconds(), peak
	speed.MBPerSecond, speed.MBPerCPUSecond = speed.per(speed.WallSeconds), speed.per(speed.CPUSeconds)
	result.Tuning, result.HeldOut, result.All = tuning.rows(), heldOut.rows(), all.rows()
	result.Model.finish()
	return result
}

func (s *Speed) per(seconds float64) float64 {
	if seconds <= 0 {
		return 0
	}
	return float64(s.UnpackedBytes) / 1e6 / seconds
}

func (result *Result) name(sample Sample, r *report.Report) {
	c := Case{Path: sample.Path, Ecosystem: sample.Ecosystem, Group: sample.Group, Verdict: r.Verdict, Malware: r.Scores.Malware}
	if len(r.Findings) > 0 {
		c.Rule = r.Findings[0].Rule
	}
	if i := slices.IndexFunc(r.Gaps, func(gap report.Gap) bool { return gap.Blocking }); i >= 0 {
		c.Gap = r.Gaps[i].Cause
	}
	switch flagged := r.Verdict.AtLeast(report.Suspicious); {
	case sample.Label == Benign && flagged:
		result.FalseAlarms = append(result.FalseAlarms, c)
	case sample.Label == Malicious && !flagged:
		result.Misses = append(result.Misses, c)
	case sample.Label == Malicious && r.Verdict == report.Suspicious:
		result.Understated = append(result.Understated, c)
	}
	if !r.Complete {
		result.Incomplete = append(result.Incomplete, c)
	}
}

// A tally maps a Row without counts to the same Row with them.
type tally map[Row]Row

func (t tally) add(sample Sample, r *report.Report) {
	for _, group := range slices.Compact([]string{"", sample.Group}) {
		key := Row{Ecosystem: sample.Ecosystem, Label: sample.Label, Group: group}
		row := cmp.Or(t[key], key)
		row.Packages++
		if r.Verdict.AtLeast(report.Suspicious) {
			row.Flagged.Count++
		}
		if r.Verdict == report.Malicious {
			row.Malicious.Count++
		}
		if !r.Complete {
			row.Incomplete.Count++
		}
		t[key] = row
	}
}

func (t tally) rows() []Row {
	rows := []Row{}
	for _, row := range t {
		for _, rate := range []*Rate{&row.Flagged, &row.Malicious, &row.Incomplete} {
			*rate = wilson(rate.Count, row.Packages)
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Ecosystem, b.Ecosystem), cmp.Compare(b.Label, a.Label), cmp.Compare(a.Group, b.Group))
	})
	return rows
}

// wilson gives an interval that stays honest for the small counts that false alarms have.
func wilson(count, total int) Rate {
	const z = 1.959964
	n := float64(total)
	share := float64(count) / n
	centre := share + z*z/(2*n)
	spread := z * math.Sqrt(share*(1-share)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	round := func(x float64) float64 { return math.Round(max(x, 0)*1e6) / 1e6 }
	return Rate{Count: count, Share: round(share), Low: round((centre - spread) / scale), High: round((centre + spread) / scale)}
}
