package guard

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// installerSettings are what a manager was told of npm registries, under npm's keys.
// They reach the registry client as variables, and are empty where it reads them itself.
// It would not fill in a variable for a project, but here the manager is about to do just that.
type installerSettings map[string]string

// readSettings makes the scanner fetch from where the manager would, and with its credentials.
func (s *session) readSettings(w *workspace) error {
	named := &s.Scanner.Registry.PyPI
	if s.Ecosystem == report.NPM {
		named = &s.Scanner.Registry.NPM
	}
	if *named != "" && s.RegistryVariable != "" {
		s.env = s.env.with(s.RegistryVariable, *named)
	}
	if err := s.checkSettings(w); err != nil {
		return err
	}
	s.settings = installerSettings{}
	if s.Ecosystem == report.NPM {
		s.readNPMSettings(w)
		*named = cmp.Or(s.command.last(s.Flags.Index), *named)
	}
	s.Scanner.Registry.Project = os.DirFS(w.top())
	s.Scanner.Registry.Platform = cmp.Or(s.Scanner.Registry.Platform, platformFor(runtime.GOOS, runtime.GOARCH, glob([]string{"/lib", "/lib64"}, "ld-*")))
	if s.command.has(words{"--python-platform"}) {
		s.Scanner.Registry.Platform = "all"
	}
	if s.Ignores == "UV_" {
		s.Scanner.Registry.Project = nil
	}
	env := s.env
	hidden := map[string]environment{"UV_": {"UV_NO_CONFIG=1"}, "PIP_": {"PIP_CONFIG_FILE=" + os.DevNull}}[s.Ignores]
	s.Scanner.Registry.Getenv = func(name string) string {
		if s.Ignores != "" && strings.HasPrefix(name, s.Ignores) {
			return hidden.get(name)
		}
		if key, found := strings.CutPrefix(name, "npm_config_"); found && s.settings[key] != "" {
			return s.settings[key]
		}
		return env.get(name)
	}
	return nil
}

// platformFor returns a platform that takes every locked wheel that a Python on this machine could pick.
// macOS and Windows also run the programs of other processors, and Linux those of each C library whose loader it has.
func platformFor(system, machine string, loaders []string) string {
	has := func(name string) bool {
		return slices.ContainsFunc(loaders, func(loader string) bool { return strings.Contains(loader, name) })
	}
	switch musl, glibc := has("ld-musl"), has("ld-linux"); {
	case system == "darwin", system == "windows":
		return system
	case system != "linux", musl == glibc, machine != "amd64" && machine != "arm64":
		return "all"
	case musl:
		return "musl-" + machine
	}
	return "linux-" + machine
}

func (s *session) checkSettings(w *workspace) error {
	for _, name := range s.RefusedVariables {
		if s.env.get(name) != "" {
			return fmt.Errorf("guard cannot cover %s while %s is set: unset it, and run the command in that folder", s.name, name)
		}
	}
	if s.RefusedSettings == "" {
		return nil
	}
	for _, file := range slices.Concat(w.manifests(), s.rcFiles(w), s.uvSettingsFiles()) {
		if found := regexp.MustCompile(s.RefusedSettings).FindString(readText(file)); found != "" {
			return fmt.Errorf("guard cannot cover %s while %s has %s, as it could not judge first what is fetched: remove that setting", s.name, file, strings.Trim(found, " \t\n\"':="))
		}
	}
	return nil
}

// rcFiles returns the user's and the project's, whether or not they exist.
func (s *session) rcFiles(w *workspace) []string {
	if s.Ecosystem != report.NPM {
		return nil
	}
	return append(join(w.roots, []string{".npmrc", ".yarnrc"}), s.userNPMRC(), filepath.Join(s.home(), ".yarnrc"))
}

func (s *session) userNPMRC() string {
	return cmp.Or(s.env.get("npm_config_userconfig"), s.env.get("NPM_CONFIG_USERCONFIG"), filepath.Join(s.home(), ".npmrc"))
}

func (s *session) home() string { return cmp.Or(s.env.get("HOME"), s.env.get("USERPROFILE")) }

func (s *session) configHome() string {
	return cmp.Or(s.env.get("XDG_CONFIG_HOME"), s.env.get("APPDATA"), filepath.Join(s.home(), ".config"))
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

var (
	npmrcEntry  = regexp.MustCompile(`(?m)^\s*((?:@[^:\s]+:)?registry|//\S+?:[\w]+)\s*=\s*["']?([^"'\s]+)`)
	yarnrcEntry = regexp.MustCompile(`(?m)^"?((?:@[^:\s]+:)?registry)"?\s+"?([^"\s]+)`)
	variable    = regexp.MustCompile(`\$\{(\w+)(?:\??|:?-([^}]*))\}`)
)

// readNPMSettings reads the weakest source first.
func (s *session) readNPMSettings(w *workspace) {
	folders := append([]string{s.home()}, w.roots...)
	slices.Reverse(folders[1:])
	for _, found := range npmrcEntry.FindAllStringSubmatch(readText(s.userNPMRC()), -1) {
		s.settings[found[1]] = ""
	}
	for _, folder := range folders[1:] {
		for _, found := range npmrcEntry.FindAllStringSubmatch(readText(filepath.Join(folder, ".npmrc")), -1) {
			if s.settings[found[1]] = ""; variable.MatchString(found[0]) && !s.PlainProject {
				s.set(found[1], found[2])
			}
		}
	}
	for _, entry := range s.env {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(strings.ToLower(name), "npm_config_") {
			key := name[len("npm_config_"):]
			s.settings[key], s.settings[strings.ToLower(key)] = "", ""
		}
	}
	for _, folder := range folders {
		switch s.name {
		case "yarn":
			for _, found := range yarnrcEntry.FindAllStringSubmatch(readText(filepath.Join(folder, ".yarnrc")), -1) {
				s.set(found[1], found[2])
			}
		case "yarn-berry":
			s.readBerrySettings(parseYAML(readText(filepath.Join(folder, ".yarnrc.yml"))))
		case "bun", "bunx":
			s.readBunSettings(readDocument(filepath.Join(folder, ".bunfig.toml"), document.ParseTOML).Get("install"))
			s.readBunSettings(readDocument(filepath.Join(folder, "bunfig.toml"), document.ParseTOML).Get("install"))
		case "pnpm":
			s.readPNPMSettings(folder, w)
		}
	}
	if s.RegistryVariable != "npm_config_registry" {
		s.set("registry", s.env.get(s.RegistryVariable))
	}
	if s.name == "yarn-berry" {
		s.setLogin(s.settings["registry"], s.env.get("YARN_NPM_AUTH_TOKEN"), s.env.get("YARN_NPM_AUTH_IDENT"))
	}
	for _, f := range s.command.flags {
		if strings.HasPrefix(f.name, "--@") {
			s.set(f.name[2:], f.value)
		}
	}
}

func parseYAML(text string) *document.Node {
	documents, _ := document.ParseYAML(text) // the manager will say what is wrong with it
	return cmp.Or(documents...)
}

// readPNPMSettings passes on no registry if the project's .npmrc has a variable,
// as the registry would count as the user's own, and be sent it.
func (s *session) readPNPMSettings(folder string, w *workspace) {
	for _, file := range join(w.folders, []string{".npmrc"}) {
		if variable.MatchString(readText(file)) {
			return
		}
	}
	file := parseYAML(variable.ReplaceAllString(readText(filepath.Join(folder, "pnpm-workspace.yaml")), ""))
	s.set("registry", cmp.Or(file.Text("registries", "default"), file.Text("registry")))
	for _, scope := range file.All("registries") {
		s.set(scope.Key+":registry", scope.Text())
	}
}

func (s *session) readBerrySettings(file *document.Node) {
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

func (s *session) readBunSettings(install *document.Node) {
	add := func(key string, entry *document.Node) {
		// bun also takes a bare $NAME.
		field := func(name string) string { return os.Expand(entry.Text(name), s.env.get) }
		address := cmp.Or(field("url"), os.Expand(entry.Text(), s.env.get))
		s.set(key, address)
		s.setLogin(address, field("token"), strings.TrimPrefix(field("username")+":"+field("password"), ":"))
	}
	add("registry", install.Get("registry"))
	for _, scope := range install.All("scopes") {
		add("@"+strings.TrimPrefix(scope.Key, "@")+":registry", scope)
	}
}

func (s *session) expand(text string) string {
	return variable.ReplaceAllStringFunc(text, func(reference string) string {
		parts := variable.FindStringSubmatch(reference)
		return cmp.Or(s.env.get(parts[1]), parts[2])
	})
}

func (s *session) set(key, value string) {
	if value = s.expand(value); value != "" {
		s.settings[s.expand(key)] = value
	}
}

// setLogin takes a token, or user:password, which may be encoded already.
func (s *session) setLogin(address, token, pair string) {
	parsed, err := url.Parse(s.expand(address))
	if err != nil || parsed.Host == "" {
		return
	}
	if pair = s.expand(pair); strings.Contains(pair, ":") {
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
