package project

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/textfile"
	"github.com/customs/customs/report"
)

// maxFileBytes is several times the largest lockfiles in use.
const maxFileBytes = 256 << 20

// Disk is the machine's files. Unlike os.DirFS, it takes any path, as a
// requirements file may include one outside its project.
var Disk fs.FS = disk{}

type disk struct{}

func (disk) Open(name string) (fs.File, error)     { return os.Open(filepath.FromSlash(name)) }
func (disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(filepath.FromSlash(name)) }

// A Source is one file being read.
type Source struct {
	*Graph
	Files      fs.FS
	Path, Text string
	Problems   []Problem
	// Included are the other files that this one drew in.
	Included []string
	// Links are the linked packages of an installed tree.
	Links []string
	// Monorepos is shared by all sources, and holds them by folder.
	Monorepos map[string]Monorepo
	// conventions are those of the packages that it lists, and reader has all.
	conventions *Conventions
	reader      Reader
}

// A Monorepo is what manifests take from the top of the monorepo that they are part of.
type Monorepo struct {
	// Members holds the names of the project's own packages.
	Members map[string]bool
	// Settings may each hold catalogs of versions.
	Settings []*document.Node
}

// Another returns an empty source for a further file that this one's reader needs.
func (s *Source) Another(file, text string) *Source {
	return &Source{Graph: newGraph(), Files: s.Files, Path: file, Text: text, Monorepos: s.Monorepos, conventions: s.conventions, reader: s.reader}
}

// AddProblem notes an entry that was not understood, and so was not listed.
func (s *Source) AddProblem(line int, entry, why string) {
	s.Problems = append(s.Problems, NewProblem(report.BadManifest, s.Path, line, fmt.Sprintf("%.200q %s", WithoutCredentials(entry), why)))
}

// NotUnderstood is the usual reason for a problem in a lockfile.
const NotUnderstood = "says neither which version to install nor where from: have the package manager write the lockfile again"

// AddNote says what went unchecked, without making the audit incomplete.
func (s *Source) AddNote(cause report.Cause, detail string) {
	s.Problems = append(s.Problems, Problem{Gap: report.Gap{Cause: cause, File: s.Path, Detail: detail}})
}

// NewProblem returns one that makes the audit incomplete.
func NewProblem(cause report.Cause, file string, line int, detail string) Problem {
	return Problem{report.Gap{Cause: cause, Blocking: true, File: file, Detail: WithoutCredentials(detail)}, line}
}

// ProblemOf explains why a file could not be read at all.
func ProblemOf(file string, err error) Problem {
	if syntax, ok := errors.AsType[*document.SyntaxError](err); ok {
		return NewProblem(report.BadManifest, file, syntax.Line, syntax.Message+": mend the file, or have its package manager write it again")
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return NewProblem(report.Unreadable, file, 0, err.Error()+": check the path, and that it is a lockfile, a manifest or a project's folder")
}

// Missing returns the error for a file that lacks a part.
func Missing(what string) error { return &document.SyntaxError{Message: "it has no " + what} }

// CheckVersion flags a lockfile whose major version is not known. It is read all the same.
func (s *Source) CheckVersion(version *document.Node, oldest, newest int) {
	major, _, _ := strings.Cut(version.Text(), ".")
	if n, err := strconv.Atoi(major); version != nil && (err != nil || n < oldest || n > newest) {
		detail := fmt.Sprintf("lockfile version %.20q is not among those known (%d to %d), so packages may be missing: "+
			"update customs, or write the lockfile with another version of its tool", version.Text(), oldest, newest)
		s.Problems = append(s.Problems, NewProblem(report.Unsupported, s.Path, version.Line, detail))
	}
}

// NewPackage returns a package from a registry, listed at a line of the source.
func (s *Source) NewPackage(name string, line int) *Package {
	return s.newPackageOf(s.conventions, name, line)
}

func (s *Source) newPackageOf(c *Conventions, name string, line int) *Package {
	if !c.ListedOnly {
		name = c.Naming.Normalise(name)
	}
	return &Package{Ecosystem: c.Naming.Ecosystem, Name: name, Origin: Registry, File: s.Path, Line: line, conventions: c}
}

// AddPinned adds one version of a package from a registry. Without a name or a version it adds a problem, and a mere link.
func (s *Source) AddPinned(key, name, version string, line int) *Node {
	if name == "" || version == "" {
		s.AddProblem(line, name+"@"+version, NotUnderstood)
		return s.Add(key, nil)
	}
	p := s.NewPackage(name, line)
	p.Version = version
	return s.Add(key, p)
}

// AddUnlocked notes that a file names only direct dependencies, and that no lockfile can stand in for it.
func (s *Source) AddUnlocked() {
	s.AddNote(report.Unlocked, "it names only direct dependencies, and the rest went unchecked: export a CycloneDX file, and audit that")
}

// Resolve returns a path or file: address that is relative to the source as one that its files can open.
func (s *Source) Resolve(name string) string {
	if rest, ok := strings.CutPrefix(name, "file:"); ok {
		name = Unescaped(strings.TrimPrefix(rest, "//"))
	}
	if name = strings.ReplaceAll(name, `\`, "/"); path.IsAbs(name) || filepath.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(path.Dir(s.Path), name)
}

// Beside parses a file near the source. It returns nil if there is none or it
// is broken, which is reported when that file's own turn comes.
func (s *Source) Beside(name string, parse func(string) (*document.Node, error)) *document.Node {
	text, err := ReadText(s.Files, s.Resolve(name))
	if err != nil {
		return nil
	}
	root, _ := parse(text)
	return root
}

// TextBeside returns the text of a file near the source, or "" if there is none.
func (s *Source) TextBeside(name string) string {
	text, _ := ReadText(s.Files, s.Resolve(name))
	return text
}

// ReadText fails for a file that is too large, is no regular file, or has a merge conflict.
func ReadText(files fs.FS, name string) (string, error) {
	// Opening a pipe would wait for ever.
	switch info, err := fs.Stat(files, name); {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a regular file")
	case info.Size() > maxFileBytes:
		return "", fmt.Errorf("it is larger than %d MiB", maxFileBytes>>20)
	}
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer io.Closer(file).Close()
	text, err := textfile.Read(file)
	if err != nil {
		return "", err
	}
	return text, conflictIn(text)
}

// conflictIn refuses what some installers would merge by themselves, in a way that cannot be foreseen.
func conflictIn(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		if number++; strings.HasPrefix(line, "<<<<<<<") || strings.HasPrefix(line, ">>>>>>>") {
			return &document.SyntaxError{Line: number, Message: "a merge conflict marker is left in it"}
		}
	}
	return nil
}
