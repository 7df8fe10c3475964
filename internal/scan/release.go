package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// A Release is one version of a package, and what a lockfile or an installation
// adds to its name. The public Release describes each field.
type Release struct {
	release.Spec
	Target            string
	Files             []RecordedFile
	Path              string
	Installed         []string
	ExtraIndexes      []string
	Private, Metadata bool
}

// A RecordedFile is one archive of a release, as a lockfile gives it.
type RecordedFile struct{ Name, URL, Hash string }

func (r Release) target() string {
	return cmp.Or(r.Target, release.Spec{Package: r.identity()}.String())
}

func (r Release) identity() report.Package {
	return r.Package
}

// ScanRelease judges a release where it lies, or else fetches its files.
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

// ScanArchive judges bytes in hand as a file of a release, once they match its hashes.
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

// archiveName has a release's sole archive unpacked as its installer would, whatever it is called.
func archiveName(ecosystem report.Ecosystem, name string) string {
	if sole := ecosystems.SoleArchive(ecosystem); sole != nil && !strings.HasSuffix(name, sole.Suffix) {
		return name + sole.Suffix
	}
	return name
}

func (s *Scanner) judgeArchive(ctx context.Context, ecosystem report.Ecosystem, archive *registry.Archive, wheels *sharedWheels) *judgement {
	return s.reviewed(ctx, s.analyseOnce(ctx, contentID{archive.Name, archive.SHA256, ecosystem}, wheels, func(ctx context.Context) *artifact.Artifact {
		if archive.Path != "" {
			return s.pipeline.reader.Open(ctx, archive.Path)
		}
		return s.pipeline.reader.OpenBytes(ctx, archive.Name, archive.Data)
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
