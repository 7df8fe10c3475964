package protocol

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/customs/customs/internal/ini"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// An npmConfig looks keys up as npm does: in the environment, the project's
// file, the user's and the global one.
type npmConfig struct {
	getenv        func(string) string
	project, user map[string]string
}

func readSettings(options registry.Options) (*registry.Settings, error) {
	getenv := options.Getenv
	config := &npmConfig{getenv: getenv, user: map[string]string{}}
	files := []func() string{
		func() string {
			return cmp.Or(config.get("userconfig"), registry.Under(registry.Home(getenv), ".npmrc"))
		},
		func() string {
			return cmp.Or(config.get("globalconfig"), registry.Under(cmp.Or(config.get("prefix"), nodePrefix(getenv)), "etc", "npmrc"))
		},
	}
	for _, file := range files {
		text, err := registry.ReadFile(file())
		if err != nil {
			return nil, err
		}
		for key, value := range parseNpmrc(text) {
			key = expand(key, getenv)
			config.user[key] = cmp.Or(config.user[key], expand(value, getenv))
		}
	}
	// These are read before the project's file is, so that it cannot redirect credentials.
	s := registry.NewSettings(getenv)
	s.Scopes, s.Authorities = config, []string{config.get("cafile"), getenv("NODE_EXTRA_CA_CERTS")}
	s.HTTPProxy, s.HTTPSProxy, s.NoProxy = config.get("proxy"), config.get("https-proxy"), config.get("noproxy")
	own, unscoped := cmp.Or(options.Addresses[report.NPM], config.get("registry")), config.login("")
	if own != "" && unscoped != "" && own == config.get("registry") {
		s.Logins[registry.FolderAddress(own)] = unscoped
	}
	if err := config.addProject(options, own); err != nil {
		return nil, err
	}
	var err error
	for _, address := range config.scopes() {
		if _, err = s.AddAddress(address); err != nil {
			return nil, err
		}
	}
	if main := cmp.Or(options.Addresses[report.NPM], config.get("registry")); main != "" {
		s.Registry, err = s.AddAddress(main)
		s.Relocate = func(address string) string { return config.relocate(address, s.Registry) }
	}
	return s, err
}

// relocate follows replace-registry-host: always, a host, or the start of an address. A scope's registry keeps its own archives.
func (c *npmConfig) relocate(address, main string) string {
	replaced := c.get("replace-registry-host")
	from, err := registry.ParseAddress(address)
	to, badRegistry := registry.ParseAddress(main)
	if replaced == "" || err != nil || badRegistry != nil || from.Host == to.Host ||
		slices.ContainsFunc(c.Registries(), func(scoped string) bool { return strings.HasPrefix(address, scoped) }) {
		return address
	}
	if rest, found := strings.CutPrefix(address, registry.FolderAddress(replaced)); found && strings.Contains(replaced, "://") {
		return main + rest
	} else if replaced != "always" && replaced != from.Hostname() {
		return address
	} else if strings.HasPrefix(from.Path, to.Path) {
		return to.Scheme + "://" + to.Host + from.RequestURI()
	}
	return main + strings.TrimPrefix(from.RequestURI(), "/")
}

// nodePrefix returns the folder that Node is installed in, if it is.
func nodePrefix(getenv func(string) string) string {
	node, err := filepath.EvalSymlinks(registry.LookPath("node", getenv("PATH")))
	if err != nil || !filepath.IsAbs(node) {
		return ""
	} else if runtime.GOOS == "windows" {
		return registry.Under(getenv("APPDATA"), "npm")
	}
	return filepath.Dir(filepath.Dir(node))
}

// addProject reads the project's .npmrc. Its author is not the user, so it may
// have a variable sent only to a host that the user's own settings name.
func (c *npmConfig) addProject(options registry.Options, ownRegistry string) error {
	text, err := registry.ReadFrom(options.Project, ".npmrc", "the project's .npmrc")
	if err != nil {
		return err
	}
	own := append(c.scopes(), ownRegistry)
	c.project = parseNpmrc(text)
	for _, key := range slices.Sorted(maps.Keys(c.project)) {
		value := c.project[key]
		if !strings.Contains(value, "${") {
			continue
		}
		delete(c.project, key)
		host, _, _ := strings.Cut(strings.TrimPrefix(key, "//"), "/")
		isOwn := slices.ContainsFunc(own, func(address string) bool {
			parsed, err := registry.ParseAddress(address)
			return err == nil && parsed.Host == host
		})
		if isOwn {
			c.project[key] = expand(value, c.getenv)
		} else if strings.HasSuffix(key, "registry") && c.get(key) == "" && (key != "registry" || ownRegistry == "") {
			return fmt.Errorf("the project's .npmrc builds %s from a variable, which could leak it: set %[1]s in your own .npmrc", key)
		}
	}
	return nil
}

func (c *npmConfig) get(key string) string {
	variable := key
	if !strings.HasPrefix(key, "//") && !strings.HasPrefix(key, "@") {
		variable = strings.ReplaceAll(key, "-", "_")
	}
	value := cmp.Or(c.getenv("npm_config_"+variable), c.getenv("NPM_CONFIG_"+variable), c.getenv("NPM_CONFIG_"+strings.ToUpper(variable)), c.project[key], c.user[key])
	if value == "null" || value == "false" {
		return ""
	}
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		return registry.Under(registry.Home(c.getenv), rest)
	}
	return value
}

func (c *npmConfig) RegistryOf(name string) string {
	scope, _, _ := strings.Cut(name, "/")
	if !strings.HasPrefix(scope, "@") || c.get(scope+":registry") == "" {
		return ""
	}
	return registry.FolderAddress(c.get(scope + ":registry"))
}

// scopes returns the registries that files give to scopes, as written.
func (c *npmConfig) scopes() (addresses []string) {
	for _, file := range []map[string]string{c.user, c.project} {
		for key := range file {
			if strings.HasPrefix(key, "@") && strings.HasSuffix(key, ":registry") && c.get(key) != "" {
				addresses = append(addresses, c.get(key))
			}
		}
	}
	slices.Sort(addresses)
	return addresses
}

func (c *npmConfig) Registries() (addresses []string) {
	for _, address := range c.scopes() {
		addresses = append(addresses, registry.FolderAddress(address))
	}
	return addresses
}

// Authorization walks up the path to the closest //host/path/ that has credentials.
func (c *npmConfig) Authorization(address *url.URL) string {
	for folder := path.Clean("/" + address.Path); ; folder = path.Dir(folder) {
		prefix := "//" + address.Host + strings.TrimSuffix(folder, "/")
		if header := cmp.Or(c.login(prefix+"/:"), c.login(prefix+":")); header != "" || folder == "/" {
			return header
		}
	}
}

func (c *npmConfig) login(prefix string) string {
	if token := c.get(prefix + "_authToken"); token != "" {
		return "Bearer " + token
	}
	if pair := c.get(prefix + "_auth"); pair != "" {
		return "Basic " + pair
	}
	password, _ := base64.StdEncoding.DecodeString(c.get(prefix + "_password"))
	if user := c.get(prefix + "username"); user != "" && len(password) > 0 {
		return registry.BasicLogin(user, string(password))
	}
	return ""
}

// parseNpmrc leaves out the sections, which npm does not read.
func parseNpmrc(text string) map[string]string {
	values := map[string]string{}
	for _, o := range (ini.Dialect{Separators: "="}).Parse(text) {
		if key := iniValue(o.Key); key != "" && !o.InSection {
			values[key] = iniValue(o.Value())
		}
	}
	return values
}

func iniValue(text string) string {
	text = strings.TrimSpace(text)
	if unquoted := ""; json.Unmarshal([]byte(text), &unquoted) == nil && unquoted != "" {
		return unquoted
	}
	if comment := strings.IndexAny(text, "#;"); comment >= 0 && text[0] != '\'' {
		text = strings.TrimSpace(text[:comment])
	}
	return strings.Trim(text, `'"`)
}

// expand fills in ${NAME} and ${NAME?}.
func expand(text string, getenv func(string) string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	return regexp.MustCompile(`\$\{[^${}]+\}`).ReplaceAllStringFunc(text, func(reference string) string {
		return getenv(strings.Trim(reference, "${}?"))
	})
}
