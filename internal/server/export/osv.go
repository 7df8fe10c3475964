// Package export turns decisions into files for other tools.
package export

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/engine/catalog"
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
	return &OSVRecord{
		SchemaVersion: "1.7.0", ID: fmt.Sprintf("MAL-0000-customs-%d", id), Modified: decision.At, Published: decision.At,
		Summary: fmt.Sprintf("Malicious code in %s (%s)", p.Name, ecosystem), Details: details(r),
		Affected: []OSVAffected{{Package: OSVPackage{ecosystem, p.Name}, Versions: []string{p.Version}}},
		Evidence: OSVEvidence{CWEs: []string{"CWE-506"}, Artifacts: r.Artifacts, Indicators: usable(r.Indicators)},
	}, nil
}

// details says each thing once, at the first place where it was found.
func details(r *report.Report) string {
	paragraphs, said := []string{"An analyst confirmed that this version is malware."}, map[string]bool{}
	for _, f := range r.Findings {
		place := placeOf(r, f.Location)
		// Several rules can describe one act.
		act := fmt.Sprint(f.File, f.Layer, f.Line, f.Column)
		if f.Scores.Malware >= report.SuspiciousFrom && !said[f.Message] && !said[act] {
			paragraphs, said[f.Message], said[act] = append(paragraphs, f.Message+place), true, f.File != ""
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

// placeOf gives a line of the file itself: for decoded code, the one that runs it.
func placeOf(r *report.Report, at report.Location) string {
	if at.File == "" {
		return ""
	}
	hidden := ""
	for range r.Layers {
		if i := slices.IndexFunc(r.Layers, func(layer report.Layer) bool { return layer.ID == at.Layer }); i >= 0 && at.Layer != 0 {
			at, hidden = r.Layers[i].Location, "in code that is built and run by "
		}
	}
	switch {
	case at.Layer != 0:
		return fmt.Sprintf(" (in code that is built and run by %s)", at.File)
	case at.Line == 0:
		return fmt.Sprintf(" (%s%s)", hidden, at.File)
	}
	return fmt.Sprintf(" (%s%s, line %d)", hidden, at.File, at.Line)
}

// usable leaves out the indicators with unknown parts, which no one could match. Of such an address, it keeps a host that is known.
func usable(indicators []report.Indicator) []report.Indicator {
	// A part such as $HOSTNAME means something in a path or a command, but no log has it in an address.
	named, whole := regexp.MustCompile(`\$[A-Za-z_{]`), []report.Indicator{}
	for _, indicator := range indicators {
		value, isAddress := indicator.Value, indicator.Kind != "path" && indicator.Kind != "command"
		if isAddress {
			value = named.ReplaceAllString(value, catalog.Hole)
		}
		if strings.Contains(value, catalog.Hole) {
			text := catalog.NewText(value)
			if !isAddress || text.Host == "" || strings.Contains(text.Host, catalog.Hole) || strings.Contains(value, text.Host+catalog.Hole) {
				continue
			}
			if indicator = (report.Indicator{Kind: "host", Value: text.Host}); text.IsIP() {
				indicator.Kind = "ip"
			}
		}
		if !slices.Contains(whole, indicator) {
			whole = append(whole, indicator)
		}
	}
	return whole
}
