package trigger

import (
	"cmp"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/lang/js/jsonfile"
	"github.com/customs/customs/internal/lang/shell/words"
	"github.com/customs/customs/report"
)

var editorTasks = Trigger{
	Files: []string{".vscode/tasks.json"},
	Phase: report.Startup,
	When:  "the editor runs this task when the folder is opened",
	Read:  readTasks,
}

var workspaceTasks = Trigger{Files: []string{"*.code-workspace"}, Phase: report.Startup, When: editorTasks.When, Read: readTasks}

func readTasks(text string) (commands []Command, unread string) {
	root, unread := jsonfile.Read(text)
	if root.Get("tasks").Is(document.Map) { // as in a workspace's file
		root = root.Get("tasks")
	}
	for _, task := range tasksRunOnOpening(root) {
		for _, variant := range []*document.Node{task, task.Get("linux"), task.Get("osx"), task.Get("windows")} {
			command := cmp.Or(variant.Get("command"), task.Get("command"))
			if wordOf(command) == "" {
				continue
			}
			arguments := wordsOf(cmp.Or(variant.Get("args"), task.Get("args")))
			commands = append(commands, Command{strings.TrimSpace(wordOf(command) + " " + words.Join(arguments)), ir.Span(command.Span)})
		}
	}
	return commands, unread
}

// tasksRunOnOpening includes those that they depend on.
func tasksRunOnOpening(root *document.Node) (tasks []*document.Node) {
	labelled := map[string]*document.Node{}
	for _, task := range root.Items("tasks") {
		labelled[task.Quoted("label")] = task
		if strings.EqualFold(task.Quoted("runOptions", "runOn"), "folderOpen") {
			tasks = append(tasks, task)
		}
	}
	for i := 0; i < len(tasks); i++ {
		dependsOn := tasks[i].Get("dependsOn")
		for _, label := range append([]*document.Node{dependsOn}, dependsOn.Items()...) {
			if next := labelled[label.Quoted()]; next != nil && label.Quoted() != "" {
				tasks = append(tasks, next)
				delete(labelled, label.Quoted())
			}
		}
	}
	return tasks
}

// wordOf takes a string, or {"value": …, "quoting": …}.
func wordOf(n *document.Node) string { return cmp.Or(n.Get("value"), n).Quoted() }
