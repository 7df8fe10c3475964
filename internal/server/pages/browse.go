package pages

import (
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/internal/server/access"
	"github.com/customs/customs/internal/server/source"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

const rowsPerPage = 1500

// A browser is a page of the source browser.
type browser struct {
	store.Scan
	At place
	// Archives are the kept files of the release. Former is the version that can stand beside it, or empty.
	Archives []string
	Former   string
	Tree     []*node
	Layers   []report.Layer
	// Layer is the one that is shown, if any is.
	Layer   *report.Layer
	Notices []string
	// Lines counts those of the whole text. Target is the row that was asked for, or -1.
	Lines, Target int
	Rows          []sides
	Pager         pager
	Search        *search

	evidence
	// Each is nil if it is not kept.
	files, formerFiles *artifact.Artifact
}

// sides are a row of the former version and of this one. Either may be nil.
type sides struct {
	Old, New *source.Row
	Changed  bool
}

// To returns the address of another file or layer, with the same search and comparison.
func (b *browser) To(at report.Location) string {
	at.Artifact = cmp.Or(at.Artifact, b.At.Artifact)
	return place{b.scan, at, b.At.Query, b.At.Compare}.String()
}

// ToLayer is To for a whole layer.
func (b *browser) ToLayer(id int) string { return b.To(report.Location{Layer: id}) }

// Toggled returns the address of this place with the comparison turned on or off.
func (b *browser) Toggled() string {
	return place{b.scan, b.At.Location, b.At.Query, !b.At.Compare}.String()
}

func (s *Site) browse(w http.ResponseWriter, r *http.Request) (err error) {
	ctx, q, b := r.Context(), r.URL.Query(), &browser{Target: -1}
	if b.Scan, err = s.scanOf(r); err != nil {
		return err
	}
	if b.evidence, err = s.evidenceOf(ctx, b.Scan); err != nil {
		return err
	}
	number := func(name string) int { n, _ := strconv.Atoi(q.Get(name)); return n }
	at := report.Location{Artifact: q.Get("archive"), File: q.Get("file"), Layer: number("layer"), Line: number("line"), Column: number("column")}
	b.At, b.Layers = place{scan: b.ID, Location: at, Query: q.Get("q")}, render.InnermostFirst(b.report.Layers)
	which, kept := b.archiveOf(at)
	for _, shelved := range b.shelf {
		if !shelved.Former {
			b.Archives = append(b.Archives, shelved.Name)
		}
		if kept && (shelved == which || shelved.Former && b.report.Change != nil) {
			files, done, err := s.open(ctx, b.ID, shelved)
			if err != nil {
				return err
			}
			defer done()
			if shelved.Former {
				b.formerFiles, b.Former = files, b.report.Change.Package.Version
			} else {
				b.files, b.At.Artifact = files, which.Name
			}
		}
	}
	b.At.Compare = q.Has("compare") && b.Former != ""
	status := b.fill(number("page"))
	return s.show(w, r, status, view{Name: "source", Title: b.Title() + " source", Section: string(b.Status), Data: b})
}

// fill returns the page's status.
func (b *browser) fill(page int) int {
	if b.At.File == "" && b.At.Layer == 0 && b.At.Query == "" {
		b.At.File = b.firstFile()
	}
	b.Tree, b.Search = b.tree(), b.search()
	former, present, problem := b.documents()
	if problem != nil {
		b.Notices = append(b.Notices, problem.Detail)
		return problem.Status
	} else if present != nil || former != nil {
		b.draw(former, present, page)
	}
	return http.StatusOK
}

// firstFile returns the file of the worst finding, or else the shallowest.
func (b *browser) firstFile() string {
	if b.files == nil || len(b.files.Files) == 0 {
		return ""
	}
	if i := slices.IndexFunc(b.report.Findings, func(f report.Finding) bool { return b.files.File(f.File) != nil }); i >= 0 {
		return b.report.Findings[i].File
	}
	return slices.MinFunc(b.files.Files, func(x, y *artifact.File) int { return artifact.ShallowFirst(x.Path, y.Path) }).Path
}

// formerFile allows for a folder that has the version in its name.
func (b *browser) formerFile(path string) *artifact.File {
	if b.formerFiles == nil {
		return nil
	}
	return cmp.Or(b.formerFiles.File(path), b.formerFiles.File(strings.Replace(path, b.Package.Version, b.Former, 1)))
}

// documents returns what is asked for. Both are nil for a folder, or a search of everything.
func (b *browser) documents() (former, present *source.Document, problem *access.Problem) {
	if b.At.Layer != 0 {
		i := slices.IndexFunc(b.Layers, func(layer report.Layer) bool { return layer.ID == b.At.Layer })
		if i < 0 {
			return nil, nil, access.NewProblem(http.StatusNotFound, "The report has no layer %d. It may have been scanned again since that link was made.", b.At.Layer)
		}
		if b.Layer, b.At.Compare = &b.Layers[i], false; b.Layer.Truncated {
			b.Notices = append(b.Notices, "This is only the start of the layer. Scan the package again to see up to 32 MiB of layers.")
		}
		return nil, b.layerDocument(*b.Layer), nil
	}
	if b.files == nil {
		return nil, nil, access.NewProblem(http.StatusNotFound, "This archive is not kept. It is fetched when a package is flagged or decided, if the registry still has it and it is within --max-upload.")
	}
	file, old := b.files.File(b.At.File), b.formerFile(b.At.File)
	if file == nil && old == nil {
		if b.At.File == "" || strings.HasSuffix(b.At.File, "/") {
			return nil, nil, nil
		}
		return nil, nil, access.NewProblem(http.StatusNotFound, "The archive has no file named %.300s.", b.At.File)
	}
	var err, formerErr error
	if b.At.Compare = b.At.Compare || file == nil; file != nil {
		present, err = documentOf(file)
		if file.Content == artifact.Bytecode {
			b.Notices = append(b.Notices, "This file is compiled. What follows is an approximate listing.")
		} else if file.Content != artifact.Text {
			b.Notices = append(b.Notices, fmt.Sprintf("This file looks %s, and not like text. Bytes that cannot be shown are spelled out.", file.Content))
		}
	}
	if b.At.Compare && old != nil {
		former, formerErr = documentOf(old)
	}
	if err = cmp.Or(err, formerErr); err != nil {
		return nil, nil, access.NewProblem(http.StatusUnprocessableEntity, "The file cannot be shown (%v). An admin can download the archive.", err)
	}
	return former, present, nil
}

// draw shows a numbered page of the rows, or else the one with the line that was asked for.
func (b *browser) draw(former, present *source.Document, page int) {
	const maxMatches = 10_000
	var marks []source.Mark
	if present != nil {
		b.Lines, marks = present.Lines(), append(b.marks(present, b.At.Location), source.NewQuery(b.At.Query).Marks(present, maxMatches)...)
		if offset, found := present.Offset(b.At.Location); !found {
			b.Notices = append(b.Notices, fmt.Sprintf("There is no line %d here.", b.At.Line))
		} else if b.At.Line != 0 {
			b.Target = present.RowAt(offset)
		}
	}
	pairs := source.Compare(former, present)
	if page < 1 {
		page = 1 + max(slices.IndexFunc(pairs, func(p source.Pair) bool { return p.New == b.Target && b.Target >= 0 }), 0)/rowsPerPage
	}
	address, _, _ := strings.Cut(b.At.String(), "#")
	b.Pager = newPager(address, page, len(pairs), rowsPerPage)
	pairs = pairs[(b.Pager.Number-1)*rowsPerPage : min(b.Pager.Number*rowsPerPage, len(pairs))]
	old, now := b.drawSide(former, pairs, nil, func(p source.Pair) int { return p.Old }), b.drawSide(present, pairs, marks, func(p source.Pair) int { return p.New })
	for _, pair := range pairs {
		b.Rows = append(b.Rows, sides{old[pair.Old], now[pair.New], pair.Changed && b.At.Compare})
	}
}

// drawSide returns one version's rows among pairs, by index.
func (b *browser) drawSide(d *source.Document, pairs []source.Pair, marks []source.Mark, side func(source.Pair) int) map[int]*source.Row {
	pairs = slices.DeleteFunc(slices.Clone(pairs), func(p source.Pair) bool { return side(p) == source.NoRow })
	if len(pairs) == 0 {
		return nil
	}
	rows := map[int]*source.Row{}
	for _, row := range d.Draw(side(pairs[0]), side(pairs[len(pairs)-1])+1, marks, b.defanger) {
		rows[row.Index] = &row
	}
	return rows
}

// download hands out a kept archive, which may be live malware.
func (s *Site) download(w http.ResponseWriter, r *http.Request) error {
	id, err := idOf(r)
	if err != nil {
		return err
	}
	archive, err := s.store.Shelved(r.Context(), id, store.Shelved{Name: r.URL.Query().Get("name")})
	if err != nil {
		return err
	}
	s.options.Log.Info("handed out an archive", "scan", id, "to", access.VisitOf(r.Context()).Name)
	w.Header().Set("Content-Type", "application/octet-stream")
	// The ending keeps a click from opening or running it.
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": archive.Name + ".sample"}))
	_, _ = w.Write(archive.Content) // a client that has gone needs no answer
	return nil
}
