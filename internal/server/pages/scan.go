package pages

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

const maxFindings = 25

type dossier struct {
	store.Scan
	// Report is nil until the scan has one.
	Report       *report.Report
	Findings     []report.Finding
	MoreFindings int
	Excerpts     []excerpt
	Diff         []diffLine
	// Twins are the other open scans with the same payload.
	Twins      []store.Scan
	Deliveries []store.Delivery
	Events     []event
	Decision   store.Decision
	Formats    []string
}

// An event is a line of a scan's history.
type event struct {
	At           time.Time
	What, Detail string
}

func (s *site) scan(w http.ResponseWriter, r *http.Request) error {
	ctx, d := r.Context(), dossier{Formats: render.Names()}
	id, err := idOf(r)
	if err != nil {
		return err
	}
	if d.Scan, err = s.store.Scan(ctx, id); err != nil {
		return err
	}
	history, err := s.store.History(ctx, id)
	if err != nil {
		return err
	}
	d.Deliveries, d.Events = history.Deliveries, eventsOf(d.Scan, history)
	if i := slices.IndexFunc(history.Decisions, func(made store.Decision) bool { return made.ID == d.DecisionID }); i >= 0 {
		d.Decision = history.Decisions[i]
	}
	if d.Verdict != "" {
		if d.Report, err = s.store.Report(ctx, id); err != nil {
			return err
		}
		d.Findings = d.Report.Findings[:min(len(d.Report.Findings), maxFindings)]
		d.MoreFindings, d.Diff = len(d.Report.Findings)-len(d.Findings), diffOf(d.Report.Change)
	}
	if len(d.Findings) > 0 {
		archive, err := s.store.Archive(ctx, id)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		d.Excerpts = excerptsOf(ctx, archive, d.Report, d.Findings)
	}
	if d.Payload != "" {
		if d.Twins, _, err = s.store.List(ctx, store.Filter{Status: store.Waiting, Payload: d.Payload}, store.Page{Limit: store.MaxDecided - 1}); err != nil {
			return err
		}
		d.Twins = slices.DeleteFunc(d.Twins, func(twin store.Scan) bool { return twin.ID == id })
	}
	return s.show(w, r, http.StatusOK, view{Name: "scan", Title: d.Title(), Section: string(d.Status), Data: d, Live: d.State == store.Queued})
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
		events = append(events, event{d.At, pastTense[d.Action] + " by " + d.By, d.Reason})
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
