package audit

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

// targetOf returns what a report calls a package.
func targetOf(pkg *project.Package) string {
	switch {
	case pkg.Origin == project.Installed:
		return pkg.Place()
	case pkg.Origin == project.Local || pkg.Name == "":
		return project.WithoutCredentials(pkg.Location)
	}
	return fmt.Sprintf("%s:%s", pkg.Ecosystem, pkg)
}

// releaseOf leaves out the file's indexes if the user has named one to replace them all.
func releaseOf(pkg *project.Package, named customs.RegistryOptions) customs.Release {
	r := customs.Release{
		Ecosystem: pkg.Ecosystem, Name: pkg.Name, Version: cmp.Or(pkg.Version, pkg.Range), Target: targetOf(pkg), Hashes: pkg.Hashes,
		Private: pkg.Origin == project.Remote || pkg.Origin == project.Local || pkg.Repackaged,
	}
	switch pkg.Origin {
	case project.Installed:
		r.Path, r.Installed = pkg.Location, pkg.InstalledFiles(project.Disk)
	case project.Local:
		r.Path = pkg.Location
	default:
		r.URL = withoutVariables(pkg.Location)
	}
	if ecosystems.ByFlag(named.NPM, named.PyPI)[pkg.Ecosystem] == "" && len(pkg.Indexes) > 0 {
		r.Registry = withoutVariables(pkg.Indexes[0])
		for _, index := range pkg.Indexes[1:] {
			r.ExtraIndexes = append(r.ExtraIndexes, withoutVariables(index))
		}
	}
	for _, archive := range pkg.Archives {
		if archive.URL != "" {
			r.Files = append(r.Files, customs.ReleaseFile{Name: archive.Name, URL: archive.URL, Hash: archive.Hash})
		}
	}
	return r
}

// withoutVariables drops a login such as ${USER}:${TOKEN}. Filling it in would
// let whoever edits the file send any variable anywhere; netrc serves instead.
func withoutVariables(address string) string {
	if strings.Contains(address, "$") {
		return project.WithoutCredentials(address)
	}
	return address
}

func newReport(target string) *report.Report {
	return verdict.NewReport(target, report.Engine{Version: customs.Version()})
}

// ProblemReport is about a file of the project itself, and so names no package.
func ProblemReport(problem *project.Problem) *report.Report {
	r := newReport(problem.File)
	r.Gaps = []report.Gap{problem.Gap}
	verdict.FromGaps(r)
	r.Summary = "Not all that the project depends on was judged."
	if problem.Cause == report.ChangedSettings {
		r.Summary = "The change alters settings that the audit took from the base revision."
	}
	return r
}

func gapReport(pkg *project.Package, cause report.Cause, detail string) *report.Report {
	r := newReport(targetOf(pkg))
	r.Package = report.Package{Ecosystem: pkg.Ecosystem, Name: pkg.Name, Version: pkg.Version}
	r.Gaps = []report.Gap{{Cause: cause, Blocking: true, Detail: detail}}
	verdict.FromGaps(r)
	r.Summary = "It was not judged."
	return r
}

// ListedPackage returns the report on a package that was matched by name or hash, and not analysed.
func ListedPackage(p report.Package, matches []advisory.Match) *report.Report {
	return listedReport(release.Spec{Package: p}.String(), p, "It is listed as malware in "+strings.Join(idsOf(matches), ", ")+".", true)
}

// ListedFile returns the report on a hash, a name or an address of a list that some files fit.
func ListedFile(indicator, message string, isCertain bool) *report.Report {
	return listedReport(indicator, report.Package{}, message, isCertain)
}

func listedReport(target string, p report.Package, message string, isCertain bool) *report.Report {
	r, severity := newReport(target), report.Critical
	r.Package, r.Summary = p, message
	r.Recommendations = []string{
		"Take each machine that installed it, build machines included, off the network.",
		"Remove the package, and clear it from caches, lockfiles and built images.",
		"Rotate every secret that those machines could read.",
	}
	if isCertain {
		verdict.FromAdvisoryAlone(r)
	} else {
		verdict.FromIndicatorAlone(r)
		severity, r.Recommendations = report.High, []string{"Read each file. If it is the one in the write-up, take the machine off the network and rotate its secrets."}
	}
	fingerprint := sha256.Sum256([]byte(report.AdvisoryRule + "\x00" + cmp.Or(p.Name, target) + "\x00" + p.Version))
	r.Findings = []report.Finding{{
		Rule: report.AdvisoryRule, Severity: severity, Phase: report.Install, Fingerprint: fmt.Sprintf("%x", fingerprint[:8]),
		Message: message, Scores: r.Scores, Trace: []report.Step{},
	}}
	return r
}
