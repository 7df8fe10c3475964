package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/report"
)

type dbCommand struct {
	*app
	store *advisory.Store
	url   string
}

func (a *app) dbCommand() *cobra.Command {
	d := &dbCommand{app: a}
	command := &cobra.Command{
		Use:   "db",
		Short: "Keep data on known malware",
		Long: `Keep data on known malware. Every scan then looks its packages up in it, with no
network. Without a subcommand, list what is kept and how old it is.`,
		Example: `  customs db update
  customs db import outbreak.txt
  customs db`,
		Args: cobra.NoArgs,
		RunE: d.thenList(nil),
	}
	update := &cobra.Command{
		Use:   "update",
		Short: "Download OSV's malware records for npm and PyPI",
		Example: `  customs db update
  customs db update --url https://mirror.example/osv`,
		Args: cobra.NoArgs,
		RunE: d.thenList(d.update),
	}
	update.Flags().StringVar(&d.url, "url", advisory.DefaultURL, "fetch the folders npm and PyPI from below `URL`")
	command.AddCommand(update, &cobra.Command{
		Use:   "import FILE...",
		Short: "Add OSV records, or a list pasted from a write-up",
		Long: `Add OSV records, or a list pasted from a write-up. FILE is one of OSV's zip
archives, its JSON, a folder of that, or text with name@version, name==version,
purls or hashes; - is standard input. Lines that are not understood are named.`,
		Example: `  customs db import all.zip
  echo 'demo@1.0.1, 1.0.2' | customs db import -`,
		Args: atLeastOne("name a file to import, or - for standard input"),
		RunE: d.thenList(d.importFiles),
	}, &cobra.Command{
		Use:               "remove SOURCE...",
		Short:             "Drop what came from a source",
		Example:           `  customs db remove outbreak.txt`,
		Args:              atLeastOne("name a source to remove: customs db lists them"),
		RunE:              d.thenList(d.remove),
		ValidArgsFunction: d.completeSource,
	}, &cobra.Command{
		Use:     "status",
		Short:   "List the sources, with their size and age",
		Example: `  customs db status --format json`,
		Args:    cobra.NoArgs,
		RunE:    d.thenList(nil),
	})
	return command
}

func (d *dbCommand) completeSource(*cobra.Command, []string, string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	store := advisory.NewStore(d.cacheDir())
	defer func() { _ = store.Close() }()
	sources, _ := store.Sources() // damaged data only means no completions
	for _, source := range sources {
		names = append(names, render.Escape(source.Name))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func atLeastOne(hint string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New(hint)
		}
		return nil
	}
}

// thenList runs a change, if there is one, and prints the sources.
func (d *dbCommand) thenList(change func(context.Context, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if d.cacheDir() == "" {
			return errors.New("you have no cache folder to keep the data in: name one with --cache-dir")
		}
		d.store = advisory.NewStore(d.cacheDir())
		defer func() { _ = d.store.Close() }()
		if change != nil {
			if err := change(command.Context(), args); err != nil {
				return err
			}
		}
		sources, err := d.store.Sources()
		if err != nil {
			return failure{err}
		}
		return d.withOutput(args, func(out io.Writer, _ render.Style) error { return d.list(out, sources) })
	}
}

func (d *dbCommand) list(out io.Writer, sources []advisory.Source) error {
	if format := d.settings.format; format == "json" || format == "jsonl" {
		return render.WriteJSON(out, struct {
			Schema  int               `json:"schema"`
			Sources []advisory.Source `json:"sources"`
		}{report.Schema, append([]advisory.Source{}, sources...)}, format == "json")
	}
	if len(sources) == 0 {
		_, err := fmt.Fprintln(out, "There is no known-malware data. Add some with customs db update or customs db import.")
		return err
	}
	text := "SOURCE\tRECORDS\tUPDATED\n"
	for _, source := range sources {
		text += fmt.Sprintf("%s\t%d\t%s\n", render.Escape(source.Name), source.Records, render.Age(source.Updated, time.Now()))
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(table, text)
	return cmp.Or(err, table.Flush())
}

func (d *dbCommand) update(ctx context.Context, _ []string) error {
	if d.settings.offline {
		return errors.New("db update needs the network, and --offline is set: fetch OSV's all.zip elsewhere, and use db import")
	}
	if err := registry.CheckAddress(d.url); err != nil {
		return fmt.Errorf("--url: %w", err)
	}
	client, err := d.newRegistryClient(nil)
	if err != nil {
		return err
	}
	var problems []error
	for _, e := range ecosystems.WithListed() {
		if e.OSVName == "" {
			continue
		}
		// A mirror need not have the ecosystems whose code is not read.
		if err := d.store.Update(ctx, client, d.url, e.Name(), d.warn); errors.Is(err, registry.ErrNotFound) && ecosystems.IsListedOnly(e.Name()) {
			d.warn(fmt.Sprintf("the data on %s stays as it was: %v", e.Name(), err))
		} else if err != nil {
			problems = append(problems, failure{fmt.Errorf("the data on %s stays as it was: %w", e.Name(), err)})
		}
	}
	return errors.Join(problems...)
}

// importFiles reads all before it keeps any, so that a mistyped name changes nothing.
func (d *dbCommand) importFiles(ctx context.Context, paths []string) error {
	all := make([]advisory.Data, len(paths))
	for i, path := range paths {
		var err error
		if info, _ := os.Stat(path); info != nil && info.IsDir() {
			all[i], err = advisory.ReadFolder(ctx, os.DirFS(path))
		} else {
			all[i], err = readInput(ctx, d.app, path, func(in io.Reader) (advisory.Data, error) { return advisory.Read(ctx, sourceName(path), in) })
		}
		if err = cmp.Or(err, d.describe(path, all[i])); err != nil {
			return fmt.Errorf("cannot import %s: %w (it takes OSV's zip or JSON, or a list of name@version, purls or hashes)", path, err)
		}
	}
	for i, data := range all {
		if err := d.store.Add(ctx, sourceName(paths[i]), data); err != nil {
			return failure{err}
		}
	}
	return nil
}

func sourceName(path string) string {
	if absolute, err := filepath.Abs(path); err == nil && path != standardStream {
		return filepath.Base(absolute)
	}
	return "pasted"
}

// describe tells what will be left out, and fails if that is all.
func (d *dbCommand) describe(path string, data advisory.Data) error {
	switch {
	case data.List != nil:
		for _, line := range data.List.Skipped {
			d.warn(fmt.Sprintf("%s:%d: not understood, or only in part: %.200s", sourceName(path), line.Number, line.Text))
		}
		if len(data.List.Records) == 0 {
			return errors.New("it names no version of a package and no hash; for every version, write NAME@*")
		}
	case data.OSV == nil:
	case data.OSV.Len()+data.OSV.Withdrawn == 0:
		return errors.New("it holds no record of malware on npm or PyPI")
	case data.OSV.Withdrawn+data.OSV.Others > 0:
		d.warn(fmt.Sprintf("%s: %d withdrawn, and %d left out as not on malware for npm or PyPI", sourceName(path), data.OSV.Withdrawn, data.OSV.Others))
	}
	return nil
}

func (d *dbCommand) remove(ctx context.Context, names []string) error {
	sources, err := d.store.Sources()
	if err != nil {
		return failure{err}
	}
	for _, name := range names {
		if !slices.ContainsFunc(sources, func(source advisory.Source) bool { return source.Name == name }) {
			return fmt.Errorf("there is no source %q: customs db lists them", name)
		}
	}
	for _, name := range names {
		if err := d.store.Remove(ctx, name); err != nil {
			return failure{err}
		}
	}
	return nil
}
