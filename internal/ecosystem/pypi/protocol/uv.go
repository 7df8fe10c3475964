package protocol

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/customs/customs/internal/registry"
)

// claimed reports whether the user has given an index's name, and so its credentials, to another address.
func claimed(index uvIndex, own ...uvConfig) bool {
	for _, config := range own {
		if i := slices.IndexFunc(config.Index, func(other uvIndex) bool { return other.variable() == index.variable() }); i >= 0 {
			return config.Index[i].URL != index.URL
		}
	}
	return false
}

type uvConfig struct {
	Index         []uvIndex `toml:"index"`
	IndexURL      string    `toml:"index-url"`
	ExtraIndexURL []string  `toml:"extra-index-url"`
	Pip           *uvConfig `toml:"pip"`
}

type uvIndex struct {
	Name, URL, Format string
	// An Explicit index serves only the packages pinned to it, which a lockfile records.
	Default, Explicit bool
}

// variable is the start of the names of the variables that hold the index's credentials.
func (i uvIndex) variable() string {
	return "UV_INDEX_" + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(i.Name))
}

func (c uvConfig) main() string {
	for _, index := range c.Index {
		if index.Default && index.URL != "" {
			return index.URL
		}
	}
	if c.IndexURL == "" && c.Pip != nil {
		return c.Pip.main()
	}
	return c.IndexURL
}

func (c uvConfig) extras() (addresses []string) {
	for _, index := range c.Index {
		if !index.Default && !index.Explicit && index.Format != "flat" {
			addresses = append(addresses, index.URL)
		}
	}
	if c.Pip != nil {
		addresses = append(addresses, c.Pip.extras()...)
	}
	return append(addresses, c.ExtraIndexURL...)
}

func readUVConfigs(options registry.Options) (project, user uvConfig, err error) {
	getenv := options.Getenv
	if off := getenv("UV_NO_CONFIG"); off != "" && off != "0" && off != "false" {
		return project, user, nil
	}
	for _, file := range []string{getenv("UV_CONFIG_FILE"), registry.Under(configHome(getenv), "uv", "uv.toml"), registry.Under(getenv("APPDATA"), "uv", "uv.toml"), "/etc/uv/uv.toml"} {
		text, err := registry.ReadFile(file)
		if err = cmp.Or(err, decodeTOML(file, text, &user)); err != nil {
			return project, user, err
		}
		if text != "" {
			break
		}
	}
	text, err := registry.ReadFrom(options.Project, "uv.toml", "the project's uv.toml")
	if text != "" || err != nil {
		err = cmp.Or(err, decodeTOML("the project's uv.toml", text, &project))
		return project, user, err
	}
	var pyproject struct{ Tool struct{ UV uvConfig } }
	text, err = registry.ReadFrom(options.Project, "pyproject.toml", "the project's pyproject.toml")
	err = cmp.Or(err, decodeTOML("the project's pyproject.toml", text, &pyproject))
	return pyproject.Tool.UV, user, err
}

func decodeTOML[T any](file, text string, into *T) error {
	if err := toml.Unmarshal([]byte(text), into); err != nil {
		return fmt.Errorf("cannot tell which index to use, as %s is not valid (%w): mend it", file, err)
	}
	return nil
}
