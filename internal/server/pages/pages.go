// Package pages is the triage tool: HTML rendered on the server, with a small
// script for the keyboard. Text from a package goes through the template function
// "inert", which spells out hidden characters and defangs addresses, and then
// through html/template's own escaping.
package pages

import (
	"bytes"
	"embed"
	"html/template"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/internal/server/access"
	"github.com/customs/customs/internal/server/intake"
	"github.com/customs/customs/internal/server/store"
)

//go:embed templates static
var files embed.FS

// maxFormBytes bounds every form but that of an upload.
const maxFormBytes = 1 << 20

type site struct {
	store *store.Store
	desk  *intake.Desk
	// secure says that browsers reach the pages over TLS.
	secure    bool
	log       *slog.Logger
	templates *template.Template
}

// New returns the pages, to be served behind an access.Guard.
func New(desk *intake.Desk, secure bool, log *slog.Logger) http.Handler {
	s := &site{
		store: desk.Store, desk: desk, secure: secure, log: log,
		templates: template.Must(template.New("").Funcs(functions()).ParseFS(files, "templates/*.tmpl")),
	}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", s.route(store.Read, s.queue))
	mux.Handle("GET /scans", s.route(store.Read, s.scans))
	mux.Handle("GET /scans/{id}", s.route(store.Read, s.scan))
	mux.Handle("GET /next", s.route(store.Read, s.next))
	mux.Handle("GET /activity", s.route(store.Read, s.activity))
	mux.Handle("GET /submit", s.route(store.Submit, s.submitForm))
	mux.Handle("POST /submit", s.route(store.Submit, s.submit))
	mux.Handle("POST /upload", s.route(store.Submit, s.upload))
	mux.Handle("POST /scans/{id}/rescan", s.route(store.Submit, s.rescan))
	mux.Handle("POST /decisions", s.route(store.Admin, s.decide))
	mux.Handle("POST /decisions/{id}/undo", s.route(store.Admin, s.undo))
	mux.Handle("GET /login", s.route("", s.loginForm))
	mux.Handle("POST /login", s.route("", s.login))
	mux.Handle("POST /logout", s.route("", s.logout))
	mux.Handle("/", s.route("", func(http.ResponseWriter, *http.Request) error {
		return access.NewProblem(http.StatusNotFound, "there is no such page; installers find the gate below /gate/")
	}))
	return mux
}

// Static serves the styles and the script, which hold nothing private.
func Static() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/static/report.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = io.WriteString(w, render.StyleSheet)
	})
	mux.Handle("/static/{file}", http.FileServerFS(files))
	return mux
}

// route lets a role through, or anyone if that is empty, and shows any error as a page.
func (s *site) route(role store.Role, handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		problem := access.VisitOf(r.Context()).Require(role)
		if role == "" || problem == nil {
			err := handle(w, r)
			if err == nil {
				return
			}
			problem = access.ProblemOf(err, s.log)
		}
		v := view{Name: "problem", Title: problem.Title, Data: problem.Detail}
		if problem.Status == http.StatusUnauthorized {
			v = loginView(r.URL.RequestURI(), "")
			if r.Method != http.MethodGet {
				v = loginView("/", "Your sign-in has ended, so that was not done.")
			}
		}
		if err := s.show(w, r, problem.Status, v); err != nil {
			problem.Write(w)
		}
	}
}

// A view is a page and what surrounds it.
type view struct {
	// Name is the template's, and Section that of the entry to mark in the menu.
	Name, Title, Section string
	// Data is whatever the template takes.
	Data any
	// Live has the page load itself again once it has changed.
	Live bool

	Visit  access.Visit
	Totals store.Totals
	// Here is the page's own address, and Decided a decision that was just made or undone.
	Here    string
	Decided *store.Decision
	Content template.HTML
}

// May reports whether the visitor can act in a role.
func (v view) May(role store.Role) bool { return v.Visit.Role.Covers(role) }

func (s *site) show(w http.ResponseWriter, r *http.Request, status int, v view) (err error) {
	v.Visit, v.Here = access.VisitOf(r.Context()), withParameter(r.URL.RequestURI(), "decided", "")
	if v.May(store.Read) {
		if v.Totals, err = s.store.Totals(r.Context()); err != nil {
			return err
		}
		if id, err := strconv.ParseInt(r.URL.Query().Get("decided"), 10, 64); err == nil {
			if decision, err := s.store.Decision(r.Context(), id); err == nil {
				v.Decided = &decision
			}
		}
	}
	var content, page bytes.Buffer
	if err := s.templates.ExecuteTemplate(&content, v.Name, v); err != nil {
		return err
	}
	v.Content = template.HTML(content.String())
	if err := s.templates.ExecuteTemplate(&page, "layout", v); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // a client that has gone needs no answer
	return nil
}

func idOf(r *http.Request) (int64, error) {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return 0, access.NewProblem(http.StatusNotFound, "there is no such page")
	}
	return id, nil
}

// withParameter sets or, if the value is empty, removes a parameter of one of
// this site's addresses. Any other address gives the front page.
func withParameter(address, name, value string) string {
	parsed, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(address, "/") || parsed.Host != "" || strings.Contains(parsed.Path, "//") || strings.Contains(parsed.Path, `\`) {
		parsed = &url.URL{Path: "/"}
	}
	query := parsed.Query()
	if query.Set(name, value); value == "" {
		query.Del(name)
	}
	parsed.RawQuery = query.Encode()
	return parsed.String()
}

func redirect(w http.ResponseWriter, r *http.Request, address string) error {
	http.Redirect(w, r, address, http.StatusSeeOther)
	return nil
}
