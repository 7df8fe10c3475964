// Package signin lets an OpenID provider say who a visitor of the pages is, and
// turns that person's groups into a role.
package signin

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/customs/customs/internal/server/store"
)

// Options name a provider. The zero value names none.
type Options struct {
	Issuer, ClientID string
	// ClientSecret is empty for a public client.
	ClientSecret string
	// Groups are each GROUP=ROLE. Someone in none of them cannot sign in.
	Groups []string
	// GroupsClaim is groups if empty.
	GroupsClaim string
}

// Check returns what is wrong with the options, without asking the provider.
func (o Options) Check() error {
	if o.Issuer == "" {
		if o.ClientID != "" || len(o.Groups) > 0 {
			return errors.New("--oidc-client-id and --oidc-group need --oidc-issuer")
		}
		return nil
	}
	issuer, err := url.Parse(o.Issuer)
	if err != nil || issuer.Scheme != "https" && !isLoopback(issuer) {
		return errors.New("--oidc-issuer must start with https, unless the provider is on this machine")
	} else if o.ClientID == "" || len(o.Groups) == 0 {
		return errors.New("--oidc-issuer needs --oidc-client-id, and an --oidc-group GROUP=ROLE for each group that may sign in")
	}
	for _, mapping := range o.Groups {
		if group, role := split(mapping); group == "" || !slices.Contains([]store.Role{store.Read, store.Submit, store.Admin}, role) {
			return fmt.Errorf("--oidc-group cannot be %q: give GROUP=read, GROUP=submit or GROUP=admin", mapping)
		}
	}
	return nil
}

func isLoopback(address *url.URL) bool {
	ip, _ := netip.ParseAddr(address.Hostname())
	return address.Scheme == "http" && (address.Hostname() == "localhost" || ip.IsLoopback())
}

// split allows for a directory's names, such as cn=security,ou=teams.
func split(mapping string) (group string, role store.Role) {
	i := strings.LastIndexByte(mapping, '=')
	return mapping[:max(i, 0)], store.Role(mapping[i+1:])
}

// A Provider is safe for concurrent use. It is first asked when someone signs
// in, so that the gate starts and serves while the provider is down.
type Provider struct {
	options    Options
	client     *http.Client
	discovered atomic.Pointer[oidc.Provider]
}

// New returns nil if the options, which have been checked, name no provider.
func New(options Options) *Provider {
	if options.Issuer == "" {
		return nil
	}
	options.GroupsClaim = cmp.Or(options.GroupsClaim, "groups")
	return &Provider{options: options, client: &http.Client{Timeout: 15 * time.Second}}
}

// An Attempt is the secrets of one sign-in, which the visitor's browser keeps until it comes back.
type Attempt struct{ State, Nonce, Verifier string }

// Begin returns a new attempt, and the address at the provider to send the visitor to.
func (p *Provider) Begin(ctx context.Context, callback string) (Attempt, string, error) {
	_, client, err := p.discover(ctx, callback)
	if err != nil {
		return Attempt{}, "", err
	}
	a := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	return a, client.AuthCodeURL(a.State, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)), nil
}

func (p *Provider) discover(ctx context.Context, callback string) (provider *oidc.Provider, client *oauth2.Config, err error) {
	if provider = p.discovered.Load(); provider == nil {
		if provider, err = oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.options.Issuer); err != nil {
			return nil, nil, fmt.Errorf("cannot read the provider's description: %w", err)
		}
		p.discovered.Store(provider)
	}
	var offered struct {
		Scopes []string `json:"scopes_supported"`
	}
	scopes := []string{oidc.ScopeOpenID, "profile", "email"}
	// Some providers give groups only when asked, and others refuse a scope that they do not know.
	if provider.Claims(&offered) == nil && slices.Contains(offered.Scopes, "groups") {
		scopes = append(scopes, "groups")
	}
	o := p.options
	return provider, &oauth2.Config{ClientID: o.ClientID, ClientSecret: o.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: callback, Scopes: scopes}, nil
}

// Finish returns who has come back with an answer to an attempt. The role is empty if none of their groups has one.
func (p *Provider) Finish(ctx context.Context, callback string, a Attempt, answer url.Values) (store.Caller, error) {
	if a.State == "" || answer.Get("state") != a.State {
		return store.Caller{}, errors.New("the answer is not to a sign-in that this browser began in the last minutes")
	} else if refusal := answer.Get("error"); refusal != "" {
		return store.Caller{}, fmt.Errorf("the provider answered %.100q", refusal)
	}
	claims, err := p.claims(oidc.ClientContext(ctx, p.client), callback, a, answer.Get("code"))
	if err != nil {
		return store.Caller{}, err
	}
	who, groups := store.Caller{Name: claims.name()}, claims.list(p.options.GroupsClaim)
	for _, mapping := range p.options.Groups {
		if group, role := split(mapping); slices.Contains(groups, group) && role.Covers(who.Role) {
			who.Role = role
		}
	}
	return who, nil
}

func (p *Provider) claims(ctx context.Context, callback string, a Attempt, code string) (all claims, err error) {
	provider, client, err := p.discover(ctx, callback)
	if err != nil {
		return nil, err
	}
	tokens, err := client.Exchange(ctx, code, oauth2.VerifierOption(a.Verifier))
	if err != nil {
		return nil, fmt.Errorf("the provider did not take its own code: %w", err)
	}
	signed, _ := tokens.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: client.ClientID}).Verify(ctx, signed)
	if err != nil {
		return nil, fmt.Errorf("the provider's ID token is not valid: %w", err)
	} else if id.Nonce != a.Nonce {
		return nil, errors.New("the provider's ID token is for another sign-in")
	}
	if err := id.Claims(&all); err != nil || all[p.options.GroupsClaim] != nil && all["email"] != nil || provider.UserInfoEndpoint() == "" {
		return all, err
	}
	// A provider need not put more than the subject in the ID token.
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return nil, fmt.Errorf("cannot ask the provider for the groups: %w", err)
	} else if info.Subject != id.Subject {
		return nil, errors.New("the provider described another person than the one who signed in")
	}
	return all, info.Claims(&all)
}

// claims are what a provider says of a person.
type claims map[string]json.RawMessage

func (c claims) text(name string) (text string) {
	_ = json.Unmarshal(c[name], &text) // anything else counts as missing
	return text
}

// list also takes one value that stands alone.
func (c claims) list(name string) (values []string) {
	if json.Unmarshal(c[name], &values) != nil {
		return []string{c.text(name)}
	}
	return values
}

// name goes on decisions. People can often choose their own user name and
// unverified address, so those come with the subject, which they cannot.
func (c claims) name() string {
	if email := c.text("email"); email != "" && string(c["email_verified"]) == "true" {
		return email
	}
	return strings.TrimSpace(fmt.Sprintf("%.100s (%s)", cmp.Or(c.text("preferred_username"), c.text("email")), c.text("sub")))
}
