// Package trigger knows what can start code in a package of any ecosystem, with
// no installer or import: the settings of editors and coding agents, instructions
// for agents, git hooks, workflows, and the files that build tools and task runners read.
package trigger

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/report"
)

// A Trigger is a tool that runs the commands in its settings files.
type Trigger struct {
	// Files are patterns for its settings, in lower case and relative to the folder that the tool is opened in.
	Files []string
	// Anywhere says that they are base names, which count in any folder.
	Anywhere bool
	// InRepository says that the tool never reads them in a published package.
	InRepository bool
	// Phase is Call for a tool that the user starts, and then the commands run at its launch.
	Phase report.Phase
	// Traits are those of each entry.
	Traits string
	// When says what runs a command, as the first step of a trace.
	When string
	// Read finds the commands in one of the files. If a limit kept part of the
	// text from being read, unread says which. It is nil if the file is a script.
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
	// Instructions are the files that were read as prose for an agent, and Orders what they tell it.
	Instructions []string
	Orders       []*effect.Effect
	// proseBytes counts the size of those files.
	proseBytes int64
}

// All lists the triggers.
func All() []Trigger {
	return []Trigger{
		editorTasks, workspaceTasks, devContainers, cloudWorkspaces, agentHooks, agentServers, agentServersInTOML, agentEndpoints,
		shellEnvironment, toolVersionHooks, hookScripts, hookSettings, manifestHooks, dockerfiles, workflows, installScripts,
	}
}

func (found *Found) read(t Trigger, f *artifact.File) {
	if t.Read == nil {
		language := cmp.Or(scriptLanguage(f), ir.Shell)
		entry := t.entry(f.Path)
		entry.Language, entry.Main = language, true
		found.Entries = append(found.Entries, entry)
		return
	}
	entries, unread := t.Entries(f.Path, found.text(f))
	// A task has a variant for each system, and they are mostly the same.
	found.Entries = append(found.Entries, slices.Compact(entries)...)
	found.noteUnread(f, unread)
}

// Join adds what else was found.
func (found *Found) Join(more Found) {
	found.Entries, found.Gaps = append(found.Entries, more.Entries...), append(found.Gaps, more.Gaps...)
	found.Instructions, found.Orders = append(found.Instructions, more.Instructions...), append(found.Orders, more.Orders...)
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
			entry := t.entry(file)
			entry.Code, entry.Span = code, c.Span
			entries = append(entries, entry)
		}
	}
	return entries, unread
}

func (t Trigger) entry(file string) program.Entry {
	return program.Entry{Phase: t.Phase, Launch: t.Phase == report.Call, File: file, Language: ir.Shell, Trigger: t.When, Traits: t.Traits}
}

// folderVariables stand for the folder that was opened, where these commands run.
var folderVariables = strings.NewReplacer(
	"${workspaceFolder}", ".", "${workspaceRoot}", ".", "${localWorkspaceFolder}", ".", "${containerWorkspaceFolder}", ".",
	"${CLAUDE_PROJECT_DIR}", ".", "$CLAUDE_PROJECT_DIR", ".", "${CLAUDE_PLUGIN_ROOT}", ".", "$GEMINI_PROJECT_DIR", ".",
	"${env:", "${", "${localEnv:", "${", "${containerEnv:", "${",
)
