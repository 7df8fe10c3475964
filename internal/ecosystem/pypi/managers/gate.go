package managers

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/internal/project"
)

var inlineAddress = regexp.MustCompile(`(?m)^# /// script\r?\n(#.*\n)*?#.*://.*\n(#.*\n)*?# ///`)

func (s *driver) PointAtGate(ctx context.Context, c *manager.Command, _ bool) (*manager.Command, manager.Setup, error) {
	main, extras, err := s.indexes(ctx)
	if err != nil {
		return nil, manager.Setup{}, err
	}
	main = cmp.Or(c.Last(s.Flags.Index), main)
	toGate := s.Gates.Fill(s.Gate, s.Gates.StandIn(main), s.Gates.StandIns(extras))
	return c.Mapped(s.Gates.StandIn, s.Flags.Index, s.Flags.ExtraIndex), toGate, s.Gates.Err()
}

func (s *driver) CheckNamed(named *project.Inventory) error {
	for _, script := range s.Parsed.Operands {
		if s.Parsed.Runs() && strings.HasSuffix(script, ".py") && (inlineAddress.MatchString(manager.ReadText(script)) || manager.Exists(script+".lock")) {
			return fmt.Errorf("guard cannot cover %s, which names addresses of its own or has a lockfile: run customs audit on what it needs", script)
		}
	}
	for _, p := range named.Packages {
		if s.isUV() && s.Parsed.Mode != manager.Edit && filepath.Base(p.File) == "pyproject.toml" && slices.ContainsFunc(p.Indexes, s.isExplicit) {
			return fmt.Errorf("%s ties %s to an index, which takes it round the gate: use uv sync under guard", p.File, p.Name)
		}
	}
	return nil
}

// isExplicit reports whether an index is one that the gate does not stand in for anyway.
func (s *driver) isExplicit(index string) bool {
	main, extras, _ := s.indexes(context.Background())
	return index != "" && !slices.Contains(append(extras, main), manager.IndexKey(index))
}

// RedirectLists returns the command with copies of those requirements files that name indexes, which would beat the gate's.
func (s *driver) RedirectLists(c *manager.Command, named *project.Inventory) (*manager.Command, error) {
	var indexes []string
	for _, p := range named.Packages {
		if filepath.Base(p.File) != "pyproject.toml" {
			indexes = append(indexes, p.Indexes...)
		}
	}
	if cmp.Or(indexes...) == "" {
		return c, nil
	}
	copies := manager.Snapshot{}
	for _, file := range named.Files {
		copies[manager.Absolute(file)] = []byte(bareAddress.ReplaceAllStringFunc(manager.ReadText(file), func(address string) string {
			if !slices.Contains(indexes, address) {
				return address
			}
			return s.Gates.StandIn(s.Expand(address))
		}))
	}
	if err := s.Mirror().Fill(copies); err != nil {
		return nil, fmt.Errorf("cannot copy the requirements to a temporary folder: %w", err)
	}
	copied := func(file string) string {
		if copies[manager.Absolute(file)] == nil {
			return file
		}
		return s.Mirror().Path(manager.Absolute(file))
	}
	c = c.Mapped(copied, s.Flags.List)
	c.Operands = slices.Clone(c.Operands)
	for i, operand := range c.Operands {
		c.Operands[i] = copied(operand)
	}
	return c, nil
}

var bareAddress = regexp.MustCompile(`(https?://|\$\{)[^"'\s]+`)

// indexes returns those that the user's settings name, without a final slash.
func (s *driver) indexes(ctx context.Context) (main string, extras []string, err error) {
	all, err := s.Registries(ctx)
	if err != nil {
		return "", nil, err
	}
	for i := range all {
		all[i] = manager.IndexKey(all[i])
	}
	if s.isUV() { // uv asks its main index last
		return all[len(all)-1], all[:len(all)-1], nil
	}
	return all[0], all[1:], nil
}
