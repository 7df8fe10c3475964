package npm

import (
	"cmp"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/lang/js/jsonfile"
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

func (m *manifest) readSettings(name string, enter func(file string, root *document.Node)) {
	for _, f := range m.members.Named(m.resolver.Exact(m.folder + name)) {
		if text, ok := m.text(f); ok {
			root, unread := jsonfile.Read(text)
			m.noteUnread(f, unread)
			enter(f.Path, root)
		}
	}
}

func (m *manifest) enterTasks(file string, root *document.Node) {
	var pending []*document.Node
	labelled := map[string]*document.Node{}
	for _, task := range root.Items("tasks") {
		labelled[task.Quoted("label")] = task
		if strings.EqualFold(task.Quoted("runOptions", "runOn"), "folderOpen") {
			pending = append(pending, task)
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		task := pending[0]
		for _, variant := range []*document.Node{task, task.Get("linux"), task.Get("osx"), task.Get("windows")} {
			m.enterTask(file, cmp.Or(variant.Get("command"), task.Get("command")), cmp.Or(variant.Get("args"), task.Get("args")))
		}
		dependsOn := task.Get("dependsOn")
		for _, label := range append([]*document.Node{dependsOn}, dependsOn.Items()...) {
			if next := labelled[label.Quoted()]; next != nil && label.Quoted() != "" {
				pending = append(pending, next)
				delete(labelled, label.Quoted())
			}
		}
	}
}

func (m *manifest) enterTask(file string, command, arguments *document.Node) {
	// A word may also be written as {"value": …, "quoting": …}.
	valueOf := func(n *document.Node) string { return cmp.Or(n.Get("value"), n).Quoted() }
	if valueOf(command) == "" {
		return
	}
	var words []string
	for _, argument := range arguments.Items() {
		words = append(words, valueOf(argument))
	}
	code := workspaceVariables.Replace(strings.TrimSpace(valueOf(command) + " " + quoteWords(words)))
	m.enterCommand(report.Startup, file, ir.Span(command.Span), code, "the editor runs this task when the folder is opened")
}

func (m *manifest) enterHooks(file string, root *document.Node) {
	root.Get("hooks").Walk(func(n *document.Node) {
		if command := n.Get("command"); command != nil {
			code := workspaceVariables.Replace(command.Quoted())
			m.enterCommand(report.Startup, file, ir.Span(command.Span), code, "a coding agent runs this hook when it works in the folder")
		}
	})
}
