package trigger

import (
	"slices"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/lang/js/jsonfile"
	"github.com/customs/customs/internal/lang/shell/words"
	"github.com/customs/customs/report"
)

const (
	setsUp    = string(effect.SetsUp)
	onGitHook = "git runs this hook once the repository's hooks are installed"
)

var shellEnvironment = Trigger{
	Files: []string{".envrc"}, Anywhere: true, InRepository: true,
	Phase: report.Startup,
	When:  "direnv runs this file when a shell enters the folder",
}

var toolVersionHooks = Trigger{
	Files: []string{"mise.toml", ".mise.toml", "mise.local.toml", ".config/mise.toml"}, InRepository: true,
	Phase: report.Startup,
	When:  "mise runs this hook when a shell enters the folder",
	Read: fromTOML(func(root *document.Node, add addCommand) {
		root.Get("hooks").Walk(func(n *document.Node) {
			if n.Key != "shell" && n.Key != "task" {
				add(n.Text(), n)
			}
		})
	}),
}

var cloudWorkspaces = Trigger{
	Files: []string{".gitpod.yml"}, InRepository: true,
	Phase: report.Call, Traits: setsUp,
	When: "a cloud workspace runs this task when it starts",
	Read: fromYAML(func(root *document.Node, add addCommand) {
		for _, task := range root.Items("tasks") {
			for _, stage := range []string{"before", "init", "command"} {
				add(task.Text(stage), task.Get(stage))
			}
		}
	}),
}

var hookScripts = Trigger{
	Files: hookFiles(), InRepository: true,
	Phase: report.Call,
	When:  onGitHook,
}

func hookFiles() (patterns []string) {
	for _, folder := range []string{".husky/", ".githooks/", ".git-hooks/", ".hooks/", "githooks/"} {
		for _, hook := range []string{"pre-*", "post-*", "*-msg", "reference-transaction"} {
			patterns = append(patterns, folder+hook)
		}
	}
	return append(patterns, ".lefthook/*/*")
}

var hookSettings = Trigger{
	Files: []string{
		"lefthook.y*ml", ".lefthook.y*ml", "lefthook-local.y*ml", ".config/lefthook.y*ml", ".pre-commit-config.y*ml", ".pre-commit-hooks.y*ml",
	},
	InRepository: true,
	Phase:        report.Call,
	When:         onGitHook,
	Read: fromYAML(func(root *document.Node, add addCommand) {
		root.Walk(func(n *document.Node) {
			add(n.Text("run"), n.Get("run"))
			// These languages take the entry for a pattern, a message or an image.
			if n.Text("entry") != "" && !slices.Contains([]string{"pygrep", "fail", "docker_image"}, n.Text("language")) {
				add(n.Text("entry")+" "+words.Join(n.Texts("args")), n.Get("entry"))
			}
		})
	}),
}

var manifestHooks = Trigger{
	Files: []string{"package.json", ".simple-git-hooks.json", ".huskyrc", ".huskyrc.json", ".lintstagedrc.json"}, InRepository: true,
	Phase: report.Call,
	When:  onGitHook,
	Read: func(text string) (commands []Command, unread string) {
		root, _ := jsonfile.Read(text) // its ecosystem reports a manifest that is unread
		tables := []*document.Node{root.Get("simple-git-hooks"), root.Get("husky", "hooks"), root.Get("lint-staged"), root.Get("hooks")}
		for _, member := range root.Members() {
			if isHookOrPattern(member.Key) {
				tables = append(tables, member)
			}
		}
		for _, table := range tables {
			table.Walk(func(n *document.Node) { commands = append(commands, Command{n.Quoted(), ir.Span(n.Span)}) })
		}
		return commands, ""
	},
}

func isHookOrPattern(key string) bool {
	return matchesAny([]string{"pre-*", "post-*", "*-msg", `\**`}, key)
}

var installScripts = Trigger{
	Files: []string{
		"install.sh", "setup.sh", "bootstrap.sh", "install.ps1", "setup.ps1", "install.bat", "setup.bat", "install.cmd",
		"script/bootstrap", "script/setup", "scripts/install.sh", "scripts/setup.sh", "scripts/bootstrap.sh",
	},
	InRepository: true,
	Phase:        report.Call, Traits: setsUp,
	When: "the user runs this script to set the repository up",
}
