package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/customs/customs/internal/guard/manager"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/company"
	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// policyFlags add to the machine's policy.
type policyFlags struct{ file, server string }

func (f *policyFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.file, "policy", "", "obey the policy in `FILE`, besides the machine's")
	flags.StringVar(&f.server, "server", "", "obey the policy and decisions of the customs server at `URL`, with the token in "+company.TokenVariable)
}

// loadPolicy returns all that applies, and the servers that had a say.
func (a *app) loadPolicy(ctx context.Context, flags policyFlags) (policy *config.Policy, servers []*company.Client, err error) {
	policy = &config.Policy{}
	addServer := func(address string, trusted bool) error {
		client := &company.Client{Server: address, Token: strings.TrimSpace(a.Getenv(company.TokenVariable)), StateDir: a.serverStateDir(policy), Offline: a.settings.offline, Warn: a.warn}
		if address == "" || slices.ContainsFunc(servers, func(other *company.Client) bool { return other.Name() == client.Name() }) {
			return nil
		}
		if err := registry.CheckAddress(address); err != nil {
			return fmt.Errorf("--server: %w", err)
		}
		handed, err := client.Policy(ctx)
		if err != nil {
			return failure{err}
		}
		policy.Add(handed, trusted)
		servers = append(servers, client)
		return nil
	}
	for i, file := range []string{a.PolicyFile, flags.file} {
		if file == "" {
			continue
		}
		written, err := config.LoadPolicy(file)
		if i == 0 && errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		// A flag is the user's own, and so is whatever it names.
		trusted := !policy.InForce()
		policy.Add(written, trusted)
		if err := addServer(written.Server, trusted); err != nil {
			return nil, nil, err
		}
	}
	return policy, servers, addServer(flags.server, false)
}

// obey adds the rules of a policy to options, and keeps them from hiding anything from it.
func (a *app) obey(policy *config.Policy, options *customs.Options) {
	if options.RuleDirs = ruleFolders(policy, options.RuleDirs); !policy.InForce() {
		return
	}
	// A limit that is too low would pass malware off as merely unread.
	limits, least := &options.Limits, artifact.DefaultLimits()
	limits.MaxBytes, limits.MaxFileBytes = max(limits.MaxBytes, least.MaxBytes), max(limits.MaxFileBytes, least.MaxFileBytes)
	limits.MaxFiles, limits.MaxDepth = max(limits.MaxFiles, least.MaxFiles), max(limits.MaxDepth, least.MaxDepth)
	limits.MaxNodes, options.Timeout = max(limits.MaxNodes, customs.DefaultMaxNodes), max(options.Timeout, customs.DefaultTimeout)
	// Whoever picks the folder or the registry could forge a verdict, or pass malware off as a private package.
	options.AdvisoryDir, options.BlockNamesakes = a.advisoryDir(policy), true
	if fixed := a.accountCacheDir(); options.CacheDir != "" && options.CacheDir != fixed {
		if options.CacheDir = fixed; a.settings.cacheDir != "" {
			a.warn("--cache-dir is overruled by " + policy.Name())
		}
	}
	if options.Model.CacheDir != "" {
		options.Model.CacheDir = options.CacheDir
	}
	if policy.FailOn == report.Suspicious && options.Model.Name != "" {
		a.warn("no model is used, as one could clear a package that " + policy.Name() + " blocks")
		options.Model = customs.ModelOptions{}
	}
}

// ruleFolders returns a policy's and the user's, each once.
func ruleFolders(policy *config.Policy, own []string) []string {
	folders := slices.Clone(own)
	for _, folder := range policy.Rules {
		if !slices.ContainsFunc(folders, func(other string) bool { return manager.Absolute(other) == manager.Absolute(folder) }) {
			folders = append(folders, folder)
		}
	}
	return folders
}

func addFailOnChange(command *cobra.Command, weight *string) {
	addChoice(command, command.Flags(), weight, "fail-on-change", "", "exit with 1 for a change of this `weight` or more", config.Weights)
}
