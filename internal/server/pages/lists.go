package pages

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/server/store"
)

type listing struct {
	Filter store.Filter
	Groups []store.Group
	// Count is of the scans on all pages, and Rows of their groups.
	Count     store.Count
	Rows      int
	Decisions map[int64]store.Decision
	Pager     pager
	// From is the query that a package's page keeps, to go on through the same list.
	From string
	// Delivered and Blocked count the gate's records for a token whose name is searched for.
	Delivered, Blocked int
	// IsNew says that the server has no scan at all.
	IsNew bool
}

// Filtered reports whether the visitor has narrowed the list.
func (l listing) Filtered() bool { return l.Filter != store.Filter{Status: l.Filter.Status} }

// Unlisted returns the filters that the form has no field for.
func (l listing) Unlisted() url.Values {
	f := l.Filter
	f.Text, f.Verdict, f.Ecosystem, f.Source = "", "", "", ""
	values, _ := url.ParseQuery(queryOf(f))
	return values
}

var queueTitles = map[store.Status]string{store.Waiting: "Queue", store.Confirmed: "Confirmed", store.Allowed: "Allowed", store.Dismissed: "Dismissed"}

// queue lists the scans of one status by score, those that share a payload together.
func (s *Site) queue(w http.ResponseWriter, r *http.Request) error {
	ctx, l := r.Context(), listing{Filter: filterOf(r.URL.RawQuery)}
	if queueTitles[l.Filter.Status] == "" {
		l.Filter.Status = store.Waiting
	}
	number := pageNumber(r)
	page, err := s.store.Groups(ctx, l.Filter, (number-1)*pageSize, pageSize)
	if err != nil {
		return err
	}
	if l.Pager = newPager(here(r), number, page.Rows, pageSize); l.Pager.Number != number {
		return redirect(w, r, withParameter(r.URL.RequestURI(), "page", strconv.Itoa(l.Pager.Number)))
	}
	l.Groups, l.Rows, l.Count = page.Groups, page.Rows, store.Count{N: page.Scans}
	if l.Filtered() && l.Filter.Status == store.Waiting {
		l.From = queryOf(l.Filter)
	}
	return s.showList(w, r, view{Title: queueTitles[l.Filter.Status], Section: string(l.Filter.Status)}, l)
}

// scans lists every scan, newest first.
func (s *Site) scans(w http.ResponseWriter, r *http.Request) error {
	ctx, q, l := r.Context(), r.URL.Query(), listing{Filter: filterOf(r.URL.RawQuery)}
	page := store.Page{After: cmp.Or(q.Get("before"), q.Get("after")), Backward: q.Get("before") != "", Limit: pageSize}
	scans, further, err := s.store.List(ctx, l.Filter, page)
	if err != nil {
		return err
	}
	first := listAddress(l.Filter)
	if page.After != "" && (len(scans) == 0 || page.Backward && further == "") {
		return redirect(w, r, withParameter(first, "decided", q.Get("decided")))
	}
	for _, scan := range scans {
		l.Groups = append(l.Groups, store.Group{Scans: []store.Scan{scan}, Size: 1})
	}
	if page.After != "" {
		l.Pager.Previous = withParameter(first, "before", scans[0].Cursor())
	}
	if further != "" {
		l.Pager.Next = withParameter(first, "after", scans[len(scans)-1].Cursor())
	}
	if l.Count.N = len(scans); l.Pager != (pager{}) {
		l.Count, err = s.store.Count(ctx, l.Filter)
	}
	if err = cmp.Or(err, s.countTraffic(ctx, &l)); err != nil {
		return err
	}
	return s.showList(w, r, view{Title: "All scans", Section: "all"}, l)
}

func (s *Site) countTraffic(ctx context.Context, l *listing) (err error) {
	if name := strings.TrimSpace(l.Filter.Text); name != "" {
		if l.Delivered, err = s.store.CountPassages(ctx, store.Traffic{Recipient: name}); err == nil {
			l.Blocked, err = s.store.CountPassages(ctx, store.Traffic{Recipient: name, Blocked: true})
		}
	}
	return err
}

func (s *Site) showList(w http.ResponseWriter, r *http.Request, v view, l listing) (err error) {
	var scans []store.Scan
	for _, g := range l.Groups {
		scans = append(scans, g.Scans...)
	}
	if l.Decisions, err = s.store.DecisionsOn(r.Context(), scans); err != nil {
		return err
	}
	if len(scans) == 0 {
		some, _, err := s.store.List(r.Context(), store.Filter{}, store.Page{Limit: 1})
		if l.IsNew = len(some) == 0; err != nil {
			return err
		}
	}
	v.Name, v.Data, v.Live = "list", l, len(scans) == 0 || slices.ContainsFunc(scans, isUnderWay)
	return s.show(w, r, http.StatusOK, v)
}

func isUnderWay(scan store.Scan) bool {
	return scan.State == store.Queued || scan.Review == store.Queued
}

// next leads to the open scan that follows one in the queue, as that was filtered, or else to the queue.
func (s *Site) next(w http.ResponseWriter, r *http.Request) error {
	q, page := r.URL.Query(), store.Page{ByScore: true, Limit: 1}
	id, _ := strconv.ParseInt(q.Get("after"), 10, 64)
	if scan, err := s.store.Scan(r.Context(), id); err == nil {
		page.After = scan.Cursor()
	}
	filter := filterOf(q.Get("from"))
	filter.Status = store.Waiting
	scans, _, err := s.store.List(r.Context(), filter, page)
	if err != nil {
		return err
	}
	address := "/?" + queryOf(filter)
	if len(scans) > 0 {
		address = withParameter(fmt.Sprint("/scans/", scans[0].ID), "from", q.Get("from"))
	}
	return redirect(w, r, withParameter(address, "decided", q.Get("decided")))
}
