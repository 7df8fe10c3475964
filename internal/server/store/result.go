package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/customs/customs/internal/engine/evidence"
	"github.com/customs/customs/report"
)

// A Stage is one of the two that give a round a result.
type Stage string

// The stages.
const (
	Analysis Stage = "analysis"
	Review   Stage = "review"
)

// A Result is what a worker made of one round of a scan.
type Result struct {
	ScanJob
	Stage Stage
	// Report is nil to let the former one stand.
	Report *report.Report
	// Knowledge identifies the engine, rules and advisories behind the report.
	Knowledge string
	// Payload is that of the report's files, or empty.
	Payload string
}

// Awaits reports whether a round still lacks the result of a stage.
func (s Scan) Awaits(round int, stage Stage) bool {
	if stage == Review {
		return s.Round == round && s.Review == Queued
	}
	return s.Round == round && s.State == Queued
}

// Finish records a result and queues what follows from it. A job can run twice,
// so it does nothing, and returns false, if the round has that result already.
func (s *Store) Finish(ctx context.Context, result Result) (recorded bool, err error) {
	err = s.write(ctx, func(t *transaction) error {
		scan, found := t.lock(result.Scan)
		if recorded = found && scan.Awaits(result.Round, result.Stage); !recorded {
			return nil
		}
		return t.finish(scan, result)
	})
	return recorded, err
}

func (t *transaction) finish(scan Scan, result Result) error {
	r, review := result.Report, State("")
	switch {
	case result.Stage == Review:
		review = Done
	case r == nil && scan.Review != Queued:
		review = scan.Review
	case t.store.options.Review && (r == nil || slices.ContainsFunc(r.Findings, isInCode)):
		review = Queued
		t.enqueue(ReviewJob{scan.ID, scan.Round}, on(ReviewQueue))
	}
	if r == nil {
		t.exec(`UPDATE scans SET state = 'done', review = $2 WHERE id = $1`, scan.ID, review)
		return nil
	}
	isWorse := scan.worst == "" || !scan.worst.AtLeast(r.Verdict)
	reopens := scan.Status == Allowed && r.Verdict != report.Clean && (isWorse || t.addsTo(scan, r)) ||
		scan.Status == Dismissed && (len(r.Artifacts) > 0 || r.Verdict != report.Incomplete)
	if isWorse {
		scan.worst = r.Verdict
	}
	if scan.Source == FromUpload {
		scan.Package = normalised(r.Package)
	}
	t.exec(`UPDATE scans SET state = 'done', review = $2, verdict = $3, worst_verdict = $4, thousandths = $5, summary = $6, payload = $7,
		search = $8, knowledge = $9, judged_at = $10, ecosystem = $11, name = $12, version = $13, complete = $14,
		sole_file = coalesce($15, sole_file), hosts = $16, indexed = TRUE, status = `+statusFor("$3")+` WHERE id = $1`,
		scan.ID, review, r.Verdict, scan.worst, int(math.Round(r.Scores.Malware*1000)), storable(r.Summary, 1000), result.Payload,
		searchText(scan, r), result.Knowledge, now(), scan.Package.Ecosystem, scan.Package.Name, scan.Package.Version, r.Complete, soleFile(r), hostsIn(r))
	t.exec(`INSERT INTO results (scan_id, round, stage, verdict, judged_at) VALUES ($1, $2, $3, $4, $5)`, scan.ID, scan.Round, result.Stage, r.Verdict, now())
	var newFiles int64
	for _, a := range r.Artifacts {
		newFiles += t.exec(`INSERT INTO artifacts (scan_id, sha256, name) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, scan.ID, a.SHA256, storable(a.Name, maxName))
	}
	if newFiles > 0 || r.Verdict != scan.Verdict {
		t.exec(`UPDATE scans SET changes = changes + 1 WHERE id = $1`, scan.ID)
	}
	if reopens {
		reason := fmt.Sprintf("It was judged again, and holds something that was not there when it was %s.", scan.Status)
		t.decide(Decision{Action: Reopen, By: "customs", Reason: reason}, scan.ID)
	}
	if r.Verdict != report.Clean && len(r.Artifacts) > 0 && scan.Source != FromUpload {
		t.keepLater(scan)
	}
	if r.Verdict.AtLeast(report.Suspicious) && (isWorse || reopens) && t.store.options.Announce {
		t.enqueue(AnnounceJob{Scan: scan.ID, Verdict: r.Verdict, Former: scan.Verdict}, on(WebhookQueue))
	}
	t.revises = t.revises || scan.Verdict != ""
	return t.saveReport(scan, r)
}

// saveReport keeps whole layers apart, so that the report stays as small as customs scan prints it.
func (t *transaction) saveReport(scan Scan, r *report.Report) error {
	cut := *r
	cut.Layers = evidence.CutLayers(r.Layers, r.Findings)
	encoded, err := json.Marshal(cut)
	if err != nil {
		return err
	}
	t.exec(`INSERT INTO reports (scan_id, json) VALUES ($1, $2) ON CONFLICT (scan_id) DO UPDATE SET json = excluded.json`, scan.ID, encoded)
	if scan.Verdict != "" {
		t.exec(`DELETE FROM layers WHERE scan_id = $1`, scan.ID)
	}
	sameText := func(a, b report.Layer) bool { return a.Text == b.Text }
	if r.Verdict == report.Clean && len(r.Findings) == 0 || slices.EqualFunc(r.Layers, cut.Layers, sameText) {
		return nil
	}
	if encoded, err = json.Marshal(r.Layers); err == nil {
		t.exec(`INSERT INTO layers (scan_id, json) VALUES ($1, $2)`, scan.ID, encoded)
	}
	return err
}

// SetPayload gives a scan its payload, unless it has changed since it was read.
func (s *Store) SetPayload(ctx context.Context, scan Scan, payload string) error {
	_, err := s.writer.ExecContext(ctx, `UPDATE scans SET payload = $3 WHERE id = $1 AND judged_at = $2`, scan.ID, scan.JudgedAt.UnixMilli(), payload)
	return err
}

// soleFile identifies the file that a verdict is about: empty if it is about
// several, and null if none was read, as when an advisory alone decides.
func soleFile(r *report.Report) sql.NullString {
	if len(r.Artifacts) != 1 {
		return sql.NullString{Valid: len(r.Artifacts) > 0}
	}
	return sql.NullString{String: File{Name: r.Artifacts[0].Name, SHA256: r.Artifacts[0].SHA256}.identity(), Valid: true}
}

func (t *transaction) keepLater(scan Scan) { t.enqueue(KeepJob{scan.ID}, on(ErrandQueue)) }

func isInCode(f report.Finding) bool  { return f.Rule != report.AdvisoryRule }
func isWeighty(f report.Finding) bool { return f.Scores.Malware >= report.SuspiciousFrom }

// addsTo reports whether r has a file or a weighty finding that the scan's present report lacks.
func (t *transaction) addsTo(scan Scan, r *report.Report) bool {
	former := t.report(scan)
	return slices.ContainsFunc(r.Artifacts, func(a report.Artifact) bool {
		return !slices.ContainsFunc(former.Artifacts, func(old report.Artifact) bool { return old.SHA256 == a.SHA256 })
	}) || slices.ContainsFunc(r.Findings, func(f report.Finding) bool {
		return isWeighty(f) && !slices.ContainsFunc(former.Findings, func(old report.Finding) bool { return old.Fingerprint == f.Fingerprint })
	})
}
