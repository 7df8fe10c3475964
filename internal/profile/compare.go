package profile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// Compare returns how current differs from former. Its Weight is left to the caller.
func Compare(former, current *report.Report) *report.Change {
	change := &report.Change{
		Target: former.Target, Package: former.Package, Verdict: former.Verdict,
		Gaps:  slices.DeleteFunc(append([]report.Gap{}, former.Gaps...), func(gap report.Gap) bool { return !gap.Blocking }),
		Bump:  release.Bump(former.Package.Version, current.Package.Version),
		Added: only(current, former), Removed: only(former, current),
	}
	if !isSamePackage(former.Package, current.Package) {
		change.Bump = report.UnknownBump
	}
	if !current.Complete { // what was not read is not known to be gone
		change.Removed = only(current, current)
	}
	return change
}

func isSamePackage(a, b report.Package) bool {
	return a.Ecosystem == b.Ecosystem && ecosystems.Naming(a.Ecosystem).Normalise(a.Name) == ecosystems.Naming(b.Ecosystem).Normalise(b.Name)
}

// only returns what r has and other lacks.
func only(r, other *report.Report) report.Behaviour {
	own, others := cmp.Or(r.Profile, &report.Profile{}), cmp.Or(other.Profile, &report.Profile{})
	// Addresses to download from often hold the version.
	unversioned := withoutVersions(r.Package.Version, other.Package.Version)
	return report.Behaviour{
		Findings:     unmatched(r.Findings, other.Findings, unversioned),
		Indicators:   without(r.Indicators, other.Indicators, func(i report.Indicator) string { return unversioned(i.Value) }),
		Capabilities: without(r.Capabilities, other.Capabilities, func(c report.Capability) string { return c.Name + " " + string(c.Phase) }),
		EntryPoints:  without(own.EntryPoints, others.EntryPoints, entryKey),
		Dependencies: without(own.Dependencies, others.Dependencies, dependencyKey),
		Addresses:    without(own.Addresses, others.Addresses, func(host string) string { return host }),
	}
}

func withoutVersions(versions ...string) func(string) string {
	slices.SortFunc(versions, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, version := range versions {
		if version != "" {
			pairs = append(pairs, "v"+version, "", "-"+version, "", "/"+version+"/", "/")
		}
	}
	return strings.NewReplacer(pairs...).Replace
}

// dependencyKey overlooks a new range, but not a new address or alias, which is another package.
func dependencyKey(d report.Dependency) report.Dependency {
	isAlias := func(n *release.Naming) bool { return n.AliasPrefix != "" && strings.HasPrefix(d.Spec, n.AliasPrefix) }
	if naming := ecosystems.FindNaming(isAlias); naming != nil {
		d.Spec, _ = naming.Split(d.Spec[len(naming.AliasPrefix):])
	} else if !strings.ContainsAny(d.Spec, ":/") {
		d.Spec = ""
	}
	return d
}

func without[T any, K comparable](items, others []T, key func(T) K) []T {
	seen := map[K]bool{}
	for _, other := range others {
		seen[key(other)] = true
	}
	return slices.DeleteFunc(append([]T{}, items...), func(item T) bool { return seen[key(item)] })
}

// unmatched pairs findings off, so that a second one like an old one is new. A
// fingerprint holds the file's name, which bundlers change with every build, so
// those left over are paired again without it.
func unmatched(findings, others []report.Finding, unversioned func(string) string) []report.Finding {
	type key struct {
		rule, fingerprint, message string
		phase                      report.Phase
		severity                   report.Severity
	}
	findings, others = append([]report.Finding{}, findings...), slices.Clone(others)
	for _, byFingerprint := range []bool{true, false} {
		keyOf := func(f report.Finding) key {
			if !byFingerprint {
				f.Fingerprint, f.Message = "", unversioned(f.Message)
			}
			return key{f.Rule, f.Fingerprint, f.Message, f.Phase, f.Severity}
		}
		findings = slices.DeleteFunc(findings, func(f report.Finding) bool {
			i := slices.IndexFunc(others, func(other report.Finding) bool { return keyOf(other) == keyOf(f) })
			if i >= 0 {
				others = slices.Delete(others, i, i+1)
			}
			return i >= 0
		})
	}
	return findings
}
