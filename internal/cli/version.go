package cli

import (
	"fmt"
	"io"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/report"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version of customs and the digest of its rules",
		Example: `  customs version
  customs version --format json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			scanner, err := customs.New(a.settings.scanner)
			if err != nil {
				return err
			}
			engine := report.Engine{Version: customs.Version(), Rules: scanner.RulesDigest()}
			return a.withOutput(nil, func(out io.Writer, _ render.Style) error {
				if a.settings.format != "text" {
					return render.WriteJSON(out, engine, a.settings.format == "json")
				}
				_, err := fmt.Fprintf(out, "customs %s (rules %s, %s, %s/%s)\n",
					engine.Version, engine.Rules, runtime.Version(), runtime.GOOS, runtime.GOARCH)
				return err
			})
		},
	}
}
