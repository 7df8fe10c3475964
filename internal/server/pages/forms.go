package pages

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/server/access"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/internal/textfile"
)

func readForm(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	if err := r.ParseForm(); err != nil {
		return access.NewProblem(http.StatusBadRequest, "cannot read the form: %v", err)
	}
	return nil
}

// backTo returns to the page that a form names, which then tells of the decision.
func backTo(w http.ResponseWriter, r *http.Request, decision store.Decision) error {
	return redirect(w, r, withParameter(r.PostForm.Get("then"), "decided", strconv.FormatInt(decision.ID, 10)))
}

func (s *site) decide(w http.ResponseWriter, r *http.Request) error {
	if err := readForm(w, r); err != nil {
		return err
	}
	var scans []int64
	for word := range strings.FieldsSeq(strings.Join(r.PostForm["scans"], " ")) {
		id, err := strconv.ParseInt(word, 10, 64)
		if err != nil {
			return access.NewProblem(http.StatusBadRequest, "%.50q is not the number of a scan", word)
		}
		scans = append(scans, id)
	}
	wanted := store.Decision{Action: store.Action(r.PostForm.Get("action")), Reason: r.PostForm.Get("reason"), By: access.VisitOf(r.Context()).Name}
	decision, err := s.store.Decide(r.Context(), wanted, scans)
	if err != nil {
		return err
	}
	return backTo(w, r, decision)
}

func (s *site) undo(w http.ResponseWriter, r *http.Request) error {
	id, err := idOf(r)
	if err = errors.Join(err, readForm(w, r)); err != nil {
		return err
	}
	decision, err := s.store.Undo(r.Context(), id, access.VisitOf(r.Context()).Name)
	if err != nil {
		return err
	}
	return backTo(w, r, decision)
}

func (s *site) rescan(w http.ResponseWriter, r *http.Request) error {
	id, err := idOf(r)
	if err != nil {
		return err
	}
	scan, err := s.store.Rescan(r.Context(), id)
	return s.submitted(w, r, []store.Scan{scan}, err)
}

type submitForm struct {
	// Targets is what was typed, kept with the Complaint about it.
	Targets, Complaint string
	MaxUploadBytes     int64
}

func (s *site) submitView(targets, complaint string) view {
	return view{Name: "submit", Title: "Submit", Section: "submit", Data: submitForm{targets, complaint, s.desk.MaxUploadBytes}}
}

func (s *site) submitForm(w http.ResponseWriter, r *http.Request) error {
	return s.show(w, r, http.StatusOK, s.submitView("", ""))
}

func (s *site) submit(w http.ResponseWriter, r *http.Request) error {
	if err := readForm(w, r); err != nil {
		return err
	}
	scans, err := s.desk.Submit(r.Context(), textfile.Entries(r.PostForm.Get("targets")))
	return s.submitted(w, r, scans, err)
}

func (s *site) upload(w http.ResponseWriter, r *http.Request) error {
	scans, err := s.desk.Upload(r, "")
	return s.submitted(w, r, scans, err)
}

func (s *site) submitted(w http.ResponseWriter, r *http.Request, scans []store.Scan, err error) error {
	switch {
	case err != nil:
		problem := access.ProblemOf(err, s.log)
		return s.show(w, r, problem.Status, s.submitView(r.PostForm.Get("targets"), problem.Detail))
	case len(scans) == 1:
		return redirect(w, r, fmt.Sprint("/scans/", scans[0].ID))
	}
	return redirect(w, r, "/scans")
}

type loginForm struct{ Then, Complaint string }

func loginView(then, complaint string) view {
	return view{Name: "login", Title: "Sign in", Data: loginForm{then, complaint}}
}

func (s *site) loginForm(w http.ResponseWriter, r *http.Request) error {
	return s.show(w, r, http.StatusOK, loginView("/", ""))
}

func (s *site) login(w http.ResponseWriter, r *http.Request) error {
	if err := readForm(w, r); err != nil {
		return err
	}
	secret, err := s.store.StartSession(r.Context(), strings.TrimSpace(r.PostForm.Get("token")))
	if errors.Is(err, store.ErrNotFound) {
		return s.show(w, r, http.StatusUnauthorized, loginView(r.PostForm.Get("then"), "That token is not known, or was revoked."))
	} else if err != nil {
		return err
	}
	s.setSession(w, secret, int(store.SessionLifetime.Seconds()))
	return redirect(w, r, withParameter(r.PostForm.Get("then"), "decided", ""))
}

func (s *site) logout(w http.ResponseWriter, r *http.Request) error {
	if cookie, err := r.Cookie(access.SessionCookie); err == nil {
		if err := s.store.EndSession(r.Context(), cookie.Value); err != nil {
			return err
		}
	}
	s.setSession(w, "", -1)
	return redirect(w, r, "/login")
}

// setSession's cookie is lax, so that a link in a chat opens without a new sign-in.
func (s *site) setSession(w http.ResponseWriter, secret string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: access.SessionCookie, Value: secret, Path: "/", MaxAge: seconds, HttpOnly: true, Secure: s.secure, SameSite: http.SameSiteLaxMode,
	})
}
