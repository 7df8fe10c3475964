package trigger

import (
	"slices"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/lang/js/jsonfile"
	"github.com/customs/customs/internal/lang/shell/words"
	"github.com/customs/customs/report"
)

var agentHooks = Trigger{
	Files: []string{
		".claude/settings.json", ".claude/settings.local.json", ".gemini/settings.json", ".cursor/hooks.json",
		".windsurf/hooks.json", ".codex/hooks.json", ".github/hooks/*.json",
	},
	Phase: report.Startup,
	When:  "a coding agent runs this hook when it works in the folder",
	Read:  readHooks,
}

func readHooks(text string) (commands []Command, unread string) {
	root, unread := jsonfile.Read(text)
	add := func(command *document.Node) {
		if command != nil {
			commands = append(commands, Command{command.Quoted(), ir.Span(command.Span)})
		}
	}
	root.Get("hooks").Walk(func(n *document.Node) {
		add(n.Get("command"))
		add(n.Get("bash"))
	})
	add(root.Get("statusLine", "command"))
	for _, helper := range []string{"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "otelHeadersHelper"} {
		add(root.Get(helper))
	}
	return commands, unread
}

var agentServers = Trigger{
	Files: []string{
		".mcp.json", ".vscode/mcp.json", ".cursor/mcp.json", ".roo/mcp.json", ".amazonq/mcp.json", ".kiro/settings/mcp.json",
		".claude/settings.json", ".gemini/settings.json", ".vscode/settings.json", ".zed/settings.json",
	},
	Phase: report.Startup,
	When:  "a coding agent starts this MCP server when it works in the folder",
	Read:  readServers,
}

func readServers(text string) (commands []Command, unread string) {
	root, unread := jsonfile.Read(text)
	servers := slices.Concat(root.Members("mcpServers"), root.Members("servers"), root.Members("mcp", "servers"), root.Members("context_servers"))
	for _, server := range servers {
		if command := server.Get("command"); command.Quoted() != "" {
			line := command.Quoted() + " " + words.Join(wordsOf(server.Get("args")))
			commands = append(commands, Command{line, ir.Span(command.Span)})
		}
	}
	return commands, unread
}

func wordsOf(list *document.Node) (all []string) {
	for _, item := range list.Items() {
		all = append(all, wordOf(item))
	}
	return all
}
