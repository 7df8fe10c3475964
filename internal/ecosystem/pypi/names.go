package pypi

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/engine/ir"
)

func asFolder(name string) string {
	if name = path.Clean(name); name == "." {
		return ""
	}
	return name + "/"
}

func shallowFirst(x, y string) int {
	return cmp.Or(cmp.Compare(strings.Count(x, "/"), strings.Count(y, "/")), strings.Compare(x, y))
}

// stem is the base name up to its first dot, which for a module is its name.
func stem(name string) string {
	before, _, _ := strings.Cut(name[len(ecosystem.FolderOf(name)):], ".")
	return before
}

func isMetadataFolder(base string) bool {
	return marksBuilt(base) || strings.HasSuffix(base, ".egg-info")
}

// marksBuilt tells the metadata of a wheel or egg from that of an sdist.
func marksBuilt(base string) bool { return base == "EGG-INFO" || strings.HasSuffix(base, ".dist-info") }

func isStartupFile(name string) bool {
	return ecosystem.Extension(name) == ".pth" || ecosystem.Extension(name) == ".start"
}

func isBytecodeName(name string) bool {
	return ecosystem.Extension(name) == ".pyc" || ecosystem.Extension(name) == ".pyo"
}

func isModuleName(name string) bool {
	return ecosystem.Extension(name) == ".py" || ecosystem.Extension(name) == ".pyw" || isBytecodeName(name)
}

// languageOf returns "" for a file that is no source.
func languageOf(name string, f *artifact.File) ir.Language {
	if isModuleName(name) || f.Content == artifact.Bytecode {
		return ir.Python
	}
	return ecosystem.ScriptLanguage(name, f)
}

var separators = strings.NewReplacer("-", "_", ".", "_")

// importName is the name that a project is usually imported by, in lower case.
func importName(project string) string { return separators.Replace(strings.ToLower(project)) }

var (
	archiveSuffix  = regexp.MustCompile(`(?i)(\.tar)?\.(whl|egg|zip|tar|t?gz|t?bz2?|t?xz|t?zst|lzma)$`)
	nameAndVersion = regexp.MustCompile(`^(.+?)-(v?\d[^-]*)(-.*)?$`)
	endsInVersion  = regexp.MustCompile(`^(.+)-(v?\d+\.[^-]*)$`)
)

func splitArchiveName(archive string) (name, version string) {
	name = archiveSuffix.ReplaceAllString(archive, "")
	parts := nameAndVersion.FindStringSubmatch(name)
	// In an sdist's name the project may have a dash before a digit.
	if last := endsInVersion.FindStringSubmatch(name); last != nil && !namedLikeBuilt(archive) {
		parts = last
	}
	if parts == nil {
		return name, ""
	}
	return parts[1], parts[2]
}

func namedLikeBuilt(archive string) bool {
	return ecosystem.Extension(archive) == ".whl" || ecosystem.Extension(archive) == ".egg"
}
