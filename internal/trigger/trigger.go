// Package trigger knows what can start code in a folder of any ecosystem, with
// no installer or import: editor tasks and the hooks of coding agents.
package trigger

import (
	"strings"

	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/report"
)

// A Trigger is a tool that runs the commands in its settings files unasked.
type Trigger struct {
	// Files are its settings, relative to the folder that the tool is opened in.
	Files []string
	Phase report.Phase
	// When says what runs a command, as the first step of a trace.
	When string
	// Read finds the commands in one of the files. If a limit kept part of the
	// text from being read, unread says which.
	Read func(text string) (commands []Command, unread string)
}

// A Command is shell code, and where the settings give it.
type Command struct {
	Code string
	Span ir.Span
}

// All lists the triggers.
func All() []Trigger { return []Trigger{editorTasks, agentHooks} }

// Entries returns an entry for each command in the text of a file.
func (t Trigger) Entries(file, text string) (entries []program.Entry, unread string) {
	commands, unread := t.Read(text)
	for _, c := range commands {
		if code := folderVariables.Replace(c.Code); strings.TrimSpace(code) != "" {
			entries = append(entries, program.Entry{Phase: t.Phase, File: file, Language: ir.Shell, Code: code, Span: c.Span, Trigger: t.When})
		}
	}
	return entries, unread
}

// folderVariables stand for the folder that was opened, where these commands run.
var folderVariables = strings.NewReplacer(
	"${workspaceFolder}", ".", "${workspaceRoot}", ".", "${CLAUDE_PROJECT_DIR}", ".", "$CLAUDE_PROJECT_DIR", ".",
)
