package cli

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/memory"
	"github.com/customs/customs/internal/server"
	"github.com/customs/customs/internal/server/isolate"
	"github.com/customs/customs/report"
)

// analyserVariable makes the same command line one of the server's child processes.
const analyserVariable = "CUSTOMS_SERVE_ANALYSER"

type serveCommand struct {
	*app
	options                 server.Options
	role, failOn, logFormat string
	verbose                 bool
}

func (a *app) serveCommand() *cobra.Command {
	s := &serveCommand{app: a, role: string(server.All), failOn: string(report.Malicious), logFormat: "text", options: server.Options{
		MaxUpload: server.DefaultMaxUpload, Rate: server.DefaultRate, PollInterval: server.DefaultPollInterval, Retention: server.DefaultRetention,
	}}
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run an API, triage pages, a shared gate and workers",
		Long: `Run an API, triage pages, a shared registry gate, feed watchers and workers.
With no flags, one process does it all on a SQLite file, for this machine only.

  /               the triage pages
  /openapi.json   the API
  /gate/          an npm registry, and /gate/simple/ a Python index

To listen on other than loopback it needs tokens: see customs serve token.`,
		Example: `  customs serve
  customs serve --listen 0.0.0.0:8373 --public-url https://customs.example
  customs serve --database postgres://customs@db.example/customs --role worker
  customs serve --npm-feed https://feed.example/_changes`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return s.run(command.Context()) },
	}
	flags, o := command.Flags(), &s.options
	command.PersistentFlags().StringVar(&o.Database, "database", "", "keep all state at `ADDRESS`: postgres://… or a SQLite file (default: customs/server.db in your data folder)")
	addChoice(command, flags, &s.role, "role", "", "the `part` that this process takes", []string{"all", "web", "worker", "watcher"})
	flags.StringVar(&o.Listen, "listen", "", "listen on `HOST:PORT` (default: "+server.DefaultListen+"; a worker or watcher does not listen)")
	flags.StringVar(&o.PublicURL, "public-url", "", "answer to the host name in `URL`, where people reach the server")
	addChoice(command, flags, &s.failOn, "fail-on", "", "block at the gate from this `verdict` up", []string{string(report.Malicious), string(report.Suspicious), failNever})
	flags.Var(duration{&o.MinAge}, "min-age", "hide releases younger than `TIME` at the gate, such as 48h")
	flags.StringVar(&o.PolicyFile, "policy", "", "hand out the policy in `FILE` to each guard --server")
	flags.StringVar(&o.NPMFeed, "npm-feed", "", "scan each release in npm's change feed at `URL`")
	flags.StringVar(&o.PyPIFeed, "pypi-feed", "", "scan each release in PyPI's RSS feed of updates at `URL`")
	flags.Var(duration{&o.PollInterval}, "poll-interval", "read the feeds every `TIME`")
	flags.StringVar(&o.WebhookURL, "webhook-url", "", "announce flagged packages to `URL`, signed with the secret in CUSTOMS_WEBHOOK_SECRET")
	flags.StringVar(&o.SignIn.Issuer, "oidc-issuer", "", "let people sign in to the pages through the OpenID provider at `URL`")
	flags.StringVar(&o.SignIn.ClientID, "oidc-client-id", "", "this server's `ID` at that provider; its secret is read from CUSTOMS_OIDC_CLIENT_SECRET")
	flags.StringArrayVar(&o.SignIn.Groups, "oidc-group", nil, "give a group's members a role, as `GROUP=ROLE`; repeat it for each group")
	flags.StringVar(&o.SignIn.GroupsClaim, "oidc-groups-claim", "groups", "read a person's groups from the claim `NAME`")
	flags.Var(size{&o.MaxUpload}, "max-upload", "take at most `SIZE` in one upload")
	flags.Var(count{&o.Rate, 1}, "rate", "allow each caller `N` requests a second to the API and pages")
	flags.Var(duration{&o.Retention}, "retention", "forget a clean scan that no one received after `TIME`")
	addChoice(command, flags, &s.logFormat, "log-format", "", "the log's `format`", []string{"text", "json"})
	flags.BoolVar(&s.verbose, "verbose", false, "log every request")
	a.settings.addScannerFlags(flags)
	a.settings.addModelFlags(command)
	flags.Lookup("jobs").Usage = "scan `N` packages at once, each in its own process (default: two for each core)"
	flags.Lookup("max-tokens").Usage = "spend at most `N` tokens a day, over all workers (default: no limit)"
	flags.Lookup("dry-run").Hidden = true
	command.AddCommand(s.tokenCommand())
	return command
}

func (s *serveCommand) run(ctx context.Context) (err error) {
	o := s.options
	o.Role, o.FailOn, o.WebhookSecret, o.Log = server.Role(s.role), report.Verdict(s.failOn), s.Getenv("CUSTOMS_WEBHOOK_SECRET"), s.logger()
	o.SignIn.ClientSecret = s.Getenv("CUSTOMS_OIDC_CLIENT_SECRET")
	if o.Scanner = s.cachingOptions(); o.Scanner.Model.DryRun {
		return errors.New("serve has no --dry-run: use it with customs scan")
	}
	// Analysts must see what guards see.
	if o.PolicyFile != "" {
		policy, err := config.LoadPolicy(o.PolicyFile)
		if err != nil {
			return err
		}
		o.Scanner.RuleDirs = ruleFolders(policy, o.Scanner.RuleDirs)
	}
	if s.Getenv(analyserVariable) != "" {
		return s.analyse(ctx, o.Scanner)
	}
	if err := s.complete(&o.Scanner); err != nil {
		return err
	}
	o.Scanner.Warn = func(message string) { o.Log.Warn(message) }
	if o.Database, err = s.database(); err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return failure{err}
	}
	o.Analyser = func() *exec.Cmd {
		child := exec.Command(program, slices.Concat(s.Args, []string{"--cpu-profile="})...)
		child.Env = append(os.Environ(), analyserVariable+"=1")
		return child
	}
	running, err := server.New(o)
	if err != nil {
		return err
	}
	if err = running.Open(ctx); err == nil {
		err = running.Run(ctx)
	}
	return storeFailure(errors.Join(err, running.Close()))
}

// analyse outlasts a signal to the whole process group, so that the server can finish its jobs.
func (s *serveCommand) analyse(ctx context.Context, options customs.Options) error {
	ctx, options.Model, options.WholeLayers = context.WithoutCancel(ctx), customs.ModelOptions{}, true
	// The Scanner is never closed, as a scan may be under way at the end.
	if err := s.complete(&options); err != nil {
		return err
	}
	whole := cmp.Or(s.settings.maxMemory, memory.Available())
	customs.LimitMemory(whole / int64(cmp.Or(options.Jobs, server.DefaultJobs())))
	scanner, err := customs.New(options)
	if err != nil {
		return err
	}
	return isolate.Serve(s.Stdin, s.Stdout, func(request isolate.Request) *report.Report {
		if request.Alone {
			customs.LimitMemory(whole)
			if roomy, err := customs.New(options); err == nil { // otherwise the report says that it did not fit
				scanner = roomy
			}
		}
		return request.Run(ctx, scanner)
	})
}

func (s *serveCommand) logger() *slog.Logger {
	options := &slog.HandlerOptions{}
	if s.verbose {
		options.Level = slog.LevelDebug
	}
	if s.logFormat == "json" {
		return slog.New(slog.NewJSONHandler(s.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(s.Stderr, options))
}

// database is by default not in the cache folder, which people delete freely.
func (s *serveCommand) database() (string, error) {
	folder := cmp.Or(s.Getenv("XDG_DATA_HOME"), s.Getenv("LOCALAPPDATA"))
	switch home := s.Getenv("HOME"); {
	case s.options.Database != "":
		return s.options.Database, nil
	case folder == "" && home == "":
		return "", errors.New("you have no home folder to keep the database in: name a file with --database")
	case folder == "":
		folder = filepath.Join(home, ".local", "share")
	}
	return filepath.Join(folder, "customs", "server.db"), nil
}
