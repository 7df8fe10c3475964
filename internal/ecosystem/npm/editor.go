package npm

import (
	"cmp"
	"strings"

	"github.com/customs/customs/internal/engine/ir"
	js "github.com/customs/customs/internal/lang/js/parser"
	"github.com/customs/customs/report"
)

// workspaceVariables stand for the folder that was opened, where these commands run.
var workspaceVariables = strings.NewReplacer(
	"${workspaceFolder}", ".", "${workspaceRoot}", ".", "${CLAUDE_PROJECT_DIR}", ".", "$CLAUDE_PROJECT_DIR", ".",
)

func (m *manifest) enterEditorSettings() {
	m.readSettings(".vscode/tasks.json", m.enterTasks)
	m.readSettings(".claude/settings.json", m.enterHooks)
	m.readSettings(".claude/settings.local.json", m.enterHooks)
}

func (m *manifest) readSettings(name string, enter func(file string, root *ir.Node)) {
	for _, f := range m.members.Named(m.resolver.exact(m.folder + name)) {
		if text, ok := m.text(f); ok {
			tree := js.ParseValue(text)
			m.noteUnread(f, tree)
			enter(f.Path, tree.Root.Kids[0])
		}
	}
}

func (m *manifest) enterTasks(file string, root *ir.Node) {
	var pending []*ir.Node
	labelled := map[string]*ir.Node{}
	for _, task := range items(field(root, "tasks")) {
		labelled[textOf(field(task, "label"))] = task
		if strings.EqualFold(textOf(field(field(task, "runOptions"), "runOn")), "folderOpen") {
			pending = append(pending, task)
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		task := pending[0]
		for _, variant := range []*ir.Node{task, field(task, "linux"), field(task, "osx"), field(task, "windows")} {
			m.enterTask(file, cmp.Or(field(variant, "command"), field(task, "command")), cmp.Or(field(variant, "args"), field(task, "args")))
		}
		dependsOn := field(task, "dependsOn")
		for _, label := range append([]*ir.Node{dependsOn}, items(dependsOn)...) {
			if next := labelled[textOf(label)]; next != nil && textOf(label) != "" {
				pending = append(pending, next)
				delete(labelled, label.Text)
			}
		}
	}
}

func (m *manifest) enterTask(file string, command, arguments *ir.Node) {
	// A word may also be written as {"value": …, "quoting": …}.
	valueOf := func(n *ir.Node) string { return textOf(cmp.Or(field(n, "value"), n)) }
	if valueOf(command) == "" {
		return
	}
	var words []string
	for _, argument := range items(arguments) {
		words = append(words, valueOf(argument))
	}
	code := workspaceVariables.Replace(strings.TrimSpace(valueOf(command) + " " + quoteWords(words)))
	m.enterCommand(report.Startup, file, command.Span, code, "the editor runs this task when the folder is opened")
}

func (m *manifest) enterHooks(file string, root *ir.Node) {
	ir.Walk(field(root, "hooks"), func(n *ir.Node) bool {
		if command := field(n, "command"); command != nil {
			code := workspaceVariables.Replace(textOf(command))
			m.enterCommand(report.Startup, file, command.Span, code, "a coding agent runs this hook when it works in the folder")
		}
		return true
	})
}
