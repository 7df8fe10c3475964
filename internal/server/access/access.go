// Package access says who a request is from, and turns away those that no
// handler should see: for another host, from another site, or too frequent.
package access

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/internal/server/store"
)

// SessionCookie holds the secret of a sign-in to the pages.
const SessionCookie = "customs_session"

// policy lets a page load its own style and script, and nothing else.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// A Problem is an error that has its own status. Its JSON form is that of RFC 9457.
type Problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

// NewProblem formats the detail.
func NewProblem(status int, format string, values ...any) *Problem {
	return &Problem{Title: http.StatusText(status), Status: status, Detail: fmt.Sprintf(format, values...)}
}

func (p *Problem) Error() string { return p.Detail }

// Write answers with the problem. npm shows the member "error".
func (p *Problem) Write(w http.ResponseWriter) {
	if p.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer realm="customs"`)
	}
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(p.Status)
	_ = render.WriteJSON(w, struct { // a client that has gone needs no answer
		*Problem
		Error string `json:"error"`
	}{p, p.Detail}, false)
}

// ProblemOf returns what to tell a client of an error. One that is not the client's fault is only logged.
func ProblemOf(err error, log *slog.Logger) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return NewProblem(http.StatusNotFound, "%v", err)
	case errors.Is(err, store.ErrConflict):
		return NewProblem(http.StatusConflict, "%v", err)
	case errors.Is(err, store.ErrInvalid):
		return NewProblem(http.StatusUnprocessableEntity, "%v", err)
	case !errors.Is(err, context.Canceled):
		log.Error("cannot answer a request", "error", err)
	}
	return NewProblem(http.StatusServiceUnavailable, "the server cannot do that now, and its log says why: try again")
}

// A Visit is what is known of a request's sender.
type Visit struct {
	// Caller has no name or role if no valid token or session came.
	store.Caller
	// Address is the sender's IP address.
	Address string
	// Revision is the database's at the request's arrival.
	Revision store.Revision
	// BySession says that the sender signed in to the pages.
	BySession bool
}

type visitKey struct{}

// VisitOf returns the visit of a request that passed a Guard.
func VisitOf(ctx context.Context) Visit {
	visit, _ := ctx.Value(visitKey{}).(Visit)
	return visit
}

// Require returns nil if the sender may act in a role.
func (v Visit) Require(role store.Role) *Problem {
	switch {
	case v.Role == "":
		return NewProblem(http.StatusUnauthorized, "this needs a valid token, sent as Authorization: Bearer TOKEN; customs serve token add makes one")
	case !v.Role.Covers(role):
		return NewProblem(http.StatusForbidden, "this needs the %s role, and %s has only %s", role, v.Name, v.Role)
	}
	return nil
}

// A Guard stands before every route.
type Guard struct {
	Store *store.Store
	// Hosts are the names that the server answers to, besides localhost and IP addresses.
	Hosts []string
	// Local says that only this machine can reach the server. Until a token is made, all who do are admins.
	Local   bool
	Limiter *Limiter
	// Show, if set, tells a browser of a refusal, as a page.
	Show func(http.ResponseWriter, *http.Request, *Problem)
	Log  *slog.Logger
}

func (g *Guard) refuse(w http.ResponseWriter, r *http.Request, problem *Problem) {
	// Installers ask for HTML too, but only a browser asks for it first.
	if g.Show != nil && strings.HasPrefix(r.Header.Get("Accept"), "text/html,") {
		g.Show(w, r, problem)
	} else {
		problem.Write(w)
	}
}

// Check sets the headers that every answer has, and refuses a request for another host or from another site.
func (g *Guard) Check(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		switch {
		case !g.answersTo(r.Host):
			g.refuse(w, r, NewProblem(http.StatusMisdirectedRequest, "this server does not answer to that host name: start it with --public-url"))
		case origins.Check(r) != nil:
			g.refuse(w, r, NewProblem(http.StatusForbidden, "a page of another site may not send this request"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// answersTo guards against DNS rebinding, which needs a name.
func (g *Guard) answersTo(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	if _, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil || strings.EqualFold(host, "localhost") {
		return true
	}
	for _, own := range g.Hosts {
		if own != "" && strings.EqualFold(host, own) {
			return true
		}
	}
	return false
}

// Identify adds the Visit to a request. Strangers always count against the rate
// limit, and callers do unless unlimited is set.
func (g *Guard) Identify(next http.Handler, unlimited bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visit, err := g.identify(r)
		switch {
		case err != nil:
			g.refuse(w, r, ProblemOf(err, g.Log))
		case (visit.Role == "" || !unlimited) && !g.Limiter.Allow(visit.Name+" "+visit.Address):
			w.Header().Set("Retry-After", "1")
			g.refuse(w, r, NewProblem(http.StatusTooManyRequests, "that is more than %d requests a second: slow down, or submit many at once", g.Limiter.Rate))
		default:
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), visitKey{}, visit)))
		}
	})
}

func (g *Guard) identify(r *http.Request) (visit Visit, err error) {
	ctx := r.Context()
	visit.Address, _, _ = net.SplitHostPort(r.RemoteAddr)
	if visit.Revision, err = g.Store.Revision(ctx); err != nil {
		return visit, err
	}
	if guarded, err := g.Store.HasTokens(ctx, visit.Revision); err != nil {
		return visit, err
	} else if g.Local && !guarded {
		visit.Caller = store.Caller{Name: "local", Role: store.Admin}
		return visit, nil
	}
	secret := tokenOf(r)
	if cookie, err := r.Cookie(SessionCookie); secret == "" && err == nil {
		secret, visit.BySession = cookie.Value, true
	}
	if secret == "" {
		return visit, nil
	}
	if visit.Caller, err = g.Store.Identify(ctx, visit.Revision, secret); errors.Is(err, store.ErrNotFound) {
		return visit, nil
	}
	return visit, err
}

// tokenOf also takes the basic scheme, which is all that pip can send.
func tokenOf(r *http.Request) string {
	if user, password, found := r.BasicAuth(); found && password == "" {
		return user
	} else if found {
		return password
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

// Requiring lets only a role through.
func Requiring(role store.Role, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if problem := VisitOf(r.Context()).Require(role); problem != nil {
			problem.Write(w)
			return
		}
		next.ServeHTTP(w, r)
	})
}
