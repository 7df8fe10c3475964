package trigger

import (
	"regexp"
	"strings"
	"sync"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/engine/ir"
)

// An addCommand takes shell code and the value that gives it. It passes over code that is empty.
// It reports false once there is more than can be read.
type addCommand func(code string, at *document.Node) bool

// maxSettingsBytes is many times the largest workflows. What aliases and variables make of one may be 16 times that.
const (
	maxSettingsBytes = 1 << 20
	tooLarge         = "It is larger than 1 MiB, or expands to more than can be read. Read it by hand."
)

// fromYAML makes a Trigger's Read of a function that picks commands from a document.
func fromYAML(pick func(root *document.Node, add addCommand)) func(string) ([]Command, string) {
	return func(text string) ([]Command, string) {
		if len(text) > maxSettingsBytes {
			return nil, tooLarge
		}
		roots, err := document.ParseYAML(text)
		return commandsIn(text, roots, err, pick)
	}
}

// fromTOML is fromYAML for TOML.
func fromTOML(pick func(root *document.Node, add addCommand)) func(string) ([]Command, string) {
	return func(text string) ([]Command, string) {
		if len(text) > maxSettingsBytes {
			return nil, tooLarge
		}
		root, err := document.ParseTOML(strings.TrimPrefix(text, "\ufeff"))
		return commandsIn(text, []*document.Node{root}, err, pick)
	}
}

func commandsIn(text string, roots []*document.Node, err error, pick func(*document.Node, addCommand)) (commands []Command, unread string) {
	if err != nil {
		return nil, notParsed(err)
	}
	lines, room := linesOf(text), 16*maxSettingsBytes
	for _, root := range roots {
		if root.Walk(func(n *document.Node) { room -= len(n.Text()) }); room < 0 {
			break
		}
		pick(root, func(code string, at *document.Node) bool {
			if room -= len(code); room >= 0 && code != "" {
				commands = append(commands, Command{code, lines.spanOf(at)})
			}
			return room >= 0
		})
	}
	if room < 0 {
		unread = tooLarge
	}
	return commands, unread
}

func notParsed(err error) string {
	return "It could not be parsed (" + err.Error() + "), so what it runs is not known. Mend it, or read it by hand."
}

// A lineIndex holds where each line of a text starts and ends, less its indentation.
type lineIndex []ir.Span

func linesOf(text string) (lines lineIndex) {
	offset := 0
	for line := range strings.Lines(text) {
		end := offset + len(strings.TrimRight(line, "\r\n"))
		lines = append(lines, ir.Span{Start: uint32(min(end, offset+len(line)-len(strings.TrimLeft(line, " \t-")))), End: uint32(end)})
		offset += len(line)
	}
	return lines
}

// spanOf returns the lines of a value, of which YAML and TOML only tell the first.
func (lines lineIndex) spanOf(n *document.Node) ir.Span {
	if n == nil || n.Line < 1 || n.Line > len(lines) {
		return ir.Span{}
	}
	last := min(n.Line+strings.Count(n.Text(), "\n"), len(lines))
	return ir.Span{Start: lines[n.Line-1].Start, End: lines[last-1].End}
}

var interpreterLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^#!.*?\b(?:(python)|(node|bun|deno)|(pwsh))`) })

// scriptLanguage goes by the file's first line, or else its name. It returns "" for what is no script that can be read.
func scriptLanguage(f *artifact.File) ir.Language {
	if found := interpreterLine().FindStringSubmatch(f.Head()); found != nil {
		for i, language := range []ir.Language{ir.Python, ir.JavaScript, ir.PowerShell} {
			if found[i+1] != "" {
				return language
			}
		}
	}
	switch artifact.Extension(f.Path) {
	case ".py":
		return ir.Python
	case ".js", ".cjs", ".mjs", ".ts", ".cts", ".mts":
		return ir.JavaScript
	case ".sh", ".bash", ".zsh", ".command":
		return ir.Shell
	case ".ps1":
		return ir.PowerShell
	case ".bat", ".cmd":
		return ir.Batch
	}
	if line, _, _ := strings.Cut(f.Head(), "\n"); strings.HasPrefix(line, "#!") && strings.Contains(line, "sh") {
		return ir.Shell
	}
	return ""
}
