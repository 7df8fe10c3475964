package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// RegistryOptions say where releases are fetched from. No address is built in:
// the zero value follows the user's npm, pip and uv settings and netrc.
type RegistryOptions struct {
	// NPM replaces the default npm registry, and PyPI all Python indexes.
	NPM, PyPI string
	// Project, if set, is the folder whose .npmrc, uv.toml and pyproject.toml apply.
	Project fs.FS
	// Platform, such as linux-x86_64 or "current", narrows the wheels that are
	// judged. By default all are.
	Platform string
	// Offline allows no request, so only releases in the cache are judged.
	Offline bool
	// Getenv defaults to the process's environment.
	Getenv func(string) string
}

// A Release is one version of a package, as a person or a lockfile names it.
// Only Ecosystem and Name are required.
type Release struct {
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
	spec, err := release.ParseSpec(text)
	return Release{
		Ecosystem: spec.Ecosystem, Name: spec.Name, Version: spec.Version, Target: text,
		Hashes: spec.Hashes, URL: spec.URL, Registry: spec.Registry, fileName: spec.FileName,
	}, err
}

func (r Release) target() string {
	return cmp.Or(r.Target, release.Spec{Package: r.identity()}.String())
}

func (r Release) identity() report.Package {
	return report.Package{Ecosystem: r.Ecosystem, Name: r.Name, Version: r.Version}
}

// ScanRelease fetches and judges a release: on PyPI, its sdist and each wheel
// whose code differs. Like Scan it always returns a report. A release whose
// hashes are in the cache takes no request.
func (s *Scanner) ScanRelease(ctx context.Context, r Release) *report.Report {
	o := &origin{Release: r}
	var err error
	if o.hashes, err = release.ParseHashes(r.Hashes...); err != nil {
		return s.conclude(ctx, o, s.unfetched(ctx, "", err))
	}
	if r.Installed != nil {
		return s.conclude(ctx, o, s.reviewed(ctx, s.analyseInstalled(ctx, r)))
	}
	if r.Path != "" {
		return s.conclude(ctx, o, s.reviewed(ctx, s.analysePath(ctx, r.Ecosystem, r.Path)))
	}
	return s.conclude(ctx, o, s.fetchAndJudge(ctx, o)...)
}

// downloadsAhead is how many releases beyond Jobs are under way, so that the cores do not wait for the network.
const downloadsAhead = 14

// ScanReleases is ScanAll for releases. Downloads overlap the analysis.
func (s *Scanner) ScanReleases(ctx context.Context, releases []Release) iter.Seq[*report.Report] {
	return inOrder(ctx, releases, s.options.Jobs+downloadsAhead, s.ScanRelease)
}

// ScanArchive judges bytes in hand as a file of a release, and makes no request.
// The name is the archive's in its registry, such as demo-1.0.0.tgz. The bytes
// must match one of the release's hashes, if it has any.
func (s *Scanner) ScanArchive(ctx context.Context, r Release, name string, data []byte) *report.Report {
	o := &origin{Release: r}
	var err error
	o.hashes, err = release.ParseHashes(r.Hashes...)
	verifier := release.NewVerifier(o.hashes)
	_, _ = verifier.Write(data) // hashing cannot fail
	digest, mismatch := verifier.Check()
	if err = cmp.Or(err, mismatch); err != nil {
		return s.conclude(ctx, o, s.unfetched(ctx, name, err))
	}
	return s.conclude(ctx, o, s.judgeArchive(ctx, r.Ecosystem, &registry.Archive{Name: archiveName(r.Ecosystem, name), SHA256: digest, Data: data}, nil))
}

// archiveName has an npm package unpacked as npm would, whatever it is called.
func archiveName(ecosystem report.Ecosystem, name string) string {
	if ecosystem == report.NPM && !strings.HasSuffix(name, ".tgz") {
		return name + ".tgz"
	}
	return name
}

func (s *Scanner) judgeArchive(ctx context.Context, ecosystem report.Ecosystem, archive *registry.Archive, twins *twins) *judgement {
	return s.reviewed(ctx, s.analyseOnce(ctx, specimen{archive.Name, archive.SHA256, ecosystem}, twins, func(ctx context.Context) *artifact.Artifact {
		if archive.Path != "" {
			return s.engine.reader.Open(ctx, archive.Path)
		}
		return s.engine.reader.OpenBytes(ctx, archive.Name, archive.Data)
	}))
}

// unfetched returns the judgement of a file that could not be had.
func (s *Scanner) unfetched(ctx context.Context, name string, err error) *judgement {
	gap := report.Gap{Cause: report.Unavailable, Detail: err.Error()}
	switch _, mismatch := errors.AsType[*release.MismatchError](err); {
	case mismatch:
		gap = report.Gap{Cause: report.HashMismatch, Detail: fmt.Sprintf("%s is not the archive that was promised: %v. Do not install it until you know why.", name, err)}
	case errors.Is(ctx.Err(), context.Canceled):
		gap = report.Gap{Cause: report.Interrupted, Detail: "fetching it was interrupted; scan it again"}
	case errors.Is(err, context.DeadlineExceeded):
		gap.Detail = fmt.Sprintf("the registry was too slow to deliver it in %s: try again, or raise --timeout", s.options.Timeout)
	}
	return s.unjudged(name, gap)
}

// An origin is all that is known of a package apart from its content.
type origin struct {
	Release
	// hashes are the Release's, parsed.
	hashes []release.Hash
	// listing is nil if the registry was not asked.
	listing *registry.Listing
	// unlisted is why Metadata was asked for in vain.
	unlisted error
	// resolve asks the registry afresh, at most once for all the files.
	resolve func() (*registry.Listing, error)
	// files are those picked to be judged.
	files []registry.File
	// unnamed says that only a path was given, so that the package's name is its own claim.
	unnamed bool
}

func (o *origin) knownHashes(r *report.Report) []release.Hash {
	hashes := slices.Clone(o.hashes)
	for _, file := range o.files {
		hashes = append(hashes, file.Hashes...)
	}
	for _, a := range r.Artifacts {
		hashes = append(hashes, release.SHA256(a.SHA256))
	}
	return hashes
}
