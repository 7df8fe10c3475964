package config

import (
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/report"
)

// Never is the threshold that no verdict reaches.
const Never report.Verdict = "never"

// A Subject is what a report is about, as the user's side knows it: a package
// can call itself anything.
type Subject struct {
	Package report.Package
	// Source is the address of a package that no registry gives, and Path the
	// place of one on disk or of a project's file. With either, the name is not enough.
	Source, Path string
	// Replaced says that the version was known with another archive, so that only a hash will do.
	Replaced bool
	// Installed says that it is an unpacked copy, which has no hash to compare.
	Installed bool
}

// A Decision is what is to be done about a report.
type Decision struct {
	// Flagged is a verdict at or above the threshold, and Incomplete a blocking
	// gap, that no exception covers.
	Flagged, Incomplete bool
	// Excused says that only exceptions keep both false.
	Excused bool
	// Used are the exceptions that apply, and Expired those that no longer do.
	Used, Expired []report.Exception
	// Lift is the text to add to customs.toml to let the subject through, once it
	// has been given a reason. It is empty if there is no need, or the fault should be mended instead.
	Lift string
}

// Decide applies the exceptions. It leaves the report as it is.
func (c *Config) Decide(r *report.Report, subject Subject, failOn report.Verdict, now time.Time) Decision {
	fails := func(v report.Verdict) bool { return failOn != Never && v.AtLeast(failOn) }
	var rules []string
	for _, f := range r.Findings {
		if fails(r.Verdict) && fails(report.VerdictFor(f.Scores.Malware, true)) {
			rules = append(rules, f.Rule)
		}
	}
	// No one rule answers for a verdict that a model or a signal raised.
	if fails(r.Verdict) && rules == nil {
		rules = []string{""}
	}
	var causes []report.Cause
	for _, gap := range r.Gaps {
		if gap.Blocking {
			causes = append(causes, gap.Cause)
		}
	}
	slices.Sort(rules)
	slices.Sort(causes)
	rules, causes = slices.Compact(rules), slices.Compact(causes)
	failing := len(rules)+len(causes) > 0

	var d Decision
	for _, e := range c.Exceptions {
		if !e.matches(r, subject) {
			continue
		}
		if e.Expired(now) {
			d.Expired = append(d.Expired, e.Exception)
			continue
		}
		before, blanket := len(rules)+len(causes), e.Rule == "" && e.Gap == ""
		rules = slices.DeleteFunc(rules, func(rule string) bool { return blanket || rule != "" && rule == e.Rule })
		causes = slices.DeleteFunc(causes, func(cause report.Cause) bool { return excusable(cause) && (blanket || cause == e.Gap) })
		if len(rules)+len(causes) < before {
			d.Used = append(d.Used, e.Exception)
		}
	}
	d.Flagged, d.Incomplete = len(rules) > 0, len(causes) > 0
	d.Excused = failing && !d.Flagged && !d.Incomplete
	if failing && !d.Excused && !slices.ContainsFunc(causes, subject.isBetterMended) {
		d.Lift = c.lift(r, subject, rules, causes)
	}
	return d
}

// isBetterMended reports whether it would be bad advice to suggest an exception for a gap.
func (s Subject) isBetterMended(cause report.Cause) bool {
	ownFile := s.Package.Ecosystem == ""
	return !excusable(cause) || cause == report.Unavailable || cause == report.Unreadable || ownFile && (cause == report.BadManifest || cause == report.Empty || cause == report.ChangedSettings)
}

// excusable is false where what was judged, if anything, is not what the exception is about.
func excusable(cause report.Cause) bool {
	return cause != report.HashMismatch && cause != report.Interrupted
}

func (e *Exception) matches(r *report.Report, subject Subject) bool {
	named, is := e.Package, subject.Package
	switch {
	case named.Name != "" && (named.Ecosystem != is.Ecosystem ||
		ecosystems.Naming(named.Ecosystem).Normalise(named.Name) != ecosystems.Naming(is.Ecosystem).Normalise(is.Name) ||
		ecosystems.Naming(named.Ecosystem).Compare(named.Version, is.Version) != 0):
		return false
	case e.Source != "" && e.Source != subject.Source,
		e.Path != "" && (subject.Path == "" || e.Path != relativeTo(e.File, subject.Path)):
		return false
	case subject.Installed:
		return named.Name != ""
	case e.SHA256 != nil:
		sums := archivesAtFault(r)
		return sums != nil && !slices.ContainsFunc(sums, func(sum string) bool { return !slices.Contains(e.SHA256, sum) })
	}
	return !subject.Replaced && (subject.Source == "" || e.Source != "") && (subject.Path == "" || e.Path != "")
}

// archivesAtFault returns the hashes that an exception must list, so that it
// does not cover a file added to the release later. It is nil if one is unknown.
func archivesAtFault(r *report.Report) []string {
	atFault := map[string]bool{}
	for _, f := range r.Findings {
		atFault[f.Artifact] = true
	}
	for _, gap := range r.Gaps {
		if gap.Blocking {
			atFault[gap.Artifact] = true
		}
	}
	var sums []string
	for _, a := range r.Artifacts {
		if atFault[a.Name] || atFault[""] || len(atFault) == 0 {
			sums = append(sums, a.SHA256)
		}
	}
	if slices.Contains(sums, "") {
		return nil
	}
	return sums
}

// lift returns the narrowest exceptions that cover rules and causes.
func (c *Config) lift(r *report.Report, subject Subject, rules []string, causes []report.Cause) string {
	e := Exception{Source: subject.Source, SHA256: archivesAtFault(r)}
	if p := subject.Package; ecosystems.Naming(p.Ecosystem).ValidName(p.Name) && ecosystems.Naming(p.Ecosystem).IsExact(p.Version) {
		e.Package = p
	}
	if subject.Path != "" {
		e.Path = relativeTo(c.Path, subject.Path)
	}
	if e.Package.Name == "" && e.SHA256 == nil && e.Source == "" && e.Path == "" || subject.Replaced && e.SHA256 == nil {
		return ""
	}
	var texts []string
	for i := range max(len(rules), len(causes)) {
		if e.Rule, e.Gap = "", ""; i < len(rules) {
			e.Rule = rules[i]
		}
		if i < len(causes) && !slices.Contains(rules, "") {
			e.Gap = causes[i]
		}
		texts = append(texts, e.String())
	}
	return strings.Join(slices.Compact(texts), "\n")
}
