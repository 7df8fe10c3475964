package registry

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/customs/customs/report"
)

// Settings are what one ecosystem's installers were told. Addresses end in a
// slash and hold no credentials.
type Settings struct {
	// Registry is empty if the user chose none.
	Registry string
	// Extras are further registries. With FirstMatch, as in uv, the first
	// that knows a name hides the rest; otherwise, as in pip, all compete.
	Extras     []string
	FirstMatch bool
	// Scopes give some names a registry of their own.
	Scopes Scopes
	// Logins hold the Authorization header for each scheme://host/path/.
	Logins map[string]string
	netrc  map[string]string

	// Relocate, if set, returns where the installer would really fetch an archive's address from.
	Relocate func(address string) string

	HTTPProxy, HTTPSProxy, NoProxy string
	// Authorities are files of certificates to trust.
	Authorities []string
}

// Scopes are settings that go by a package's name, or by the start of an address.
type Scopes interface {
	// RegistryOf returns "" for a name that has no registry of its own.
	RegistryOf(name string) string
	Registries() []string
	// Authorization returns the header for an address, or "".
	Authorization(*url.URL) string
}

type noScopes struct{}

func (noScopes) RegistryOf(string) string      { return "" }
func (noScopes) Registries() []string          { return nil }
func (noScopes) Authorization(*url.URL) string { return "" }

// NewSettings returns settings that hold only the user's netrc.
func NewSettings(getenv func(string) string) *Settings {
	return &Settings{Scopes: noScopes{}, Logins: map[string]string{}, netrc: readNetrc(getenv)}
}

// HasLogin reports whether credentials are set for a registry.
func (s *Settings) HasLogin(address string) bool {
	parsed, err := ParseAddress(address)
	return err == nil && (parsed.User != nil || s.authorization(parsed) != "")
}

// AddAddress keeps the credentials in an address, and returns it without them.
func (s *Settings) AddAddress(address string) (string, error) {
	parsed, err := ParseAddress(address)
	if err != nil {
		return "", fmt.Errorf("mend the registry in your installer's settings: %w", err)
	}
	bare := FolderAddress(address)
	if parsed.User != nil && s.Logins[bare] == "" {
		password, _ := parsed.User.Password()
		s.Logins[bare] = BasicLogin(parsed.User.Username(), password)
	}
	return bare, nil
}

// FolderAddress spells an address one way: without credentials, and with a final slash.
func FolderAddress(address string) string {
	if parsed, err := ParseAddress(address); err == nil {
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

// BasicLogin returns an Authorization header.
func BasicLogin(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// authorization returns the header for an address: that of the closest path on
// its host or, as archives often lie outside an index's path, that of the host's registry.
func (s *Settings) authorization(address *url.URL) string {
	address = canonical(address)
	origin, closest := address.Scheme+"://"+address.Host+"/", ""
	for prefix := range s.Logins {
		if strings.HasPrefix(address.String(), prefix) && len(prefix) > len(closest) {
			closest = prefix
		}
	}
	header := s.Logins[closest]
	registries := slices.Concat([]string{s.Registry}, s.Extras, s.Scopes.Registries())
	registries = slices.DeleteFunc(registries, func(registry string) bool { return !strings.HasPrefix(registry, origin) })
	// A lockfile must not be able to have a token sent in the clear.
	if address.Scheme != "https" && len(registries) == 0 && !isLoopback(address.Hostname()) {
		return header
	}
	header = cmp.Or(header, s.Scopes.Authorization(address))
	for _, registry := range registries {
		parsed, _ := url.Parse(registry)
		header = cmp.Or(header, s.Logins[registry], s.Scopes.Authorization(parsed))
	}
	return cmp.Or(header, s.netrc[address.Host], s.netrc[address.Hostname()])
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func withoutUser(address string) string { return address[strings.LastIndexByte(address, '@')+1:] }

// Registries returns the addresses at which the user's installer would look for
// a package, each ending in a slash. The name may be empty.
func (c *Client) Registries(ctx context.Context, ecosystem report.Ecosystem, name string) ([]string, error) {
	u, err := c.upstreamOf(ecosystem)
	if err != nil {
		return nil, err
	}
	s, err := u.settings()
	if err != nil {
		return nil, err
	}
	registry := cmp.Or(s.Scopes.RegistryOf(name), s.Registry)
	if registry == "" {
		if registry, err = c.defaults.ask(ctx, u.Protocol, c.options.Getenv); err != nil {
			return nil, err
		}
	}
	if s.FirstMatch {
		return slices.Concat(s.Extras, []string{registry}), nil
	}
	return slices.Concat([]string{registry}, s.Extras), nil
}

// Settings returns what an ecosystem's installers were told.
func (c *Client) Settings(ecosystem report.Ecosystem) (*Settings, error) {
	u, err := c.upstreamOf(ecosystem)
	if err != nil {
		return nil, err
	}
	return u.settings()
}

// Chosen reports whether the user's settings name a registry for a package,
// rather than leave it to the installer's default.
func (c *Client) Chosen(ecosystem report.Ecosystem, name string) bool {
	s, err := c.Settings(ecosystem)
	return err != nil || cmp.Or(s.Scopes.RegistryOf(name), s.Registry) != ""
}

// IsPrivate reports whether a package is known to come from somewhere other than
// the public registry or its mirror: from a scope's own registry, or from an
// index, if one is given, that is neither the user's main one nor the installer's default.
func (c *Client) IsPrivate(ctx context.Context, ecosystem report.Ecosystem, name, registry string) bool {
	u, err := c.upstreamOf(ecosystem)
	if err != nil {
		return false
	}
	s, err := u.settings()
	if err != nil {
		return false
	}
	if u.PublicAliases {
		registry = s.Scopes.RegistryOf(name)
	}
	if registry == "" || FolderAddress(registry) == s.Registry {
		return false
	}
	public, err := c.defaults.ask(ctx, u.Protocol, c.options.Getenv)
	return err == nil && FolderAddress(registry) != public
}
