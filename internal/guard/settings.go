package guard

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/internal/registry"
)

// readSettings makes the scanner fetch from where the manager would, and with its credentials.
func (s *session) readSettings(w *manager.Workspace) error {
	from := &s.Scanner.Registry
	named := cmp.Or(ecosystems.ByFlag(&from.NPM, &from.PyPI)[s.Ecosystem], new(string))
	if *named != "" && s.RegistryVariable != "" {
		s.Env = s.Env.With(s.RegistryVariable, *named)
	}
	if err := s.checkSettings(w); err != nil {
		return err
	}
	sources := manager.Sources{Address: *named, Project: os.DirFS(w.Top()), Platform: from.Platform, Getenv: s.Env.Get}
	s.driver.ReadSettings(w, &sources)
	*named, from.Project, from.Platform, from.Getenv = sources.Address, sources.Project, sources.Platform, sources.Getenv
	return nil
}

func (s *session) checkSettings(w *manager.Workspace) error {
	for _, name := range s.RefusedVariables {
		if s.Env.Get(name) != "" {
			return fmt.Errorf("guard cannot cover %s while %s is set: unset it, and run the command in that folder", s.Name, name)
		}
	}
	if s.RefusedSettings == "" {
		return nil
	}
	for _, file := range slices.Concat(w.ManifestFiles(), s.driver.SettingsFiles(w)) {
		if found := regexp.MustCompile(s.RefusedSettings).FindString(manager.ReadText(file)); found != "" {
			return fmt.Errorf("guard cannot cover %s while %s has %s, as it could not judge first what is fetched: remove that setting", s.Name, file, strings.Trim(found, " \t\n\"':="))
		}
	}
	return nil
}

func (s *session) newRegistryClient(upstream string) (*registry.Client, error) {
	from := s.Scanner.Registry
	addresses := ecosystems.ByFlag(from.NPM, from.PyPI)
	if upstream != "" {
		addresses[s.Ecosystem] = upstream
	}
	return ecosystems.NewRegistryClient(registry.Options{
		Addresses: addresses, Project: from.Project, Getenv: from.Getenv, Offline: from.Offline,
		Patience: min(registry.DefaultPatience, s.Scanner.Timeout),
	})
}

// registries returns those that the user's settings name.
func (s *session) registries(ctx context.Context) ([]string, error) {
	client, err := s.newRegistryClient("")
	if err != nil {
		return nil, err
	}
	return client.Registries(ctx, s.Ecosystem, "")
}
