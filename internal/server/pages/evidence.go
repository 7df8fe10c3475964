package pages

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/internal/lang/languages"
	"github.com/customs/customs/internal/server/source"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

// A place is a page of the source browser.
type place struct {
	scan int64
	report.Location
	// Query is a search, and Compare asks for the former version beside the text.
	Query   string
	Compare bool
}

func (p place) String() string {
	if p.Layer != 0 {
		p.File = ""
	}
	address := fmt.Sprintf("/scans/%d/source?", p.scan) + encode(map[string]string{
		"archive": p.Artifact, "file": p.File, "layer": strconv.Itoa(p.Layer), "line": strconv.Itoa(p.Line), "column": strconv.Itoa(p.Column),
		"q": p.Query, "compare": map[bool]string{true: "1"}[p.Compare],
	})
	if p.Line != 0 {
		address += "#here"
	}
	return address
}

func sourceAddress(scan int64, at report.Location) string {
	return place{scan: scan, Location: at}.String()
}

// evidence is a scan's report, with what is kept of its files.
type evidence struct {
	scan     int64
	report   *report.Report
	shelf    []store.Shelved
	defanger escape.Defanger
}

func (s *Site) evidenceOf(ctx context.Context, scan store.Scan) (e evidence, err error) {
	if e.report, err = s.store.WholeReport(ctx, scan.ID); err != nil {
		return e, err
	}
	e.scan, e.defanger = scan.ID, escape.ForHosts(escape.Hosts(e.report))
	e.shelf, err = s.store.Shelf(ctx, scan.ID)
	return e, err
}

// archiveOf returns the kept file of the release that a location is in, or false.
func (e evidence) archiveOf(at report.Location) (store.Shelved, bool) {
	exhibit, _ := store.Exhibit(e.report)
	wanted := store.Shelved{Name: cmp.Or(at.Artifact, exhibit.Name)}
	if !slices.Contains(e.shelf, wanted) && wanted.Name == "" && len(e.shelf) > 0 {
		wanted = e.shelf[0]
	}
	return wanted, slices.Contains(e.shelf, wanted)
}

// open unpacks a kept archive. The caller must call done.
func (s *Site) open(ctx context.Context, scan int64, which store.Shelved) (files *artifact.Artifact, done func(), err error) {
	archive, err := s.store.Shelved(ctx, scan, which)
	if err != nil {
		return nil, nil, err
	}
	files, done = source.Open(ctx, archive.Name, archive.Content)
	return files, done, nil
}

func documentOf(file *artifact.File) (*source.Document, error) {
	text, err := source.Text(file)
	return source.NewDocument(file.Path, text), err
}

// layerDocument colours a layer as the last code on the way to it, or as a command if a manifest runs it.
func (e evidence) layerDocument(layer report.Layer) *source.Document {
	names := []string{"command.sh"}
	for _, f := range e.report.Findings {
		if i := slices.IndexFunc(f.Trace, func(step report.Step) bool { return step.Layer == layer.ID }); i >= 0 {
			for _, step := range f.Trace[:i] {
				names = append(names, step.File)
			}
			break
		}
	}
	names = slices.DeleteFunc(append(names, layer.File), func(name string) bool { return languages.All.Of(name, "") == nil })
	return source.NewDocument(names[len(names)-1], layer.Text)
}

// isIn reports whether a location is in the file or layer that text names.
func isIn(at, text report.Location) bool {
	if at.Layer != 0 || text.Layer != 0 {
		return at.Layer == text.Layer
	}
	return at.File == text.File && (at.Artifact == "" || at.Artifact == text.Artifact)
}

// marks returns the steps of all traces that are in a document. The last of each trace names its rule.
func (e evidence) marks(d *source.Document, text report.Location) (marks []source.Mark) {
	const longest = 600
	type noted struct {
		at   report.Location
		note string
	}
	seen := map[noted]bool{}
	for _, f := range e.report.Findings {
		for i, step := range f.Trace {
			note := step.Label
			if i == len(f.Trace)-1 {
				note = f.Rule + ": " + note
			}
			if step.Line == 0 || !isIn(step.Location, text) || seen[noted{step.Location, note}] {
				continue
			}
			seen[noted{step.Location, note}] = true
			if start, found := d.Offset(step.Location); found {
				marks = append(marks, source.Mark{Start: start, End: start + min(max(step.Length, 1), longest), Note: note})
			}
		}
	}
	return marks
}

// An excerpt is the rows of a file or layer around its marks.
type excerpt struct {
	// Address leads to the whole of it, which has that many Lines.
	Title, Address string
	Lines          int
	// Parts are in order, with rows left out between them.
	Parts   [][]source.Row
	IsWhole bool
}

func (e evidence) excerpt(d *source.Document, text report.Location) excerpt {
	const around, short, maxParts = 12, 60, 5
	x := excerpt{Title: text.File, Address: sourceAddress(e.scan, text), Lines: d.Lines(), IsWhole: d.Len() <= short}
	marks, centres := e.marks(d, text), []int{}
	for _, mark := range marks {
		centres = append(centres, d.RowAt(mark.Start))
	}
	if x.IsWhole || len(centres) == 0 {
		x.Parts = [][]source.Row{d.Draw(0, short, marks, e.defanger)}
		return x
	}
	// The worst finding's steps come first, and so are never left out.
	centres = slices.Sorted(slices.Values(centres[:min(len(centres), 2*maxParts)]))
	for i := 0; i < len(centres); i++ {
		from := centres[i] - around
		for i+1 < len(centres) && centres[i+1]-centres[i] <= 2*around+1 {
			i++
		}
		x.Parts = append(x.Parts, d.Draw(from, centres[i]+around+1, marks, e.defanger))
	}
	return x
}

// fileExcerpts returns those of the first files that the traces pass through, in one kept archive.
func (s *Site) fileExcerpts(ctx context.Context, e evidence) (excerpts []excerpt, err error) {
	const maxFiles = 6
	which, kept := e.archiveOf(report.Location{})
	var texts []report.Location
	for _, f := range e.report.Findings {
		for _, step := range f.Trace {
			text := report.Location{File: step.File, Artifact: which.Name}
			if step.Line != 0 && isIn(step.Location, text) && !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
	}
	if !kept || len(texts) == 0 {
		return nil, nil
	}
	files, done, err := s.open(ctx, e.scan, which)
	if err != nil {
		return nil, err
	}
	defer done()
	for _, text := range texts[:min(len(texts), maxFiles)] {
		if file := files.File(text.File); file != nil {
			if d, err := documentOf(file); err == nil {
				excerpts = append(excerpts, e.excerpt(d, text))
			}
		}
	}
	return excerpts, nil
}
