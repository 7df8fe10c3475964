package server_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/zitadel/oidc/v3/example/server/exampleop"
	"github.com/zitadel/oidc/v3/example/server/storage"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"github.com/customs/customs/internal/server"
	"github.com/customs/customs/internal/server/signin"
	"github.com/customs/customs/internal/server/store"
)

// directory gives each account its groups.
type directory map[string][]string

func (d directory) GetUserByID(id string) *storage.User {
	return &storage.User{ID: id, Username: id, Password: "password", Email: id + "@team.invalid", EmailVerified: id != "unverified"}
}
func (d directory) GetUserByUsername(name string) *storage.User { return d.GetUserByID(name) }
func (d directory) ExampleClientID() string                     { return "service" }

// groupStorage puts the groups of the account "analyst" in the ID token, and the others' only in the user info.
type groupStorage struct {
	*storage.Storage
	directory
}

func (g groupStorage) SetUserinfoFromRequest(ctx context.Context, info *oidc.UserInfo, request op.IDTokenRequest, scopes []string) error {
	if request.GetSubject() == "analyst" {
		info.AppendClaims("groups", g.directory["analyst"])
		scopes = append(scopes, oidc.ScopeEmail)
	}
	return g.Storage.SetUserinfoFromRequest(ctx, info, request, scopes)
}

func (g groupStorage) SetUserinfoFromToken(ctx context.Context, info *oidc.UserInfo, token, subject, origin string) error {
	info.AppendClaims("groups", g.directory[subject])
	return g.Storage.SetUserinfoFromToken(ctx, info, token, subject, origin)
}

// startWithProvider starts the site beside ZITADEL's OpenID provider.
func (s *site) startWithProvider(accounts directory) *httptest.Server {
	provider := httptest.NewUnstartedServer(nil)
	issuer := "http://" + provider.Listener.Addr().String() + "/"
	s.start(func(o *server.Options) {
		o.SignIn = signin.Options{Issuer: issuer, ClientID: "customs", ClientSecret: "secret", Groups: []string{"cn=security,ou=teams=admin", "developers=read"}}
	})
	clients := map[string]*storage.Client{"customs": storage.WebClient("customs", "secret", s.url+"/login/oidc/callback")}
	provider.Config.Handler = exampleop.SetupServer(issuer, groupStorage{storage.NewStorageWithClients(accounts, clients), accounts}, nil, false)
	provider.Start()
	s.t.Cleanup(provider.Close)
	return provider
}

func (b *browser) signInAs(account string) {
	b.click(".provider")
	b.see("Username")
	b.do(chromedp.SendKeys(chromedp.CSS("#username"), account), chromedp.SendKeys(chromedp.CSS("#password"), "password\r"))
}

func signsInThroughProvider(t *testing.T, database string) {
	s := newSite(t, database)
	provider := s.startWithProvider(directory{"analyst": {"developers", "cn=security,ou=teams"}, "unverified": {"developers"}, "visitor": {"guests"}})
	// Loopback and the lack of tokens let no one in.
	s.expect(s.get("/api/v1/scans"), http.StatusUnauthorized)
	ci := s.as("ci", store.Submit)
	s.registry.AddNPM(stealer("leak", "1.0.0"))
	ci.scan("npm:leak")

	b := openBrowser(t, s)
	b.visit("/scans/1")
	b.photograph("login")
	b.signInAs("visitor")
	b.see("visitor@team.invalid is in no group")
	b.signInAs("unverified")
	b.see("/scans/1", "unverified (unverified) · read")
	b.visit("/decide?action=allow&scans=1")
	b.see("this needs the admin role")
	b.click("[action='/logout'] button")
	b.see("Sign in with")
	b.visit("/scans/1")
	b.signInAs("analyst")
	b.see("/scans/1", "analyst@team.invalid · admin")

	// A sign-in that ends in the middle of a decision goes on from there, by way of the provider.
	b.decide("c", "Confirm leak")
	b.press("It sends the environment.")
	b.endSession(s)
	b.press("\r")
	b.see("Your sign-in has ended")
	b.signInAs("analyst")
	b.see("/decide?", "Confirm leak")
	b.click(".proposal .primary")
	b.see("Confirmed leak")
	if d := ci.history(store.Scan{ID: 1}).Decisions; len(d) != 1 || d[0].By != "analyst@team.invalid" || d[0].Reason != "It sends the environment." {
		t.Errorf("decisions: %+v", d)
	}

	// An answer counts only in the browser that asked, and only with a code of the provider's.
	begun := s.expect(s.get("/login/oidc"), http.StatusSeeOther)
	asked, cookie := must(url.Parse(begun.header.Get("Location"))).Query(), strings.Split(begun.header.Get("Set-Cookie"), ";")[0]
	if asked.Get("code_challenge_method") != "S256" || asked.Get("nonce") == "" {
		t.Errorf("the provider was asked with %v", asked)
	}
	s.expect(s.get("/login/oidc/callback?code=x&state="+asked.Get("state")), http.StatusUnauthorized, "failed")
	s.expect(s.send(http.MethodGet, "/login/oidc/callback?code=x&state="+asked.Get("state"), nil, "Cookie", cookie), http.StatusUnauthorized, "failed")
	provider.Close()
	ci.expect(ci.get("/"), http.StatusOK)
}
