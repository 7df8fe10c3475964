package config

import (
	"cmp"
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
	// Denied says why no exception was tried, and Policy why there is no Lift.
	Denied, Policy string
}

// Standing returns how a package stands after the decision.
func (d Decision) Standing(uses ...report.Use) *report.Project {
	return &report.Project{
		Uses: append([]report.Use{}, uses...), Exceptions: append([]report.Exception{}, d.Used...),
		Excused: d.Excused, Lift: d.Lift, Denied: d.Denied, Policy: d.Policy,
	}
}

// A fault is a finding that fails a run. One without a rule is a verdict that a model or a signal raised.
type fault struct{ rule, fingerprint string }

func faultsOf(r *report.Report, failOn report.Verdict) (faults []fault) {
	fails := func(v report.Verdict) bool { return failOn != Never && v.AtLeast(failOn) }
	for _, f := range r.Findings {
		if fails(r.Verdict) && fails(report.VerdictFor(f.Scores.Malware, true)) {
			faults = append(faults, fault{f.Rule, f.Fingerprint})
		}
	}
	if fails(r.Verdict) && faults == nil {
		faults = []fault{{}}
	}
	if r.Change != nil && r.Change.Fails {
		faults = append(faults, fault{rule: report.ChangeRule})
	}
	return faults
}

// Decide applies the denials and the exceptions. It leaves the report as it is.
func (c *Config) Decide(r *report.Report, subject Subject, failOn report.Verdict, now time.Time) Decision {
	denied := cmp.Or(c.DenialOf(subject.Package, r.Artifacts...), c.DenialOf(r.Package))
	for _, signal := range r.Signals { // a lockfile can call an archive anything
		denied = cmp.Or(denied, c.DenialOf(signal.Claimed))
	}
	if denied != "" {
		return Decision{Flagged: true, Denied: denied}
	}
	faults := faultsOf(r, c.Policy.Threshold(failOn))
	var causes []report.Cause
	for _, gap := range r.Gaps {
		if gap.Blocking {
			causes = append(causes, gap.Cause)
		}
	}
	slices.Sort(causes)
	causes = slices.Compact(causes)
	failing := len(faults)+len(causes) > 0

	var d Decision
	for _, e := range c.Exceptions {
		if !e.matches(r, subject) {
			continue
		}
		if e.Expired(now) {
			d.Expired = append(d.Expired, e.Exception)
			continue
		}
		before := len(faults) + len(causes)
		faults = slices.DeleteFunc(faults, e.coversFault)
		causes = slices.DeleteFunc(causes, e.coversGap)
		if len(faults)+len(causes) < before {
			d.Used = append(d.Used, e.Exception)
		}
	}
	d.Flagged, d.Incomplete = len(faults) > 0, len(causes) > 0
	d.Excused = failing && !d.Flagged && !d.Incomplete
	switch p := &c.Policy; {
	case !failing || d.Excused || slices.ContainsFunc(causes, subject.isBetterMended):
	case p.InForce() && (r.Verdict == report.Malicious || !p.AllowsExceptions() || d.Incomplete && !p.AllowsIncomplete()):
		d.Policy = "under " + p.Name() + ", no exception of a project or a user lets it through: ask those who keep that policy"
	default:
		d.Lift = c.lift(r, subject, faults, causes)
	}
	return d
}

func (e *Exception) isBlanket() bool { return e.Rule == "" && e.Gap == "" && e.Fingerprint == "" }

func (e *Exception) coversFault(f fault) bool {
	if e.Fingerprint != "" {
		return f.fingerprint == e.Fingerprint && (e.Rule == "" || e.Rule == f.rule)
	}
	return e.isBlanket() || f.rule != "" && f.rule == e.Rule
}

// coversGap needs one version, as what was not read differs from release to release.
func (e *Exception) coversGap(cause report.Cause) bool {
	return !e.NoGaps && excusable(cause) && (e.isBlanket() || cause == e.Gap) && (e.Package.Name == "" || e.Package.Version != "")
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
	case e.UpTo != "" && r.Verdict.AtLeast(report.Suspicious) && !e.UpTo.AtLeast(r.Verdict):
		return false
	case named.Name != "" && (named.Ecosystem != is.Ecosystem ||
		ecosystems.Naming(named.Ecosystem).Normalise(named.Name) != ecosystems.Naming(is.Ecosystem).Normalise(is.Name) ||
		named.Version != "" && ecosystems.Naming(named.Ecosystem).Compare(named.Version, is.Version) != 0):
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

// lift returns the narrowest exceptions that cover faults and causes.
func (c *Config) lift(r *report.Report, subject Subject, faults []fault, causes []report.Cause) string {
	var rules []string
	for _, f := range faults {
		rules = append(rules, f.rule)
	}
	rules = slices.Compact(slices.Sorted(slices.Values(rules)))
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
