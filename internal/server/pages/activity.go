package pages

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

// A span is a stretch of the past that the charts can show.
type span struct {
	Name    string
	periods int
	length  time.Duration
	layout  string
}

var spans = []span{{"hour", 60, time.Minute, "15:04"}, {"day", 48, 30 * time.Minute, "15:04"}, {"week", 56, 3 * time.Hour, "Mon 15:04"}, {"month", 30, 24 * time.Hour, "2 Jan"}}

type activity struct {
	Spans []span
	Span  span
	// Tiles are all that was judged, and then each verdict, worst first.
	Tiles  []tile
	Charts []chart
	Feeds  []store.Cursor
}

// A tile counts the scans that its filter picks.
type tile struct {
	Filter store.Filter
	Count  int
}

func (s *Site) activity(w http.ResponseWriter, r *http.Request) error {
	a := activity{Spans: spans, Span: spans[1]}
	if i := slices.IndexFunc(spans, func(s span) bool { return s.Name == r.URL.Query().Get("span") }); i >= 0 {
		a.Span = spans[i]
	}
	from := time.Now().UTC().Truncate(a.Span.length).Add(-time.Duration(a.Span.periods-1) * a.Span.length)
	tallies, err := s.store.Tallies(r.Context(), from, a.Span.length)
	if err != nil {
		return err
	}
	if a.Feeds, err = s.store.Cursors(r.Context()); err != nil {
		return err
	}
	verdicts := []report.Verdict{report.Malicious, report.Suspicious, report.Incomplete, report.Clean}
	for _, verdict := range append([]report.Verdict{""}, verdicts...) {
		total := tile{Filter: store.Filter{Verdict: verdict, Since: from}}
		for _, t := range tallies {
			if t.Verdict == verdict || verdict == "" {
				total.Count += t.Count
			}
		}
		a.Tiles = append(a.Tiles, total)
	}
	// Beside a registry's clean releases, the flagged ones would be too thin to see.
	a.Charts = []chart{a.Span.chart("Throughput", from, tallies, verdicts), a.Span.chart("Not clean", from, tallies, verdicts[:3])}
	return s.show(w, r, http.StatusOK, view{Name: "activity", Title: "Activity", Section: "activity", Data: a, Live: true})
}

// The plot's place in a chart's SVG.
const plotLeft, plotTop, plotWidth, plotHeight = 52.0, 10.0, 1040.0, 180.0

// A chart is stacked bars, one for each period.
type chart struct {
	Title, Period string
	Bars          []bar
	Levels, Times []label
}

type bar struct {
	X, Y, Width, Height float64
	Verdict             report.Verdict
	Hint                string
}

type label struct {
	At   float64
	Text string
}

func (s span) chart(title string, from time.Time, tallies []store.Tally, verdicts []report.Verdict) chart {
	c := chart{Title: title, Period: map[string]string{"hour": "minute", "day": "half hour", "week": "3 hours", "month": "day"}[s.Name]}
	timeOf := func(period int) string { return from.Add(time.Duration(period) * s.length).Format(s.layout) }
	// Another machine's clock may be ahead.
	tallies = slices.DeleteFunc(slices.Clone(tallies), func(t store.Tally) bool { return t.Period >= s.periods || !slices.Contains(verdicts, t.Verdict) })
	slices.SortFunc(tallies, func(a, b store.Tally) int {
		return slices.Index(verdicts, a.Verdict) - slices.Index(verdicts, b.Verdict)
	})
	heights := make([]int, s.periods)
	for _, t := range tallies {
		heights[t.Period] += t.Count
	}
	const levels = 4
	step := roundStep((slices.Max(heights) + levels - 1) / levels)
	unit, width := plotHeight/float64(step*levels), plotWidth/float64(s.periods)
	clear(heights)
	for _, t := range tallies {
		heights[t.Period] += t.Count
		c.Bars = append(c.Bars, bar{
			X: plotLeft + (float64(t.Period)+0.1)*width, Y: plotTop + plotHeight - float64(heights[t.Period])*unit, Width: 0.8 * width, Height: float64(t.Count) * unit,
			Verdict: t.Verdict, Hint: fmt.Sprintf("%s: %d %s", timeOf(t.Period), t.Count, t.Verdict),
		})
	}
	for level := range levels + 1 {
		c.Levels = append(c.Levels, label{plotTop + plotHeight - float64(level*step)*unit, fmt.Sprint(level * step)})
	}
	for period := s.periods - 1; period >= 0; period -= s.periods / 6 {
		c.Times = append(c.Times, label{plotLeft + (float64(period)+0.5)*width, timeOf(period)})
	}
	return c
}

// roundStep returns the least of 1, 2, 5, 10, 20… that is at least n.
func roundStep(n int) int {
	for power := 1; ; power *= 10 {
		for _, step := range []int{power, 2 * power, 5 * power} {
			if step >= n {
				return step
			}
		}
	}
}
