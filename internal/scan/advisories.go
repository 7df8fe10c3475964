package scan

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/signals"
	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

// consultAdvisories lets a record decide the verdict, or returns it as a signal
// if it may be about another package of the same name. What the archive claims
// to be is looked up too, since a lockfile can call it anything.
func (s *Scanner) consultAdvisories(ctx context.Context, o *origin, r *report.Report, claimed report.Package) (namesakes []report.Signal) {
	if s.advisories == nil {
		return nil
	}
	matches, updated, err := s.advisories.Match(advisory.Subject{Package: r.Package, Hashes: o.knownHashes(r)})
	if err == nil && signals.OtherIdentity(r.Package, claimed) != nil {
		var more []advisory.Match
		more, _, err = s.advisories.Match(advisory.Subject{Package: claimed})
		matches = append(matches, slices.DeleteFunc(more, func(match advisory.Match) bool { return !match.Exact && !s.options.BlockNamesakes })...)
	}
	if err != nil {
		r.Gaps = slices.Insert(r.Gaps, 0, report.Gap{Cause: report.Unreadable, Blocking: true, Detail: err.Error()})
		verdict.MarkIncomplete(r, "Not fully judged: "+err.Error())
	}
	if updated.IsZero() {
		return nil
	}
	r.Advisories = &report.Advisories{Updated: updated, Matches: []report.Advisory{}}
	var caveats []string
	for _, match := range matches {
		if listed := (report.Advisory{ID: match.ID, Summary: match.Summary}); match.Hash == "" && s.mayBeNamesake(ctx, o, r, match) {
			namesakes = append(namesakes, report.Signal{
				Kind: report.Namesake, Detail: match.ID + " lists the public package of this name as malware. Make sure that this one came from elsewhere.",
			})
		} else if !slices.Contains(r.Advisories.Matches, listed) {
			r.Advisories.Matches, caveats = append(r.Advisories.Matches, listed), append(caveats, match.Caveat())
		}
	}
	if len(r.Advisories.Matches) > 0 {
		if slices.Contains(caveats, "") { // one firm match is enough
			caveats[0] = ""
		}
		addListing(r, caveats[0])
	}
	return namesakes
}

// mayBeNamesake guards private packages: attackers publish under their very names.
func (s *Scanner) mayBeNamesake(ctx context.Context, o *origin, r *report.Report, match advisory.Match) bool {
	if s.options.BlockNamesakes {
		return false
	}
	if o.unnamed {
		isFolder := len(r.Artifacts) == 0 || r.Artifacts[0].SHA256 == ""
		return isFolder || !match.Exact
	}
	source := o.Registry
	if r.Release != nil {
		source = cmp.Or(source, r.Release.Registry)
	}
	return o.Private || s.registry.IsPrivate(ctx, o.Ecosystem, o.Name, source)
}

func addListing(r *report.Report, caveat string) {
	first := r.Advisories.Matches[0]
	fingerprint := sha256.Sum256([]byte(report.AdvisoryRule + "\x00" + r.Package.Name + "\x00" + r.Package.Version))
	finding := report.Finding{
		Rule: report.AdvisoryRule, Severity: report.Critical, Phase: report.Install, Fingerprint: hex.EncodeToString(fingerprint[:8]),
		Message: strings.TrimSpace(fmt.Sprintf("It is listed as malware in %s. %s", first.ID, caveat)), Scores: verdict.ListedScores(), Trace: []report.Step{},
	}
	if !verdict.FromAdvisory(r) {
		r.Findings = append(r.Findings, finding)
		return
	}
	r.Findings = slices.Insert(r.Findings, 0, finding)
	r.Summary = finding.Message
	r.Recommendations = []string{
		"Do not install it. If it has run, take that machine off the network.",
		"Remove the package, and clear it from caches, lockfiles and built images.",
		"Rotate every secret that the machine could read.",
		"Read " + first.ID + " for what it does and leaves behind.",
		"Check the maintainer's other packages and recent releases.",
	}
}
