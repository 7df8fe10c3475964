package pages

import (
	"bytes"
	"cmp"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"strconv"

	"github.com/customs/customs/internal/server/access"
	"github.com/customs/customs/internal/server/store"
)

// A view is a page and what surrounds it.
type view struct {
	// Name is the template's, and Section that of the entry to mark in the menu.
	Name, Title, Section string
	// Data is whatever the template takes.
	Data any
	// Live has the page load itself again once it has changed.
	Live bool
	// Here is the address to come back to: by default, the page's own.
	Here string

	Visit  access.Visit
	Totals store.Totals
	// Origin is the server's address, as installers need it.
	Origin string
	// Decided is a decision that was just made or undone.
	Decided *news
	// CanUndo says that the visitor has made a decision lately.
	CanUndo bool
	Content template.HTML
}

// news is a decision with the first few of its scans.
type news struct {
	store.Decision
	Scans      []store.Scan
	More       int
	Recipients []string
}

// May reports whether the visitor can act in a role.
func (v view) May(role store.Role) bool { return v.Visit.Role.Covers(role) }

func (s *Site) show(w http.ResponseWriter, r *http.Request, status int, v view) error {
	v.Visit, v.Here, v.Origin = access.VisitOf(r.Context()), cmp.Or(v.Here, here(r)), s.origin(r)
	if v.May(store.Read) {
		if err := s.surround(r, &v); err != nil {
			return err
		}
	}
	return s.write(w, status, v)
}

// surround fills in the menu and the toast.
func (s *Site) surround(r *http.Request, v *view) (err error) {
	const named = 3
	ctx := r.Context()
	if v.Totals, err = s.store.Totals(ctx); err != nil {
		return err
	}
	_, err = s.store.LastDecision(ctx, v.Visit.Name)
	if v.CanUndo = err == nil && v.May(store.Admin); err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	id, _ := strconv.ParseInt(r.URL.Query().Get("decided"), 10, 64)
	if id == 0 {
		return nil
	}
	decision, err := s.store.Decision(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	scans, err := s.store.Covered(ctx, id)
	v.Decided = &news{Decision: decision, Scans: scans[:min(len(scans), named)], More: max(len(scans)-named, 0)}
	if err == nil && decision.Action == store.Confirm && decision.UndoneBy == "" {
		v.Decided.Recipients, err = s.store.Recipients(ctx, scans)
	}
	return err
}

func (s *Site) write(w http.ResponseWriter, status int, v view) error {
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

// A refusal is a problem and, if it will pass, the request to make again.
type refusal struct {
	Detail string
	// Retry is an address, to which Form is posted unless it is empty.
	Retry string
	Form  url.Values
}

// Refuse shows a problem as a page. It keeps what a form held, where that can be sent again.
func (s *Site) Refuse(w http.ResponseWriter, r *http.Request, problem *access.Problem) {
	_ = readForm(w, r) // then there is nothing to keep
	page, back := refusal{Detail: problem.Detail}, here(r)
	if r.Method != http.MethodGet {
		back = ownAddress(r.PostForm.Get("then"))
	}
	passes := problem.Status == http.StatusTooManyRequests || problem.Status == http.StatusServiceUnavailable
	if passes && (r.Method == http.MethodGet || len(r.PostForm) > 0 && !r.PostForm.Has("token")) {
		page.Retry, page.Form = here(r), r.PostForm
	}
	v := view{Name: "problem", Title: problem.Title, Data: page, Here: back}
	if problem.Status == http.StatusUnauthorized {
		v = s.loginView(interrupted(r))
	}
	// The menu needs the database, which may be the problem.
	if s.show(w, r, problem.Status, v) != nil && s.write(w, problem.Status, v) != nil {
		problem.Write(w)
	}
}
