package pypi

import (
	"path"
	"regexp"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/lang/python/resolver"
)

func asFolder(name string) string {
	if name = path.Clean(name); name == "." {
		return ""
	}
	return name + "/"
}

// stem is the base name up to its first dot, which for a module is its name.
func stem(name string) string {
	before, _, _ := strings.Cut(name[len(artifact.FolderOf(name)):], ".")
	return before
}

func isMetadataFolder(base string) bool {
	return marksBuilt(base) || strings.HasSuffix(base, ".egg-info")
}

// marksBuilt tells the metadata of a wheel or egg from that of an sdist.
func marksBuilt(base string) bool { return base == "EGG-INFO" || strings.HasSuffix(base, ".dist-info") }

func isStartupFile(name string) bool {
	return artifact.Extension(name) == ".pth" || artifact.Extension(name) == ".start"
}

// languageOf returns "" for a file that is no source, or is JavaScript for a browser or another tool.
func languageOf(name string, f *artifact.File) ir.Language {
	if resolver.IsModuleName(name) || f.Content == artifact.Bytecode {
		return ir.Python
	}
	if language := ecosystem.ScriptLanguage(name, f); language != ir.JavaScript {
		return language
	}
	return ""
}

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
	return artifact.Extension(archive) == ".whl" || artifact.Extension(archive) == ".egg"
}
