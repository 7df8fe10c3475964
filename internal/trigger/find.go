package trigger

import (
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/lang/js/jsonfile"
	"github.com/customs/customs/report"
)

// In returns what runs when an artifact's folders are opened in an editor or a coding agent. Unless
// it is a published package, that includes what its git hooks, workflows and container builds run.
func In(a *artifact.Artifact, folders []string) (found Found) {
	members, published := artifact.MembersOf(a), IsPublished(a)
	if a.Kind == artifact.Single {
		return inLoneFile(members)
	}
	opened := map[string]bool{}
	for _, folder := range folders {
		opened[folder] = true
	}
	triggers := slices.DeleteFunc(All(), func(t Trigger) bool { return published && t.InRepository })
	for _, m := range members {
		if m.File.Nested || !mayBeSettings(m.Name) {
			continue
		}
		names := namesFrom(m.Name, func(folder string) bool { return opened[folder] })
		isOwn := !IsAside(m.Name)
		isSettings := false
		for _, t := range triggers {
			if t.hasAny(names) || isOwn && t.hasAnywhere(m.Name) {
				found.read(t, m.File)
				isSettings = isSettings || !t.InRepository
			}
		}
		if isSettings && !published && artifact.Extension(m.Name) == ".json" {
			found.checkIsObject(m.File)
		}
		if !published && isOwn && IsAction(m.Name) {
			found.Join(Action(members, m))
		}
	}
	found.Join(instructionsIn(members, opened, published))
	return found
}

// checkIsObject leaves a gap for settings of which nothing could be made.
func (found *Found) checkIsObject(f *artifact.File) {
	text, _ := f.Text() // its trigger has reported a file that is unread
	if root, unread := jsonfile.Read(text); unread == "" && !root.Is(document.Map) && strings.Contains(text, "{") {
		found.Gaps = append(found.Gaps, report.Gap{
			Cause: report.BadManifest, Blocking: true, File: f.Path, Detail: "It is not a JSON object, so what it runs is not known. Mend it, or read it by hand.",
		})
	}
}

// IsPublished reports whether an artifact is a package as an installer takes it. No file can make a folder one.
func IsPublished(a *artifact.Artifact) bool {
	return a.InstalledAs != "" || a.FetchedBy != "" || a.Kind == artifact.Archive && HasPackageMarks(a)
}

// HasPackageMarks reports whether an artifact is laid out as a registry's archives are.
func HasPackageMarks(a *artifact.Artifact) bool {
	return a.Root == "package" || strings.HasPrefix(a.Root, "node_modules/") || slices.ContainsFunc(a.Files, func(f *artifact.File) bool {
		top, _, _ := strings.Cut(f.Path, "/")
		return top == "PKG-INFO" || top == "EGG-INFO" || top == "extension.vsixmanifest" || strings.HasSuffix(top, ".dist-info")
	})
}

// mayBeSettings spares the patterns nearly all source.
func mayBeSettings(name string) bool {
	switch artifact.Extension(name) {
	case ".py", ".pyi", ".pyc", ".js", ".mjs", ".cjs", ".ts", ".map", ".c", ".h", ".html", ".css", ".png", ".md", ".rst", ".txt":
		return false
	}
	return true
}

// namesFrom returns a file's name, in lower case, as seen from each opened folder that is close above it.
func namesFrom(name string, isOpened func(folder string) bool) (names []string) {
	// No pattern is deeper.
	const maxDepth = 3
	for depth, folder := 0, artifact.FolderOf(name); depth < maxDepth; depth, folder = depth+1, artifact.ParentOf(folder) {
		if isOpened(folder) {
			names = append(names, strings.ToLower(name[len(folder):]))
		}
		if folder == "" {
			break
		}
	}
	return names
}

var asideFolders = []string{"node_modules", "site-packages", "vendor", "test", "tests", "__tests__", "testdata", "fixtures", "__fixtures__"}

// IsAside reports whether a file lies among tests or others' code, where no tool looks for settings.
func IsAside(name string) bool {
	folders := strings.Split(strings.ToLower(artifact.FolderOf(name)), "/")
	// An agent loads a skill whatever it is called.
	if i := slices.Index(folders, "skills"); i >= 0 {
		folders = folders[:i]
	}
	return slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(asideFolders, folder) })
}

func (t Trigger) hasAny(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return matchesAny(t.Files, name) })
}

func (t Trigger) hasAnywhere(name string) bool {
	return t.Anywhere && matchesAny(t.Files, strings.ToLower(path.Base(name)))
}
