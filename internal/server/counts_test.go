package server_test

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/customs/customs/internal/server/pgtest"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

var (
	countedLink = regexp.MustCompile(`<a [^>]*href="([^"]*)"[^>]*>[^<]*<b class="count[^"]*">([\d,]+)`)
	ownLength   = regexp.MustCompile(`class="length">([\d,]+)`)
	groupSize   = regexp.MustCompile(`([\d,]+) packages share this payload`)
	nextPage    = regexp.MustCompile(`rel="next" href="([^"]*)"`)
)

func numberIn(text string) int { return must(strconv.Atoi(strings.ReplaceAll(text, ",", ""))) }

// lengthOf pages through a list. A row that is a group counts as its members.
func (s *site) lengthOf(address string) (length int, pages []string) {
	for {
		page := s.expect(s.get(address), http.StatusOK).body
		pages, length = append(pages, page), length+strings.Count(page, "data-row=")
		for _, size := range groupSize.FindAllStringSubmatch(page, -1) {
			length += numberIn(size[1]) - 1
		}
		next := nextPage.FindStringSubmatch(page)
		if next == nil {
			return length, pages
		}
		address = html.UnescapeString(next[1])
	}
}

// checkCounts follows every count on the pages to its list, and returns how many it compared.
func (s *site) checkCounts(more ...string) (compared int) {
	s.t.Helper()
	todo := append(more, "/scans", "/scans?q=ci", "/scans?q=collector.invalid", "/scans?ecosystem=npm", "/blocks", "/submit",
		"/activity?span=hour", "/activity", "/activity?span=week", "/activity?span=month")
	lengths, claims := map[string]int{}, map[string][]int{}
	for ; len(todo) > 0; todo = todo[1:] {
		address := todo[0]
		if _, seen := lengths[address]; seen {
			continue
		}
		length, pages := s.lengthOf(address)
		lengths[address] = length
		for _, page := range pages {
			if own := ownLength.FindStringSubmatch(page); own != nil {
				claims[address] = append(claims[address], numberIn(own[1]))
			}
			for _, link := range countedLink.FindAllStringSubmatch(page, -1) {
				list := html.UnescapeString(link[1])
				todo, claims[list] = append(todo, list), append(claims[list], numberIn(link[2]))
			}
		}
	}
	for address, counts := range claims {
		for _, count := range counts {
			if compared++; count != lengths[address] {
				s.t.Fatalf("%s is counted as %d, and lists %d", address, count, lengths[address])
			}
		}
	}
	return compared
}

// seed gives a site scans with no worker. Those with the same payload form a group.
func (s *site) seed(name string, count int, verdict report.Verdict, payload string) (scans []store.Scan) {
	for i := range count {
		p := report.Package{Ecosystem: report.NPM, Name: fmt.Sprintf("%s-%03d", name, i), Version: "1.0.0"}
		scan := must(s.db.Submit(s.t.Context(), store.FromAPI, "ci", []store.Submission{{Package: p}}))[0]
		scans = append(scans, s.finish(scan, verdict, payload))
	}
	return scans
}

func (s *site) finish(scan store.Scan, verdict report.Verdict, payload string) store.Scan {
	r := &report.Report{Verdict: verdict, Complete: true, Summary: "It is made up.", Artifacts: []report.Artifact{{Name: "a.tgz", SHA256: scan.Package.Name}}}
	must(s.db.Finish(s.t.Context(), store.Result{ScanJob: store.ScanJob{Scan: scan.ID, Round: scan.Round}, Stage: store.Analysis, Report: r, Payload: payload}))
	return must(s.db.Scan(s.t.Context(), scan.ID))
}

func TestCounts(t *testing.T) {
	t.Parallel()
	pgtest.Each(t, map[string]func(*testing.T, string){"each equals the length of its list": countsTruly})
}

func countsTruly(t *testing.T, database string) {
	s, ctx := newSite(t, database).as("analyst", store.Admin).start(webOnly), t.Context()
	clean, lone := s.seed("clean", 60, report.Clean, ""), s.seed("lone", 55, report.Suspicious, "")
	campaign := s.seed("campaign", 53, report.Malicious, "one")
	for _, scan := range campaign {
		must(0, s.db.Deliver(ctx, store.Delivery{SHA256: scan.Package.Name, Recipient: "ci"}))
		must(0, s.db.RecordBlocks(ctx, store.Block{Package: scan.Package, Recipient: "ci", By: store.ByGuard}))
	}
	must(0, s.db.Deliver(ctx, store.Delivery{SHA256: clean[0].Package.Name, Recipient: "laptop"}))
	s.expect(s.post("/api/v1/scans", `{"targets": ["npm:waiting@1.0.0", "npm:clean-050@1.0.0", "npm:clean-050@1.0.0"]}`), http.StatusAccepted)
	for i, scan := range clean[10:40] { // across all the spans of Activity
		must(connect(t, database).Exec(`UPDATE scans SET judged_at = judged_at - $1 WHERE id = $2`, (time.Duration(i*i)*time.Hour + 10*time.Minute).Milliseconds(), scan.ID))
	}
	rescan := func(scan store.Scan) store.Scan { return must(s.db.Rescan(ctx, scan.ID)) }
	for _, step := range []struct {
		name   string
		change func()
	}{
		{"at first", func() {}},
		{"after rescans", func() {
			s.finish(rescan(clean[1]), report.Malicious, "one")
			s.finish(rescan(clean[20]), report.Suspicious, "")
			s.finish(rescan(lone[0]), report.Clean, "")
			rescan(lone[1])
		}},
		{"after decisions", func() {
			s.decide(store.Confirm, campaign[:10]...)
			s.decide(store.Confirm, campaign[10:15]...)
			s.decide(store.Allow, lone[2], clean[2], campaign[0])
			s.expect(s.undo(s.decide(store.Allow, campaign[20:]...)), http.StatusOK)
			s.decide(store.Reopen, campaign[1])
		}},
		{"after pruning", func() { must(0, s.db.Prune(ctx, time.Now().Add(-48*time.Hour))) }},
		{"after a restart", func() { s.stop(); s.start(webOnly) }},
	} {
		step.change()
		t.Logf("%s, %d counts agree", step.name, s.checkCounts(fmt.Sprint("/scans/", campaign[30].ID)))
	}
	s.expect(s.get("/activity"), http.StatusOK, `<b class="count">54</b>malicious`, `<b class="count">55</b>suspicious`)
}
