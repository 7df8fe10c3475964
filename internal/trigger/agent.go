package trigger

import (
	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/lang/js/jsonfile"
	"github.com/customs/customs/report"
)

var agentHooks = Trigger{
	Files: []string{".claude/settings.json", ".claude/settings.local.json"},
	Phase: report.Startup,
	When:  "a coding agent runs this hook when it works in the folder",
	Read:  readHooks,
}

func readHooks(text string) (commands []Command, unread string) {
	root, unread := jsonfile.Read(text)
	root.Get("hooks").Walk(func(n *document.Node) {
		if command := n.Get("command"); command != nil {
			commands = append(commands, Command{command.Quoted(), ir.Span(command.Span)})
		}
	})
	return commands, unread
}
