package pages

import (
	"context"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

type dossier struct {
	store.Scan
	// Report is nil until the scan has one.
	Report *report.Report
	// Kept says that there is an archive to browse.
	Kept     bool
	Excerpts []excerpt
	Layers   []layerView
	Diff     []diffLine
	// Twins are the first of the open scans with this payload, which Group picks and GroupSize counts.
	Twins      []store.Scan
	Group      store.Filter
	GroupSize  int
	Deliveries []store.Delivery
	Blocks     []store.Block
	Events     []event
	Decision   store.Decision
	Formats    []string
	// From is as in a listing, and Next the address of the package that follows in it.
	From, Next string

	evidence
}

type layerView struct {
	report.Layer
	// Excerpt has no rows for the outer layers of a deep stack.
	Excerpt excerpt
}

// Link returns the address at which a location is shown, or nothing if its archive is not kept.
func (d dossier) Link(at report.Location) string {
	if _, kept := d.archiveOf(at); at.Layer == 0 && (!kept || at.File == "") {
		return ""
	}
	return sourceAddress(d.ID, at)
}

// Findings draws them all, each step linked to its line.
func (d dossier) Findings() (template.HTML, error) { return render.FindingsHTML(d.Report, d.Link) }

// Safe is "inert" that also knows the package's hosts.
func (d dossier) Safe(text string) string { return d.defanger.Escape(text) }

// Others counts the open scans with this payload, apart from this one.
func (d dossier) Others() int {
	if d.Status == store.Waiting {
		return max(d.GroupSize-1, 0)
	}
	return d.GroupSize
}

// An event is a line of a scan's history.
type event struct {
	At           time.Time
	What, Detail string
}

func (s *Site) scan(w http.ResponseWriter, r *http.Request) (err error) {
	ctx, d := r.Context(), dossier{Formats: render.Names(), From: r.URL.Query().Get("from")}
	if d.Scan, err = s.scanOf(r); err != nil {
		return err
	}
	d.Next = withParameter(fmt.Sprint("/next?after=", d.ID), "from", d.From)
	for _, add := range []func(context.Context, *dossier) error{s.addHistory, s.addEvidence, s.addTwins} {
		if err := add(ctx, &d); err != nil {
			return err
		}
	}
	return s.show(w, r, http.StatusOK, view{Name: "scan", Title: d.Title(), Section: string(d.Status), Data: d, Live: d.State == store.Queued})
}

func (s *Site) addHistory(ctx context.Context, d *dossier) error {
	history, err := s.store.History(ctx, d.ID)
	if err != nil {
		return err
	}
	d.Blocks, d.Events = history.Blocks, eventsOf(d.Scan, history)
	if i := slices.IndexFunc(history.Decisions, func(made store.Decision) bool { return made.ID == d.DecisionID }); i >= 0 {
		d.Decision = history.Decisions[i]
	}
	d.Deliveries, err = s.store.DeliveriesOfRelease(ctx, d.ID)
	return err
}

func (s *Site) addEvidence(ctx context.Context, d *dossier) (err error) {
	const drawnLayers = 10
	if d.Verdict == "" {
		return nil
	}
	if d.evidence, err = s.evidenceOf(ctx, d.Scan); err != nil {
		return err
	}
	_, d.Kept = d.archiveOf(report.Location{})
	d.Report, d.Diff = d.report, diffOf(d.report.Change)
	for i, layer := range render.InnermostFirst(d.Report.Layers) {
		text := report.Location{Layer: layer.ID, Artifact: layer.Artifact}
		shown := layerView{layer, excerpt{Address: sourceAddress(d.ID, text)}}
		if i < drawnLayers {
			shown.Excerpt = d.excerpt(d.layerDocument(layer), text)
		}
		d.Layers = append(d.Layers, shown)
	}
	d.Excerpts, err = s.fileExcerpts(ctx, d.evidence)
	return err
}

func (s *Site) addTwins(ctx context.Context, d *dossier) error {
	const named = 8
	if d.Payload == "" {
		return nil
	}
	d.Group = store.Filter{Status: store.Waiting, Payload: d.Payload}
	count, err := s.store.Count(ctx, d.Group)
	if d.GroupSize = count.N; err == nil {
		d.Twins, _, err = s.store.List(ctx, d.Group, store.Page{Limit: named})
	}
	return err
}

func eventsOf(scan store.Scan, history store.History) []event {
	how := map[store.Source]string{store.FromAPI: "Submitted by ", store.FromUpload: "Uploaded by ", store.FromGate: "Asked for at the gate by ", store.FromFeed: "Seen by the "}
	events := []event{{At: scan.SubmittedAt, What: how[scan.Source] + scan.SubmittedBy}}
	for i, result := range history.Results {
		if i == 0 || result.Stage == store.Review || result.Verdict != history.Results[i-1].Verdict {
			events = append(events, event{At: result.At, What: fmt.Sprintf("Judged %s by %s", result.Verdict, result.Stage)})
		}
	}
	for _, d := range history.Decisions {
		events = append(events, event{d.At, wordings[d.Action].Done + " by " + d.By, d.Reason})
		if d.UndoneBy != "" {
			events = append(events, event{At: d.UndoneAt, What: "Decision undone by " + d.UndoneBy})
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return a.At.Compare(b.At) })
	slices.Reverse(events)
	return events
}

// A diffLine is one thing that only one of two versions has.
type diffLine struct {
	Added      bool
	Kind, Text string
}

func diffOf(change *report.Change) (lines []diffLine) {
	if change == nil {
		return nil
	}
	for i, b := range []report.Behaviour{change.Added, change.Removed} {
		add := func(kind, text string) { lines = append(lines, diffLine{i == 0, kind, text}) }
		for _, f := range b.Findings {
			add("finding", f.Rule+": "+f.Message)
		}
		for _, e := range b.EntryPoints {
			add("entry point", strings.TrimSuffix(e.Trigger+": "+e.Code, ": "))
		}
		for _, d := range b.Dependencies {
			add("dependency", d.Name+" "+d.Spec)
		}
		for _, c := range b.Capabilities {
			add("capability", fmt.Sprintf("%s at %s, %s:%d", c.Name, c.Phase, c.File, c.Line))
		}
		for _, address := range b.Addresses {
			add("address", address)
		}
	}
	return lines
}
