package store

import (
	"context"

	"github.com/customs/customs/report"
)

// A RuledFile is an archive of a scan that an analyst has confirmed or allowed.
type RuledFile struct {
	Scan    int64
	Package report.Package
	Source  Source
	// SHA256 is empty if no file was read.
	SHA256 string
	// Seen is the worst verdict that the analyst can have seen.
	Seen       report.Verdict
	Action     Action
	By, Reason string
}

func (f *RuledFile) fields() []any {
	return []any{&f.Scan, &f.Package.Ecosystem, &f.Package.Name, &f.Package.Version, &f.Source, &f.SHA256, &f.Seen, &f.Action, &f.By, &f.Reason}
}

// RuledFiles returns all that the decisions in force cover, the latest decision first, and then by scan.
func (s *Store) RuledFiles(ctx context.Context) ([]RuledFile, error) {
	return list[RuledFile](ctx, s.reader, `SELECT scans.id, ecosystem, scans.name, version, source, coalesce(artifacts.sha256, ''), worst_verdict,
		decisions.action, decisions.decided_by, decisions.reason FROM decisions JOIN scans ON decisions.id = decision_id LEFT JOIN artifacts ON artifacts.scan_id = scans.id
		WHERE action IN ('confirm', 'allow') ORDER BY decisions.id DESC, scans.id, artifacts.sha256`)
}
