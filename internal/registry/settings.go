package registry

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/customs/customs/internal/textfile"
	"github.com/customs/customs/report"
)

// settings are what one ecosystem's installers were told. Addresses end in a
// slash and hold no credentials.
type settings struct {
	// registry is empty if the user chose none.
	registry string
	// extras are further Python indexes. With firstMatch, as in uv, the first
	// that knows a name hides the rest; otherwise, as in pip, all compete.
	extras     []string
	firstMatch bool
	npm        *npmConfig
	// logins hold the Authorization header for each scheme://host/path/.
	logins map[string]string
	netrc  map[string]string

	httpProxy, httpsProxy, noProxy string
	authorities                    []string
}

// add keeps the credentials in an address, and returns it without them.
func (s *settings) add(address string) (string, error) {
	parsed, err := parseAddress(address)
	if err != nil {
		return "", fmt.Errorf("mend the registry in your installer's settings: %w", err)
	}
	bare := folderAddress(address)
	if parsed.User != nil && s.logins[bare] == "" {
		password, _ := parsed.User.Password()
		s.logins[bare] = basic(parsed.User.Username(), password)
	}
	return bare, nil
}

func folderAddress(address string) string {
	if parsed, err := parseAddress(address); err == nil {
		address = canonical(parsed).String()
	}
	return strings.TrimRight(Redact(address), "/") + "/"
}

// canonical spells a host one way: in lower case, and without its scheme's own port.
func canonical(address *url.URL) *url.URL {
	plain := *address
	plain.Host = strings.TrimSuffix(strings.ToLower(plain.Host), map[string]string{"http": ":80", "https": ":443"}[plain.Scheme])
	return &plain
}

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// authorization returns the header for an address: that of the closest path on
// its host or, as archives often lie outside an index's path, that of the host's registry.
func (s *settings) authorization(address *url.URL) string {
	address = canonical(address)
	origin, closest := address.Scheme+"://"+address.Host+"/", ""
	for prefix := range s.logins {
		if strings.HasPrefix(address.String(), prefix) && len(prefix) > len(closest) {
			closest = prefix
		}
	}
	header := s.logins[closest]
	registries := slices.Concat([]string{s.registry}, s.extras, s.npm.scopeRegistries())
	registries = slices.DeleteFunc(registries, func(registry string) bool { return !strings.HasPrefix(registry, origin) })
	// A lockfile must not be able to have a token sent in the clear.
	if address.Scheme != "https" && len(registries) == 0 && !isLoopback(address.Hostname()) {
		return header
	}
	header = cmp.Or(header, s.npm.authorization(address))
	for _, registry := range registries {
		parsed, _ := url.Parse(registry)
		header = cmp.Or(header, s.logins[registry], s.npm.authorization(parsed))
	}
	return cmp.Or(header, s.netrc[address.Host], s.netrc[address.Hostname()])
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func withoutUser(address string) string { return address[strings.LastIndexByte(address, '@')+1:] }

// Registries returns the addresses at which the user's installer would look for
// a package, each ending in a slash. For npm there is one, and name may be empty.
func (c *Client) Registries(ctx context.Context, ecosystem report.Ecosystem, name string) ([]string, error) {
	s, err := c.settingsFor(ecosystem)
	if err != nil {
		return nil, err
	}
	registry := cmp.Or(s.npm.scopeRegistry(name), s.registry)
	if registry == "" {
		if registry, err = c.defaults.ask(ctx, ecosystem, c.options.Getenv); err != nil {
			return nil, err
		}
	}
	if s.firstMatch {
		return slices.Concat(s.extras, []string{registry}), nil
	}
	return slices.Concat([]string{registry}, s.extras), nil
}

func (c *Client) settingsFor(ecosystem report.Ecosystem) (*settings, error) {
	if load := c.settings[ecosystem]; load != nil {
		return load()
	}
	return nil, fmt.Errorf("customs knows no registry for %q: use npm or pypi", ecosystem)
}

// Chosen reports whether the user's settings name a registry for a package,
// rather than leave it to the installer's default.
func (c *Client) Chosen(ecosystem report.Ecosystem, name string) bool {
	s, err := c.settingsFor(ecosystem)
	return err != nil || cmp.Or(s.npm.scopeRegistry(name), s.registry) != ""
}

// IsPrivate reports whether a package is known to come from somewhere other than
// the public registry or its mirror: from a scope's own registry, or from an
// index, if one is given, that is neither the user's main one nor the installer's default.
func (c *Client) IsPrivate(ctx context.Context, ecosystem report.Ecosystem, name, registry string) bool {
	s, err := c.settingsFor(ecosystem)
	if err != nil {
		return false
	}
	if ecosystem == report.NPM {
		// The public registry has several names, so a lockfile's address proves nothing.
		registry = s.npm.scopeRegistry(name)
	}
	if registry == "" || folderAddress(registry) == s.registry {
		return false
	}
	public, err := c.defaults.ask(ctx, ecosystem, c.options.Getenv)
	return err == nil && folderAddress(registry) != public
}

func home(getenv func(string) string) string { return cmp.Or(getenv("HOME"), getenv("USERPROFILE")) }

// under joins a path, or returns none if its folder is not known.
func under(folder string, parts ...string) string {
	if folder == "" {
		return ""
	}
	return filepath.Join(folder, filepath.Join(parts...))
}

// readSettings returns the text of a file, which is empty if there is none.
func readSettings(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	return readFrom(os.DirFS(filepath.Dir(name)), filepath.Base(name), name)
}

func readFrom(folder fs.FS, name, shown string) (string, error) {
	if folder == nil {
		return "", nil
	}
	info, err := fs.Stat(folder, name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && !info.Mode().IsRegular() {
		return "", nil
	}
	file, err := folder.Open(name)
	text := ""
	if err == nil {
		defer func() { _ = file.Close() }()
		text, err = textfile.Read(file)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the settings in %s: %w", shown, err)
	}
	return text, nil
}
