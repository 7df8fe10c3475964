package pages

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/customs/customs/internal/server/access"
	"github.com/customs/customs/internal/server/intake"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/internal/textfile"
)

type submitForm struct {
	// Targets is what was typed, kept with the Complaint or the BadLines about it.
	Targets, Complaint string
	BadLines           []badLine
	// Rest is the targets that were not refused.
	Rest           string
	MaxUploadBytes int64
	Batches        []store.Batch
}

type badLine struct {
	intake.BadLine
	// Number counts the lines that were typed, blank ones too.
	Number int
}

func (s *Site) showSubmit(w http.ResponseWriter, r *http.Request, status int, form submitForm) (err error) {
	const listed = 10
	form.MaxUploadBytes = s.options.Desk.MaxUploadBytes
	if form.Batches, err = s.store.Batches(r.Context(), listed); err != nil {
		return err
	}
	return s.show(w, r, status, view{Name: "submit", Title: "Submit", Section: "submit", Data: form, Here: "/submit"})
}

func (s *Site) submitForm(w http.ResponseWriter, r *http.Request) error {
	return s.showSubmit(w, r, http.StatusOK, submitForm{})
}

func (s *Site) submit(w http.ResponseWriter, r *http.Request) error {
	form := submitForm{Targets: r.PostForm.Get("targets")}
	var targets []string
	var numbers []int
	for i, line := range strings.Split(form.Targets, "\n") {
		for _, target := range textfile.Entries(line) {
			targets, numbers = append(targets, target), append(numbers, i+1)
		}
	}
	batch, err := s.options.Desk.Submit(r.Context(), targets)
	bad, _ := errors.AsType[intake.BadLines](err)
	for _, line := range bad {
		form.BadLines, targets[line.Index] = append(form.BadLines, badLine{line, numbers[line.Index]}), ""
	}
	form.Rest = strings.Join(slices.DeleteFunc(targets, func(target string) bool { return target == "" }), "\n")
	return s.submitted(w, r, form, batch, err)
}

func (s *Site) upload(w http.ResponseWriter, r *http.Request) error {
	batch, err := s.options.Desk.Upload(r, "")
	return s.submitted(w, r, submitForm{}, batch, err)
}

func (s *Site) submitted(w http.ResponseWriter, r *http.Request, form submitForm, batch store.Batch, err error) error {
	switch {
	case err != nil:
		problem := access.ProblemOf(err, s.options.Log)
		form.Complaint = problem.Detail
		return s.showSubmit(w, r, problem.Status, form)
	case batch.Size == 1:
		return redirect(w, r, fmt.Sprint("/scans/", batch.Lines[0].Scan.ID))
	}
	return redirect(w, r, fmt.Sprint("/batches/", batch.ID))
}

func (s *Site) receipt(w http.ResponseWriter, r *http.Request) error {
	id, err := idOf(r)
	if err != nil {
		return err
	}
	batch, err := s.store.Batch(r.Context(), id)
	if err != nil {
		return err
	}
	return s.show(w, r, http.StatusOK, view{
		Name: "receipt", Title: fmt.Sprint("Batch ", id), Section: "submit", Data: batch, Live: slices.ContainsFunc(batch.Scans(), isUnderWay),
	})
}

func (s *Site) rescan(w http.ResponseWriter, r *http.Request) error {
	id, err := idOf(r)
	if err == nil {
		_, err = s.store.Rescan(r.Context(), id)
	}
	if err != nil {
		return err
	}
	return redirect(w, r, withParameter(fmt.Sprint("/scans/", id), "from", r.PostForm.Get("from")))
}
