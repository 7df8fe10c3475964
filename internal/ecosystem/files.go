package ecosystem

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/report"
)

// A Member is a file under a name that it would have once unpacked. A link gives
// a file a second name, and a duplicate gives a name a second file.
type Member struct {
	Name string
	File *artifact.File
}

// Members are sorted by name, and within a name the one that is installed is first.
type Members []Member

// MembersOf lists the files of an artifact under all their names.
func MembersOf(a *artifact.Artifact) Members {
	members := make(Members, 0, len(a.Files))
	for _, f := range a.Files {
		members = append(members, Member{f.InstallPath(), f})
	}
	targets := map[string]string{}
	for _, link := range a.Links {
		targets[link.Path] = link.Target
	}
	const maxHops = 40 // as in Linux
	for _, link := range a.Links {
		for hop, target := 0, link.Target; hop < maxHops && target != ""; hop, target = hop+1, targets[target] {
			if f := a.File(target); f != nil {
				members = append(members, Member{link.Path, f})
				break
			}
		}
	}
	slices.SortStableFunc(members, func(x, y Member) int { return strings.Compare(x.Name, y.Name) })
	return members
}

// From returns the members from the first whose name is not before name.
func (members Members) From(name string) Members {
	i, _ := slices.BinarySearchFunc(members, name, func(m Member, name string) int { return strings.Compare(m.Name, name) })
	return members[i:]
}

// Named returns the files that claim a name.
func (members Members) Named(name string) []*artifact.File {
	var files []*artifact.File
	for _, m := range members.From(name) {
		if m.Name != name {
			break
		}
		files = append(files, m.File)
	}
	return files
}

// FolderOf returns the folder that holds a file; a folder is its own. Folders
// end in a slash and the root is "", so a folder and a name join by concatenation.
func FolderOf(name string) string { return name[:strings.LastIndexByte(name, '/')+1] }

// ParentOf returns the folder that holds a folder.
func ParentOf(folder string) string { return FolderOf(strings.TrimSuffix(folder, "/")) }

// Extension ignores case, as Windows and macOS do.
func Extension(name string) string { return strings.ToLower(path.Ext(name)) }

var (
	pythonShebang = regexp.MustCompile(`^#!.*(\b(python|pypy|jython)|\buv run)`)
	shellShebang  = regexp.MustCompile(`^#!.*[/ ](ba|da|z|k|a)?sh\b`)
)

// ScriptLanguage returns Python or a shell's language if a file's first line or
// name calls for it, and otherwise "".
func ScriptLanguage(name string, f *artifact.File) ir.Language {
	script := strings.HasPrefix(f.Head(), "#!")
	switch ext := Extension(name); {
	case ext == ".py", script && pythonShebang.MatchString(f.Head()):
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

var systemCommand = regexp.MustCompile(`(?i)^((python|pip)[\d.]*|node|npm|npx|git|sudo|ls|ssh|sh|bash|curl)(\.exe|\.bat|\.cmd)?$`)

// Shadows reports whether a package's command takes the name of a program that is not its own.
func Shadows(command, packageName string) bool {
	// pip itself may install pip, pip3 and pip3.12, and npm installs npx.
	own := strings.EqualFold(strings.TrimRight(command, "0123456789."), packageName) || command == "npx" && packageName == "npm"
	return systemCommand.MatchString(command) && !own
}

// UnreadGap describes an error of File.Text.
func UnreadGap(f *artifact.File, err error, blocking bool) report.Gap {
	cause := report.Unreadable
	if errors.Is(err, artifact.ErrTooLarge) {
		cause = report.Limit
	}
	return report.Gap{Cause: cause, Blocking: blocking, File: f.Path, Detail: err.Error()}
}

// NativeGaps lists the first files that are compiled code, and counts the rest.
func NativeGaps(a *artifact.Artifact, isNative func(*artifact.File) bool) (gaps []report.Gap) {
	const listed = 20
	count := 0
	for _, f := range a.Files {
		if !isNative(f) {
			continue
		}
		if count++; count <= listed {
			gaps = append(gaps, report.Gap{Cause: report.NativeCode, File: f.Path, Detail: "it is compiled code, which is not analysed"})
		}
	}
	if count > listed {
		gaps = append(gaps, report.Gap{
			Cause: report.NativeCode, Detail: fmt.Sprintf("%d more files are compiled code, which is not analysed", count-listed),
		})
	}
	return gaps
}
