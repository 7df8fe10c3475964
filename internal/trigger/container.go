package trigger

import (
	"cmp"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/lang/js/jsonfile"
	"github.com/customs/customs/internal/lang/shell/words"
	"github.com/customs/customs/report"
)

var devContainers = Trigger{
	Files: []string{".devcontainer.json", ".devcontainer/devcontainer.json", ".devcontainer/*/devcontainer.json"},
	Phase: report.Startup,
	When:  "the editor runs this command when the folder is opened in its dev container",
	Read:  readLifecycle,
}

// readLifecycle takes each command as a line, as a list of words, or as a map of those.
func readLifecycle(text string) (commands []Command, unread string) {
	root, unread := jsonfile.Read(text)
	for _, stage := range []string{"initialize", "onCreate", "updateContent", "postCreate", "postStart", "postAttach"} {
		given := root.Get(stage + "Command")
		for _, command := range append([]*document.Node{given}, given.Members()...) {
			if code := cmp.Or(command.Quoted(), words.Join(wordsOf(command))); code != "" {
				commands = append(commands, Command{code, ir.Span(command.Span)})
			}
		}
	}
	return commands, unread
}
