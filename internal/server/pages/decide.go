package pages

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/server/access"
	"github.com/customs/customs/internal/server/store"
)

// A choice is scans as a form names them: each as ID:VERSION, or by its ID alone.
type choice struct {
	ids  []int64
	seen map[int64]int
}

func choiceOf(fields []string) (choice, error) {
	c := choice{seen: map[int64]int{}}
	for word := range strings.FieldsSeq(strings.Join(fields, " ")) {
		number, version, _ := strings.Cut(word, ":")
		id, err := strconv.ParseInt(number, 10, 64)
		seen, badVersion := strconv.Atoi(cmp.Or(version, "0"))
		if err != nil || badVersion != nil {
			return c, access.NewProblem(http.StatusBadRequest, "%.50q is not the number of a scan", word)
		}
		c.ids, c.seen[id] = append(c.ids, id), seen
	}
	return c, nil
}

// asSeen names a scan for a choice.
func asSeen(scan store.Scan) string { return fmt.Sprintf("%d:%d", scan.ID, scan.Version) }

// A proposal is a decision as it is put to an analyst, in a dialog or on a page.
type proposal struct {
	Action                  store.Action
	Reason, Then, Complaint string
	Members                 []member
	// Recipients have had one of the members from the gate.
	Recipients []string
	// Overflows says that the group has more members than one decision can cover.
	Overflows bool
}

type member struct {
	store.Scan
	Chosen bool
	// Changed says that it is no longer as the analyst saw it.
	Changed  bool
	Decision store.Decision
}

// HasConflict reports whether a member has changed.
func (p proposal) HasConflict() bool {
	return slices.ContainsFunc(p.Members, func(m member) bool { return m.Changed })
}

func (s *Site) decisionForm(w http.ResponseWriter, r *http.Request) error {
	return s.propose(w, r, r.URL.Query(), http.StatusOK, "")
}

// propose offers a form's scans and those of its group. Those that were offered before and not chosen stay unticked.
func (s *Site) propose(w http.ResponseWriter, r *http.Request, form url.Values, status int, complaint string) error {
	ctx := r.Context()
	p := proposal{Action: store.Action(form.Get("action")), Reason: form.Get("reason"), Then: ownAddress(form.Get("then")), Complaint: complaint}
	chosen, err := choiceOf(form["scans"])
	offered, badOffer := choiceOf(slices.Concat(form["offered"], form["scans"]))
	if err = cmp.Or(err, badOffer); err != nil {
		return err
	}
	scans, err := s.store.Scans(ctx, offered.ids)
	if err != nil {
		return err
	} else if len(scans) == 0 || wordings[p.Action].Verb == "" {
		return access.NewProblem(http.StatusUnprocessableEntity, "there is nothing here to decide: choose a package in the queue")
	}
	if group := filterOf(form.Get("group")); group.Payload != "" {
		others, _, err := s.store.List(ctx, group, store.Page{Limit: store.MaxDecided + 1})
		if err != nil {
			return err
		}
		for _, other := range others {
			if !slices.Contains(offered.ids, other.ID) {
				scans, chosen.ids = append(scans, other), append(chosen.ids, other.ID)
			}
		}
	}
	scans, p.Overflows = scans[:min(len(scans), store.MaxDecided)], len(scans) > store.MaxDecided
	decisions, err := s.store.DecisionsOn(ctx, scans)
	if err != nil {
		return err
	}
	for _, scan := range scans {
		changed := offered.seen[scan.ID] != 0 && offered.seen[scan.ID] != scan.Version
		p.Members = append(p.Members, member{scan, !changed && slices.Contains(chosen.ids, scan.ID), changed, decisions[scan.DecisionID]})
	}
	if p.Action == store.Confirm {
		if p.Recipients, err = s.store.Recipients(ctx, scans); err != nil {
			return err
		}
	}
	if p.HasConflict() && status == http.StatusConflict {
		p.Complaint = ""
	}
	return s.show(w, r, status, view{Name: "decide", Title: wordings[p.Action].Verb, Data: p, Here: p.Then})
}

func (s *Site) decide(w http.ResponseWriter, r *http.Request) error {
	form := r.PostForm
	chosen, err := choiceOf(form["scans"])
	if err != nil {
		return err
	} else if len(chosen.ids) == 0 {
		return s.propose(w, r, form, http.StatusUnprocessableEntity, "tick at least one package")
	}
	wanted := store.Decision{Action: store.Action(form.Get("action")), Reason: form.Get("reason"), By: access.VisitOf(r.Context()).Name}
	decision, err := s.store.Decide(r.Context(), wanted, chosen.ids, chosen.seen)
	if errors.Is(err, store.ErrConflict) || errors.Is(err, store.ErrInvalid) {
		problem := access.ProblemOf(err, s.options.Log)
		return s.propose(w, r, form, problem.Status, problem.Detail)
	} else if err != nil {
		return err
	}
	return backTo(w, r, decision)
}

// backTo returns to the page that a form names, which then tells of the decision.
func backTo(w http.ResponseWriter, r *http.Request, decision store.Decision) error {
	return redirect(w, r, withParameter(r.PostForm.Get("then"), "decided", strconv.FormatInt(decision.ID, 10)))
}

func (s *Site) undo(w http.ResponseWriter, r *http.Request) error {
	id, err := idOf(r)
	if err != nil {
		return err
	}
	return s.takeBack(w, r, id)
}

// undoLast asks the store which that is, as the page may be older than a decision in another tab.
func (s *Site) undoLast(w http.ResponseWriter, r *http.Request) error {
	last, err := s.store.LastDecision(r.Context(), access.VisitOf(r.Context()).Name)
	if err != nil {
		return err
	}
	return s.takeBack(w, r, last.ID)
}

func (s *Site) takeBack(w http.ResponseWriter, r *http.Request, id int64) error {
	decision, err := s.store.Undo(r.Context(), id, access.VisitOf(r.Context()).Name)
	if err != nil {
		return err
	}
	return backTo(w, r, decision)
}

// A wording is how the pages speak of an action.
type wording struct{ Verb, Done, Effect string }

var wordings = map[store.Action]wording{
	store.Confirm: {"Confirm", "Confirmed", "As malware. The gate will block every file of the release."},
	store.Allow:   {"Allow", "Allowed", "The gate will deliver these exact files from now on."},
	store.Reopen:  {"Reopen", "Reopened", "Earlier decisions are set aside, and the verdict alone counts again."},
	store.Dismiss: {"Dismiss", "Dismissed", "Nothing could be fetched under this name. It leaves the queue, and nothing is allowed."},
}
