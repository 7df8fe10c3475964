package pypi

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ir"
)

// Folders in this package end in a slash, and the root is "", so that a folder
// and a name join by concatenation.

// folderOf returns the folder that holds a file; a folder is its own.
func folderOf(name string) string { return name[:strings.LastIndexByte(name, '/')+1] }

func parentOf(folder string) string { return folderOf(strings.TrimSuffix(folder, "/")) }

func asFolder(name string) string {
	if name = path.Clean(name); name == "." {
		return ""
	}
	return name + "/"
}

func shallowFirst(x, y string) int {
	return cmp.Or(cmp.Compare(strings.Count(x, "/"), strings.Count(y, "/")), strings.Compare(x, y))
}

// extension ignores case, as Windows and macOS do.
func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// stem is the base name up to its first dot, which for a module is its name.
func stem(name string) string {
	before, _, _ := strings.Cut(name[len(folderOf(name)):], ".")
	return before
}

func isMetadataFolder(base string) bool {
	return marksBuilt(base) || strings.HasSuffix(base, ".egg-info")
}

// marksBuilt tells the metadata of a wheel or egg from that of an sdist.
func marksBuilt(base string) bool { return base == "EGG-INFO" || strings.HasSuffix(base, ".dist-info") }

func isStartupFile(name string) bool { return extension(name) == ".pth" || extension(name) == ".start" }

func isBytecodeName(name string) bool { return extension(name) == ".pyc" || extension(name) == ".pyo" }

func isModuleName(name string) bool {
	return extension(name) == ".py" || extension(name) == ".pyw" || isBytecodeName(name)
}

var (
	pythonShebang = regexp.MustCompile(`^#!.*(\b(python|pypy|jython)|\buv run)`)
	shellShebang  = regexp.MustCompile(`^#!.*[/ ](ba|da|z|k|a)?sh\b`)
)

// languageOf returns "" for a file that is no source.
func languageOf(name string, f *artifact.File) ir.Language {
	script := strings.HasPrefix(f.Head(), "#!")
	switch ext := extension(name); {
	case isModuleName(name), f.Content == artifact.Bytecode, script && pythonShebang.MatchString(f.Head()):
		return ir.Python
	case ext == ".sh", ext == ".bash", script && shellShebang.MatchString(f.Head()):
		return ir.Shell
	case ext == ".ps1":
		return ir.PowerShell
	case ext == ".bat", ext == ".cmd":
		return ir.Batch
	}
	return ""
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
	return extension(archive) == ".whl" || extension(archive) == ".egg"
}
