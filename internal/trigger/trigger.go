// Package trigger knows what can start code in a package of any ecosystem, with
// no installer or import: the settings of editors and coding agents, and the
// files that build tools and task runners read.
package trigger

import (
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/report"
)

// A Trigger is a tool that runs the commands in its settings files unasked.
type Trigger struct {
	// Files are patterns for its settings, in lower case and relative to the folder that the tool is opened in.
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

// Found is the code that triggers start, and what could not be read of their files.
type Found struct {
	Entries []program.Entry
	Gaps    []report.Gap
}

// All lists the triggers.
func All() []Trigger { return []Trigger{editorTasks, devContainers, agentHooks, agentServers} }

// OnOpening returns what runs when one of the folders is opened in an editor or a coding agent.
func OnOpening(members artifact.Members, folders []string) (found Found) {
	opened := map[string]bool{}
	for _, folder := range folders {
		opened[folder] = true
	}
	for _, m := range members {
		if m.File.Nested || artifact.Extension(m.Name) != ".json" {
			continue
		}
		// No pattern is deeper.
		const maxDepth = 3
		for depth, folder := 0, artifact.FolderOf(m.Name); depth < maxDepth; depth, folder = depth+1, artifact.ParentOf(folder) {
			if opened[folder] {
				found.readSettings(strings.ToLower(m.Name[len(folder):]), m.File)
			}
			if folder == "" {
				break
			}
		}
	}
	return found
}

func (found *Found) readSettings(name string, f *artifact.File) {
	for _, t := range All() {
		if matchesAny(t.Files, name) {
			entries, unread := t.Entries(f.Path, found.text(f))
			// A task has a variant for each system, and they are mostly the same.
			found.Entries = append(found.Entries, slices.Compact(entries)...)
			found.noteUnread(f, unread)
		}
	}
}

func matchesAny(patterns []string, name string) bool {
	for _, pattern := range patterns {
		if matched, _ := path.Match(pattern, name); matched {
			return true
		}
	}
	return false
}

// text returns a file's content, or else leaves a gap.
func (found *Found) text(f *artifact.File) string {
	text, err := f.Text()
	if err != nil {
		found.noteUnread(f, err.Error())
	}
	return text
}

func (found *Found) noteUnread(f *artifact.File, why string) {
	if why != "" {
		found.Gaps = append(found.Gaps, report.Gap{Cause: report.Limit, Blocking: true, File: f.Path, Detail: why})
	}
}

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
	"${workspaceFolder}", ".", "${workspaceRoot}", ".", "${localWorkspaceFolder}", ".", "${containerWorkspaceFolder}", ".",
	"${CLAUDE_PROJECT_DIR}", ".", "$CLAUDE_PROJECT_DIR", ".", "${CLAUDE_PLUGIN_ROOT}", ".", "$GEMINI_PROJECT_DIR", ".",
	"${env:", "${", "${localEnv:", "${", "${containerEnv:", "${",
)
