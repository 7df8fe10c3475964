package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

const (
	maxName = 300
	// SecondLookAfter is how long a release is first given to gain its other files.
	SecondLookAfter = 15 * time.Minute
)

// A Submission is one exact release to scan.
type Submission struct {
	report.Package
	// Former is as in Scan.
	Former sql.NullString
	// Target is the release as it was asked for, for the receipt.
	Target string
}

func normalised(p report.Package) report.Package {
	p.Name, p.Version = storable(ecosystems.Naming(p.Ecosystem).Normalise(p.Name), maxName), storable(p.Version, maxName)
	return p
}

func releaseKey(p report.Package) string { return release.Spec{Package: normalised(p)}.String() }

// Submit queues the releases that have no scan yet, and returns the scan of each, in order.
func (s *Store) Submit(ctx context.Context, source Source, by string, releases []Submission) (scans []Scan, err error) {
	err = s.write(ctx, func(t *transaction) error {
		scans = Batch{Lines: t.submit(source, by, releases)}.Scans()
		return nil
	})
	return scans, err
}

// SubmitBatch is Submit for a person or a program, who gets a receipt.
func (s *Store) SubmitBatch(ctx context.Context, by string, releases []Submission) (batch Batch, err error) {
	err = s.write(ctx, func(t *transaction) error {
		batch = t.record(by, t.submit(FromAPI, by, releases))
		return nil
	})
	return batch, err
}

func (t *transaction) submit(source Source, by string, releases []Submission) (lines []Line) {
	wanted, made := map[string]Submission{}, map[string]Line{}
	for _, r := range releases {
		wanted[releaseKey(r.Package)] = r
	}
	// In one order, so that overlapping batches cannot deadlock.
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		scan, isNew := t.insert(key, Scan{Package: normalised(wanted[key].Package), Former: wanted[key].Former, Source: source, SubmittedBy: by})
		switch {
		case isNew && source == FromFeed:
			t.enqueueScan(scan, priorityFeed)
		case isNew:
			t.enqueueScan(scan, prioritySubmitted)
		case source != FromFeed && mayHaveChanged(scan):
			scan = t.requeue(scan, prioritySubmitted)
		}
		if source == FromFeed && (isNew || scan.Source != FromFeed) && ecosystems.GainsFiles(scan.Package.Ecosystem) {
			t.enqueue(SecondLookJob{scan.ID}, &river.InsertOpts{Queue: ErrandQueue, ScheduledAt: time.Now().Add(SecondLookAfter)})
		}
		made[key] = Line{Scan: &scan, Earlier: !isNew}
	}
	for _, r := range releases {
		line := made[releaseKey(r.Package)]
		line.Target = r.Target
		lines = append(lines, line)
	}
	return lines
}

// mayHaveChanged reports whether a release could now have files that were not judged.
func mayHaveChanged(scan Scan) bool {
	return scan.State == Done && (!scan.WasRead || ecosystems.GainsFiles(scan.Package.Ecosystem) && time.Since(scan.JudgedAt) > SecondLookAfter)
}

// insert returns the scan that has the key already, if one has.
func (t *transaction) insert(key string, s Scan) (scan Scan, isNew bool) {
	scan, isNew = oneIn[Scan](t, `INSERT INTO scans (key, source, ecosystem, name, version, file_name, sha256, former, submitted_by, submitted_at, search, indexed)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, TRUE) ON CONFLICT (key) DO NOTHING RETURNING `+scanColumns,
		key, s.Source, s.Package.Ecosystem, s.Package.Name, s.Package.Version, s.FileName, s.SHA256, s.Former, s.SubmittedBy, now(), searchText(s, nil))
	if !isNew {
		scan, _ = oneIn[Scan](t, `SELECT `+scanColumns+` FROM scans WHERE key = $1`, key)
	}
	return scan, isNew
}

func (t *transaction) enqueueScan(scan Scan, priority int) {
	t.enqueue(ScanJob{scan.ID, scan.Round}, &river.InsertOpts{Queue: AnalysisQueue, Priority: priority})
}

// requeue starts another round, unless one is under way.
func (t *transaction) requeue(scan Scan, priority int) Scan {
	again, found := oneIn[Scan](t, `UPDATE scans SET state = 'queued', round = round + 1 WHERE id = $1 AND state = 'done' RETURNING `+scanColumns, scan.ID)
	if !found {
		return scan
	}
	t.enqueueScan(again, priority)
	return again
}

// Upload queues the files that have no scan yet, and returns a receipt.
func (s *Store) Upload(ctx context.Context, by string, files []Archive) (batch Batch, err error) {
	err = s.write(ctx, func(t *transaction) error {
		var lines []Line
		for _, file := range files {
			scan, isNew := t.upload(by, file)
			lines = append(lines, Line{Target: file.Name, Scan: &scan, Earlier: !isNew})
		}
		batch = t.record(by, lines)
		return nil
	})
	return batch, err
}

func (t *transaction) upload(by string, file Archive) (Scan, bool) {
	sum := sha256.Sum256(file.Content)
	digest, name := hex.EncodeToString(sum[:]), storable(file.Name, maxName)
	scan, found := oneIn[Scan](t, `SELECT `+scanColumns+` FROM scans WHERE id IN (SELECT scan_id FROM artifacts WHERE sha256 = $1)
		AND sole_file = $2 ORDER BY id LIMIT 1`, digest, File{Name: name, SHA256: digest}.identity())
	if found {
		return scan, false
	}
	scan, isNew := t.insert("upload:"+digest+":"+kindOf(name), Scan{Source: FromUpload, FileName: name, SHA256: digest, SubmittedBy: by})
	if isNew {
		t.keep(scan.ID, file)
		t.enqueueScan(scan, prioritySubmitted)
	}
	return scan, isNew
}

// kindOf returns the part of a file's name that bears on how it is read.
func kindOf(name string) string {
	switch extension := strings.ToLower(path.Ext(name)); extension {
	case ".tgz", ".gz", ".whl", ".zip", ".egg", ".tar", ".bz2", ".xz", ".zst":
		return extension
	}
	return name
}

// Rescan queues a scan again, unless it is queued already.
func (s *Store) Rescan(ctx context.Context, id int64) (scan Scan, err error) {
	err = s.write(ctx, func(t *transaction) error {
		var found bool
		if scan, found = t.lock(id); !found {
			return noSuchScan(id)
		}
		scan = t.requeue(scan, prioritySubmitted)
		return nil
	})
	return scan, err
}

// Recheck queues what the gate has delivered, unless it was judged with this
// knowledge. It returns how many scans that was.
func (s *Store) Recheck(ctx context.Context, knowledge string) (count int, err error) {
	const batch = 500
	for after := int64(0); ; {
		var stale []Scan
		err := s.write(ctx, func(t *transaction) error {
			stale = listIn[Scan](t, `SELECT `+scanColumns+` FROM scans WHERE id > $1 AND knowledge <> $2 AND state = 'done'
				AND id IN (SELECT scan_id FROM artifacts JOIN deliveries USING (sha256)) ORDER BY id LIMIT $3`, after, knowledge, batch)
			for _, scan := range stale {
				after = t.requeue(scan, priorityRecheck).ID
			}
			return nil
		})
		if count += len(stale); err != nil || len(stale) < batch {
			return count, err
		}
	}
}

// Prune deletes the clean scans judged before a time that no one received or
// decided on, the receipts from before it, and the sessions that have ended.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	const batch = 1000
	for deleted := int64(batch); deleted == batch; {
		err := s.write(ctx, func(t *transaction) error {
			t.exec(`DELETE FROM sessions WHERE expires_at < $1`, now())
			t.exec(`DELETE FROM provider_sessions WHERE expires_at < $1`, now())
			t.exec(`DELETE FROM batches WHERE submitted_at < $1`, before.UnixMilli())
			deleted = t.exec(`DELETE FROM scans WHERE id IN (SELECT id FROM scans WHERE worst_verdict = 'clean' AND state = 'done' AND judged_at < $1
				AND NOT EXISTS (SELECT 1 FROM decided WHERE scan_id = id)
				AND NOT EXISTS (SELECT 1 FROM artifacts JOIN deliveries USING (sha256) WHERE scan_id = id) LIMIT $2)`, before.UnixMilli(), batch)
			t.revises = deleted > 0
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
