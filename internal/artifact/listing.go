package artifact

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/report"
)

// A listing is what one archive or folder holds, under the names that it uses:
// the root is known only once all of them are.
type listing struct {
	// files are in archive order, in which the last of a name is installed.
	files []*File
	// hidden are files that only some readers of the archive would see.
	hidden []*File
	links  []Link
	gaps   []report.Gap
}

func (s *listing) note(cause report.Cause, name, detail string) {
	s.gaps = append(s.gaps, report.Gap{Cause: cause, File: name, Detail: detail})
}

func (s *listing) fail(cause report.Cause, name, format string, args ...any) {
	s.gaps = append(s.gaps, report.Gap{Cause: cause, Blocking: true, File: name, Detail: fmt.Sprintf(format, args...)})
}

func (s *listing) add(f *File, hidden bool) {
	if hidden {
		s.hidden = append(s.hidden, f)
	} else {
		s.files = append(s.files, f)
	}
}

// link records a link. A symbolic one's target is relative to its own folder.
func (s *listing) link(name, target string, symbolic bool) {
	s.note(report.Link, name, fmt.Sprintf("it is a link to %.200q, which was not followed", target))
	if symbolic && !path.IsAbs(target) {
		target = path.Join(path.Dir(name), target)
	}
	if target = path.Clean(target); !path.IsAbs(target) && !climbs(target) {
		s.links = append(s.links, Link{Path: name, Target: target})
	}
}

// normalise makes a member's name relative and slash-separated. It leaves ".."
// alone, since installers strip the top folder first.
func (s *listing) normalise(raw string) string {
	name := strings.ReplaceAll(raw, `\`, "/")
	backslashes := name != raw
	absolute := path.IsAbs(name)
	if len(name) > 2 && name[1:3] == ":/" {
		name, absolute = name[3:], true
	}
	if path.Clean(name) != name || absolute {
		parts := slices.DeleteFunc(strings.Split(name, "/"), func(part string) bool { return part == "" || part == "." })
		name = strings.Join(parts, "/")
	}
	if name == "" {
		name = "unnamed"
	}
	switch {
	case absolute || climbs(name):
		s.note(report.Conflict, name, fmt.Sprintf("its name %.200q can lead out of the package; it was read as a file inside", raw))
	case backslashes:
		s.note(report.Conflict, name, "its name has backslashes, which separate folders only on Windows; it was read as there")
	}
	return name
}

func climbs(name string) bool {
	return strings.Contains(name, "..") && slices.Contains(strings.Split(name, "/"), "..")
}

// place moves a listing into the artifact, under final paths.
func (l *loader) place(list *listing, root rootRule) {
	a := l.artifact
	for _, gap := range list.gaps {
		gap.File = root.apply(gap.File)
		// Test data is full of broken archives, and no installer opens them.
		gap.Blocking = gap.Blocking && (l.depth == 0 || gap.Cause == report.Limit)
		a.Gaps = append(a.Gaps, gap)
	}
	for _, link := range list.links {
		a.Links = append(a.Links, Link{Path: root.apply(link.Path), Target: root.apply(link.Target)})
	}
	for _, f := range slices.Backward(list.files) {
		l.placeFile(f, root)
	}
	for _, f := range list.hidden {
		l.placeFile(f, root)
	}
}

func (l *loader) placeFile(f *File, root rootRule) {
	a := l.artifact
	f.Path, f.Nested = root.apply(f.Path), l.depth > 0
	if installed := l.byPath[f.Path]; installed != nil {
		gap := report.Gap{Cause: report.Conflict, File: f.Path, Detail: "the archive holds it twice, with the same content"}
		if l.sameContent(installed, f) {
			a.Gaps = append(a.Gaps, gap)
			return
		}
		l.shadow(f)
		gap.Detail = "the archive holds it twice; the copy that pip or npm would not keep was read as " + f.Path
		a.Gaps = append(a.Gaps, gap)
	}
	l.byPath[f.Path] = f
	if folder, found := ManifestFolder(f.Path); found {
		l.packageFolders[folder] = true
	}
	a.Files = append(a.Files, f)
	couldRun := namedLikeSource(f.Path) || a.Kind == Single && !f.Nested
	if couldRun && f.Size > l.limits.MaxFileBytes {
		a.Gaps = append(a.Gaps, report.Gap{
			Cause: report.Limit, Blocking: true, File: f.Path, Detail: tooLarge(f.Size, l.limits.MaxFileBytes),
		})
	}
	if f.Content == Packed || NamedLikeArchive(f.Path) && a.Kind != Single {
		l.pending = append(l.pending, nestedArchive{file: f, depth: l.depth + 1})
	}
}

// shadow renames a file whose path is taken, keeping its folder and extension.
func (l *loader) shadow(f *File) {
	f.shadowedBy = f.Path
	ext := path.Ext(f.Path)
	for l.byPath[f.Path] != nil {
		l.shadows++
		f.Path = fmt.Sprintf("%s~shadowed%d%s", strings.TrimSuffix(f.shadowedBy, ext), l.shadows, ext)
	}
}

// sameContent errs towards false, which only means that both files are judged.
func (l *loader) sameContent(x, y *File) bool {
	if x.Size != y.Size || x.Head() != y.Head() || !x.IsReadWhole() {
		return false
	}
	first, err := x.Text()
	if err != nil {
		return false
	}
	second, err := y.Text()
	return err == nil && first == second
}
