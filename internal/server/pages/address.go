package pages

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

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

// ownAddress returns an address of this site that tells of no decision.
func ownAddress(address string) string { return withParameter(address, "decided", "") }

func here(r *http.Request) string { return ownAddress(r.URL.RequestURI()) }

// origin trusts the request's host, as a Guard has checked it.
func (s *Site) origin(r *http.Request) string { return cmp.Or(s.options.PublicURL, "http://"+r.Host) }

func redirect(w http.ResponseWriter, r *http.Request, address string) error {
	http.Redirect(w, r, address, http.StatusSeeOther)
	return nil
}

// encode leaves out the parameters that are empty or 0.
func encode(parameters map[string]string) string {
	query := url.Values{}
	for name, value := range parameters {
		if value != "" && (value != "0" || name == "q" || name == "file") {
			query.Set(name, value)
		}
	}
	return query.Encode()
}

// filterOf reads a query string, and passes over what is wrong in it.
func filterOf(query string) store.Filter {
	q, _ := url.ParseQuery(query)
	since, _ := time.Parse(time.RFC3339, q.Get("since"))
	decision, _ := strconv.ParseInt(q.Get("decision"), 10, 64)
	return store.Filter{
		Status: store.Status(q.Get("status")), State: store.State(q.Get("state")), Review: store.State(q.Get("review")),
		Verdict: report.Verdict(q.Get("verdict")), Ecosystem: report.Ecosystem(q.Get("ecosystem")), Source: store.Source(q.Get("source")),
		Payload: q.Get("payload"), Decision: decision, Since: since, Text: q.Get("q"),
	}
}

// queryOf is the reverse of filterOf.
func queryOf(f store.Filter) string {
	since := ""
	if !f.Since.IsZero() {
		since = f.Since.UTC().Format(time.RFC3339)
	}
	return encode(map[string]string{
		"status": string(f.Status), "state": string(f.State), "review": string(f.Review), "verdict": string(f.Verdict), "ecosystem": string(f.Ecosystem),
		"source": string(f.Source), "payload": f.Payload, "decision": strconv.FormatInt(f.Decision, 10), "since": since, "q": f.Text,
	})
}

// listAddress returns the page that lists the scans that a filter picks.
func listAddress(f store.Filter) string { return "/scans?" + queryOf(f) }

const pageSize = 50

// A pager is the place in a list of numbered pages.
type pager struct {
	Number, Last int
	// Previous and Next are the addresses of those pages, if there are any.
	Previous, Next string
}

func pageNumber(r *http.Request) int {
	number, _ := strconv.Atoi(r.URL.Query().Get("page"))
	return min(max(number, 1), 1_000_000)
}

// newPager moves a page that lies beyond the end, as one that was emptied does, to the last.
func newPager(address string, number, items, perPage int) pager {
	p := pager{Last: max((items+perPage-1)/perPage, 1)}
	if p.Number = min(number, p.Last); p.Number > 1 {
		p.Previous = withParameter(address, "page", strconv.Itoa(p.Number-1))
	}
	if p.Number < p.Last {
		p.Next = withParameter(address, "page", strconv.Itoa(p.Number+1))
	}
	return p
}
