package ecosystem

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/lang/languages"
	"github.com/customs/customs/report"
)

// ScriptLanguage returns the language that a file's first line calls for, or else its name, or "".
func ScriptLanguage(name string, f *artifact.File) ir.Language {
	return cmp.Or(languages.All.OfScript(f.Head()), languages.All.Of(name, "")).Name()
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
