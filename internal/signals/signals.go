// Package signals notices circumstances that are common in attacks, and too
// common in honest packages to mean anything alone.
package signals

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// youngFor is the time within which most malware is found and removed.
const youngFor = 72 * time.Hour

// Young notices a release of the last few days. It gives the time and not the
// age, so that the wording does not change from run to run.
func Young(published, now time.Time) []report.Signal {
	if published.IsZero() || now.Sub(published) >= youngFor {
		return nil
	}
	return signal(report.YoungRelease, "It was published less than three days ago, on %s.", published.UTC().Format("2006-01-02 at 15:04 MST"))
}

func signal(kind report.SignalKind, format string, args ...any) []report.Signal {
	return []report.Signal{{Kind: kind, Detail: fmt.Sprintf(format, args...)}}
}

// OtherIdentity notices an archive that names itself otherwise than it is listed.
func OtherIdentity(listed, own report.Package) []report.Signal {
	if own.Name == "" || sameIdentity(listed, own) {
		return nil
	}
	found := signal(report.MetadataMismatch, "It is listed as %s, but calls itself %s.",
		strings.TrimSpace(listed.Name+" "+listed.Version), strings.TrimSpace(own.Name+" "+own.Version))
	found[0].Claimed = own
	return found
}

// OtherManifest notices install scripts and dependencies on which npm's listing
// and the archive disagree. The registry does not check that they are the same.
func OtherManifest(listed, own *registry.Manifest) (found []report.Signal) {
	if listed == nil || own == nil {
		return nil
	}
	for _, name := range registry.InstallScripts {
		// npm adds this one for a binding.gyp, and some mirrors list no scripts at all.
		implied := own.Scripts[name] == "" && listed.Scripts[name] == "node-gyp rebuild"
		if listed.Scripts[name] != own.Scripts[name] && !implied && (listed.Scripts != nil || !listed.HasInstallScript) {
			found = append(found, signal(report.MetadataMismatch, "Its %s script is %s in the registry, but %s in the archive.",
				name, quoted(listed.Scripts[name]), quoted(own.Scripts[name]))...)
		}
	}
	for _, side := range []struct {
		has, lacks registry.Strings
		where      string
	}{{listed.Requires(), own.Requires(), "the registry"}, {own.Requires(), listed.Requires(), "the archive"}} {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(side.has)), func(name string) bool { _, ok := side.lacks[name]; return ok })
		if len(names) > 0 {
			found = append(found, signal(report.MetadataMismatch, "Only %s says that it depends on %s.", side.where, few(names))...)
		}
	}
	return found
}

func quoted(code string) string {
	const longest = 100
	if characters := []rune(code); len(characters) > longest {
		code = string(characters[:longest]) + "…"
	} else if code == "" {
		return "absent"
	}
	return "`" + code + "`"
}

func few(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// OfChange notices a change of hands, and hooks or dependencies that a patch release adds.
func OfChange(change *report.Change, former, current *report.Release) (found []report.Signal) {
	if change.Bump == report.Patch && len(change.Gaps) == 0 {
		if i := slices.IndexFunc(change.Added.EntryPoints, isHook); i >= 0 {
			found = append(found, signal(report.NewHook, "A patch release adds or changes a hook: %s.", change.Added.EntryPoints[i].Trigger)...)
		}
		var names []string
		for _, dependency := range change.Added.Dependencies {
			names = append(names, dependency.Name)
		}
		if len(names) > 0 {
			found = append(found, signal(report.NewDependency, "A patch release adds a dependency on %s.", few(slices.Compact(names)))...)
		}
	}
	if former == nil || current == nil {
		return found
	}
	if former.Publisher != "" && current.Publisher != "" && former.Publisher != current.Publisher {
		found = append(found, signal(report.NewPublisher, "It was published by %s, and the former version by %s.", current.Publisher, former.Publisher)...)
	}
	if former.Provenance && !current.Provenance {
		found = append(found, signal(report.LostProvenance, "The former version has provenance, and this one has none.")...)
	}
	return found
}

func isHook(entry report.EntryPoint) bool { return entry.Phase.Before(report.Import) }

// Weigh says how much a change deserves a look, given its signals.
func Weigh(change *report.Change, signals []report.Signal) report.Severity {
	added, malware := change.Added, worst(change.Added.Findings)
	switch {
	case malware >= report.MaliciousFrom:
		return report.Critical
	case malware >= report.SuspiciousFrom || len(signals) > 1 || len(signals) == 1 && signals[0].Kind != report.NewPublisher:
		return report.High
	case len(signals)+len(added.Findings)+len(added.Dependencies) > 0 || slices.ContainsFunc(added.EntryPoints, isHook):
		return report.Medium
	case !added.Empty():
		return report.Low
	}
	return ""
}

func worst(findings []report.Finding) (malware float64) {
	for _, finding := range findings {
		malware = max(malware, finding.Scores.Malware)
	}
	return malware
}
