package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"
)

func withDescendants(command *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{command}
	for _, child := range command.Commands() {
		all = append(all, withDescendants(child)...)
	}
	return all
}

// invocationsIn returns the arguments of each call of customs in a script.
func invocationsIn(t *testing.T, script string) (invocations [][]string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatal(err)
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "customs" {
			var args []string
			for _, word := range call.Args[1:] {
				args = append(args, strings.Trim(script[word.Pos().Offset():word.End().Offset()], `'"`))
			}
			invocations = append(invocations, args)
		}
	}
	return invocations
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for _, command := range withDescendants((&app{}).rootCommand()) {
		t.Run(command.CommandPath(), func(t *testing.T) {
			var help strings.Builder
			args := append(strings.Fields(command.CommandPath())[1:], "--help")
			status := Run(t.Context(), Env{Args: args, Getenv: func(string) string { return "" }, Stdout: &help, Stderr: &help})
			if status != statusOK || !strings.Contains(help.String(), "\nExamples:\n") || !strings.Contains(command.Example, command.CommandPath()) {
				t.Fatalf("status %d, and no example of this command in:\n%s", status, help.String())
			}
			for _, args := range invocationsIn(t, command.Example) {
				found, rest, err := (&app{}).rootCommand().Find(args)
				if err == nil {
					err = found.ParseFlags(rest)
				}
				if err == nil {
					err = found.ValidateArgs(found.Flags().Args())
				}
				if err != nil {
					t.Errorf("customs %s: %v", strings.Join(args, " "), err)
				}
			}
		})
	}
}
