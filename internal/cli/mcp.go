package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/customs/customs/internal/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Offer scan, diff and audit to a coding agent",
		Long: `Offer scan, diff and audit as tools of the Model Context Protocol, on standard
input and output, so that a coding agent can check a package before it adds one.
The agent starts this command itself: name it in the agent's list of servers.
Text from packages is kept short, and marked as untrusted.`,
		Example: `  {"mcpServers": {"customs": {"command": "customs", "args": ["mcp"]}}}
  customs mcp --timeout 1m`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if a.settings.output != "" {
				return errors.New("the protocol runs on standard output: leave out --output")
			}
			options := a.cachingOptions()
			if err := a.complete(&options); err != nil {
				return err
			}
			if err := mcp.Serve(command.Context(), options, a.Stdin, a.Stdout); err != nil && command.Context().Err() == nil {
				return failure{fmt.Errorf("the session ended: %w", err)}
			}
			return nil
		},
	}
	a.settings.addScannerFlags(command.Flags())
	return command
}
