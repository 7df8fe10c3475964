package ecosystem

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/report"
)

var (
	pythonShebang = regexp.MustCompile(`^#!.*(\b(python|pypy|jython)|\buv run)`)
	shellShebang  = regexp.MustCompile(`^#!.*[/ ](ba|da|z|k|a)?sh\b`)
)

// ScriptLanguage returns Python or a shell's language if a file's first line or
// name calls for it, and otherwise "".
func ScriptLanguage(name string, f *artifact.File) ir.Language {
	script := strings.HasPrefix(f.Head(), "#!")
	switch ext := artifact.Extension(name); {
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
