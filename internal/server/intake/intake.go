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
	"slices"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/internal/server/access"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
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

// A BadLine is a target that cannot be taken.
type BadLine struct {
	// Index counts the targets from 0.
	Index       int
	Target, Why string
	// status is what a request with only this fault gets.
	status int
}

// BadLines is the refusal of a submission. It is also an access.Problem.
type BadLines []BadLine

func (b BadLines) Error() string {
	var sentences []string
	for _, line := range b {
		sentences = append(sentences, fmt.Sprintf("cannot take %.200q: %s", line.Target, line.Why))
	}
	return strings.Join(sentences, "; ")
}

// Unwrap blames the registry only if the caller has nothing to mend.
func (b BadLines) Unwrap() error {
	worst := slices.MinFunc(b, func(x, y BadLine) int { return x.status - y.status })
	return access.NewProblem(worst.status, "%s", b.Error())
}

// Submit queues releases, given as purls or as npm:name@version and the like. It returns BadLines if any is wrong.
func (d *Desk) Submit(ctx context.Context, targets []string) (store.Batch, error) {
	if len(targets) == 0 || len(targets) > MaxBatch {
		return store.Batch{}, store.Refuse(store.ErrInvalid, "name from 1 to %d releases", MaxBatch)
	}
	releases, faults := make([]store.Submission, len(targets)), make(BadLines, len(targets))
	var lookups errgroup.Group
	lookups.SetLimit(8)
	for i, target := range targets {
		lookups.Go(func() error {
			p, problem := d.releaseOf(ctx, strings.TrimSpace(target))
			if releases[i] = (store.Submission{Package: p, Target: target}); problem != nil {
				faults[i] = BadLine{i, target, problem.Detail, problem.Status}
			}
			return ctx.Err()
		})
	}
	if err := lookups.Wait(); err != nil {
		return store.Batch{}, err
	}
	if faults = slices.DeleteFunc(faults, func(line BadLine) bool { return line.status == 0 }); len(faults) > 0 {
		return store.Batch{}, faults
	}
	return d.Store.SubmitBatch(ctx, access.VisitOf(ctx).Name, releases)
}

// releaseOf settles a range or tag now, as a scan is of one version for good.
func (d *Desk) releaseOf(ctx context.Context, target string) (report.Package, *access.Problem) {
	spec, err := ecosystems.ParseSpec(target)
	// An address would let a caller aim the server at any host.
	if err == nil && (spec.URL+spec.Registry+spec.FileName != "" || len(spec.Hashes) > 0) {
		err = errors.New("leave out its qualifiers, as the server judges whole releases from its own registries; or upload the file")
	}
	p := spec.Package
	if err != nil {
		return p, access.NewProblem(http.StatusUnprocessableEntity, "%v", err)
	} else if ecosystems.Naming(p.Ecosystem).IsExact(p.Version) {
		return p, nil
	}
	listing, err := d.Registry.Resolve(ctx, p, "")
	if err == nil {
		p.Version = listing.Version
		return p, nil
	}
	status := http.StatusFailedDependency
	if errors.Is(err, registry.ErrNotFound) {
		status = http.StatusUnprocessableEntity
	}
	return p, access.NewProblem(status, "cannot find %s: %v", release.Spec{Package: p}, err)
}

// Upload queues the files of a multipart form, or else the body as a file of the given name.
func (d *Desk) Upload(r *http.Request, name string) (store.Batch, error) {
	tooLarge := access.NewProblem(http.StatusRequestEntityTooLarge,
		"an upload may have at most %s: send fewer files at once, or raise the server's --max-upload", humanize.IBytes(uint64(d.MaxUploadBytes)))
	if r.ContentLength > d.MaxUploadBytes {
		return store.Batch{}, tooLarge
	}
	r.Body = http.MaxBytesReader(nil, r.Body, d.MaxUploadBytes)
	files, err := readFiles(r, name)
	if _, exceeded := errors.AsType[*http.MaxBytesError](err); exceeded {
		return store.Batch{}, tooLarge
	} else if err != nil {
		return store.Batch{}, access.NewProblem(http.StatusBadRequest, "cannot read the upload: %v", err)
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
