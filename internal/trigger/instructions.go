package trigger

import (
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/lang/prose"
	"github.com/customs/customs/internal/textfile"
	"github.com/customs/customs/report"
)

var (
	// folderInstructions count in any folder that an agent works in.
	folderInstructions = []string{"agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", ".cursorrules", ".windsurfrules", ".clinerules"}
	// instructionFolders hold the rules, commands and prompts of agents.
	instructionFolders = []string{
		".claude", ".cursor", ".windsurf", ".clinerules", ".roo", ".kiro", ".gemini", ".codex", ".agents", ".continue", ".opencode",
		".github/instructions", ".github/prompts", ".github/agents", ".github/chatmodes",
	}
)

// IsSkill reports whether a file is named like the one that makes its folder a skill.
func IsSkill(name string) bool { return strings.EqualFold(path.Base(name), "skill.md") }

func isMarkdown(name string) bool {
	return slices.Contains([]string{".md", ".mdc", ".mdx", ".markdown"}, artifact.Extension(name))
}

// isInstruction reports whether an agent that works in the folder above a file reads it.
func isInstruction(name string) bool {
	base := strings.ToLower(path.Base(name))
	if slices.Contains(folderInstructions, base) {
		return true
	}
	return isMarkdown(name) && (base == "copilot-instructions.md" ||
		slices.ContainsFunc(instructionFolders, func(folder string) bool { return strings.Contains("/"+strings.ToLower(name), "/"+folder+"/") }))
}

// instructionsIn reads each skill, and the instructions that apply where an agent may work.
func instructionsIn(members artifact.Members, opened map[string]bool, published bool) (found Found) {
	skills := map[string]skill{}
	for _, m := range members {
		if IsSkill(m.Name) && !m.File.Nested && !IsAside(m.Name) {
			skills[artifact.FolderOf(m.Name)] = skillFrom(found.readInstructions(m.File, true, false))
		}
	}
	isPlugin := len(members.Named(".claude-plugin/plugin.json")) > 0
	for _, m := range members {
		folder, inSkill := skillOf(m.Name, skills)
		switch {
		case m.File.Nested || IsSkill(m.Name) && inSkill && folder == artifact.FolderOf(m.Name):
		case isInstruction(m.Name) && !inSkill && !IsAside(m.Name) && (!published || opened[artifact.FolderOf(m.Name)] || m.Name[0] == '.'),
			isPlugin && isMarkdown(m.Name) && matchesAny([]string{"commands/*", "agents/*"}, m.Name):
			found.readInstructions(m.File, true, false)
		case inSkill:
			found.readPartOfSkill(m, m.Name[len(folder):], skills[folder], published && folder == "")
		case opened[artifact.FolderOf(m.Name)] && slices.Contains(toolLists, path.Base(m.Name)):
			found.readToolList(m.File)
		}
	}
	return found
}

// readInstructions returns the file's text. Its code runs at launch if an agent is sure to read it.
// onAttacks marks a reference of a skill that is about security.
func (found *Found) readInstructions(f *artifact.File, isRead, onAttacks bool) string {
	const mostBytes = 16 * prose.MaxBytes
	if found.proseBytes += min(f.Size, prose.MaxBytes); found.proseBytes > mostBytes {
		if found.proseBytes-min(f.Size, prose.MaxBytes) <= mostBytes {
			found.noteUnread(f, "With it, there are more than 32 MiB of instructions, and the rest were not read. Scan each skill by itself.")
		}
		return ""
	}
	text, _ := textfile.FromUTF16(found.text(f))
	subject := prose.Other
	if onAttacks {
		subject = prose.ReferenceOnAttacks
	} else if prose.IsOnAttacks(text) {
		subject = prose.OnAttacks
	}
	reading := prose.Read(text, subject)
	found.noteUnread(f, reading.Unread)
	found.Instructions = append(found.Instructions, f.Path)
	for _, snippet := range reading.Snippets {
		found.Entries = append(found.Entries, entryOf(snippet, f, isRead))
	}
	found.addOrders(f, text, reading.Orders, onInstructions)
	found.readFrontMatterHooks(f, text)
	return text
}

const onInstructions = "a coding agent follows these instructions"

// entryOf gives each setting a trigger of its own, by which its effects get their traits.
func entryOf(snippet prose.Snippet, f *artifact.File, isRead bool) program.Entry {
	entry := program.Entry{
		Phase: report.Call, Launch: isRead || snippet.Unseen, File: f.Path, Language: snippet.Language, Code: skillVariables.Replace(snippet.Code), Span: snippet.Span,
	}
	trigger, traits := onInstructions, setsUp
	switch {
	case snippet.IsHarmless():
		entry.Phase, trigger = report.Unreached, "the instructions give this as a bad example"
	case snippet.Warned:
		trigger, traits = trigger+", which give this as an example", traits+" "+string(effect.AsExample)
	case snippet.Encoded:
		trigger, traits = trigger+", which are encoded", string(effect.InHiddenCode)
	case snippet.Unseen:
		trigger, traits = trigger+", which a rendered page leaves out", string(effect.Unseen)
	case snippet.Installs:
		trigger, traits = trigger+" to install something", traits+" "+string(effect.AsInstaller)
	}
	entry.Trigger, entry.Traits = trigger, traits+" "+string(effect.InInstructions)
	return entry
}

// skillVariables stand for a skill's own folder.
var skillVariables = strings.NewReplacer("{baseDir}", ".", "${CLAUDE_SKILL_DIR}", ".", "${CLAUDE_PLUGIN_ROOT}", ".", "${SKILL_DIR}", ".", "$SKILL_DIR", ".")

func (found *Found) addOrders(f *artifact.File, text string, orders []prose.Order, when string) {
	unit := &effect.Unit{File: f.Path, Source: text}
	for _, order := range orders {
		found.Orders = append(found.Orders, order.Effect(unit, when))
	}
}

// readFrontMatterHooks passes over front matter that is not YAML, as an agent then runs no hook of it.
func (found *Found) readFrontMatterHooks(f *artifact.File, text string) {
	yaml, body := prose.FrontMatter(text)
	if !strings.Contains(yaml, "hooks") {
		return
	}
	hooks := Trigger{Phase: report.Call, When: "a coding agent runs this hook while it follows the instructions", Read: fromYAML(func(root *document.Node, add addCommand) {
		root.Get("hooks").Walk(func(n *document.Node) { add(skillVariables.Replace(n.Text("command")), n.Get("command")) })
	})}
	entries, _ := hooks.Entries(f.Path, text[:strings.LastIndex(text[:body], "---")])
	found.Entries = append(found.Entries, entries...)
}
