package store

import (
	"context"
	"errors"
	"time"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/report"
)

// A File is an archive of a release, as the gate has it in hand.
type File struct {
	Package      report.Package
	Name, SHA256 string
}

// identity holds the name, as that bears on how the bytes are unpacked.
func (f File) identity() string { return f.SHA256 + "/" + storable(f.Name, maxName) }

// A Standing is what the gate needs to know of a file.
type Standing struct {
	// Scan is 0 if that very file has no verdict of its own, and then only Ruling can be set.
	Scan               int64
	Verdict            report.Verdict
	Complete           bool
	Summary, Knowledge string
	// Ruling is the latest decision that bears on the file. Its Action is empty if there is none.
	Ruling Ruling
}

func (s *Standing) fields() []any {
	return []any{&s.Scan, &s.Verdict, &s.Complete, &s.Summary, &s.Knowledge}
}

// A Ruling is a decision as it applies to one scan.
type Ruling struct {
	Action Action
	Scan   int64
	// seen is the worst verdict that the analyst can have seen.
	seen report.Verdict
}

func (r *Ruling) fields() []any { return []any{&r.Action, &r.Scan, &r.seen} }

// An upload's verdict is left out, since it was not looked up under the release's name.
const standingQuery = `SELECT id, verdict, complete, summary, knowledge FROM scans
	WHERE ecosystem = $1 AND name = $2 AND version = $3 AND sole_file = $4 AND source <> 'upload' ORDER BY judged_at DESC, id DESC LIMIT 1`

// Standing returns a file's verdict and ruling. Allowing covers only the bytes
// that were judged. Confirming also covers any other file of that release.
func (s *Store) Standing(ctx context.Context, at Revision, file File) (Standing, error) {
	var unjudged Standing
	standing, err := s.standing.get(at, file, func() (Standing, error) {
		p := normalised(file.Package)
		standing, missing := one[Standing](ctx, s.reader, standingQuery, p.Ecosystem, p.Name, p.Version, file.identity())
		if missing != nil && !errors.Is(missing, ErrNotFound) {
			return standing, missing
		}
		rulings, err := list[Ruling](ctx, s.reader, `SELECT action, scans.id, worst_verdict FROM scans JOIN decisions ON decisions.id = decision_id
			WHERE action IN ('confirm', 'allow') AND scans.id IN (SELECT scan_id FROM artifacts WHERE sha256 = $4 UNION
				SELECT id FROM scans WHERE ecosystem = $1 AND name = $2 AND version = $3 AND source <> 'upload' AND status = 'confirmed')
			ORDER BY decisions.id DESC`, p.Ecosystem, p.Name, p.Version, file.SHA256)
		if err != nil {
			return standing, err
		}
		for _, ruling := range rulings {
			if ruling.Action == Confirm || ruling.seen.AtLeast(standing.Verdict) {
				standing.Ruling = ruling
				break
			}
		}
		// A first verdict makes no new revision, so its absence must not be remembered.
		unjudged = standing
		return standing, missing
	})
	if errors.Is(err, ErrNotFound) {
		return unjudged, nil
	}
	return standing, err
}

// RecordAtGate takes the report on a file that was judged because someone asked for it.
func (s *Store) RecordAtGate(ctx context.Context, file File, by string, r *report.Report, knowledge string) error {
	return s.write(ctx, func(t *transaction) error {
		scan, isNew := t.scanOf(file, by)
		if scan.Verdict != "" && scan.Verdict.AtLeast(r.Verdict) && scan.WasRead {
			// The report there may hold a comparison and a review, which only a worker can renew.
			t.requeue(scan, priorityRecheck)
			return nil
		}
		wasQueued := !isNew && scan.State == Queued
		if scan.State == Done {
			scan.Round++
			t.exec(`UPDATE scans SET round = $2 WHERE id = $1`, scan.ID, scan.Round)
		}
		err := t.finish(scan, Result{Stage: Analysis, Report: r, Knowledge: knowledge})
		if wasQueued || r.Verdict.AtLeast(report.Suspicious) {
			t.requeue(scan, prioritySubmitted) // for the comparison with the version before
		}
		return err
	})
}

// scanOf returns the locked scan that a file's verdict belongs in.
func (t *transaction) scanOf(file File, by string) (scan Scan, isNew bool) {
	p := normalised(file.Package)
	if standing, found := oneIn[Standing](t, standingQuery, p.Ecosystem, p.Name, p.Version, file.identity()); found {
		scan, _ = t.lock(standing.Scan)
		return scan, false
	}
	wanted := Scan{Package: p, FileName: storable(file.Name, maxName), SHA256: file.SHA256, Source: FromGate, SubmittedBy: by}
	// Such a release is one file, unless the registry has swapped it.
	if ecosystems.SoleArchive(p.Ecosystem) != nil {
		scan, isNew = t.insert(releaseKey(p), wanted)
		if scan, _ = t.lock(scan.ID); !scan.WasRead || scan.SHA256 == file.SHA256 {
			return scan, isNew
		}
	}
	scan, isNew = t.insert(releaseKey(p)+" "+file.identity(), wanted)
	scan, _ = t.lock(scan.ID)
	return scan, isNew
}

// A Delivery is one recipient's downloads of one file through the gate.
type Delivery struct {
	File      string    `json:"file"`
	SHA256    string    `json:"sha256"`
	Recipient string    `json:"recipient" doc:"The token's name"`
	Address   string    `json:"address"`
	First     time.Time `json:"first"`
	Last      time.Time `json:"last"`
}

func (d *Delivery) fields() []any {
	return []any{&d.File, &d.SHA256, &d.Recipient, &d.Address, instant{&d.First}, instant{&d.Last}}
}

// Deliver records that the bytes with d's hash have just gone to its recipient and address.
func (s *Store) Deliver(ctx context.Context, d Delivery) error {
	_, err := s.writer.ExecContext(ctx, `INSERT INTO deliveries (sha256, recipient, address, first_at, last_at) VALUES ($1, $2, $3, $4, $4)
		ON CONFLICT (sha256, recipient, address) DO UPDATE SET last_at = excluded.last_at`, d.SHA256, d.Recipient, d.Address, now())
	return err
}
