// Package registry fetches from each ecosystem's registries as the user's
// own installers would. It knows no address of its own.
package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/customs/customs/report"
)

// DefaultPatience is how long a server may stay silent when Options sets no time.
const DefaultPatience = 30 * time.Second

// maxDocumentBytes is several times the largest list of versions in use.
const maxDocumentBytes = 256 << 20

// Options configure a Client. The zero value follows the user's settings.
type Options struct {
	// Addresses replace the registries that the settings name for an ecosystem, but for a scope's own. One may be empty.
	Addresses map[report.Ecosystem]string
	// Project, if set, is the folder whose .npmrc, uv.toml and pyproject.toml apply.
	Project fs.FS
	// Getenv defaults to the process's environment.
	Getenv  func(string) string
	Offline bool
	// Patience is how long a server may stay silent.
	Patience time.Duration
}

// A Client is safe for concurrent use. It reads settings when it first needs them.
type Client struct {
	options   Options
	upstreams []*upstream
	defaults  installerDefaults
	outages   outages
}

// The errors that callers tell apart.
var (
	ErrNotFound = errors.New("not found")
	ErrOffline  = errors.New("it is not in the cache, and --offline allows no request")
)

// New returns a Client. It fails if an address in options is not one.
func New(options Options, protocols []*Protocol) (*Client, error) {
	for _, protocol := range protocols {
		address := options.Addresses[protocol.Naming.Ecosystem]
		if err := CheckAddress(address); address != "" && err != nil {
			return nil, err
		}
	}
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	options.Patience = cmp.Or(options.Patience, DefaultPatience)
	c := &Client{options: options}
	for _, protocol := range protocols {
		u := &upstream{Protocol: protocol}
		u.settings = sync.OnceValues(func() (*Settings, error) { return protocol.ReadSettings(options) })
		u.client = sync.OnceValues(func() (*http.Client, error) { return c.newHTTPClient(u) })
		c.upstreams = append(c.upstreams, u)
	}
	return c, nil
}

// Do sends a request with the proxy, certificates and credentials that the user
// set for its host, and retries what may pass. Any status is a response.
func (c *Client) Do(ecosystem report.Ecosystem, request *http.Request) (*http.Response, error) {
	if c.options.Offline {
		return nil, ErrOffline
	}
	u, err := c.upstreamOf(ecosystem)
	if err != nil {
		return nil, err
	}
	client, err := u.client()
	if err != nil {
		return nil, err
	}
	if err := c.outages.check(request.URL.Host); err != nil {
		return nil, err
	}
	response, err := sendWithRetries(client, request)
	if !errors.Is(request.Context().Err(), context.Canceled) {
		c.outages.note(request.URL.Host, response, err)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = fmt.Errorf("cannot reach %s (%w): check the address, the network and any proxy", request.URL.Host, rootCause(failure.Err))
	}
	return response, err
}

// Get is Do for an address, and makes any status but 200 a *StatusError.
func (c *Client) Get(ctx context.Context, ecosystem report.Ecosystem, address, accept string) (*http.Response, error) {
	if err := CheckAddress(address); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if accept == "" {
		// Some servers call a .tar.gz gzip-encoded, and unpacking it would alter its bytes.
		request.Header.Set("Accept-Encoding", "identity")
	}
	request.Header.Set("Accept", cmp.Or(accept, "*/*"))
	response, err := c.Do(ecosystem, request)
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 4<<10) // so that the connection is kept
	return nil, &StatusError{Address: Redact(address), Status: response.StatusCode}
}

// Document returns the body at an address, and the address that it came from in the end.
func (c *Client) Document(ctx context.Context, ecosystem report.Ecosystem, address, accept string) ([]byte, *url.URL, error) {
	response, err := c.Get(ctx, ecosystem, address, accept)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxDocumentBytes))
	if err != nil {
		return nil, nil, fmt.Errorf("the answer from %s broke off (%w): try again", Redact(address), rootCause(err))
	}
	return body, response.Request.URL, nil
}

// A StatusError is a server's refusal.
type StatusError struct {
	Address string
	Status  int
}

func (e *StatusError) Error() string {
	next := "try again later"
	switch {
	case errors.Is(e, ErrNotFound):
		next = "check the name and version, and for a private package your registry settings"
	case e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden:
		next = "check the credentials for that host in your own npm, pip or uv settings or netrc"
	}
	return fmt.Sprintf("%s answered %d %s: %s", e.Address, e.Status, http.StatusText(e.Status), next)
}

// Is makes 404 and 410 match ErrNotFound.
func (e *StatusError) Is(target error) bool {
	return target == ErrNotFound && (e.Status == http.StatusNotFound || e.Status == http.StatusGone)
}

// An absence is a package or version that a registry's answer lacks.
type absence string

func (a absence) Error() string      { return string(a) }
func (absence) Is(target error) bool { return target == ErrNotFound }

// CheckAddress fails for an address that cannot be fetched.
func CheckAddress(address string) error {
	_, err := ParseAddress(address)
	return err
}

// ParseAddress fails for an address that cannot be fetched.
func ParseAddress(address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, fmt.Errorf("%q is not an address to fetch from: give it whole, starting with https or http", Redact(address))
	}
	return parsed, nil
}

// Redact drops the parts of an address that can hold a secret.
func Redact(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Opaque != "" {
		return withoutUser(address)
	}
	parsed.User, parsed.RawQuery, parsed.Fragment = nil, "", ""
	return parsed.String()
}
