package guard

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/textfile"
)

// A workspace is where a manager keeps a project's manifests and lockfiles.
type workspace struct {
	*manager
	// roots are the nearest project and the monorepos above it, any of which may hold the lockfile.
	roots []string
	// folders are the roots and, in a monorepo, each below them that has a manifest.
	folders []string
	// membersLock says that members have lockfiles of their own, beside the root's.
	membersLock bool
}

var declaresMembers = regexp.MustCompile(`"workspaces"\s*:|(?m)^packages\s*:|\[tool\.uv\.workspace\]`)

var unsharedLockfile = regexp.MustCompile(`(?i)shared[-_]?workspace[-_]?lockfile\W+false|no-shared-workspace-lockfile`)

// maxMemberDepth is deeper than monorepos nest their packages.
const maxMemberDepth = 6

func (s *session) findWorkspace() *workspace {
	w := &workspace{manager: s.manager}
	isMonorepo := false
	for _, folder := range upward(s.folder) {
		declares := slices.ContainsFunc(s.Manifests, func(name string) bool { return declaresMembers.MatchString(readText(filepath.Join(folder, name))) })
		isProject := exists(filepath.Join(folder, s.manifestName()))
		if s.ExactFolder {
			isProject = isProject || s.folderIsNamed || exists(filepath.Join(folder, "node_modules"))
		}
		if declares || w.roots == nil && isProject {
			w.roots, isMonorepo = append(w.roots, folder), isMonorepo || declares
		}
	}
	if w.roots == nil {
		w.roots = []string{s.folder}
	}
	if w.folders = slices.Clone(w.roots); isMonorepo {
		walk(w.top(), maxMemberDepth, func(file string) {
			if filepath.Base(file) == s.manifestName() && !slices.Contains(w.folders, filepath.Dir(file)) {
				w.folders = append(w.folders, filepath.Dir(file))
			}
		})
		settings := slices.Concat(s.Command, s.env)
		for _, file := range append(s.rcFiles(w), join(w.roots, s.Manifests)...) {
			settings = append(settings, readText(file))
		}
		w.membersLock = slices.ContainsFunc(settings, unsharedLockfile.MatchString)
	}
	return w
}

func (w *workspace) top() string { return w.roots[len(w.roots)-1] }

func join(folders, names []string) (files []string) {
	for _, folder := range folders {
		for _, name := range names {
			files = append(files, filepath.Join(folder, name))
		}
	}
	return files
}

func (w *workspace) manifests() []string { return join(w.folders, w.Manifests) }

// files returns each that the manager may write, whether or not it exists.
func (w *workspace) files() []string { return append(w.manifests(), join(w.folders, w.Lockfiles)...) }

// lockfiles returns those of the roots or, if those do not cover them, of the members too.
func (w *workspace) lockfiles(state snapshot) (files []string) {
	for _, folders := range [][]string{w.roots, w.folders} {
		if files = slices.DeleteFunc(join(folders, w.Lockfiles), func(file string) bool { return state[file] == nil }); len(files) > 0 && !w.membersLock {
			break
		}
	}
	// bun reads its binary lockfile only if there is no other.
	return slices.DeleteFunc(files, func(file string) bool {
		return strings.HasSuffix(file, ".lockb") && state[strings.TrimSuffix(file, "b")] != nil
	})
}

// A snapshot holds the content of files by absolute path, and nil for one that does not exist.
type snapshot map[string][]byte

// take reads files, each from where locate says.
func take(files []string, locate func(string) string) (snapshot, error) {
	state := snapshot{}
	for _, file := range files {
		data, err := os.ReadFile(locate(file))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		state[file] = data
	}
	return state, nil
}

func inPlace(file string) string { return file }

// write touches only the files that differ.
func (state snapshot) write() (failure error) {
	for file, data := range state {
		current, err := os.ReadFile(file)
		switch {
		case data == nil && err == nil:
			failure = cmp.Or(failure, os.Remove(file))
		case data != nil && (err != nil || !slices.Equal(current, data)):
			failure = cmp.Or(failure, os.WriteFile(file, data, 0o666))
		}
	}
	return failure
}

// remember returns a function that puts files back as they are now, with their times.
func remember(files []string) (undo func() error) {
	state, err := take(files, inPlace)
	times := map[string]time.Time{}
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			times[file] = info.ModTime()
		}
	}
	return func() error {
		failure := cmp.Or(err, state.write())
		for file, modified := range times {
			_ = os.Chtimes(file, time.Time{}, modified) // only its owner may
		}
		return failure
	}
}

// Open makes a snapshot the disk as it would be once written.
func (state snapshot) Open(name string) (fs.File, error) {
	if data := state[absolute(name)]; data != nil {
		return fstest.MapFS{"file": {Data: data}}.Open("file")
	}
	return project.Disk.Open(name)
}

// read lists what files of the snapshot depend on.
func (state snapshot) read(files []string) *project.Inventory {
	var paths []string
	for _, file := range files {
		if state[file] != nil {
			paths = append(paths, shown(file))
		}
	}
	return ecosystems.Projects().Read(state, paths, project.Options{})
}

// A mirror is a folder that stands for the root of the disk.
type mirror string

func (m mirror) path(file string) string {
	return filepath.Join(string(m), strings.TrimPrefix(file, filepath.VolumeName(file)))
}

// fill writes files, and links all else in the folders above them, so that relative paths still lead somewhere.
func (m mirror) fill(files snapshot, folders ...string) error {
	for file, data := range files {
		if data == nil {
			continue
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(m.path(file)), 0o700), os.WriteFile(m.path(file), data, 0o600)); err != nil {
			return err
		}
		folders = append(folders, filepath.Dir(file))
	}
	var real []string
	for _, folder := range folders {
		if err := os.MkdirAll(m.path(folder), 0o700); err != nil {
			return err
		}
		real = append(real, upward(folder)...)
	}
	slices.Sort(real)
	for _, folder := range slices.Compact(real) {
		entries, _ := os.ReadDir(folder) // what cannot be listed is left out
		for _, entry := range entries {
			if file := filepath.Join(folder, entry.Name()); entry.Name() != "node_modules" {
				if err := os.Symlink(file, m.path(file)); err != nil && !errors.Is(err, fs.ErrExist) {
					return err
				}
			}
		}
	}
	return nil
}

// walk visits files, but not those in hidden folders or among installed packages.
func walk(folder string, depth int, visit func(file string)) {
	entries, _ := os.ReadDir(folder) // the manager cannot read it either
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() {
			visit(filepath.Join(folder, name))
		} else if depth > 0 && name[0] != '.' && name != "node_modules" && name != "site-packages" {
			walk(filepath.Join(folder, name), depth-1, visit)
		}
	}
}

// upward returns a folder and all above it.
func upward(folder string) []string {
	if filepath.Dir(folder) == folder {
		return []string{folder}
	}
	return append([]string{folder}, upward(filepath.Dir(folder))...)
}

func absolute(name string) string {
	if full, err := filepath.Abs(name); err == nil {
		return full
	}
	return name
}

// shown returns a path as seen from the current folder.
func shown(file string) string {
	if relative, err := filepath.Rel(absolute("."), file); err == nil {
		return relative
	}
	return file
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// readText returns nothing for a file that is missing or unreadable, which the manager will complain of.
func readText(name string) string {
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	text, _ := textfile.Read(file)
	return text
}

func readDocument(name string, parse func(string) (*document.Node, error)) *document.Node {
	root, _ := parse(readText(name))
	return root
}

func readJSON(name string) *document.Node { return readDocument(name, document.ParseJSON) }
