package guard

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

// throughGate runs a command that has no lockfile. The manager sees no cache, so it must ask the gate for every archive.
func (s *session) throughGate(ctx context.Context, w *workspace) (int, error) {
	if allowed, err := s.judgeNamed(ctx); !allowed {
		return 0, err
	}
	c, err := s.redirectLists(s.command)
	if err != nil {
		return 0, err
	}
	c, toGate, err := s.pointAtGate(ctx, c, true)
	if err != nil {
		return 0, err
	}
	setups := []setup{toGate}
	if c.mode != syncAndRun || s.runsInlineScript() {
		setups = append(setups, s.Uncached)
	}
	if c.mode == run {
		setups = append(setups, s.Run)
	}
	if s.sealed() {
		setups = append(setups, s.gates.fill(s.SealGate, "", ""))
		// A program that is run may have its own use for git.
		if !c.runs() {
			setups = append(setups, noGit)
		}
	}
	i := s.with(setups...)
	if s.FlagsFirst {
		return s.watch(ctx, w, i.before(c.spelled(nil)))
	}
	return s.watch(ctx, w, i.within(c))
}

var inlineAddress = regexp.MustCompile(`(?m)^# /// script\r?\n(#.*\n)*?#.*://.*\n(#.*\n)*?# ///`)

// judgeNamed rules on what the command line names and no gate would deliver.
func (s *session) judgeNamed(ctx context.Context) (bool, error) {
	for _, script := range s.command.operands {
		if s.command.runs() && strings.HasSuffix(script, ".py") && (inlineAddress.MatchString(readText(script)) || exists(script+".lock")) {
			return false, fmt.Errorf("guard cannot cover %s, which names addresses of its own or has a lockfile: run customs audit on what it needs", script)
		}
	}
	named := s.named()
	for _, p := range named.Packages {
		if s.isUV() && s.command.mode != edit && filepath.Base(p.File) == "pyproject.toml" && slices.ContainsFunc(p.Indexes, s.isExplicit) {
			return false, fmt.Errorf("%s ties %s to an index, which takes it round the gate: use uv sync under guard", p.File, p.Name)
		}
	}
	return s.judge(ctx, keep(named, goesRoundGate))
}

// isExplicit reports whether an index is one that the gate does not stand in for anyway.
func (s *session) isExplicit(index string) bool {
	main, extras, _ := s.indexes(context.Background())
	return index != "" && !slices.Contains(append(extras, main), indexKey(index))
}

// redirectLists returns the command with copies of those requirements files that name indexes, which would beat the gate's.
func (s *session) redirectLists(c *command) (*command, error) {
	named := s.named()
	var indexes []string
	for _, p := range named.Packages {
		if filepath.Base(p.File) != "pyproject.toml" {
			indexes = append(indexes, p.Indexes...)
		}
	}
	if cmp.Or(indexes...) == "" {
		return c, nil
	}
	copies := snapshot{}
	for _, file := range named.Files {
		copies[absolute(file)] = []byte(bareAddress.ReplaceAllStringFunc(readText(file), func(address string) string {
			if !slices.Contains(indexes, address) {
				return address
			}
			return s.gates.standIn(s.expand(address))
		}))
	}
	if err := s.mirror().fill(copies); err != nil {
		return nil, fmt.Errorf("cannot copy the requirements to a temporary folder: %w", err)
	}
	copied := func(file string) string {
		if copies[absolute(file)] == nil {
			return file
		}
		return s.mirror().path(absolute(file))
	}
	c = c.mapped(copied, s.Flags.List)
	c.operands = slices.Clone(c.operands)
	for i, operand := range c.operands {
		c.operands[i] = copied(operand)
	}
	return c, nil
}

var bareAddress = regexp.MustCompile(`(https?://|\$\{)[^"'\s]+`)

// pointAtGate returns the command and the setup that make the manager ask the gate.
// With allScopes it fails if some of npm's scopes would go round it.
func (s *session) pointAtGate(ctx context.Context, c *command, allScopes bool) (*command, setup, error) {
	if err := os.MkdirAll(filepath.Join(s.scratch, "empty"), 0o700); err != nil {
		return nil, setup{}, err
	}
	if s.Ecosystem == report.PyPI {
		main, extras, err := s.indexes(ctx)
		if err != nil {
			return nil, setup{}, err
		}
		main = cmp.Or(c.last(s.Flags.Index), main)
		toGate := s.gates.fill(s.Gate, s.gates.standIn(main), s.gates.standIns(extras))
		return c.mapped(s.gates.standIn, s.Flags.Index, s.Flags.ExtraIndex), toGate, s.gates.err
	}
	toGate := s.Gate
	for _, scope := range s.settings.scopes() {
		if s.ScopeFlag != "" {
			toGate.Args = append(slices.Clone(toGate.Args), strings.ReplaceAll(s.ScopeFlag, "{scope}", scope))
		} else if allScopes {
			return nil, setup{}, fmt.Errorf("%s would fetch %s from a registry of its own, round the gate: use npm or pnpm for this, or install from a lockfile", s.name, scope)
		}
	}
	toGate = s.gates.fill(toGate, s.gates.npm(), "")
	return c.without(s.Flags.Index), toGate, s.gates.err
}

// indexes returns those that the user's settings name, without a final slash.
func (s *session) indexes(ctx context.Context) (main string, extras []string, err error) {
	client, err := s.newRegistryClient("")
	if err != nil {
		return "", nil, err
	}
	all, err := client.Registries(ctx, report.PyPI, "")
	if err != nil {
		return "", nil, err
	}
	for i := range all {
		all[i] = indexKey(all[i])
	}
	if s.isUV() { // uv asks its main index last
		return all[len(all)-1], all[:len(all)-1], nil
	}
	return all[0], all[1:], nil
}

// reachesPastGate returns a dependency of a package that the manager would fetch from somewhere else, or "".
func reachesPastGate(r *report.Report) string {
	if r.Profile == nil {
		return ""
	}
	for _, dependency := range r.Profile.Dependencies {
		if origin := sourceOf(r.Package.Ecosystem, dependency.Spec).Origin; origin == project.Remote || origin == project.Repository {
			return project.WithoutCredentials(dependency.Spec)
		}
	}
	return ""
}
