package customs

import (
	"context"
	"iter"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/internal/scan"
	"github.com/customs/customs/report"
)

// A Release is one version of a package, as a person or a lockfile names it.
// Only Ecosystem and Name are required.
type Release struct {
	// Ecosystem and Name say which package it is.
	Ecosystem report.Ecosystem
	Name      string
	// Version may also be a range, an npm tag, or empty for the latest.
	Version string
	// Target is what the report calls the release: by default npm:name@version or the like.
	Target string

	// Hashes are those that the archive may have, as sha512-BASE64 or sha256:HEX.
	// On PyPI without a URL, they pick the files to judge.
	Hashes []string
	// URL is the address of the one archive to judge.
	URL string
	// Files, if set, are the archives to judge, for a lockfile that gives the address of each.
	Files []ReleaseFile
	// Path is an archive or folder on this machine to judge instead of a download.
	Path string
	// Installed, if not nil, names the files below Path that an installer put there for it.
	Installed []string
	// Registry is the registry or index that it comes from, if not the user's usual one.
	Registry string
	// ExtraIndexes are further Python indexes that it may come from.
	ExtraIndexes []string
	// Private says that it comes from no public registry or mirror, but from git,
	// say. An advisory on the public package of its name then decides nothing.
	Private bool
	// Metadata asks the registry for the date, publisher and provenance even
	// where the archive could be found without a listing.
	Metadata bool

	// fileName, from a purl, picks one file of the release.
	fileName string
}

// A ReleaseFile is one archive of a release. Its Hash may be empty.
type ReleaseFile struct{ Name, URL, Hash string }

// ParseRelease reads npm:name[@version], pypi:name[@version] or a purl.
func ParseRelease(text string) (Release, error) {
	spec, err := ecosystems.ParseSpec(text)
	return Release{
		Ecosystem: spec.Ecosystem, Name: spec.Name, Version: spec.Version, Target: text,
		Hashes: spec.Hashes, URL: spec.URL, Registry: spec.Registry, fileName: spec.FileName,
	}, err
}

// ScanRelease fetches and judges a release: on PyPI, its sdist and each wheel
// whose code differs. Like Scan it always returns a report. A release whose
// hashes are in the cache takes no request.
func (s *Scanner) ScanRelease(ctx context.Context, r Release) *report.Report {
	return s.scanner.ScanRelease(ctx, r.forScan())
}

// ScanReleases is ScanAll for releases. Downloads overlap the analysis.
func (s *Scanner) ScanReleases(ctx context.Context, releases []Release) iter.Seq[*report.Report] {
	all := make([]scan.Release, len(releases))
	for i, r := range releases {
		all[i] = r.forScan()
	}
	return s.scanner.ScanReleases(ctx, all)
}

// ScanArchive judges bytes in hand as a file of a release, and makes no request.
// The name is the archive's in its registry, such as demo-1.0.0.tgz. The bytes
// must match one of the release's hashes, if it has any.
func (s *Scanner) ScanArchive(ctx context.Context, r Release, name string, data []byte) *report.Report {
	return s.scanner.ScanArchive(ctx, r.forScan(), name, data)
}

func (r Release) forScan() scan.Release {
	var files []scan.RecordedFile
	if r.Files != nil { // an empty list says that there are none
		files = make([]scan.RecordedFile, len(r.Files))
	}
	for i, file := range r.Files {
		files[i] = scan.RecordedFile(file)
	}
	return scan.Release{
		Spec: release.Spec{
			Package: report.Package{Ecosystem: r.Ecosystem, Name: r.Name, Version: r.Version},
			Hashes:  r.Hashes, URL: r.URL, Registry: r.Registry, FileName: r.fileName,
		},
		Target: r.Target, Files: files, Path: r.Path, Installed: r.Installed,
		ExtraIndexes: r.ExtraIndexes, Private: r.Private, Metadata: r.Metadata,
	}
}
