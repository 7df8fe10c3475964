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
	"github.com/customs/customs/internal/ecosystem/ecosystems"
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

// A source is one file being read.
type source struct {
	*graph
	files      fs.FS
	path, text string
	problems   []Problem
	// included are the other files that this one drew in.
	included []string
	// links are the linked packages of a node_modules folder.
	links []string
	// monorepos is shared by all sources, and holds them by folder.
	monorepos map[string]monorepo
}

// problem notes an entry that was not understood, and so was not listed.
func (s *source) problem(line int, entry, why string) {
	s.problems = append(s.problems, newProblem(report.BadManifest, s.path, line, fmt.Sprintf("%.200q %s", WithoutCredentials(entry), why)))
}

// notUnderstood is the usual reason for a problem in a lockfile.
const notUnderstood = "says neither which version to install nor where from: have the package manager write the lockfile again"

// note says what went unchecked, without making the audit incomplete.
func (s *source) note(cause report.Cause, detail string) {
	s.problems = append(s.problems, Problem{Gap: report.Gap{Cause: cause, File: s.path, Detail: detail}})
}

func newProblem(cause report.Cause, file string, line int, detail string) Problem {
	return Problem{report.Gap{Cause: cause, Blocking: true, File: file, Detail: WithoutCredentials(detail)}, line}
}

// problemOf explains why a file could not be read at all.
func problemOf(file string, err error) Problem {
	if syntax, ok := errors.AsType[*document.SyntaxError](err); ok {
		return newProblem(report.BadManifest, file, syntax.Line, syntax.Message+": mend the file, or have its package manager write it again")
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return newProblem(report.Unreadable, file, 0, err.Error()+": check the path, and that it is a lockfile, a manifest or a project's folder")
}

func missing(what string) error { return &document.SyntaxError{Message: "it has no " + what} }

// checkVersion flags a lockfile whose major version is not known. It is read all the same.
func (s *source) checkVersion(version *document.Node, oldest, newest int) {
	major, _, _ := strings.Cut(version.Text(), ".")
	if n, err := strconv.Atoi(major); version != nil && (err != nil || n < oldest || n > newest) {
		detail := fmt.Sprintf("lockfile version %.20q is not among those known (%d to %d), so packages may be missing: "+
			"update customs, or write the lockfile with another version of its tool", version.Text(), oldest, newest)
		s.problems = append(s.problems, newProblem(report.Unsupported, s.path, version.Line, detail))
	}
}

func (s *source) newPackage(ecosystem report.Ecosystem, name string, line int) *Package {
	return &Package{Ecosystem: ecosystem, Name: ecosystems.Naming(ecosystem).Normalise(name), Origin: Registry, File: s.path, Line: line}
}

// resolve returns a path or file: address that is relative to the source as one that its files can open.
func (s *source) resolve(name string) string {
	if rest, ok := strings.CutPrefix(name, "file:"); ok {
		name = unescaped(strings.TrimPrefix(rest, "//"))
	}
	if name = strings.ReplaceAll(name, `\`, "/"); path.IsAbs(name) || filepath.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(path.Dir(s.path), name)
}

// beside parses a file near the source. It returns nil if there is none or it
// is broken, which is reported when that file's own turn comes.
func (s *source) beside(name string, parse func(string) (*document.Node, error)) *document.Node {
	text, err := readText(s.files, s.resolve(name))
	if err != nil {
		return nil
	}
	root, _ := parse(text)
	return root
}

func readText(files fs.FS, name string) (string, error) {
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
