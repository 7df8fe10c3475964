package panel

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/report"
)

// maxShelfBytes bounds what is kept of a package for reviewers who ask for more.
const maxShelfBytes = 4 << 20

// A shelf is the rest of a package, kept after its artifact is closed. The
// subjects of one package share it, and only read it.
type shelf struct {
	// title and description are the package's own words.
	title, description string
	// paths are those of all files, code first. sources lacks those that are no text or did not fit.
	paths   []string
	sources map[string]string
	layers  []*effect.Unit
	notes   map[textKey]*annotations
}

// A textKey tells texts apart. A script in a manifest has the file of that manifest, and another length.
type textKey struct {
	file         string
	layer, bytes int
}

func newShelf(r *report.Report, analysis Analysis) *shelf {
	s := &shelf{sources: map[string]string{}, layers: analysis.Result.Layers, notes: map[textKey]*annotations{}}
	if r.Package.Name != "" {
		s.title = oneLine(string(r.Package.Ecosystem) + " " + r.Package.Name + " " + r.Package.Version)
	}
	s.keepFiles(analysis)
	s.keepNotes(analysis.Result)
	return s
}

func (s *shelf) keepFiles(analysis Analysis) {
	rank := map[string]int{}
	for _, entry := range analysis.Entries {
		rank[entry.File] = slices.Index(report.Phases(), entry.Phase) - len(report.Phases())
	}
	files := slices.Clone(analysis.Artifact.Files)
	slices.SortStableFunc(files, func(a, b *artifact.File) int { return cmp.Compare(rank[a.Path], rank[b.Path]) })
	spare := int64(maxShelfBytes)
	for _, f := range files {
		s.paths = append(s.paths, f.Path)
		wanted := s.description == "" && isManifest(f.Path) && f.Size < maxShelfBytes
		if f.Content == artifact.Native || f.Size > spare && !wanted || strings.Contains(f.Head(), "\x00") {
			continue
		}
		source, err := f.Text()
		if err != nil {
			continue // a reviewer who asks for it is told that it cannot be shown
		}
		s.sources[f.Path], spare = source, spare-f.Size
		if found := descriptionField().FindStringSubmatch(source[:min(len(source), 1<<16)]); wanted && found != nil {
			s.description = cmp.Or(found[1], found[2], found[3])
		}
	}
}

var manifests = []string{"package.json", "PKG-INFO", "*.dist-info/METADATA", "pyproject.toml", "setup.py", "setup.cfg"}

func isManifest(file string) bool {
	return slices.ContainsFunc(manifests, func(pattern string) bool { matches, _ := path.Match(pattern, file); return matches })
}

var descriptionField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^Summary: *(.+)|\bdescription"? *[:=] *(?:"((?:[^"\\\n]|\\.)+)"|'([^'\n]+)')`)
})

func (s *shelf) keepNotes(result effect.Result) {
	layers := map[string]bool{}
	for _, layer := range result.Layers {
		layers[layer.Source] = true
		s.notesOn(layer.Parent.Unit).unpacks = true
	}
	for _, e := range result.Effects {
		if e.Operation != catalog.CodeEval && !strings.HasPrefix(string(e.Operation), "text.") || e.Has(effect.Unresolved) {
			s.notesOn(e.Site.Unit).acts = true
		}
	}
	for _, f := range result.Notes.Functions {
		if start, end, placed := bytesOf(f.Site); placed {
			notes := s.notesOn(f.Site.Unit)
			notes.functions = append(notes.functions, function{start, end, f.Name})
		}
	}
	for site, value := range result.Notes.Texts {
		if start, end, placed := bytesOf(site); placed && value != "" && !layers[value] && !strings.Contains(site.Unit.Shown().Source[start:end], value) {
			notes := s.notesOn(site.Unit)
			notes.decoded = append(notes.decoded, decodedString{start, end, value})
		}
	}
	for _, notes := range s.notes {
		notes.decoded = outermost(notes.decoded)
	}
}

func bytesOf(site effect.Site) (start, end int, placed bool) {
	site = site.Shown()
	start, end = int(site.Span.Start), int(site.Span.End)
	return start, end, start < end && end <= len(site.Unit.Source)
}

func (s *shelf) notesOn(unit *effect.Unit) *annotations {
	unit = unit.Shown()
	key := textKey{unit.File, unit.Layer, len(unit.Source)}
	if s.notes[key] == nil {
		s.notes[key] = &annotations{}
	}
	return s.notes[key]
}

// outermost sorts decoded strings, and drops those that are steps on the way to another.
func outermost(all []decodedString) []decodedString {
	slices.SortFunc(all, func(a, b decodedString) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end), strings.Compare(a.value, b.value))
	})
	covered := 0
	return slices.DeleteFunc(all, func(d decodedString) bool {
		within := d.start < covered
		if !within {
			covered = d.end
		}
		return within
	})
}

// annotate gives a text what the analysis worked out of it.
func (s *shelf) annotate(t *text) {
	if notes := s.notes[textKey{t.file, t.layer, len(t.source)}]; notes != nil {
		t.annotations = *notes
	}
}
