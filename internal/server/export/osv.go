// Package export turns decisions into files for other tools.
package export

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

// An OSVRecord lists one confirmed version, in the Open Source Vulnerability format.
type OSVRecord struct {
	SchemaVersion string        `json:"schema_version"`
	ID            string        `json:"id" doc:"A placeholder, until a database gives it a number"`
	Modified      time.Time     `json:"modified"`
	Published     time.Time     `json:"published"`
	Summary       string        `json:"summary"`
	Details       string        `json:"details"`
	Affected      []OSVAffected `json:"affected"`
	Evidence      OSVEvidence   `json:"database_specific"`
}

// OSVAffected names the package and version.
type OSVAffected struct {
	Package  OSVPackage `json:"package"`
	Versions []string   `json:"versions"`
}

// An OSVPackage spells its ecosystem as OSV does.
type OSVPackage struct {
	Ecosystem string `json:"ecosystem"`
	Name      string `json:"name"`
}

// OSVEvidence is what the format has no field for.
type OSVEvidence struct {
	CWEs       []string           `json:"cwe_ids"`
	Artifacts  []report.Artifact  `json:"artifacts"`
	Indicators []report.Indicator `json:"indicators"`
}

// OSV returns the record of a confirmed scan. It leaves out the analyst's name and reason, as records get published.
func OSV(ctx context.Context, db *store.Store, id int64) (*OSVRecord, error) {
	scan, err := db.Scan(ctx, id)
	if err != nil {
		return nil, err
	}
	p := scan.Package
	ecosystem := ""
	if e, err := ecosystems.Named(p.Ecosystem); err == nil {
		ecosystem = e.OSVName
	}
	if scan.Status != store.Confirmed {
		return nil, store.Refuse(store.ErrConflict, "scan %d is not confirmed as malware: confirm it first", id)
	} else if ecosystem == "" || p.Name == "" || p.Version == "" {
		return nil, store.Refuse(store.ErrConflict, "scan %d is of a file that names no package and version, which a record needs", id)
	}
	decision, err := db.Decision(ctx, scan.DecisionID)
	if err != nil {
		return nil, err
	}
	r, err := db.Report(ctx, id)
	if err != nil {
		return nil, err
	}
	details := []string{"An analyst confirmed that this version is malware."}
	for _, f := range r.Findings {
		if detail := f.Message + placeOf(f); f.Scores.Malware >= report.SuspiciousFrom && !slices.Contains(details, detail) {
			details = append(details, detail)
		}
	}
	return &OSVRecord{
		SchemaVersion: "1.7.0", ID: fmt.Sprintf("MAL-0000-customs-%d", id), Modified: decision.At, Published: decision.At,
		Summary: fmt.Sprintf("Malicious code in %s (%s)", p.Name, ecosystem), Details: strings.Join(details, "\n\n"),
		Affected: []OSVAffected{{Package: OSVPackage{ecosystem, p.Name}, Versions: []string{p.Version}}},
		Evidence: OSVEvidence{CWEs: []string{"CWE-506"}, Artifacts: r.Artifacts, Indicators: r.Indicators},
	}, nil
}

func placeOf(f report.Finding) string {
	if f.File == "" {
		return ""
	}
	return fmt.Sprintf(" (%s, line %d)", f.File, f.Line)
}
