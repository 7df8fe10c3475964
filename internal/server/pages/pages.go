// Package pages is the triage tool: HTML rendered on the server, with a small
// script for the keyboard. Text from a package goes through the template function
// "inert", which spells out hidden characters and defangs addresses, and then
// through html/template's own escaping.
package pages

import (
	"embed"
	"html/template"
	"io"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/internal/server/access"
	"github.com/customs/customs/internal/server/intake"
	"github.com/customs/customs/internal/server/signin"
	"github.com/customs/customs/internal/server/store"
)

//go:embed templates static
var files embed.FS

// Options are what the pages work with.
type Options struct {
	Desk *intake.Desk
	// PublicURL is where people reach the server, or empty.
	PublicURL string
	// Provider is nil if people sign in with tokens only.
	Provider *signin.Provider
	Log      *slog.Logger
}

// A Site is the pages, to be served behind an access.Guard.
type Site struct {
	http.Handler
	options   Options
	store     *store.Store
	templates *template.Template
}

// New returns the pages.
func New(options Options) *Site {
	mux := http.NewServeMux()
	s := &Site{
		Handler: mux, options: options, store: options.Desk.Store,
		templates: template.Must(template.New("").Funcs(functions(options.Desk.Registry)).ParseFS(files, "templates/*.tmpl")),
	}
	mux.Handle("GET /{$}", s.route(store.Read, s.queue))
	mux.Handle("GET /scans", s.route(store.Read, s.scans))
	mux.Handle("GET /scans/{id}", s.route(store.Read, s.scan))
	mux.Handle("GET /scans/{id}/source", s.route(store.Read, s.browse))
	mux.Handle("GET /scans/{id}/archive", s.route(store.Admin, s.download))
	mux.Handle("GET /next", s.route(store.Read, s.next))
	mux.Handle("GET /activity", s.route(store.Read, s.activity))
	mux.Handle("GET /blocks", s.route(store.Read, s.traffic))
	mux.Handle("GET /deliveries", s.route(store.Read, s.traffic))
	mux.Handle("GET /batches/{id}", s.route(store.Read, s.receipt))
	mux.Handle("GET /submit", s.route(store.Submit, s.submitForm))
	mux.Handle("POST /submit", s.route(store.Submit, s.submit))
	mux.Handle("POST /upload", s.route(store.Submit, s.upload))
	mux.Handle("POST /scans/{id}/rescan", s.route(store.Submit, s.rescan))
	mux.Handle("GET /decide", s.route(store.Admin, s.decisionForm))
	mux.Handle("POST /decisions", s.route(store.Admin, s.decide))
	mux.Handle("POST /decisions/last/undo", s.route(store.Admin, s.undoLast))
	mux.Handle("POST /decisions/{id}/undo", s.route(store.Admin, s.undo))
	mux.Handle("GET /login", s.route("", s.loginForm))
	mux.Handle("POST /login", s.route("", s.login))
	mux.Handle("POST /logout", s.route("", s.logout))
	if options.Provider != nil {
		mux.Handle("GET "+providerPath, s.route("", s.leaveForProvider))
		mux.Handle("GET "+callbackPath, s.route("", s.returnFromProvider))
	}
	mux.Handle("/", s.route("", func(http.ResponseWriter, *http.Request) error {
		return access.NewProblem(http.StatusNotFound, "there is no such page; installers find the gate below /gate/")
	}))
	return s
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
func (s *Site) route(role store.Role, handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		problem := access.VisitOf(r.Context()).Require(role)
		if role == "" || problem == nil {
			err := readForm(w, r)
			if err == nil {
				err = handle(w, r)
			}
			if err == nil {
				return
			}
			problem = access.ProblemOf(err, s.options.Log)
		}
		s.Refuse(w, r, problem)
	}
}

// readForm leaves the body of an upload unread.
func readForm(w http.ResponseWriter, r *http.Request) error {
	const maxBytes = 1 << 20
	if r.PostForm == nil && r.URL.Path != "/upload" {
		r.Body = http.MaxBytesReader(w, r.Body, maxBytes)
		if err := r.ParseForm(); err != nil {
			return access.NewProblem(http.StatusBadRequest, "cannot read the form: %v", err)
		}
	}
	return nil
}

func idOf(r *http.Request) (int64, error) {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return 0, access.NewProblem(http.StatusNotFound, "there is no such page")
	}
	return id, nil
}

// scanOf returns the scan that a path names.
func (s *Site) scanOf(r *http.Request) (store.Scan, error) {
	id, err := idOf(r)
	if err != nil {
		return store.Scan{}, err
	}
	return s.store.Scan(r.Context(), id)
}
