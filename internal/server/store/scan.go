package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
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
	// Dismissed is a name under which nothing could be fetched, taken out of the queue.
	Dismissed Status = "dismissed"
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
	Payload     string         `json:"payload,omitempty" doc:"The same for packages whose code is the same"`
	JudgedAt    time.Time      `json:"judged_at,omitzero" required:"false"`
	Status      Status         `json:"status" enum:"none,open,confirmed,allowed,dismissed"`
	DecisionID  int64          `json:"decision_id,omitempty"`
	Version     int            `json:"version" doc:"Grows with each decision on it, and when its verdict or files change"`

	// Round counts the times that it was queued.
	Round int `json:"-"`
	// Former is the version to compare with: empty if none, and null if that is yet to be found out.
	Former sql.NullString `json:"-"`
	// Hosts are those that the summary names, parted by spaces.
	Hosts string `json:"-"`
	// WasRead says that a file of it has been judged.
	WasRead bool `json:"-"`
	// worst is the worst verdict that it ever had.
	worst report.Verdict
}

const scanColumns = `id, ecosystem, name, version, file_name, sha256, source, submitted_by, submitted_at, state, review,
	verdict, CAST(thousandths AS DOUBLE PRECISION) / 1000, summary, payload, judged_at, status, coalesce(decision_id, 0), round, former, worst_verdict,
	changes, hosts, EXISTS (SELECT 1 FROM artifacts WHERE scan_id = id)`

func (s *Scan) fields() []any {
	return []any{
		&s.ID, &s.Package.Ecosystem, &s.Package.Name, &s.Package.Version, &s.FileName, &s.SHA256, &s.Source, &s.SubmittedBy,
		instant{&s.SubmittedAt}, &s.State, &s.Review, &s.Verdict, &s.Score, &s.Summary, &s.Payload, instant{&s.JudgedAt},
		&s.Status, &s.DecisionID, &s.Round, &s.Former, &s.worst, &s.Version, &s.Hosts, &s.WasRead,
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

// WholeReport is Report with its layers uncut, if the worker gave them so.
func (s *Store) WholeReport(ctx context.Context, id int64) (*report.Report, error) {
	r, err := s.Report(ctx, id)
	if err != nil {
		return nil, err
	}
	whole, err := one[value[[]byte]](ctx, s.reader, `SELECT json FROM layers WHERE scan_id = $1`, id)
	if errors.Is(err, ErrNotFound) {
		return r, nil
	} else if err != nil {
		return nil, err
	}
	r.Layers = nil
	return r, json.Unmarshal(whole.v, &r.Layers)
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

// report returns an empty one if it fails the transaction.
func (t *transaction) report(scan Scan) *report.Report {
	var r *report.Report
	if t.err == nil {
		r, t.err = readReport(t.ctx, t.tx, `SELECT json FROM reports WHERE scan_id = $1`, scan.ID)
	}
	return cmp.Or(r, &report.Report{})
}

// lock returns a scan that no other transaction can change until this one ends.
func (t *transaction) lock(id int64) (Scan, bool) {
	return oneIn[Scan](t, `UPDATE scans SET round = round WHERE id = $1 RETURNING `+scanColumns, id)
}
