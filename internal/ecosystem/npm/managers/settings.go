package managers

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/guard/manager"
)

// installerSettings are what a manager was told of npm registries, under npm's keys.
// They reach the registry client as variables, and are empty where it reads them itself.
// It would not fill in a variable for a project, but here the manager is about to do just that.
type installerSettings map[string]string

func (s *driver) ReadSettings(w *manager.Workspace, sources *manager.Sources) {
	s.readNPMSettings(w)
	sources.Address = cmp.Or(s.Parsed.Last(s.Flags.Index), sources.Address)
	sources.Platform = cmp.Or(sources.Platform, s.platform(w))
	getenv := sources.Getenv
	sources.Getenv = func(name string) string {
		if key, found := strings.CutPrefix(name, "npm_config_"); found && s.settings[key] != "" {
			return s.settings[key]
		}
		return getenv(name)
	}
}

// otherPlatform matches a flag or a setting with which a manager installs what was built for another machine.
// A key that is spelled with a variable or an escape could be any of them.
var otherPlatform = regexp.MustCompile(`(?im)(^|[{,])\s*(--(config\.)?|p?npm_config_)?["']?(os|cpu|force)([^\w-]|$)` +
	`|supported[-_]?architectures|^[^=:\n]*(\$\{|\\)[^\n]*[=:]|\\(u00|x)[46][0-9a-f]|\\(u00|x)[57][0-9a]`)

// platform returns that of the optional packages which the manager will install.
func (s *driver) platform(w *manager.Workspace) string {
	switch {
	case slices.ContainsFunc(s.allSettings(w), otherPlatform.MatchString), s.Parsed.Has(manager.Words{"-f"}):
		return "all"
	case runtime.GOOS == "darwin", runtime.GOOS == "windows": // they also run a Node for another processor
		return runtime.GOOS
	case runtime.GOOS == "linux" && (runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64"):
		return "current"
	}
	return "all"
}

// allSettings returns each argument and variable, and the text of each file, that may set something.
func (s *driver) allSettings(w *manager.Workspace) []string {
	settings := slices.Concat(s.Line, s.Env)
	for _, file := range append(s.SettingsFiles(w), manager.Join(w.Roots, s.Manifests)...) {
		settings = append(settings, manager.ReadText(file))
	}
	return settings
}

var globalSetting = regexp.MustCompile(`(?im)^\s*(?:npm_config_)?(global|location)\s*=\s*["']?(\w*)`)

// ImpliedFlags knows that a variable or an .npmrc can make an install global.
func (s *driver) ImpliedFlags() []string {
	if s.Name != "npm" && s.Name != "pnpm" || slices.ContainsFunc(s.Parsed.Flags, func(f manager.Flag) bool {
		return manager.Words{"-g", "--global", "--no-global", "--location"}.Has(f.Name)
	}) {
		return nil
	}
	sources := []string{manager.ReadText(s.userNPMRC()), manager.ReadText(filepath.Join(s.Folder, ".npmrc"))}
	for _, entry := range s.Env {
		if strings.HasPrefix(strings.ToLower(entry), "npm_config_") {
			sources = append(sources, entry)
		}
	}
	values := map[string]string{}
	for _, found := range globalSetting.FindAllStringSubmatch(strings.Join(sources, "\n"), -1) {
		values[strings.ToLower(found[1])] = found[2]
	}
	if values["global"] == "true" || values["global"] == "1" || values["location"] == "global" {
		return []string{"--global"}
	}
	return nil
}

// SettingsFiles returns the user's and the project's, whether or not they exist.
func (s *driver) SettingsFiles(w *manager.Workspace) []string {
	return append(manager.Join(w.Roots, []string{".npmrc", ".yarnrc"}), s.userNPMRC(), filepath.Join(s.Home(), ".yarnrc"))
}

func (s *driver) userNPMRC() string {
	return cmp.Or(s.Env.Get("npm_config_userconfig"), s.Env.Get("NPM_CONFIG_USERCONFIG"), filepath.Join(s.Home(), ".npmrc"))
}

var (
	npmrcEntry  = regexp.MustCompile(`(?m)^\s*((?:@[^:\s]+:)?registry|//\S+?:[\w]+)\s*=\s*["']?([^"'\s]+)`)
	yarnrcEntry = regexp.MustCompile(`(?m)^"?((?:@[^:\s]+:)?registry)"?\s+"?([^"\s]+)`)
)

// readNPMSettings reads the weakest source first.
func (s *driver) readNPMSettings(w *manager.Workspace) {
	folders := append([]string{s.Home()}, w.Roots...)
	slices.Reverse(folders[1:])
	for _, found := range npmrcEntry.FindAllStringSubmatch(manager.ReadText(s.userNPMRC()), -1) {
		s.settings[found[1]] = ""
	}
	for _, folder := range folders[1:] {
		for _, found := range npmrcEntry.FindAllStringSubmatch(manager.ReadText(filepath.Join(folder, ".npmrc")), -1) {
			if s.settings[found[1]] = ""; manager.Variable.MatchString(found[0]) && !s.PlainProject {
				s.set(found[1], found[2])
			}
		}
	}
	for _, entry := range s.Env {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(strings.ToLower(name), "npm_config_") {
			key := name[len("npm_config_"):]
			s.settings[key], s.settings[strings.ToLower(key)] = "", ""
		}
	}
	for _, folder := range folders {
		switch s.Name {
		case "yarn":
			for _, found := range yarnrcEntry.FindAllStringSubmatch(manager.ReadText(filepath.Join(folder, ".yarnrc")), -1) {
				s.set(found[1], found[2])
			}
		case "yarn-berry":
			s.readBerrySettings(parseYAML(manager.ReadText(filepath.Join(folder, ".yarnrc.yml"))))
		case "bun", "bunx":
			s.readBunSettings(manager.ReadDocument(filepath.Join(folder, ".bunfig.toml"), document.ParseTOML).Get("install"))
			s.readBunSettings(manager.ReadDocument(filepath.Join(folder, "bunfig.toml"), document.ParseTOML).Get("install"))
		case "pnpm":
			s.readPNPMSettings(folder, w)
		}
	}
	if s.RegistryVariable != "npm_config_registry" {
		s.set("registry", s.Env.Get(s.RegistryVariable))
	}
	if s.Name == "yarn-berry" {
		s.setLogin(s.settings["registry"], s.Env.Get("YARN_NPM_AUTH_TOKEN"), s.Env.Get("YARN_NPM_AUTH_IDENT"))
	}
	for _, f := range s.Parsed.Flags {
		if key := strings.TrimPrefix(strings.TrimPrefix(f.Name, "--"), "config."); strings.HasPrefix(key, "@") || strings.HasPrefix(key, "//") {
			s.set(key, f.Value)
		} else if key == "replace-registry-host" {
			s.set("replace_registry_host", f.Value)
		}
	}
}

func parseYAML(text string) *document.Node {
	documents, _ := document.ParseYAML(text) // the manager will say what is wrong with it
	return cmp.Or(documents...)
}

// readPNPMSettings passes on no registry if the project's .npmrc has a variable,
// as the registry would count as the user's own, and be sent it.
func (s *driver) readPNPMSettings(folder string, w *manager.Workspace) {
	for _, file := range manager.Join(w.Folders, []string{".npmrc"}) {
		if manager.Variable.MatchString(manager.ReadText(file)) {
			return
		}
	}
	file := parseYAML(manager.Variable.ReplaceAllString(manager.ReadText(filepath.Join(folder, "pnpm-workspace.yaml")), ""))
	s.set("registry", cmp.Or(file.Text("registries", "default"), file.Text("registry")))
	for _, scope := range file.All("registries") {
		s.set(scope.Key+":registry", scope.Text())
	}
}

func (s *driver) readBerrySettings(file *document.Node) {
	login := func(address string, entry *document.Node) {
		s.setLogin(address, entry.Text("npmAuthToken"), entry.Text("npmAuthIdent"))
	}
	s.set("registry", file.Text("npmRegistryServer"))
	login(s.settings["registry"], file)
	for _, entry := range file.All("npmRegistries") {
		login(entry.Key, entry)
	}
	for _, scope := range file.All("npmScopes") {
		s.set("@"+scope.Key+":registry", scope.Text("npmRegistryServer"))
		login(scope.Text("npmRegistryServer"), scope)
	}
}

func (s *driver) readBunSettings(install *document.Node) {
	add := func(key string, entry *document.Node) {
		// bun also takes a bare $NAME.
		field := func(name string) string { return os.Expand(entry.Text(name), s.Env.Get) }
		address := cmp.Or(field("url"), os.Expand(entry.Text(), s.Env.Get))
		s.set(key, address)
		s.setLogin(address, field("token"), strings.TrimPrefix(field("username")+":"+field("password"), ":"))
	}
	add("registry", install.Get("registry"))
	for _, scope := range install.All("scopes") {
		add("@"+strings.TrimPrefix(scope.Key, "@")+":registry", scope)
	}
}

func (s *driver) set(key, value string) {
	if value = s.Expand(value); value != "" {
		s.settings[s.Expand(key)] = value
	}
}

// setLogin takes a token, or user:password, which may be encoded already.
func (s *driver) setLogin(address, token, pair string) {
	parsed, err := url.Parse(s.Expand(address))
	if err != nil || parsed.Host == "" {
		return
	}
	if pair = s.Expand(pair); strings.Contains(pair, ":") {
		pair = base64.StdEncoding.EncodeToString([]byte(pair))
	}
	prefix := "//" + parsed.Host + strings.TrimSuffix(parsed.Path, "/") + "/:"
	s.set(prefix+"_authToken", token)
	s.set(prefix+"_auth", pair)
}

// scopes returns those that have a registry of their own.
func (settings installerSettings) scopes() (scopes []string) {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if scope, found := strings.CutSuffix(key, ":registry"); found && strings.HasPrefix(scope, "@") {
			scopes = append(scopes, scope)
		}
	}
	return scopes
}
