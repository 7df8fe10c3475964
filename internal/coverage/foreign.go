package coverage

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/report"
)

// Foreign returns a blocking gap if an artifact is mainly something that cannot be read:
// another kind of package, or loose source. A package's own native sources are not that.
func Foreign(a *artifact.Artifact, all []report.Coverage, recognised bool) (gap report.Gap, found bool) {
	var others []report.Coverage
	var balance report.Coverage
	for _, c := range all {
		if _, listed := unread().languages[c.Language]; listed {
			others = append(others, c)
			balance.Files, balance.Bytes = balance.Files+c.Files, balance.Bytes+c.Bytes
		} else if c.Read {
			balance.Files, balance.Bytes = balance.Files-c.Files, balance.Bytes-c.Bytes
		}
	}
	// If no ecosystem has recognised it, the layout has said so already.
	if len(others) == 0 || a.InstalledAs != "" || !recognised && !all[0].Read && hasNoManifest(a) && len(a.Packages) == 0 {
		return gap, false
	}
	own, foreign := manifestDepths(a, others)
	outweighs := balance.Bytes > 0 || balance.Files > 0
	found = foreign < own || own == absent && outweighs || isForeignArchive(a)
	return report.Gap{
		Cause: report.Unsupported, Blocking: true,
		Detail: "It is mainly " + others[0].Language + ", which customs cannot read. Judge it by other means.",
	}, found
}

const absent = math.MaxInt

func hasNoManifest(a *artifact.Artifact) bool {
	own, _ := manifestDepths(a, nil)
	return own == absent
}

// manifestDepths returns how deep the outermost manifest lies that we know, and that of one of the other languages.
func manifestDepths(a *artifact.Artifact, others []report.Coverage) (own, foreign int) {
	var patterns []string
	for _, c := range others {
		patterns = append(patterns, unread().languages[c.Language].Manifests...)
	}
	own, foreign = absent, absent
	for _, f := range a.Files {
		if folder, found := artifact.ManifestFolder(f.Path); found {
			own = min(own, strings.Count(folder, "/"))
		}
		// A jar keeps its manifest in a folder.
		if depth := strings.Count(strings.TrimPrefix(f.Path, "META-INF/"), "/"); depth < min(own, foreign) {
			base := strings.ToLower(path.Base(f.Path))
			if slices.ContainsFunc(patterns, func(pattern string) bool { matched, _ := path.Match(pattern, base); return matched }) {
				foreign = depth
			}
		}
	}
	return own, foreign
}

// isForeignArchive goes by how other registries name and lay out their archives, which may hold our manifests too.
func isForeignArchive(a *artifact.Artifact) bool {
	isGoModule := func(f *artifact.File) bool {
		return path.Base(f.Path) == "go.mod" && strings.Contains(path.Base(path.Join(a.Root, path.Dir(f.Path))), "@v")
	}
	return a.Kind == artifact.Archive && a.FetchedBy == "" &&
		(slices.Contains([]string{".crate", ".gem", ".jar", ".war", ".aar", ".nupkg"}, artifact.Extension(a.Name)) || slices.ContainsFunc(a.Files, isGoModule))
}
