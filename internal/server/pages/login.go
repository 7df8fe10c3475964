package pages

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/customs/customs/internal/server/access"
	"github.com/customs/customs/internal/server/signin"
	"github.com/customs/customs/internal/server/store"
)

const (
	providerPath = "/login/oidc"
	callbackPath = "/login/oidc/callback"
	// attemptCookie holds a signin.Attempt, and the page to go on to.
	attemptCookie = "customs_attempt"
)

type loginForm struct {
	Then, Complaint string
	// Draft is what was typed in a form's Field. The script carries it to the page that follows the sign-in.
	Field, Draft string
	// Provider is the address that starts a sign-in there, or empty.
	Provider string
}

// interrupted returns the sign-in that leads back to a request, or to the form that sent it.
func interrupted(r *http.Request) loginForm {
	if r.Method == http.MethodGet {
		return loginForm{Then: r.URL.RequestURI()}
	}
	sent := r.PostForm
	form := loginForm{Then: ownAddress(sent.Get("then")), Complaint: "Your sign-in has ended, so that was not done. Sign in to go on."}
	switch r.URL.Path {
	case "/submit", "/upload":
		form.Then, form.Field = "/submit", "targets"
	case "/decisions":
		again := url.Values{"action": sent["action"], "then": sent["then"], "scans": {strings.Join(sent["scans"], " ")}, "offered": sent["offered"]}
		form.Then, form.Field = "/decide?"+again.Encode(), "reason"
	}
	form.Draft = sent.Get(form.Field)
	return form
}

func (s *Site) loginView(form loginForm) view {
	if s.options.Provider != nil {
		form.Provider = withParameter(providerPath, "then", form.Then)
	}
	return view{Name: "login", Title: "Sign in", Data: form}
}

func (s *Site) loginForm(w http.ResponseWriter, r *http.Request) error {
	return s.show(w, r, http.StatusOK, s.loginView(loginForm{Then: "/"}))
}

func (s *Site) login(w http.ResponseWriter, r *http.Request) error {
	then := r.PostForm.Get("then")
	secret, err := s.store.StartSession(r.Context(), strings.TrimSpace(r.PostForm.Get("token")))
	if errors.Is(err, store.ErrNotFound) {
		return s.show(w, r, http.StatusUnauthorized, s.loginView(loginForm{Then: then, Complaint: "That token is not known, or was revoked."}))
	} else if err != nil {
		return err
	}
	s.setCookie(w, access.SessionCookie, secret, store.SessionLifetime)
	return redirect(w, r, ownAddress(then))
}

func (s *Site) leaveForProvider(w http.ResponseWriter, r *http.Request) error {
	const patience, maxAddress = 10 * time.Minute, 3000
	then := ownAddress(r.URL.Query().Get("then"))
	attempt, address, err := s.options.Provider.Begin(r.Context(), s.origin(r)+callbackPath)
	if err != nil {
		return s.turnAway(w, r, http.StatusBadGateway, then, err)
	}
	kept := url.Values{"state": {attempt.State}, "nonce": {attempt.Nonce}, "verifier": {attempt.Verifier}}
	if len(url.QueryEscape(then)) <= maxAddress { // a browser drops a larger cookie
		kept.Set("then", then)
	}
	s.setCookie(w, attemptCookie, kept.Encode(), patience)
	return redirect(w, r, address)
}

func (s *Site) returnFromProvider(w http.ResponseWriter, r *http.Request) error {
	var kept url.Values
	if cookie, err := r.Cookie(attemptCookie); err == nil {
		kept, _ = url.ParseQuery(cookie.Value) // a damaged one matches no answer
	}
	s.setCookie(w, attemptCookie, "", -time.Second)
	then, attempt := ownAddress(kept.Get("then")), signin.Attempt{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")}
	who, err := s.options.Provider.Finish(r.Context(), s.origin(r)+callbackPath, attempt, r.URL.Query())
	if err != nil {
		return s.turnAway(w, r, http.StatusUnauthorized, then, err)
	} else if who.Role == "" {
		complaint := who.Name + " is in no group that has a role here. Ask the server's operator to add one with --oidc-group."
		return s.show(w, r, http.StatusForbidden, s.loginView(loginForm{Then: then, Complaint: complaint}))
	}
	secret, err := s.store.StartProviderSession(r.Context(), who)
	if err != nil {
		return err
	}
	s.options.Log.Info("signed in through the provider", "name", who.Name, "role", who.Role)
	s.setCookie(w, access.SessionCookie, secret, store.SessionLifetime)
	return redirect(w, r, then)
}

// turnAway tells only the log why, as the visitor is still a stranger.
func (s *Site) turnAway(w http.ResponseWriter, r *http.Request, status int, then string, why error) error {
	s.options.Log.Warn("cannot sign someone in through the provider", "error", why)
	complaint := "The sign-in through the provider failed, and the server's log says why. Try again, or use a token."
	return s.show(w, r, status, s.loginView(loginForm{Then: then, Complaint: complaint}))
}

func (s *Site) logout(w http.ResponseWriter, r *http.Request) error {
	if cookie, err := r.Cookie(access.SessionCookie); err == nil {
		if err := s.store.EndSession(r.Context(), cookie.Value); err != nil {
			return err
		}
	}
	s.setCookie(w, access.SessionCookie, "", -time.Second)
	return redirect(w, r, "/login")
}

// setCookie's cookie is lax, so that it comes with a link in a chat, and with the provider's answer.
func (s *Site) setCookie(w http.ResponseWriter, name, value string, lifetime time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: strings.HasPrefix(strings.ToLower(s.options.PublicURL), "https:"), SameSite: http.SameSiteLaxMode,
	})
}
