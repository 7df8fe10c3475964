package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/company"
	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/internal/guard"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/report"
)

// staleAfter is the age from which known-malware data misses too much.
const staleAfter = 7 * 24 * time.Hour

// A check is one thing that doctor looked at. Fix is empty if all is well.
type check struct {
	Topic string `json:"topic"`
	Found string `json:"found"`
	Fix   string `json:"fix,omitempty"`
	// Optional says that many machines do well without the fix.
	Optional bool `json:"optional,omitempty"`
}

type doctorCommand struct {
	*app
	policy policyFlags
}

func (a *app) doctorCommand() *cobra.Command {
	d := &doctorCommand{app: a}
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check how this machine is protected",
		Long: `Check which package managers are guarded, which registries and policy apply in
this folder, and how old the known-malware data is. Each fault comes with its fix.

The exit status is 3 if something needs fixing, and otherwise 0.`,
		Example: `  customs doctor
  customs doctor --format json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return d.run(command.Context()) },
	}
	d.policy.add(command.Flags())
	return command
}

func (d *doctorCommand) run(ctx context.Context) error {
	policy, policyChecks := d.checkPolicy(ctx)
	checks := slices.Concat(d.checkManagers(), d.checkRegistries(ctx), policyChecks, []check{d.checkProject(policy), d.checkAdvisories(policy)})
	if slices.ContainsFunc(checks, func(c check) bool { return c.Fix != "" && !c.Optional }) {
		d.status = statusIncomplete
	}
	return d.withOutput(nil, func(out io.Writer, style render.Style) error {
		if format := d.settings.format; format == "json" || format == "jsonl" {
			return render.WriteJSON(out, struct {
				Schema int     `json:"schema"`
				Checks []check `json:"checks"`
			}{report.Schema, checks}, format == "json")
		}
		var text strings.Builder
		for _, c := range checks {
			mark := "ok"
			if c.Optional {
				mark = "note"
			} else if c.Fix != "" {
				mark = "FIX"
			}
			text.WriteString(style.Wrap(fmt.Sprintf("%-5s%-15s", mark, c.Topic), printable(c.Found)))
			if c.Fix != "" {
				text.WriteString(style.Wrap(fmt.Sprintf("%20s", "→ "), printable(c.Fix)))
			}
		}
		_, err := io.WriteString(out, text.String())
		return err
	})
}

// printable leaves addresses as they are, to be compared with what they should be.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if escape.IsHidden(r) {
			return '?'
		}
		return r
	}, text)
}

func (d *doctorCommand) checkManagers() []check {
	found := slices.DeleteFunc(guard.Programs(), func(program string) bool { return registry.LookPath(program, d.Getenv("PATH")) == "" })
	names := strings.Join(found, ", ")
	switch {
	case len(found) == 0:
		return []check{{Topic: "managers", Found: "none is on the PATH"}}
	case d.Getenv(guard.ShellVariable) != "":
		return []check{{Topic: "managers", Found: "guarded in a shell that has run --shell-init, as this one has: " + names}}
	}
	fix := `add eval "$(customs guard --shell-init)" to your shell's start-up file`
	if filepath.Base(d.Getenv("SHELL")) == "fish" {
		fix = "add customs guard --shell-init | source to config.fish"
	} else if runtime.GOOS == "windows" {
		fix = "put customs guard before each command that installs"
	}
	return []check{{Topic: "managers", Found: "not guarded in this shell: " + names, Fix: fix, Optional: runtime.GOOS == "windows"}}
}

func (d *doctorCommand) checkRegistries(ctx context.Context) (checks []check) {
	client, err := d.newRegistryClient(os.DirFS("."))
	if err != nil {
		return []check{{Topic: "registries", Found: "cannot be used", Fix: err.Error()}}
	}
	for _, e := range ecosystems.All {
		if e.Gate == nil {
			continue
		}
		c := check{Topic: string(e.Name())}
		settings, err := client.Settings(e.Name())
		if err != nil {
			checks = append(checks, check{Topic: c.Topic, Found: "the installer's settings cannot be used", Fix: err.Error()})
			continue
		}
		addresses, err := client.Registries(ctx, e.Name(), "")
		switch c.Found = strings.Join(addresses, ", "); {
		case err != nil:
			c.Found, c.Fix, c.Optional = "no registry", err.Error(), true
		case settings.Registry == "":
			c.Found += ", with the installer's default"
		}
		if scoped := settings.Scopes.Registries(); scoped != nil {
			c.Found += "; for scopes, " + strings.Join(slices.Compact(scoped), ", ")
		}
		checks = append(checks, c)
	}
	return checks
}

func (d *doctorCommand) checkPolicy(ctx context.Context) (policy *config.Policy, checks []check) {
	policy, servers, err := d.loadPolicy(ctx, d.policy)
	if err != nil {
		return &config.Policy{}, []check{{Topic: "policy", Found: "it cannot be had, so guard installs nothing", Fix: err.Error()}}
	}
	for _, server := range servers {
		c := check{Topic: "server", Found: server.Name() + " answers"}
		if err := server.Down(); err != nil {
			c.Found, c.Fix = fmt.Sprintf("%s: %v", server.Name(), err), "check the address, the network and "+company.TokenVariable
		}
		checks = append(checks, c)
	}
	if !policy.InForce() {
		return policy, append(checks, check{
			Topic: "policy", Found: "none, so a project's customs.toml can excuse anything", Optional: true,
			Fix: "an administrator can set one in " + config.SystemPolicyFile() + ", or with customs serve --policy",
		})
	}
	terms := []string{"blocks from " + string(policy.FailOn) + " up", render.Count(len(policy.Denials), "denial"), render.Count(len(policy.Rules), "rule folder")}
	if policy.MinAge > 0 {
		terms = append(terms, fmt.Sprintf("a cooldown of %g hours", policy.MinAge.Hours()))
	}
	if !policy.AllowsExceptions() {
		terms = append(terms, "no exceptions by projects")
	}
	return policy, append(checks, check{Topic: "policy", Found: policy.Name() + ": " + strings.Join(terms, ", ")})
}

func (d *doctorCommand) checkProject(policy *config.Policy) check {
	c, err := config.Load(project.Disk, ".", d.Getenv)
	if err != nil {
		return check{Topic: "exceptions", Found: "customs.toml cannot be read", Fix: err.Error()}
	}
	result := check{Topic: "exceptions", Found: fmt.Sprintf("%d in this project's customs.toml and yours", len(c.Exceptions))}
	if !policy.AllowsExceptions() {
		result.Found += ", which the policy sets aside"
	}
	if i := slices.IndexFunc(c.Exceptions, func(e config.Exception) bool { return e.Expired(time.Now()) }); i >= 0 {
		result.Fix, result.Optional = fmt.Sprintf("%s:%d has expired: check the package again, or remove it", c.Exceptions[i].File, c.Exceptions[i].Line), true
	}
	return result
}

func (d *doctorCommand) checkAdvisories(policy *config.Policy) check {
	c, folder := check{Topic: "known malware", Found: "no data", Fix: "run customs db update, and again each day"}, d.advisoryDir(policy)
	if folder == "" {
		return c
	} else if policy.KnownMalware != "" {
		c.Fix = "have an administrator run customs db update --cache-dir " + folder + " each day"
	}
	store := advisory.NewStore(folder)
	defer func() { _ = store.Close() }()
	switch _, updated, err := store.Match(advisory.Subject{}); {
	case err != nil:
		c.Found, c.Fix = "the data cannot be read", err.Error()
	case !updated.IsZero():
		if c.Found = "data of " + render.Age(updated, time.Now()); time.Since(updated) < staleAfter {
			c.Fix = ""
		}
		if c.Fix == "" && policy.InForce() && policy.KnownMalware == "" && folder != d.accountCacheDir() {
			c.Fix, c.Optional = "a variable could hide "+folder+" from the policy: have an administrator set known-malware in it", true
		}
	}
	return c
}
