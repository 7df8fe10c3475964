package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/cache"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
)

// filesAtOnce is how many files of one release are fetched together.
const filesAtOnce = 4

// fetchAndJudge returns a judgement for each file of a release, or one for the failure to list them.
func (s *Scanner) fetchAndJudge(ctx context.Context, o *origin) []*judgement {
	o.resolve = sync.OnceValues(func() (*registry.Listing, error) {
		ctx, cancel := context.WithTimeout(ctx, s.options.Timeout)
		defer cancel()
		return s.registry.Resolve(ctx, o.identity(), o.Registry, o.ExtraIndexes...)
	})
	err := ctx.Err()
	if err == nil {
		err = s.pickFiles(ctx, o)
	}
	switch {
	case err != nil:
		return []*judgement{s.unfetched(ctx, o.target(), err)}
	case len(o.files) == 1:
		return []*judgement{s.judgeFile(ctx, o, o.files[0], nil)}
	}
	wheels := &sharedWheels{}
	return slices.Collect(inOrder(ctx, o.files, filesAtOnce, func(ctx context.Context, file registry.File) *judgement {
		return s.judgeFile(ctx, o, file, wheels)
	}))
}

// pickFiles asks the registry only for what the release does not say.
func (s *Scanner) pickFiles(ctx context.Context, o *origin) (err error) {
	sole := ecosystems.SoleArchive(o.Ecosystem)
	switch exact := ecosystems.Naming(o.Ecosystem).IsExact(o.Version); {
	case o.Files != nil:
		if err := s.pickRecorded(o); err != nil {
			return err
		}
	case o.URL != "":
		o.files = []registry.File{{Name: archiveName(o.Ecosystem, registry.FileName(o.URL)), URL: o.URL, Hashes: o.hashes}}
	case sole != nil && exact && len(o.hashes) > 0 && ecosystems.Naming(o.Ecosystem).ValidName(o.Name):
		o.files = []registry.File{{Name: sole.Name(o.Name, o.Version), Hashes: o.hashes}}
	default:
		if o.listing, err = s.list(ctx, o); err != nil {
			return err
		}
		o.Version = o.listing.Version
		return s.pickListed(o)
	}
	if o.Metadata && !o.Private && o.Version != "" {
		o.listing, o.unlisted = s.list(ctx, o) // the archive can be judged without
	}
	return nil
}

// pickRecorded does not go by the index, as the installer would not: a lockfile can add a file of its own.
func (s *Scanner) pickRecorded(o *origin) error {
	for _, file := range o.Files {
		hashes, err := release.ParseHashes(file.Hash)
		if err != nil {
			return err
		}
		if name := cmp.Or(file.Name, registry.FileName(file.URL)); s.platform.Takes(name) {
			o.files = append(o.files, registry.File{Name: name, URL: file.URL, Hashes: hashes})
		}
	}
	if len(o.files) == 0 {
		return fmt.Errorf("none of its %d files is for that platform: check --platform", len(o.Files))
	}
	return nil
}

func (s *Scanner) pickListed(o *origin) error {
	files := slices.Clone(o.listing.Files)
	if len(o.hashes) > 0 {
		first := files[0]
		// A file listed by another kind of hash, or none, is checked once it is here.
		files = slices.DeleteFunc(files, func(file registry.File) bool {
			return sameAlgorithm(file.Hashes, o.hashes) && !shared(file.Hashes, o.hashes)
		})
		if len(files) == 0 {
			return &release.MismatchError{Expected: o.hashes[0], Got: release.Strongest(first.Hashes)[0]}
		}
		for i, file := range files {
			if !shared(release.Strongest(file.Hashes), o.hashes) {
				files[i].Hashes = o.hashes
			}
		}
	}
	o.files = slices.DeleteFunc(files, func(file registry.File) bool {
		return !s.platform.Takes(file.Name) || o.FileName != "" && o.FileName != file.Name
	})
	if len(o.files) == 0 {
		return fmt.Errorf("none of its %d files is for that platform or has that name: check --platform", len(files))
	}
	return nil
}

func shared(a, b []release.Hash) bool {
	return slices.ContainsFunc(a, func(hash release.Hash) bool { return slices.Contains(b, hash) })
}

func sameAlgorithm(a, b []release.Hash) bool {
	return slices.ContainsFunc(a, func(x release.Hash) bool {
		return slices.ContainsFunc(b, func(y release.Hash) bool { return x.Algorithm() == y.Algorithm() })
	})
}

// list returns the registry's listing, from the cache if that cannot have gone stale.
func (s *Scanner) list(ctx context.Context, o *origin) (listing *registry.Listing, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.options.Timeout)
	defer cancel()
	sources := []string{o.Registry}
	// Hashes settle what is judged, so they spare asking an installer for its default.
	if o.Registry == "" && (len(o.hashes) == 0 || s.registry.Chosen(o.Ecosystem, o.Name)) {
		if sources, err = s.registry.Registries(ctx, o.Ecosystem, o.Name); err != nil {
			return nil, err
		}
	}
	keyFor := func(version string) cache.Key {
		return cache.NewKey("listing", cache.Build(), fmt.Sprint(sources, o.ExtraIndexes, o.Ecosystem, o.hashes), ecosystems.Naming(o.Ecosystem).Normalise(o.Name), version)
	}
	listing, age, found := cache.Get[*registry.Listing](s.cache, keyFor(o.Version))
	if found && (s.options.Offline || age < o.trusts(listing)) {
		return listing, nil
	}
	if listing, err = o.resolve(); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(listing.Files, func(file registry.File) bool { return file.Provenance != "" }); i >= 0 {
		listing.Release.Publisher = s.registry.Publisher(ctx, o.Ecosystem, listing.Files[i])
	}
	// Addresses can be signed or hold a password, so none is stored.
	stored := *listing
	stored.Files = slices.Clone(listing.Files)
	for i := range stored.Files {
		stored.Files[i].URL, stored.Files[i].Provenance = "", ""
	}
	for _, version := range slices.Compact([]string{o.Version, listing.Version}) {
		cache.Put(s.cache, keyFor(version), stored)
	}
	return listing, nil
}

// trusts returns for how long a stored listing stands in for the registry.
func (o *origin) trusts(listing *registry.Listing) time.Duration {
	// A range or tag can move.
	if !ecosystems.Naming(o.Ecosystem).IsExact(o.Version) || ecosystems.GainsFiles(o.Ecosystem) && len(o.hashes) == 0 {
		return 0
	}
	listed := func(hash release.Hash) bool {
		return slices.ContainsFunc(listing.Files, func(file registry.File) bool { return slices.Contains(file.Hashes, hash) })
	}
	if len(o.hashes) == 0 || slices.ContainsFunc(o.hashes, func(hash release.Hash) bool { return !listed(hash) }) {
		return 24 * time.Hour
	}
	return cache.Lifetime
}

func (s *Scanner) judgeFile(ctx context.Context, o *origin, file registry.File, wheels *sharedWheels) *judgement {
	if j := s.fromCache(contentID{file.Name, s.digestOf(file), o.Ecosystem}); j != nil {
		return s.reviewed(ctx, j)
	}
	archive, err := s.download(ctx, o, file)
	if err != nil {
		return s.unfetched(ctx, file.Name, err)
	}
	defer archive.Close()
	if hashes := release.Strongest(file.Hashes); len(hashes) == 1 && hashes[0].Algorithm() != "sha256" {
		cache.Put(s.cache, digestKey(file, hashes[0]), archive.SHA256)
	}
	return s.judgeArchive(ctx, o.Ecosystem, archive, wheels)
}

// digestOf returns the SHA-256 of a file if that is known without fetching it.
// Of several hashes none counts, as the registry could serve either archive.
func (s *Scanner) digestOf(file registry.File) string {
	hashes := release.Strongest(file.Hashes)
	if len(hashes) != 1 {
		return ""
	} else if hashes[0].Algorithm() == "sha256" {
		return hashes[0].Digits()
	}
	digest, _, _ := cache.Get[string](s.cache, digestKey(file, hashes[0]))
	return digest
}

func digestKey(file registry.File, hash release.Hash) cache.Key {
	if hash.Weak() {
		return cache.NewKey("digest", string(hash), file.Name)
	}
	return cache.NewKey("digest", string(hash))
}

// download tries each place where the file may be. If none has it, it returns
// the first failure that says more than "not found".
func (s *Scanner) download(ctx context.Context, o *origin, file registry.File) (*registry.Archive, error) {
	if s.options.Offline {
		return nil, registry.ErrOffline
	}
	ctx, cancel := context.WithTimeout(ctx, s.options.Timeout)
	defer cancel()
	var failure error
	var tried []string
	recorded := o.recorded(file)
	for _, locate := range s.places(ctx, o, file) {
		var archive *registry.Archive
		var err error
		if file.URL, err = locate(); slices.Contains(tried, file.URL) && err == nil {
			continue
		} else if err == nil {
			tried = append(tried, file.URL)
			archive, err = s.registry.Download(ctx, o.Ecosystem, file, cmp.Or(s.options.Limits.MaxBytes, artifact.DefaultLimits().MaxBytes))
		}
		if err == nil {
			return archive, nil
		}
		if failure == nil || errors.Is(failure, registry.ErrNotFound) {
			failure = err
		}
		// Only a lockfile's own address is worth trying after a registry has failed.
		if !errors.Is(err, registry.ErrNotFound) && (recorded == "" || slices.Contains(tried, recorded)) {
			break
		}
	}
	return nil, failure
}

// recorded returns a file's address if a lockfile gave it, and not a listing.
func (o *origin) recorded(file registry.File) string {
	if o.URL == "" && o.Files == nil {
		return ""
	}
	return file.URL
}

// places returns the ways to find a file's address, in the order to try them.
func (s *Scanner) places(ctx context.Context, o *origin, file registry.File) []func() (string, error) {
	sole := ecosystems.SoleArchive(o.Ecosystem)
	recorded := func() (string, error) { return file.URL, nil }
	usual := func() (string, error) {
		if o.Registry != "" {
			return sole.URL(o.Registry, o.Name, o.Version), nil
		}
		registries, err := s.registry.Registries(ctx, o.Ecosystem, o.Name)
		return sole.URL(cmp.Or(registries...), o.Name, o.Version), err
	}
	listed := func() (string, error) {
		listing, err := o.resolve()
		if err != nil {
			return "", err
		}
		i := slices.IndexFunc(listing.Files, func(other registry.File) bool {
			// Two indexes can each have a file of that name.
			isOther := sameAlgorithm(other.Hashes, file.Hashes) && !shared(other.Hashes, file.Hashes)
			return sole != nil || other.Name == file.Name && !isOther
		})
		if i < 0 {
			return "", fmt.Errorf("%s was %w in the index: if it was removed, find out why", file.Name, registry.ErrNotFound)
		}
		return listing.Files[i].URL, nil
	}
	own := listed
	if sole != nil {
		own = usual
	}
	switch {
	case file.URL == "":
		return []func() (string, error){own, listed}
	case o.recorded(file) != "" && s.hasMirrorFor(ctx, o, file):
		return []func() (string, error){own, recorded}
	}
	return []func() (string, error){recorded}
}

// hasMirrorFor reports whether the user's registry should be tried before a
// lockfile's address on another host, as npm does. The hash makes that safe.
func (s *Scanner) hasMirrorFor(ctx context.Context, o *origin, file registry.File) bool {
	address, err := url.Parse(file.URL)
	if err != nil || o.Private || len(release.Strongest(file.Hashes)) != 1 || !ecosystems.Naming(o.Ecosystem).ValidName(o.Name) || !s.registry.Chosen(o.Ecosystem, o.Name) {
		return false
	}
	registries, err := s.registry.Registries(ctx, o.Ecosystem, o.Name)
	return err == nil && !slices.ContainsFunc(registries, func(own string) bool { return strings.Contains(own, "://"+address.Host+"/") })
}
