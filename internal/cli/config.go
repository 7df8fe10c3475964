package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/customs/customs/internal/config"
)

// applyConfig sets each flag that neither the command line nor the environment has set.
func (a *app) applyConfig(flags *pflag.FlagSet, c *config.Config) error {
	for _, setting := range c.Settings {
		flag := flags.Lookup(setting.Name)
		if flag == nil || flag.Changed || strings.TrimSpace(a.Getenv(variableOf(flag))) != "" {
			continue
		}
		if err := flag.Value.Set(setting.Value); err != nil {
			return fmt.Errorf("%s:%d: invalid value %q for %s: %w", setting.File, setting.Line, setting.Value, setting.Name, err)
		}
	}
	return nil
}

func (a *app) applyUserConfig(flags *pflag.FlagSet) error {
	c, err := config.LoadUser(a.Getenv)
	if err != nil {
		return err
	}
	a.settings.scanner.RuleDirs = append(a.settings.scanner.RuleDirs, c.Rules...)
	return a.applyConfig(flags, c)
}
