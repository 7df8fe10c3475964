package registry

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
)

// An npmConfig looks keys up as npm does: in the environment, the project's
// file, the user's and the global one. A nil npmConfig holds nothing.
type npmConfig struct {
	getenv        func(string) string
	project, user map[string]string
}

func npmSettings(options Options) (*settings, error) {
	getenv := options.Getenv
	config := &npmConfig{getenv: getenv, user: map[string]string{}}
	files := []func() string{
		func() string { return cmp.Or(config.get("userconfig"), under(home(getenv), ".npmrc")) },
		func() string {
			return cmp.Or(config.get("globalconfig"), under(cmp.Or(config.get("prefix"), nodePrefix(getenv)), "etc", "npmrc"))
		},
	}
	for _, file := range files {
		text, err := readSettings(file())
		if err != nil {
			return nil, err
		}
		for key, value := range parseNpmrc(text) {
			key = expand(key, getenv)
			config.user[key] = cmp.Or(config.user[key], expand(value, getenv))
		}
	}
	// These are read before the project's file is, so that it cannot redirect credentials.
	s := &settings{
		npm: config, logins: map[string]string{}, netrc: readNetrc(getenv),
		httpProxy: config.get("proxy"), httpsProxy: config.get("https-proxy"), noProxy: config.get("noproxy"),
		authorities: []string{config.get("cafile"), getenv("NODE_EXTRA_CA_CERTS")},
	}
	own, unscoped := cmp.Or(options.NPM, config.get("registry")), config.login("")
	if own != "" && unscoped != "" && own == config.get("registry") {
		s.logins[folderAddress(own)] = unscoped
	}
	if err := config.addProject(options, own); err != nil {
		return nil, err
	}
	var err error
	for _, address := range config.scopes() {
		if _, err = s.add(address); err != nil {
			return nil, err
		}
	}
	if registry := cmp.Or(options.NPM, config.get("registry")); registry != "" {
		s.registry, err = s.add(registry)
	}
	return s, err
}

// nodePrefix returns the folder that Node is installed in, if it is.
func nodePrefix(getenv func(string) string) string {
	node, err := filepath.EvalSymlinks(lookPath("node", getenv("PATH")))
	if err != nil || !filepath.IsAbs(node) {
		return ""
	} else if runtime.GOOS == "windows" {
		return under(getenv("APPDATA"), "npm")
	}
	return filepath.Dir(filepath.Dir(node))
}

// addProject reads the project's .npmrc. Its author is not the user, so it may
// have a variable sent only to a host that the user's own settings name.
func (c *npmConfig) addProject(options Options, ownRegistry string) error {
	text, err := readFrom(options.Project, ".npmrc", "the project's .npmrc")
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
			parsed, err := parseAddress(address)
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
		return under(home(c.getenv), rest)
	}
	return value
}

func (c *npmConfig) scopeRegistry(name string) string {
	scope, _, _ := strings.Cut(name, "/")
	if c == nil || !strings.HasPrefix(scope, "@") || c.get(scope+":registry") == "" {
		return ""
	}
	return folderAddress(c.get(scope + ":registry"))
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

func (c *npmConfig) scopeRegistries() (addresses []string) {
	if c != nil {
		for _, address := range c.scopes() {
			addresses = append(addresses, folderAddress(address))
		}
	}
	return addresses
}

// authorization walks up the path to the closest //host/path/ that has credentials.
func (c *npmConfig) authorization(address *url.URL) string {
	if c == nil {
		return ""
	}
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
		return basic(user, string(password))
	}
	return ""
}

func parseNpmrc(text string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") { // what follows belongs to a section, which npm does not read
			break
		}
		if key, value, found := strings.Cut(line, "="); found && iniValue(key) != "" {
			values[iniValue(key)] = iniValue(value)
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
