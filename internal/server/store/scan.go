package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// A Source says how a package first came to be scanned.
type Source string

// The sources.
const (
	FromAPI    Source = "api"
	FromUpload Source = "upload"
	FromFeed   Source = "feed"
	FromGate   Source = "gate"
)

// A State says whether work is under way.
type State string

// The states.
const (
	Queued State = "queued"
	Done   State = "done"
)

// A Status is where a scan stands in triage.
type Status string

// The statuses.
const (
	// None is a scan that is clean or not yet judged, and has no decision.
	None Status = "none"
	// Waiting is any other without a decision.
	Waiting   Status = "open"
	Confirmed Status = "confirmed"
	Allowed   Status = "allowed"
)

// A Scan is a release or a file, with its latest result. Its JSON form is the API's.
type Scan struct {
	ID      int64          `json:"id"`
	Package report.Package `json:"package" doc:"For an upload, what its own metadata claims"`
	// FileName and SHA256 are set if the scan is of one given file.
	FileName    string         `json:"file_name,omitempty"`
	SHA256      string         `json:"sha256,omitempty"`
	Source      Source         `json:"source" enum:"api,upload,feed,gate"`
	SubmittedBy string         `json:"submitted_by"`
	SubmittedAt time.Time      `json:"submitted_at"`
	State       State          `json:"state" enum:"queued,done" doc:"While it is scanned again, the former result stands"`
	Review      State          `json:"review,omitempty" enum:"queued,done" doc:"The model's review, if there is to be one"`
	Verdict     report.Verdict `json:"verdict,omitempty" enum:"clean,incomplete,suspicious,malicious"`
	Score       float64        `json:"score" doc:"The report's malware score"`
	Summary     string         `json:"summary,omitempty" doc:"Holds text from the package"`
	Payload     string         `json:"payload,omitempty" doc:"The same for packages whose flagged code is the same"`
	JudgedAt    time.Time      `json:"judged_at,omitzero" required:"false"`
	Status      Status         `json:"status" enum:"none,open,confirmed,allowed"`
	DecisionID  int64          `json:"decision_id,omitempty"`

	// Round counts the times that it was queued.
	Round int `json:"-"`
	// Former is the version to compare with: empty if none, and null if that is yet to be found out.
	Former sql.NullString `json:"-"`
	// worst is the worst verdict that it ever had.
	worst report.Verdict
}

const scanColumns = `id, ecosystem, name, version, file_name, sha256, source, submitted_by, submitted_at, state, review,
	verdict, CAST(thousandths AS DOUBLE PRECISION) / 1000, summary, payload, judged_at, status, coalesce(decision_id, 0), round, former, worst_verdict`

func (s *Scan) fields() []any {
	return []any{
		&s.ID, &s.Package.Ecosystem, &s.Package.Name, &s.Package.Version, &s.FileName, &s.SHA256, &s.Source, &s.SubmittedBy,
		instant{&s.SubmittedAt}, &s.State, &s.Review, &s.Verdict, &s.Score, &s.Summary, &s.Payload, instant{&s.JudgedAt},
		&s.Status, &s.DecisionID, &s.Round, &s.Former, &s.worst,
	}
}

// Target names what was scanned: an upload by its file, and a release as npm:name@version or the like.
func (s Scan) Target() string {
	if s.Source == FromUpload {
		return s.FileName
	}
	return release.Spec{Package: s.Package}.String()
}

// Title is the package's name, or else its file's.
func (s Scan) Title() string { return cmp.Or(s.Package.Name, s.FileName) }

func noSuchScan(id int64) error { return Refuse(ErrNotFound, "there is no scan %d", id) }

// Scan returns the scan with an ID.
func (s *Store) Scan(ctx context.Context, id int64) (Scan, error) {
	scan, err := one[Scan](ctx, s.reader, `SELECT `+scanColumns+` FROM scans WHERE id = $1`, id)
	if errors.Is(err, ErrNotFound) {
		err = noSuchScan(id)
	}
	return scan, err
}

// Report returns a scan's latest report, or ErrConflict if there is none yet.
func (s *Store) Report(ctx context.Context, id int64) (*report.Report, error) {
	r, err := readReport(ctx, s.reader, `SELECT json FROM reports WHERE scan_id = $1`, id)
	if errors.Is(err, ErrNotFound) {
		if _, err = s.Scan(ctx, id); err == nil {
			err = Refuse(ErrConflict, "scan %d has no report yet: ask again when its state is done", id)
		}
	}
	return r, err
}

// ReportOn returns the report on a release, or ErrNotFound.
func (s *Store) ReportOn(ctx context.Context, p report.Package) (*report.Report, error) {
	return readReport(ctx, s.reader, `SELECT json FROM reports JOIN scans ON id = scan_id WHERE key = $1`, releaseKey(p))
}

func readReport(ctx context.Context, db querier, query string, values ...any) (r *report.Report, err error) {
	stored, err := one[value[[]byte]](ctx, db, query, values...)
	if err == nil {
		err = json.Unmarshal(stored.v, &r)
	}
	return r, err
}

// An Archive is a file as it was scanned.
type Archive struct {
	Name    string
	Content []byte
}

func (a *Archive) fields() []any { return []any{&a.Name, &a.Content} }

// Archive returns what was uploaded or kept for a scan, or ErrNotFound.
func (s *Store) Archive(ctx context.Context, id int64) (Archive, error) {
	return one[Archive](ctx, s.reader, `SELECT name, content FROM archives WHERE scan_id = $1`, id)
}

// ArchiveName returns the name of what Archive would return.
func (s *Store) ArchiveName(ctx context.Context, id int64) (string, error) {
	name, err := one[value[string]](ctx, s.reader, `SELECT name FROM archives WHERE scan_id = $1`, id)
	return name.v, err
}

// Keep saves a scan's archive in place of any other.
func (s *Store) Keep(ctx context.Context, id int64, archive Archive) error {
	return s.write(ctx, func(t *transaction) error {
		t.keep(id, archive)
		return nil
	})
}

func (t *transaction) keep(id int64, archive Archive) {
	t.exec(`INSERT INTO archives (scan_id, name, content) VALUES ($1, $2, $3)
		ON CONFLICT (scan_id) DO UPDATE SET name = excluded.name, content = excluded.content`, id, storable(archive.Name, maxName), archive.Content)
}

// Exhibit returns the artifact that best shows why a report is as it is: the one
// with its worst finding. It returns false if nothing was read.
func Exhibit(r *report.Report) (report.Artifact, bool) {
	for _, f := range r.Findings {
		if i := slices.IndexFunc(r.Artifacts, func(a report.Artifact) bool { return a.Name == f.Artifact }); i >= 0 {
			return r.Artifacts[i], true
		}
	}
	return cmp.Or(r.Artifacts...), len(r.Artifacts) > 0
}

// lock returns a scan that no other transaction can change until this one ends.
func (t *transaction) lock(id int64) (Scan, bool) {
	return oneIn[Scan](t, `UPDATE scans SET round = round WHERE id = $1 RETURNING `+scanColumns, id)
}
