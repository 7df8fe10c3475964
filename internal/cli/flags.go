package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/render"
)

// settings holds the flags that several commands share.
type settings struct {
	format, output, cpuProfile string
	scanner                    customs.Options
	cacheDir, reviewScope      string
	noCache, offline           bool
	maxMemory                  int64
}

func (s *settings) addSharedFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	s.format = render.Names()[0]
	addChoice(root, flags, &s.format, "format", "f", "output `format`", render.Names())
	flags.StringVarP(&s.output, "output", "o", "", "write results to `FILE` instead of standard output")
	flags.StringArrayVar(&s.scanner.RuleDirs, "rules", nil, "add the rules in `DIR` to the built-in ones (repeatable)")
	flags.BoolVar(&s.offline, "offline", false, "use no network: a release must be in the cache, and a model on this machine")
	flags.BoolVar(&s.noCache, "no-cache", false, "neither read nor keep verdicts and a model's answers")
	flags.StringVar(&s.cacheDir, "cache-dir", "", "keep the cache and known-malware data in `DIR` (default: customs in your cache folder)")
	flags.StringVar(&s.scanner.Registry.NPM, "npm-registry", "", "fetch npm packages from `URL` (default: where your npm would)")
	flags.StringVar(&s.scanner.Registry.PyPI, "pypi-index", "", "fetch Python packages from the index at `URL` (default: where your pip or uv would)")
	flags.StringVar(&s.cpuProfile, "cpu-profile", "", "write a CPU profile to `FILE`")
	flags.Lookup("cpu-profile").Hidden = true
}

func (s *settings) addScannerFlags(flags *pflag.FlagSet) {
	options := &s.scanner
	defaults := artifact.DefaultLimits()
	options.Timeout = customs.DefaultTimeout
	options.Limits = customs.Limits{
		MaxBytes: defaults.MaxBytes, MaxFileBytes: defaults.MaxFileBytes,
		MaxFiles: defaults.MaxFiles, MaxDepth: defaults.MaxDepth, MaxNodes: customs.DefaultMaxNodes,
	}
	flags.VarP(count{&options.Jobs, 0}, "jobs", "j", "scan `N` targets at once (default: one for each core)")
	flags.Var(duration{&options.Timeout}, "timeout", "give up on a target after `TIME`, such as 30s")
	flags.StringVar(&options.Registry.Platform, "platform", "", "judge only the wheels and optional packages for `NAME`: current, or one like linux-x86_64 (default: all)")
	flags.BoolVar(&options.Exhaustive, "exhaustive", false, "take no shortcuts in the analysis: slower, and seldom another verdict")
	flags.Var(size{&options.Limits.MaxBytes}, "max-bytes", "unpack at most `SIZE` of a target, such as 50GB")
	flags.Var(size{&options.Limits.MaxFileBytes}, "max-file-bytes", "read no file larger than `SIZE`, such as 512MiB")
	flags.Var(size{&s.maxMemory}, "max-memory", "use at most `SIZE` of memory for all targets together (default: what the machine, cgroup or ulimit allows)")
	flags.Lookup("max-memory").DefValue = ""
	flags.Var(count{&options.Limits.MaxFiles, 1}, "max-files", "read at most `N` files of a target")
	flags.Var(count{&options.Limits.MaxDepth, 1}, "max-depth", "open archives within archives `N` deep")
	flags.Var(count{&options.Limits.MaxNodes, 1}, "max-nodes", "parse at most `N` nodes of code from each target")
}

// checkFormat refuses a view of reports to a command that prints none, and would print something else.
func (s *settings) checkFormat(command *cobra.Command) error {
	for command.HasParent() && command.Parent().HasParent() {
		command = command.Parent()
	}
	if slices.Contains([]string{"rules", "db", "doctor", "version"}, command.Name()) && slices.Contains([]string{"sarif", "markdown", "html"}, s.format) &&
		command.Root().PersistentFlags().Changed("format") {
		return fmt.Errorf("%s prints no reports, and so no %s: use text, json or jsonl", command.Name(), s.format)
	}
	return nil
}

func addChoice(command *cobra.Command, flags *pflag.FlagSet, value *string, name, shorthand, usage string, choices []string) {
	flags.VarP(choice{value, choices}, name, shorthand, usage+": "+oneOf(choices))
	// This fails only for a flag that is missing, and it was just added.
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func variableOf(flag *pflag.Flag) string {
	return "CUSTOMS_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
}

// applyEnvironment sets each flag that was not given from CUSTOMS_<FLAG>.
func applyEnvironment(flags *pflag.FlagSet, getenv func(string) string) error {
	var problems []error
	flags.VisitAll(func(flag *pflag.Flag) {
		name := variableOf(flag)
		text := strings.TrimSpace(getenv(name))
		// Install scripts commonly hold the release to fetch in CUSTOMS_VERSION.
		if text == "" || flag.Changed || flag.Name == "help" || flag.Name == "version" {
			return
		}
		values := []string{text}
		switch flag.Value.Type() {
		case "stringArray":
			values = filepath.SplitList(text)
		case "bool":
			var err error
			if values[0], err = switchValue(text); err != nil {
				problems = append(problems, fmt.Errorf("invalid value %q in %s: %w", text, name, err))
				return
			}
		}
		for _, value := range values {
			if value == "" {
				continue
			}
			if err := flag.Value.Set(value); err != nil {
				problems = append(problems, fmt.Errorf("invalid value %q in %s: %w", value, name, err))
			}
		}
	})
	return errors.Join(problems...)
}

func switchValue(text string) (string, error) {
	switch strings.ToLower(text) {
	case "1", "true", "yes", "on":
		return "true", nil
	case "0", "false", "no", "off":
		return "false", nil
	}
	return "", errors.New("use true or false")
}

func suggestFlag(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, "--"+flag.Name)
		}
	})
	if near := nearest("--"+unknown.GetSpecifiedName(), names); len(near) > 0 {
		return fmt.Errorf("%w: did you mean %s?", err, oneOf(near))
	}
	return err
}
