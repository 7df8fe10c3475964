package advisory

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/report"
)

// A Batch is the malware records among some OSV data.
type Batch struct {
	entries []entry
	// Withdrawn counts records that were taken back. Others counts those on
	// vulnerabilities or on other ecosystems, which are left out.
	Withdrawn, Others int
	// Newest is the latest change to any record.
	Newest time.Time
}

// An entry is one OSV record. A withdrawn one has no Records.
type entry struct {
	id       string
	modified time.Time
	records  []Record
}

// Len returns the number of malware records in force.
func (b *Batch) Len() int { return len(b.entries) - b.Withdrawn }

type osvRecord struct {
	ID, Summary, Details, Modified, Withdrawn string
	Aliases                                   []string
	Affected                                  []struct {
		Package  struct{ Ecosystem, Name string }
		Versions []string
		Ranges   []struct {
			Type   string
			Events []osvEvent
		}
	}
	Specific struct {
		Weaknesses []string `json:"cwe_ids"`
	} `json:"database_specific"`
	// Vulns wraps the answers of OSV's API.
	Vulns []osvRecord
}

type osvEvent struct {
	Introduced, Fixed, Limit string
	LastAffected             string `json:"last_affected"`
}

// embeddedMalice is the weakness by which databases other than OSV's own mark malware.
const embeddedMalice = "CWE-506"

// saysMalware matches the ways in which a record says that a release is itself malware. A flaw that
// lets an attacker bring in "a malicious package" is worded otherwise.
var saysMalware = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^malicious (package|code in|release)` +
		`|(included|contain(s|ed|ing)?) (a )?(potential )?(code.execution backdoor|credential.harvesting|malware)` +
		`|malicious (release|version)s? (was |were )?(made|published|uploaded)|published (containing|with) malicious code`)
})

// isMalware goes by the wording for PYSEC's records, which have no field that says so.
func (osv *osvRecord) isMalware() bool {
	isMAL := func(id string) bool { return strings.HasPrefix(id, "MAL-") }
	return isMAL(osv.ID) || slices.Contains(osv.Specific.Weaknesses, embeddedMalice) ||
		strings.HasPrefix(osv.ID, "PYSEC-") && (slices.ContainsFunc(osv.Aliases, isMAL) || saysMalware().MatchString(osv.Summary+"\n"+osv.Details))
}

// readJSON adds a record, an array of them, or one a line.
func (b *Batch) readJSON(text string) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	for {
		records := make([]osvRecord, 1)
		var err error
		if strings.HasPrefix(strings.TrimSpace(text[decoder.InputOffset():]), "[") {
			records = nil
			err = decoder.Decode(&records)
		} else {
			err = decoder.Decode(&records[0])
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("it is not OSV's JSON (%w)", err)
		}
		if len(records) == 1 && records[0].Vulns != nil {
			records = records[0].Vulns
		}
		for _, record := range records {
			if record.ID == "" {
				return errors.New("it is JSON, but not OSV's: a record has no id")
			}
			b.add(record)
		}
	}
}

func (b *Batch) add(osv osvRecord) {
	// Without a time, a record gives way to any other form of it.
	modified, _ := time.Parse(time.RFC3339, strings.Replace(strings.TrimSpace(osv.Modified), " ", "T", 1))
	if modified.After(b.Newest) {
		b.Newest = modified
	}
	e := entry{id: osv.ID, modified: modified}
	for _, affected := range osv.Affected {
		ecosystem := ecosystemCalled(affected.Package.Ecosystem)
		if ecosystem == "" {
			continue
		}
		record := Record{ID: osv.ID, Summary: osv.Summary, Ecosystem: ecosystem, Name: affected.Package.Name, Versions: affected.Versions}
		for _, r := range affected.Ranges {
			if r.Type != "GIT" {
				record.Spans = append(record.Spans, spans(ecosystem, r.Events)...)
			}
		}
		if len(affected.Versions)+len(affected.Ranges) == 0 {
			record.Spans = []Span{{}}
		}
		if strings.HasPrefix(osv.ID, "PYSEC-") && !strings.HasPrefix(osv.Details, "Malicious package") {
			record.closeRanges()
		}
		e.records = append(e.records, record)
	}
	switch malware := osv.isMalware(); {
	case malware && osv.Withdrawn != "":
		b.Withdrawn++
		e.records = nil
	case !malware || len(e.records) == 0:
		b.Others++
		return
	}
	b.entries = append(b.entries, e)
}

// closeRanges is for an honest project that was taken over. Its record seldom names a fix, and so
// lists each later release too; only the first version of such a range is known to be malware.
func (r *Record) closeRanges() {
	if !slices.ContainsFunc(r.Spans, Span.isOpen) {
		return
	}
	r.Versions = nil
	for _, span := range r.Spans {
		if span.isOpen() && span.From != "" {
			r.Versions = append(r.Versions, span.From)
		}
	}
	r.Spans = slices.DeleteFunc(r.Spans, Span.isOpen)
}

// ecosystemCalled returns "" for one of OSV's ecosystems that is none of ours.
func ecosystemCalled(osvName string) report.Ecosystem {
	for _, e := range ecosystems.WithListed() {
		if e.OSVName != "" && strings.EqualFold(e.OSVName, osvName) {
			return e.Name()
		}
	}
	return ""
}

// spans pairs up events, which OSV does not promise to sort.
func spans(ecosystem report.Ecosystem, events []osvEvent) (found []Span) {
	version := func(e osvEvent) string {
		if e.Introduced == "0" {
			return ""
		}
		return cmp.Or(e.Introduced, e.Fixed, e.LastAffected, e.Limit)
	}
	// At one version, a fix ends the run before it, and last_affected the run that starts there.
	rank := func(e osvEvent) int { return min(len(e.Introduced), 1) + 2*min(len(e.LastAffected), 1) }
	events = slices.DeleteFunc(events, func(e osvEvent) bool { return e.Limit == "*" })
	slices.SortStableFunc(events, func(a, b osvEvent) int {
		return cmp.Or(ecosystems.Naming(ecosystem).Compare(version(a), version(b)), cmp.Compare(rank(a), rank(b)))
	})
	open := false
	for _, event := range events {
		if event.Introduced != "" && !open {
			found = append(found, Span{From: version(event)})
		} else if event.Introduced == "" && open {
			last := &found[len(found)-1]
			last.Before, last.Through = cmp.Or(event.Fixed, event.Limit), event.LastAffected
		}
		open = event.Introduced != ""
	}
	return found
}
