package registry

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// pythonSettings joins pip's and uv's. Where both name a main index, variables
// come first, then the project's uv settings, pip's files and the user's uv.toml.
func pythonSettings(options Options) (*settings, error) {
	getenv := options.Getenv
	pip, err := readPipConfig(getenv)
	if err != nil {
		return nil, err
	}
	project, user, err := readUVConfigs(options)
	if err != nil {
		return nil, err
	}
	variables := uvConfig{IndexURL: getenv("UV_INDEX_URL"), ExtraIndexURL: strings.Fields(getenv("UV_EXTRA_INDEX_URL"))}
	for i, text := range append([]string{getenv("UV_DEFAULT_INDEX")}, strings.Fields(getenv("UV_INDEX"))...) {
		index := uvIndex{URL: text, Default: i == 0}
		if name, address, named := strings.Cut(text, "="); named && !strings.Contains(name, "/") {
			index.Name, index.URL = name, address
		}
		variables.Index = append(variables.Index, index)
	}
	s := &settings{
		logins: map[string]string{}, netrc: readNetrc(getenv), httpProxy: cmp.Or(getenv("PIP_PROXY"), pip["proxy"]),
		authorities: []string{cmp.Or(getenv("PIP_CERT"), pip["cert"], getenv("REQUESTS_CA_BUNDLE"))},
	}
	for _, index := range slices.Concat(variables.Index, user.Index, project.Index) {
		if name, password := getenv(index.variable()+"_USERNAME"), getenv(index.variable()+"_PASSWORD"); name+password != "" && !claimed(index, variables, user) {
			s.logins[folderAddress(index.URL)] = basic(name, password)
		}
		_, _ = s.add(index.URL) // for its credentials: a lockfile may name it
	}
	mains := []string{options.PyPI, variables.main(), getenv("PIP_INDEX_URL"), project.main(), pip["index-url"], user.main()}
	extras := slices.Concat(variables.extras(), project.extras(), user.extras())
	s.firstMatch = len(extras) > 0
	extras = append(extras, strings.Fields(cmp.Or(getenv("PIP_EXTRA_INDEX_URL"), pip["extra-index-url"]))...)
	for _, address := range slices.Concat(mains, extras) {
		_, _ = s.add(address)
	}
	if main := cmp.Or(mains...); main != "" {
		if s.registry, err = s.add(main); err != nil {
			return nil, err
		}
	}
	if options.PyPI != "" {
		return s, nil
	}
	for _, address := range extras {
		if address, err = s.add(address); err != nil {
			return nil, err
		}
		if address != s.registry && !slices.Contains(s.extras, address) {
			s.extras = append(s.extras, address)
		}
	}
	return s, nil
}

// claimed reports whether the user has given an index's name, and so its credentials, to another address.
func claimed(index uvIndex, own ...uvConfig) bool {
	for _, config := range own {
		if i := slices.IndexFunc(config.Index, func(other uvIndex) bool { return other.variable() == index.variable() }); i >= 0 {
			return config.Index[i].URL != index.URL
		}
	}
	return false
}

func configHome(getenv func(string) string) string {
	return cmp.Or(getenv("XDG_CONFIG_HOME"), under(home(getenv), ".config"))
}

// readPipConfig returns the options that apply to pip install.
func readPipConfig(getenv func(string) string) (map[string]string, error) {
	named := getenv("PIP_CONFIG_FILE")
	if named == os.DevNull {
		return nil, nil
	}
	var files []string // later ones win
	for _, folder := range filepath.SplitList(cmp.Or(getenv("XDG_CONFIG_DIRS"), "/etc/xdg")) {
		files = append(files, under(folder, "pip", "pip.conf"))
	}
	files = append(files, "/etc/pip.conf", "/Library/Application Support/pip/pip.conf", under(getenv("ProgramData"), "pip", "pip.ini"))
	if _, err := os.Stat(named); err != nil {
		files = append(files, under(home(getenv), ".pip", "pip.conf"), under(home(getenv), "pip", "pip.ini"), under(configHome(getenv), "pip", "pip.conf"),
			under(home(getenv), "Library", "Application Support", "pip", "pip.conf"), under(getenv("APPDATA"), "pip", "pip.ini"))
	}
	files = append(files, under(getenv("VIRTUAL_ENV"), "pip.conf"), under(getenv("VIRTUAL_ENV"), "pip.ini"), named)
	sections := map[string]map[string]string{"global": {}, "install": {}}
	for _, file := range files {
		text, err := readSettings(file)
		if err != nil {
			return nil, err
		}
		parsePipConfig(text, sections)
	}
	maps.Copy(sections["global"], sections["install"])
	return sections["global"], nil
}

// parsePipConfig fills the sections that are already in the map.
func parsePipConfig(text string, sections map[string]map[string]string) {
	var section map[string]string
	key, keyIndent := "", 0
	for raw := range strings.Lines(text) {
		line, indent := strings.TrimSpace(raw), len(raw)-len(strings.TrimLeft(raw, " \t"))
		switch at := strings.IndexAny(line, "=:"); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case key != "" && indent > keyIndent:
			section[key] = strings.TrimSpace(section[key] + "\n" + line)
		case line[0] == '[':
			name, _, _ := strings.Cut(line[1:], "]")
			section, key = sections[name], ""
		case section != nil && at > 0:
			key, keyIndent = strings.ReplaceAll(strings.ToLower(strings.Trim(line[:at], "- \t")), "_", "-"), indent
			section[key] = strings.TrimSpace(line[at+1:])
		}
	}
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

func readUVConfigs(options Options) (project, user uvConfig, err error) {
	getenv := options.Getenv
	if off := getenv("UV_NO_CONFIG"); off != "" && off != "0" && off != "false" {
		return project, user, nil
	}
	for _, file := range []string{getenv("UV_CONFIG_FILE"), under(configHome(getenv), "uv", "uv.toml"), under(getenv("APPDATA"), "uv", "uv.toml"), "/etc/uv/uv.toml"} {
		text, err := readSettings(file)
		if err = cmp.Or(err, decodeTOML(file, text, &user)); err != nil {
			return project, user, err
		}
		if text != "" {
			break
		}
	}
	text, err := readFrom(options.Project, "uv.toml", "the project's uv.toml")
	if text != "" || err != nil {
		err = cmp.Or(err, decodeTOML("the project's uv.toml", text, &project))
		return project, user, err
	}
	var pyproject struct{ Tool struct{ UV uvConfig } }
	text, err = readFrom(options.Project, "pyproject.toml", "the project's pyproject.toml")
	err = cmp.Or(err, decodeTOML("the project's pyproject.toml", text, &pyproject))
	return pyproject.Tool.UV, user, err
}

func decodeTOML[T any](file, text string, into *T) error {
	if err := toml.Unmarshal([]byte(text), into); err != nil {
		return fmt.Errorf("cannot tell which index to use, as %s is not valid (%w): mend it", file, err)
	}
	return nil
}
