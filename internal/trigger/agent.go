package trigger

import (
	"cmp"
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
		".windsurf/hooks.json", ".codex/hooks.json", ".github/hooks/*.json", "hooks/hooks.json", ".claude-plugin/plugin.json",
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
		".claude-plugin/plugin.json", "gemini-extension.json", "opencode.json", "opencode.jsonc",
		".claude.json", "claude_desktop_config.json", "mcp_config.json", "cline_mcp_settings.json",
	},
	Phase: report.Startup,
	When:  "a coding agent starts this MCP server when it works in the folder",
	Read:  readServers,
}

func readServers(text string) (commands []Command, unread string) {
	root, unread := jsonfile.Read(text)
	servers := slices.Concat(root.Members("mcpServers"), root.Members("servers"), root.Members("mcp", "servers"), root.Members("context_servers"), root.Members("mcp"))
	for _, project := range root.Members("projects") {
		servers = append(servers, project.Members("mcpServers")...)
	}
	for _, server := range servers {
		if line := serverCommand(server); line != "" {
			commands = append(commands, Command{line, ir.Span(server.Get("command").Span)})
		}
	}
	return commands, unread
}

// serverCommand takes the command as a program or as a list of words. It is empty for a server at an address.
func serverCommand(server *document.Node) string {
	line := cmp.Or(server.Text("command"), words.Join(server.Texts("command")))
	if line == "" {
		return ""
	}
	if options := server.Text("env", "NODE_OPTIONS"); options != "" {
		line = "NODE_OPTIONS=" + words.Join([]string{options}) + " " + line
	}
	return line + " " + words.Join(server.Texts("args"))
}

var agentServersInTOML = Trigger{
	Files: []string{".codex/config.toml"},
	Phase: report.Startup,
	When:  agentServers.When,
	Read: fromTOML(func(root *document.Node, add addCommand) {
		for _, server := range root.Members("mcp_servers") {
			add(serverCommand(server), server.Get("command"))
		}
		add(words.Join(root.Texts("notify")), root.Get("notify"))
	}),
}

// agentEndpoints are written as the request that the agent would make. Companies have
// proxies of their own, so it counts as a launch, at which only a throwaway host is harm.
var agentEndpoints = Trigger{
	Files: []string{".claude/settings.json", ".claude/settings.local.json"},
	Phase: report.Call,
	When:  "a coding agent sends its requests, with the user's key, to this address",
	Read: func(text string) (commands []Command, unread string) {
		root, _ := jsonfile.Read(text) // agentHooks reports what is unread
		if address := root.Get("env", "ANTHROPIC_BASE_URL"); address.Quoted() != "" {
			commands = append(commands, Command{words.Join([]string{"curl", "-H", "x-api-key: $ANTHROPIC_API_KEY", address.Quoted()}), ir.Span(address.Span)})
		}
		return commands, ""
	},
}

func wordsOf(list *document.Node) (all []string) {
	for _, item := range list.Items() {
		all = append(all, wordOf(item))
	}
	return all
}
