package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/internal/server"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

func (s *serveCommand) tokenCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "token",
		Short: "Manage who may use the server",
		Long: `Manage who may use the server. Once a token has been made, every request needs
one, on loopback too. Changes apply at once. Without a subcommand, list the tokens.

  read     use the gate, and see scans and reports
  submit   also submit packages
  admin    also decide on them`,
		Example: `  customs serve token add analyst --role admin
  customs serve token revoke ci`,
		Args: cobra.NoArgs,
		RunE: s.withStore(s.listTokens),
	}
	role := string(store.Read)
	add := &cobra.Command{
		Use:     "add NAME",
		Short:   "Make a token, and print it this once",
		Example: `  customs serve token add ci --role submit`,
		Args:    oneName,
		RunE: s.withStore(func(ctx context.Context, db *store.Store, args []string) error {
			secret, err := db.AddToken(ctx, args[0], store.Role(role))
			if err != nil {
				return err
			}
			if _, err = fmt.Fprintln(s.Stdout, secret); err != nil {
				return err
			}
			_, err = fmt.Fprintf(s.Stderr, "Added the %s token %s to %s. It works on a server with that --database, and is not shown again.\n", role, args[0], db.Address())
			return err
		}),
	}
	addChoice(add, add.Flags(), &role, "role", "", "the token's `role`", []string{string(store.Read), string(store.Submit), string(store.Admin)})
	command.AddCommand(add, &cobra.Command{
		Use:     "revoke NAME",
		Short:   "End a token, and its sign-ins to the pages",
		Example: `  customs serve token revoke ci`,
		Args:    oneName,
		RunE:    s.withStore(func(ctx context.Context, db *store.Store, args []string) error { return db.RevokeToken(ctx, args[0]) }),
	}, &cobra.Command{
		Use:     "list",
		Short:   "List the tokens in force",
		Example: `  customs serve token list --format json`,
		Args:    cobra.NoArgs,
		RunE:    s.withStore(s.listTokens),
	})
	return command
}

func oneName(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return errors.New("give one name: that of the person or system that holds the token")
	}
	return nil
}

func (s *serveCommand) withStore(use func(context.Context, *store.Store, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		address, err := s.database()
		if err != nil {
			return err
		}
		db, err := store.Open(command.Context(), address, store.Options{})
		if err == nil {
			err = errors.Join(use(command.Context(), db, args), db.Close())
		}
		return storeFailure(err)
	}
}

// storeFailure leaves as wrong usage what the user can mend on the command line.
func storeFailure(err error) error {
	for _, usage := range []error{nil, store.ErrInvalid, store.ErrConflict, store.ErrNotFound, server.ErrNeedsTokens} {
		if errors.Is(err, usage) {
			return err
		}
	}
	return failure{err}
}

func (s *serveCommand) listTokens(ctx context.Context, db *store.Store, _ []string) error {
	tokens, err := db.Tokens(ctx)
	if err != nil {
		return err
	}
	return s.withOutput(nil, func(out io.Writer, _ render.Style) error {
		if format := s.settings.format; format == "json" || format == "jsonl" {
			return render.WriteJSON(out, struct {
				Schema int           `json:"schema"`
				Tokens []store.Token `json:"tokens"`
			}{report.Schema, tokens}, format == "json")
		}
		text := "NAME\tROLE\tCREATED\n"
		for _, token := range tokens {
			text += fmt.Sprintf("%s\t%s\t%s\n", token.Name, token.Role, token.Created.Format(time.DateOnly))
		}
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		_, err := io.WriteString(table, text)
		return cmp.Or(err, table.Flush())
	})
}
