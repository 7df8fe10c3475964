package store

import (
	"context"
	"slices"
	"strings"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// searchText returns what a search looks through, the weightiest first. The report may be nil.
func searchText(scan Scan, r *report.Report) string {
	const maxBytes = 64 << 10
	p := scan.Package
	texts := []string{scan.Target(), scan.FileName, scan.SHA256, scan.SubmittedBy}
	if p.Name != "" {
		texts = append(texts, release.Spec{Package: p}.String(), release.Fold(p.Name)+"@"+p.Version)
	}
	if r != nil {
		texts = append(texts, searchable(r)...)
	}
	var text strings.Builder
	for _, word := range strings.Fields(strings.ToLower(strings.Join(texts, " "))) {
		if text.Len() < maxBytes && !strings.Contains(text.String(), word) {
			text.WriteString(word + " ")
		}
	}
	return storable(text.String(), maxBytes)
}

func searchable(r *report.Report) []string {
	texts := []string{r.Package.Name, r.Summary}
	for _, a := range r.Artifacts {
		texts = append(texts, a.Name, a.SHA256)
	}
	if r.Release != nil {
		texts = append(texts, r.Release.Publisher)
	}
	if r.Advisories != nil {
		for _, advisory := range r.Advisories.Matches {
			texts = append(texts, advisory.ID)
		}
	}
	for _, f := range r.Findings {
		texts = append(texts, f.Rule, f.File, f.Fingerprint)
	}
	if r.Profile != nil {
		texts = append(texts, r.Profile.Addresses...)
		for _, entry := range r.Profile.EntryPoints {
			texts = append(texts, entry.File, entry.Code)
		}
	}
	for _, c := range r.Capabilities {
		texts = append(texts, c.File)
	}
	for _, gap := range r.Gaps {
		texts = append(texts, gap.File)
	}
	for _, indicator := range r.Indicators {
		texts = append(texts, indicator.Value)
	}
	for _, f := range r.Findings {
		for _, step := range f.Trace {
			texts = append(texts, step.File, step.Code)
		}
	}
	return texts
}

// hostsIn returns those of a report's hosts that its summary names, parted by spaces.
func hostsIn(r *report.Report) string {
	summary := strings.ToLower(r.Summary)
	hosts := slices.DeleteFunc(escape.Hosts(r), func(host string) bool { return !strings.Contains(summary, host) })
	return storable(strings.Join(hosts, " "), 1000)
}

// A term is a word of a search in each of its spellings, any of which may match.
type term []string

func termsOf(text string) (terms []term) {
	const maxWords = 20
	// Addresses are shown defanged, and so are pasted that way.
	text = escape.Refang(storable(text, 2000))
	words := strings.Fields(text)
	for _, word := range words[:min(len(words), maxWords)] {
		spellings := term{word, storedSpelling(word)}
		for i := range spellings {
			spellings[i] = strings.ToLower(spellings[i])
		}
		terms = append(terms, slices.Compact(spellings))
	}
	return terms
}

// storedSpelling returns a purl, a hash or a name with its version as searchText has it.
func storedSpelling(word string) string {
	if spec, err := ecosystems.ParseSpec(word); err == nil {
		spec.Version = strings.TrimLeft(spec.Version, "=")
		return releaseKey(spec.Package)
	}
	if hash, found := release.ParseHash(word); found {
		return hash.Digits()
	}
	if name, version := ecosystems.Split(word); name != "" && version != "" {
		return release.Fold(name) + "@" + strings.TrimLeft(version, "=@")
	}
	// A word that starts or ends with a separator is a piece of text, and no name.
	if strings.Trim(word, "-_.") != word {
		return word
	}
	return release.Fold(word)
}

// like adds the condition that a column holds one of the term's spellings.
func (t term) like(c *condition, column string) {
	literal := strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)
	var clauses []string
	var patterns []any
	for _, spelling := range t {
		clauses, patterns = append(clauses, column+` LIKE ? ESCAPE '\'`), append(patterns, "%"+literal.Replace(spelling)+"%")
	}
	c.and("("+strings.Join(clauses, " OR ")+")", patterns...)
}

// telling returns a short part of each spelling to look up in an index. Nearly every scan has the ecosystem
// before a name, and many the version after it; and each further letter of a hash only costs time.
func (t term) telling() (parts term) {
	const enough = 24
	for _, spelling := range t {
		pieces := strings.Split(strings.ReplaceAll(spelling, "@", ":"), ":")
		longest := []rune(slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) }))
		parts = append(parts, string(longest[:min(len(longest), enough)]))
	}
	return slices.Compact(parts)
}

// trigramQuery returns a query of SQLite's full-text index that finds all that the
// terms match, and little else. It is empty if they are too short for the index.
func trigramQuery(terms []term) string {
	var all []string
	for _, t := range terms {
		var either []string
		for _, part := range t.telling() {
			var trigrams []string
			// Counted from the end, as names often start alike.
			for runes := []rune(part); len(runes) >= 3; runes = runes[:len(runes)-1-min(len(part)/16, 1)] {
				trigrams = append(trigrams, `"`+strings.ReplaceAll(string(runes[len(runes)-3:]), `"`, `""`)+`"`)
			}
			either = append(either, strings.Join(trigrams, " AND "))
		}
		if !slices.Contains(either, "") {
			all = append(all, "("+strings.Join(either, " OR ")+")")
		}
	}
	return strings.Join(all, " AND ")
}

// Reindex brings what an earlier release stored up to this one's search and
// grouping, newest first. It returns how many scans that was.
func (s *Store) Reindex(ctx context.Context) (count int, err error) {
	const batch = 100
	for {
		var stale []value[int64]
		err := s.write(ctx, func(t *transaction) error {
			stale = listIn[value[int64]](t, `SELECT id FROM scans WHERE NOT indexed ORDER BY id DESC LIMIT $1`, batch)
			// Scans are always locked in rising order.
			for _, id := range slices.Backward(stale) {
				if scan, found := t.lock(id.v); found {
					t.reindex(scan)
				}
			}
			return nil
		})
		if count += len(stale); err != nil || len(stale) < batch {
			return count, err
		}
	}
}

func (t *transaction) reindex(scan Scan) {
	r := &report.Report{}
	if scan.Verdict != "" {
		r = t.report(scan)
	}
	t.exec(`UPDATE scans SET search = $2, hosts = $3, indexed = TRUE WHERE id = $1`, scan.ID, searchText(scan, r), hostsIn(r))
	if scan.Status != None {
		t.keepLater(scan)
	}
}
