// Package intake checks what people submit, through the API or the pages, and
// queues it. If any part of a submission is wrong, none of it is queued.
package intake

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/internal/server/access"
	"github.com/customs/customs/internal/server/store"
)

// MaxBatch bounds the releases or files of one submission.
const MaxBatch = 1000

// A Desk takes submissions.
type Desk struct {
	Store    *store.Store
	Registry *registry.Client
	// MaxUploadBytes bounds the body of one request.
	MaxUploadBytes int64
}

// Submit queues releases, given as purls or as npm:name@version and the like.
func (d *Desk) Submit(ctx context.Context, targets []string) ([]store.Scan, error) {
	if len(targets) == 0 || len(targets) > MaxBatch {
		return nil, store.Refuse(store.ErrInvalid, "name from 1 to %d releases", MaxBatch)
	}
	releases := make([]store.Submission, len(targets))
	for i, target := range targets {
		spec, err := ecosystems.ParseSpec(strings.TrimSpace(target))
		// An address would let a caller aim the server at any host.
		if err == nil && (spec.URL+spec.Registry+spec.FileName != "" || len(spec.Hashes) > 0) {
			err = errors.New("leave out its qualifiers, as the server judges whole releases from its own registries; or upload the file")
		}
		if err != nil {
			return nil, store.Refuse(store.ErrInvalid, "cannot take %.200q: %v", target, err)
		}
		releases[i].Package = spec.Package
	}
	lookups, lookupContext := errgroup.WithContext(ctx)
	lookups.SetLimit(8)
	for i := range releases {
		if r := &releases[i]; !ecosystems.Naming(r.Ecosystem).IsExact(r.Version) {
			lookups.Go(func() error { return d.pin(lookupContext, r) })
		}
	}
	if err := lookups.Wait(); err != nil {
		return nil, err
	}
	return d.Store.Submit(ctx, store.FromAPI, access.VisitOf(ctx).Name, releases)
}

// pin settles a range or tag now, as a scan is of one version for good.
func (d *Desk) pin(ctx context.Context, r *store.Submission) error {
	listing, err := d.Registry.Resolve(ctx, r.Package, "")
	if err == nil {
		r.Version = listing.Version
		return nil
	}
	status := http.StatusFailedDependency
	if errors.Is(err, registry.ErrNotFound) {
		status = http.StatusUnprocessableEntity
	}
	return access.NewProblem(status, "cannot find %s: %v", release.Spec{Package: r.Package}, err)
}

// Upload queues the files of a multipart form, or else the body as a file of the given name.
func (d *Desk) Upload(r *http.Request, name string) ([]store.Scan, error) {
	tooLarge := access.NewProblem(http.StatusRequestEntityTooLarge,
		"an upload may have at most %s: send fewer files at once, or raise the server's --max-upload", humanize.IBytes(uint64(d.MaxUploadBytes)))
	if r.ContentLength > d.MaxUploadBytes {
		return nil, tooLarge
	}
	r.Body = http.MaxBytesReader(nil, r.Body, d.MaxUploadBytes)
	files, err := readFiles(r, name)
	if _, exceeded := errors.AsType[*http.MaxBytesError](err); exceeded {
		return nil, tooLarge
	} else if err != nil {
		return nil, access.NewProblem(http.StatusBadRequest, "cannot read the upload: %v", err)
	}
	return d.Store.Upload(r.Context(), access.VisitOf(r.Context()).Name, files)
}

func readFiles(r *http.Request, name string) (files []store.Archive, err error) {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "multipart/form-data" {
		if name == "" {
			return nil, errors.New("give the file's name as ?name=demo-1.0.0.tgz, or send a multipart form")
		}
		file, err := readFile(name, r.Body)
		return []store.Archive{file}, err
	}
	parts, err := r.MultipartReader()
	if err != nil {
		return nil, err
	}
	for len(files) <= MaxBatch {
		part, err := parts.NextPart()
		switch {
		case err == io.EOF && len(files) == 0: //nolint:errorlint // A wrapped EOF is a form that was cut short.
			return nil, errors.New("the form holds no file")
		case err == io.EOF: //nolint:errorlint // As above.
			return files, nil
		case err != nil:
			return nil, err
		case part.FileName() == "":
			continue
		}
		file, err := readFile(part.FileName(), part)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return nil, fmt.Errorf("send at most %d files at once", MaxBatch)
}

func readFile(name string, content io.Reader) (file store.Archive, err error) {
	const longest = 200
	file.Name = path.Base(strings.ReplaceAll(strings.ToValidUTF8(name, "_"), `\`, "/"))
	if len(file.Name) > longest || strings.Trim(file.Name, "./") == "" || strings.ContainsFunc(file.Name, unicode.IsControl) {
		return file, fmt.Errorf("%.200q cannot name a file: use up to %d bytes, with no control codes", name, longest)
	}
	if file.Content, err = io.ReadAll(content); err == nil && len(file.Content) == 0 {
		err = fmt.Errorf("%s is empty", file.Name)
	}
	return file, err
}
