package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// addHelpAndCompletion replaces cobra's own commands, which have no examples and exit with 0 on a mistake.
func addHelpAndCompletion(root *cobra.Command) {
	root.CompletionOptions.DisableDefaultCmd = true
	root.AddCommand(completionCommand(root))
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // it was just added
	help.Short, help.Long = "Show the help of a command", ""
	help.Example = `  customs help scan
  customs help db import`
	help.Args = func(_ *cobra.Command, args []string) error {
		if _, rest, err := root.Find(args); err != nil || len(rest) > 0 {
			return fmt.Errorf("no command is called %q", strings.Join(args, " "))
		}
		return nil
	}
	completeFlags(root)
}

func completionCommand(root *cobra.Command) *cobra.Command {
	scripts := map[string]func(io.Writer) error{
		"bash":       func(out io.Writer) error { return root.GenBashCompletionV2(out, true) },
		"fish":       func(out io.Writer) error { return root.GenFishCompletion(out, true) },
		"powershell": root.GenPowerShellCompletionWithDesc,
		"zsh":        root.GenZshCompletion,
	}
	shells := slices.Sorted(maps.Keys(scripts))
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print a completion script for " + oneOf(shells),
		Long: `Print a script that completes commands, flags and rules. To keep it, add the
line for your shell to its start-up file. bash needs the bash-completion package.`,
		Example: `  source <(customs completion bash)
  source <(customs completion zsh)
  customs completion fish | source
  customs completion powershell | Out-String | Invoke-Expression`,
		ValidArgs: shells,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 || scripts[args[0]] == nil {
				return errors.New("name one shell: " + oneOf(shells))
			}
			return writeFailure("standard output", scripts[args[0]](command.OutOrStdout()))
		},
	}
}

// completeFlags goes by what each flag's help calls its value, so that a shell
// offers files only for a FILE.
func completeFlags(command *cobra.Command) {
	complete := func(flag *pflag.Flag) {
		// Registering fails only for a flag that has its own completion, which then stays.
		switch value, _ := pflag.UnquoteUsage(flag); value {
		case "FILE", "":
		case "DIR":
			_ = command.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
		default:
			_ = command.RegisterFlagCompletionFunc(flag.Name, cobra.NoFileCompletions)
		}
	}
	command.PersistentFlags().VisitAll(complete)
	command.Flags().VisitAll(complete)
	for _, child := range command.Commands() {
		completeFlags(child)
	}
}
