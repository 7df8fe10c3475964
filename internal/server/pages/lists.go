package pages

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

const pageSize = 50

type listing struct {
	Filter store.Filter
	Groups []store.Group
	// Previous and Next are the addresses of those pages, if there are any.
	Previous, Next string
}

// Filtered reports whether the visitor has narrowed the list.
func (l listing) Filtered() bool { return l.Filter != store.Filter{Status: l.Filter.Status} }

func filterOf(r *http.Request) store.Filter {
	q := r.URL.Query()
	return store.Filter{
		Status: store.Status(q.Get("status")), Verdict: report.Verdict(q.Get("verdict")), Ecosystem: report.Ecosystem(q.Get("ecosystem")),
		Source: store.Source(q.Get("source")), Payload: q.Get("payload"), Text: q.Get("q"),
	}
}

// queue lists the scans of one status by score, those that share a payload together.
func (s *site) queue(w http.ResponseWriter, r *http.Request) (err error) {
	l, here := listing{Filter: filterOf(r)}, withParameter(r.URL.RequestURI(), "decided", "")
	title := map[store.Status]string{store.Confirmed: "Confirmed", store.Allowed: "Allowed"}[l.Filter.Status]
	if title == "" {
		l.Filter.Status = store.Waiting
	}
	number, _ := strconv.Atoi(r.URL.Query().Get("page"))
	number = min(max(number, 1), 1_000_000)
	if l.Groups, err = s.store.Groups(r.Context(), l.Filter, (number-1)*pageSize, pageSize+1); err != nil {
		return err
	}
	if len(l.Groups) > pageSize {
		l.Groups, l.Next = l.Groups[:pageSize], withParameter(here, "page", strconv.Itoa(number+1))
	}
	if number > 1 {
		l.Previous = withParameter(here, "page", strconv.Itoa(number-1))
	}
	return s.show(w, r, http.StatusOK, view{Name: "list", Title: cmp.Or(title, "Queue"), Section: string(l.Filter.Status), Data: l, Live: len(l.Groups) == 0})
}

// scans lists every scan, newest first.
func (s *site) scans(w http.ResponseWriter, r *http.Request) error {
	l := listing{Filter: filterOf(r)}
	scans, next, err := s.store.List(r.Context(), l.Filter, store.Page{After: r.URL.Query().Get("after"), Limit: pageSize})
	if err != nil {
		return err
	}
	for _, scan := range scans {
		l.Groups = append(l.Groups, store.Group{Scans: []store.Scan{scan}, Size: 1})
	}
	if next != "" {
		l.Next = withParameter(withParameter(r.URL.RequestURI(), "decided", ""), "after", next)
	}
	live := slices.ContainsFunc(scans, func(scan store.Scan) bool { return scan.Verdict == "" })
	return s.show(w, r, http.StatusOK, view{Name: "list", Title: "All scans", Section: "all", Data: l, Live: live})
}

// next leads to the open scan that follows one in the queue, or else to the queue.
func (s *site) next(w http.ResponseWriter, r *http.Request) error {
	page := store.Page{ByScore: true, Limit: 1}
	id, _ := strconv.ParseInt(r.URL.Query().Get("after"), 10, 64)
	if scan, err := s.store.Scan(r.Context(), id); err == nil {
		page.After = scan.Cursor()
	}
	scans, _, err := s.store.List(r.Context(), store.Filter{Status: store.Waiting}, page)
	if err != nil {
		return err
	}
	address := "/"
	if len(scans) > 0 {
		address = fmt.Sprint("/scans/", scans[0].ID)
	}
	return redirect(w, r, withParameter(address, "decided", r.URL.Query().Get("decided")))
}
