package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"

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
	encoded, err := json.Marshal(r)
	if err != nil {
		return err
	}
	isWorse := scan.worst == "" || !scan.worst.AtLeast(r.Verdict)
	reopens := scan.Status == Allowed && r.Verdict != report.Clean && (isWorse || t.addsTo(scan, r))
	if isWorse {
		scan.worst = r.Verdict
	}
	if scan.Source == FromUpload {
		scan.Package = normalised(r.Package)
	}
	t.exec(`UPDATE scans SET state = 'done', review = $2, verdict = $3, worst_verdict = $4, thousandths = $5, summary = $6, payload = $7,
		search = $8, knowledge = $9, judged_at = $10, ecosystem = $11, name = $12, version = $13, complete = $14,
		sole_file = coalesce($15, sole_file), status = `+statusFor("$3")+` WHERE id = $1`,
		scan.ID, review, r.Verdict, scan.worst, int(math.Round(r.Scores.Malware*1000)), storable(r.Summary, 1000), payloadOf(r),
		searchText(scan, r), result.Knowledge, now(), scan.Package.Ecosystem, scan.Package.Name, scan.Package.Version, r.Complete, soleFile(r))
	t.exec(`INSERT INTO reports (scan_id, json) VALUES ($1, $2) ON CONFLICT (scan_id) DO UPDATE SET json = excluded.json`, scan.ID, encoded)
	t.exec(`INSERT INTO results (scan_id, round, stage, verdict, judged_at) VALUES ($1, $2, $3, $4, $5)`, scan.ID, scan.Round, result.Stage, r.Verdict, now())
	for _, a := range r.Artifacts {
		t.exec(`INSERT INTO artifacts (scan_id, sha256, name) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, scan.ID, a.SHA256, storable(a.Name, maxName))
	}
	if reopens {
		t.decide(Decision{Action: Reopen, By: "customs", Reason: "It was judged again, and holds something that was not there when it was allowed."}, scan.ID)
	}
	if r.Verdict.AtLeast(report.Suspicious) && (isWorse || reopens) {
		t.keepLater(scan)
		if t.store.options.Announce {
			t.enqueue(AnnounceJob{Scan: scan.ID, Verdict: r.Verdict, Former: scan.Verdict}, on(WebhookQueue))
		}
	}
	t.revises = t.revises || scan.Verdict != ""
	return nil
}

// soleFile identifies the file that a verdict is about: empty if it is about
// several, and null if none was read, as when an advisory alone decides.
func soleFile(r *report.Report) sql.NullString {
	if len(r.Artifacts) != 1 {
		return sql.NullString{Valid: len(r.Artifacts) > 0}
	}
	return sql.NullString{String: File{Name: r.Artifacts[0].Name, SHA256: r.Artifacts[0].SHA256}.identity(), Valid: true}
}

func (t *transaction) keepLater(scan Scan) {
	if scan.Source != FromUpload {
		t.enqueue(KeepJob{scan.ID}, on(ErrandQueue))
	}
}

func isInCode(f report.Finding) bool  { return f.Rule != report.AdvisoryRule }
func isWeighty(f report.Finding) bool { return f.Scores.Malware >= report.SuspiciousFrom }

// addsTo reports whether r has a file or a weighty finding that the scan's present report lacks.
func (t *transaction) addsTo(scan Scan, r *report.Report) bool {
	if t.err != nil {
		return false
	}
	var former *report.Report
	if former, t.err = readReport(t.ctx, t.tx, `SELECT json FROM reports WHERE scan_id = $1`, scan.ID); t.err != nil {
		return false
	}
	return slices.ContainsFunc(r.Artifacts, func(a report.Artifact) bool {
		return !slices.ContainsFunc(former.Artifacts, func(old report.Artifact) bool { return old.SHA256 == a.SHA256 })
	}) || slices.ContainsFunc(r.Findings, func(f report.Finding) bool {
		return isWeighty(f) && !slices.ContainsFunc(former.Findings, func(old report.Finding) bool { return old.Fingerprint == f.Fingerprint })
	})
}

// payloadOf digests what a flagged package does and with which code, leaving
// out its name, version and paths, as those differ within one campaign.
func payloadOf(r *report.Report) string {
	var parts []string
	for _, f := range r.Findings {
		if isWeighty(f) && isInCode(f) {
			parts = append(parts, f.Rule)
			// The first step is the trigger, which may quote a manifest.
			for _, step := range f.Trace[min(1, max(len(f.Trace)-1, 0)):] {
				parts = append(parts, strings.Join(strings.Fields(step.Code), " "))
			}
		}
	}
	if len(parts) == 0 {
		return ""
	}
	for _, indicator := range r.Indicators {
		parts = append(parts, indicator.Value)
	}
	for _, layer := range r.Layers {
		parts = append(parts, layer.Text)
	}
	for _, own := range []string{r.Package.Name, r.Package.Version} {
		// A short name would match by chance.
		for i := 0; i < len(parts) && len(own) >= 5; i++ {
			parts[i] = strings.ReplaceAll(parts[i], own, "")
		}
	}
	slices.Sort(parts)
	sum := sha256.Sum256([]byte(strings.Join(slices.Compact(parts), "\x00")))
	return hex.EncodeToString(sum[:12])
}

// searchText returns what a search looks through. The report may be nil.
func searchText(scan Scan, r *report.Report) string {
	words := []string{scan.Target(), scan.Package.Name + "@" + scan.Package.Version, scan.FileName, scan.SHA256}
	if r != nil {
		words = append(words, r.Package.Name, r.Summary)
		if r.Release != nil {
			words = append(words, r.Release.Publisher)
		}
		for _, f := range r.Findings {
			words = append(words, f.Rule)
		}
		for _, indicator := range r.Indicators {
			words = append(words, storable(indicator.Value, 200))
		}
		for _, a := range r.Artifacts {
			words = append(words, a.SHA256)
		}
	}
	return storable(strings.ToLower(strings.Join(slices.Compact(words), " ")), 8000)
}

// A Judgement is one result in a scan's history.
type Judgement struct {
	Stage   Stage          `json:"stage" enum:"analysis,review"`
	Verdict report.Verdict `json:"verdict" enum:"clean,incomplete,suspicious,malicious"`
	At      time.Time      `json:"at"`
}

func (j *Judgement) fields() []any { return []any{&j.Stage, &j.Verdict, instant{&j.At}} }

// A History is all that has happened to a scan, oldest first.
type History struct {
	Results    []Judgement `json:"results"`
	Decisions  []Decision  `json:"decisions"`
	Deliveries []Delivery  `json:"deliveries"`
}

// History returns a scan's history.
func (s *Store) History(ctx context.Context, id int64) (h History, err error) {
	if _, err = s.Scan(ctx, id); err != nil {
		return h, err
	}
	if h.Results, err = list[Judgement](ctx, s.reader, `SELECT stage, verdict, judged_at FROM results WHERE scan_id = $1 ORDER BY round, stage`, id); err != nil {
		return h, err
	}
	h.Decisions, err = list[Decision](ctx, s.reader, `SELECT `+decisionColumns+` FROM decisions WHERE id IN (SELECT decision_id FROM decided WHERE scan_id = $1) ORDER BY id`, id)
	if err != nil {
		return h, err
	}
	h.Deliveries, err = list[Delivery](ctx, s.reader, `SELECT name, sha256, recipient, address, first_at, last_at
		FROM artifacts JOIN deliveries USING (sha256) WHERE scan_id = $1 ORDER BY first_at, recipient, address`, id)
	return h, err
}

func today() string { return time.Now().UTC().Format(time.DateOnly) }

// SpentToday returns the model's tokens that all workers have spent since midnight, UTC.
func (s *Store) SpentToday(ctx context.Context) (int, error) {
	spent, err := one[value[int]](ctx, s.reader, `SELECT coalesce(max(tokens), 0) FROM model_spending WHERE day = $1`, today())
	return spent.v, err
}

// Spend adds to them.
func (s *Store) Spend(ctx context.Context, tokens int) error {
	_, err := s.writer.ExecContext(ctx, `INSERT INTO model_spending (day, tokens) VALUES ($1, $2)
		ON CONFLICT (day) DO UPDATE SET tokens = model_spending.tokens + excluded.tokens`, today(), tokens)
	return err
}
