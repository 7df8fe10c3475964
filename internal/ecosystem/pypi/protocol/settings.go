package protocol

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/customs/customs/internal/ini"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// readSettings joins pip's and uv's. Where both name a main index, variables
// come first, then the project's uv settings, pip's files and the user's uv.toml.
func readSettings(options registry.Options) (*registry.Settings, error) {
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
	s := registry.NewSettings(getenv)
	s.HTTPProxy = cmp.Or(getenv("PIP_PROXY"), pip["proxy"])
	s.Authorities = []string{cmp.Or(getenv("PIP_CERT"), pip["cert"], getenv("REQUESTS_CA_BUNDLE"))}
	for _, index := range slices.Concat(variables.Index, user.Index, project.Index) {
		if name, password := getenv(index.variable()+"_USERNAME"), getenv(index.variable()+"_PASSWORD"); name+password != "" && !claimed(index, variables, user) {
			s.Logins[registry.FolderAddress(index.URL)] = registry.BasicLogin(name, password)
		}
		_, _ = s.AddAddress(index.URL) // for its credentials: a lockfile may name it
	}
	mains := []string{options.Addresses[report.PyPI], variables.main(), getenv("PIP_INDEX_URL"), project.main(), pip["index-url"], user.main()}
	extras := slices.Concat(variables.extras(), project.extras(), user.extras())
	s.FirstMatch = len(extras) > 0
	extras = append(extras, strings.Fields(cmp.Or(getenv("PIP_EXTRA_INDEX_URL"), pip["extra-index-url"]))...)
	for _, address := range slices.Concat(mains, extras) {
		_, _ = s.AddAddress(address)
	}
	if main := cmp.Or(mains...); main != "" {
		if s.Registry, err = s.AddAddress(main); err != nil {
			return nil, err
		}
	}
	if options.Addresses[report.PyPI] != "" {
		return s, nil
	}
	for _, address := range extras {
		if address, err = s.AddAddress(address); err != nil {
			return nil, err
		}
		if address != s.Registry && !slices.Contains(s.Extras, address) {
			s.Extras = append(s.Extras, address)
		}
	}
	return s, nil
}

func configHome(getenv func(string) string) string {
	return cmp.Or(getenv("XDG_CONFIG_HOME"), registry.Under(registry.Home(getenv), ".config"))
}

// readPipConfig returns the options that apply to pip install.
func readPipConfig(getenv func(string) string) (map[string]string, error) {
	named := getenv("PIP_CONFIG_FILE")
	if named == os.DevNull {
		return nil, nil
	}
	var files []string // later ones win
	for _, folder := range filepath.SplitList(cmp.Or(getenv("XDG_CONFIG_DIRS"), "/etc/xdg")) {
		files = append(files, registry.Under(folder, "pip", "pip.conf"))
	}
	files = append(files, "/etc/pip.conf", "/Library/Application Support/pip/pip.conf", registry.Under(getenv("ProgramData"), "pip", "pip.ini"))
	if _, err := os.Stat(named); err != nil {
		files = append(files, registry.Under(registry.Home(getenv), ".pip", "pip.conf"), registry.Under(registry.Home(getenv), "pip", "pip.ini"), registry.Under(configHome(getenv), "pip", "pip.conf"),
			registry.Under(registry.Home(getenv), "Library", "Application Support", "pip", "pip.conf"), registry.Under(getenv("APPDATA"), "pip", "pip.ini"))
	}
	files = append(files, registry.Under(getenv("VIRTUAL_ENV"), "pip.conf"), registry.Under(getenv("VIRTUAL_ENV"), "pip.ini"), named)
	sections := map[string]map[string]string{"global": {}, "install": {}}
	for _, file := range files {
		text, err := registry.ReadFile(file)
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
	for _, o := range ini.ConfigParser.Parse(text) {
		if section := sections[o.Section]; section != nil {
			section[strings.ReplaceAll(strings.ToLower(strings.Trim(o.Key, "- \t")), "_", "-")] = o.Value()
		}
	}
}
