// Package advisory reads, keeps and matches lists of known malware: OSV's
// records, and what people paste from a write-up.
package advisory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// A Record lists some versions of one package, or one hash. Its JSON form is stored.
type Record struct {
	// ID is that of an OSV record, or the file and line of a list.
	ID      string `json:"-"`
	Summary string `json:"summary,omitempty"`
	// Ecosystem is empty if a list did not say, and then stands for any.
	Ecosystem report.Ecosystem `json:"ecosystem,omitempty"`
	Name      string           `json:"name,omitempty"`
	Versions  []string         `json:"versions,omitempty"`
	Spans     []Span           `json:"spans,omitempty"`
	// Range holds clauses such as >=1.2, all of which a version must meet.
	Range []string     `json:"range,omitempty"`
	Hash  release.Hash `json:"hash,omitempty"`
}

// A Span is a run of versions. An empty end is open, so the zero Span holds all.
type Span struct {
	From    string `json:"from,omitempty"`
	Before  string `json:"before,omitempty"`
	Through string `json:"through,omitempty"`
}

func (s Span) isOpen() bool { return s.Before == "" && s.Through == "" }

// A Subject is a package to look up, with whatever hashes of it are known.
type Subject struct {
	report.Package
	Hashes []release.Hash
}

// A Match is a record that lists a subject.
type Match struct {
	Record
	// Exact says that the record gives the very version or hash, not a range.
	Exact bool
}

// Caveat warns of a match by a range without an end, in a record that names other versions. Such a
// range often outlives the malware, when a name is taken over or given back. It is empty for any other match.
func (m Match) Caveat() string {
	if m.Exact || len(m.Versions) == 0 || !slices.ContainsFunc(m.Spans, Span.isOpen) {
		return ""
	}
	named := strings.Join(m.Versions[:min(3, len(m.Versions))], ", ")
	if more := len(m.Versions) - 3; more > 0 {
		named += fmt.Sprintf(" and %d more", more)
	}
	return fmt.Sprintf("That record names only %s, and this version matches by an open range alone: read it before you act.", named)
}

// nameKey is loose enough for every ecosystem; match tells them apart.
func nameKey(name string) string { return release.Fold(name) }

func (r Record) key() string {
	if r.Hash != "" {
		return string(r.Hash)
	}
	return nameKey(r.Name)
}

func (s Subject) keys() []string {
	keys := []string{nameKey(s.Name)}
	for _, hash := range s.Hashes {
		if !slices.Contains(keys, string(hash)) {
			keys = append(keys, string(hash))
		}
	}
	return keys
}

func (r Record) match(s Subject) (Match, bool) {
	if r.Hash != "" {
		return Match{r, true}, slices.Contains(s.Hashes, r.Hash)
	}
	naming := ecosystems.Naming(s.Ecosystem)
	if r.Ecosystem != "" && r.Ecosystem != s.Ecosystem || naming.Normalise(r.Name) != naming.Normalise(s.Name) {
		return Match{}, false
	}
	if !naming.IsExact(s.Version) {
		exact := slices.Contains(r.Versions, s.Version)
		return Match{r, exact}, exact || slices.Contains(r.Spans, Span{})
	}
	order := func(version string) int { return naming.Compare(s.Version, version) }
	exact := slices.ContainsFunc(r.Versions, func(version string) bool { return order(version) == 0 })
	inSpan := slices.ContainsFunc(r.Spans, func(span Span) bool {
		return (span.From == "" || order(span.From) >= 0) && (span.Before == "" || order(span.Before) < 0) && (span.Through == "" || order(span.Through) <= 0)
	})
	inRange := len(r.Range) > 0 && !slices.ContainsFunc(r.Range, func(clause string) bool { return !naming.Satisfies(s.Version, clause) })
	return Match{r, exact}, exact || inSpan || inRange
}
