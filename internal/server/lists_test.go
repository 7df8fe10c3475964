package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/customs/customs/internal/server"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

func keepsFiltersAndPages(t *testing.T) {
	s := newSite(t, "").start(webOnly)
	s.seed("wanted", 1, report.Malicious, "")
	s.seed("other", 49, report.Suspicious, "")
	s.seed("wanted-too", 1, report.Malicious, "")
	b := openBrowser(t, s)
	b.visit("/?q=wanted")
	b.press("\r")
	b.see("/scans/51")
	b.press("n")
	b.see("/scans/1?")
	b.press("n")
	b.see("q=wanted", "2 packages")

	b.run(`Object.assign(document.querySelector("[name=verdict]"), {value: "suspicious"}).dispatchEvent(new Event("change", {bubbles: true}))`)
	b.see("verdict=suspicious", "Nothing matches")
	b.run(`history.back()`)
	b.see("2 packages")
	b.holds(`document.querySelector("[name=verdict]").value == "" && document.querySelector("[name=q]").value == "wanted"`)

	b.visit("/scans?ecosystem=npm")
	b.click("[rel=next]")
	b.see("ecosystem=npm", "51 packages", "wanted-000")
	b.click("[rel=prev]")
	b.see("ecosystem=npm", "wanted-too-000", "other-000")

	b.visit("/?page=2")
	b.see("Page 2 of 2")
	b.decide("c", "Confirm wanted-000")
	b.press("\r")
	b.see("Confirmed wanted-000", "50 packages", "wanted-too-000")
}

func (b *browser) submit(targets string) {
	b.visit("/submit")
	b.do(chromedp.SendKeys(chromedp.CSS("textarea"), targets))
	b.click(".pair [action='/submit'] button")
}

func givesReceipt(t *testing.T) {
	s := newSite(t, "").start()
	s.registry.AddNPM(honest("adder", "1.0.0"))
	s.registry.AddNPM(stealer("leak", "1.0.0"))
	s.scan("npm:adder")
	b := openBrowser(t, s)
	b.submit("npm:adder\rleft-pad\r\rnpm:nowhere\rnpm:leak\rnpm:typo@1.0.0")
	b.see("2 lines cannot be taken", "Line 2 left-pad", "Line 4 npm:nowhere")
	b.photograph("refusal")
	b.click("[role=alert] button")
	b.see("Batch 2", "3 lines", "scanned before", "malicious", "incomplete", "to collector[.]invalid", s.registry.NPM+"typo")
	b.photograph("receipt")
	b.press("jj")
	b.decide("d", "Dismiss typo")
	b.press("\r")
	b.see("Dismissed typo")
	b.visit("/")
	b.see("1 package", "to collector[.]invalid")
	b.miss("typo")

	// Dismissing allows nothing, and holds only until someone publishes the name.
	s.expect(s.post("/api/v1/decisions", fmt.Sprintf(`{"scans": [%d], "action": "dismiss"}`, s.list("status=open")[0].ID)), http.StatusConflict, "only a name under which nothing could be fetched")
	s.expect(s.download(s.registry.AddNPM(stealer("typo", "1.0.0"))), http.StatusForbidden)
	if open := s.list("status=open"); len(open) != 2 {
		t.Errorf("open: %+v", open)
	}
	s.expect(s.post("/api/v1/scans", `{"targets": ["a", "npm:adder", "npm:nowhere"]}`), http.StatusUnprocessableEntity, "body.targets[0]", "body.targets[2]")
	if batch := decode[store.Batch](s, s.get("/api/v1/batches/2")); len(batch.Lines) != 3 || !batch.Lines[0].Earlier || batch.Lines[1].Scan.Verdict != report.Malicious {
		t.Errorf("the receipt is %+v", batch)
	}
}

func keepsWhatWasTyped(t *testing.T) {
	s := newSite(t, "").as("analyst", store.Admin).start(webOnly)
	// The registry answers only when it is let to, so that there is time to stop.
	asked, answer := make(chan struct{}, 10), make(chan struct{})
	s.registry.Intercept(func(http.ResponseWriter, *http.Request) bool { asked <- struct{}{}; <-answer; return false })
	s.registry.AddNPM(honest("adder", "1.0.0"))
	b := openBrowser(t, s)
	b.visit("/submit")
	b.signIn(s.token)
	b.see("Scan releases")
	b.do(chromedp.SendKeys(chromedp.CSS("textarea"), "npm:adder"))
	b.endSession(s)
	b.click(".pair [action='/submit'] button")
	b.see("Your sign-in has ended", "What you typed is kept")
	b.signIn(s.token)
	b.holds(`document.querySelector("textarea")?.value == "npm:adder"`)

	// A page that is loading another answers no questions, so it stops itself, and then tries until it may.
	b.run(`const button = document.querySelector("[action='/submit'] button");
		button.click();
		setTimeout(() => { stop(); setInterval(() => button.click(), 1500) }, 500)`)
	<-asked
	<-asked
	close(answer)
	b.see("/scans/1", "waiting to be scanned")

	limited := newSite(t, "").start(webOnly, func(o *server.Options) { o.Rate = 1 })
	var refusal string
	limited.eventually("it is limited", func() bool {
		a := limited.post("/submit", "targets="+url.QueryEscape("npm:adder@1.0.0"), "Content-Type", "application/x-www-form-urlencoded", "Accept", "text/html,*/*")
		refusal = a.body
		return a.status == http.StatusTooManyRequests
	})
	if !strings.Contains(refusal, `name="targets" value="npm:adder@1.0.0"`) || !strings.Contains(refusal, "Send it again") {
		t.Errorf("the refusal is %s", refusal)
	}
	b.url = limited.url
	limited.eventually("the browser is limited", func() bool {
		b.visit("/scans")
		return evaluate[bool](b, `document.querySelector("h1").innerText == "Too Many Requests"`)
	})
	b.see("slow down", "Try again")
}

func showsTraffic(t *testing.T) {
	listener, announced := listen(t)
	s := newSite(t, "").as("analyst", store.Admin).start(listener)
	ci := s.as("build-server", store.Read)
	ci.expect(ci.download(s.registry.AddNPM(honest("sleeper", "1.0.0"))), http.StatusOK)
	leaking := s.registry.AddNPM(stealer("leak", "1.0.0"))
	for range 3 {
		ci.expect(ci.download(leaking), http.StatusForbidden)
	}
	announced()
	private := report.Package{Ecosystem: report.PyPI, Name: "elsewhere", Version: "2.0"}
	must(0, s.db.RecordBlocks(t.Context(), store.Block{Package: private, Verdict: report.Malicious, Summary: "It steals.", Recipient: "laptop", By: store.ByGuard}))
	b := openBrowser(t, s)
	b.visit("/blocks")
	b.signIn(s.token)
	b.see("Blocked 2", "Delivered 1", "Blocked by the gate: it is malicious", "collector[.]invalid", "build-server", "Blocked by guard: It steals.", "laptop")
	b.photograph("gate")
	b.press("/laptop\r")
	b.see("Blocked 1", "Delivered 0")
	b.visit("/scans?q=build-server")
	b.see("1 delivered and 1 blocked")
	b.visit("/deliveries?q=pkg:npm/sleeper@1.0.0")
	b.see("sleeper-1.0.0.tgz", "build-server")
	b.press("\r")
	b.see("Delivered to")
	b.decide("c", "The gate has already delivered it to build-server")
	b.press("\r")
	b.see("The gate has delivered it to build-server", "See who received it")
	b.click(".toast b a")
	b.see("Delivered, and now flagged 1", "sleeper")
	if event := announced(); event.Scan.Status != store.Confirmed || len(event.Deliveries) != 1 {
		t.Errorf("the webhook was told %+v", event)
	}
}

func followsRescan(t *testing.T) {
	s := newSite(t, "").start(webOnly)
	scan := s.seed("turncoat", 1, report.Clean, "")[0]
	b := openBrowser(t, s)
	b.visit("/activity")
	b.see("1\nclean", "0\nmalicious")
	s.finish(must(s.db.Rescan(t.Context(), scan.ID)), report.Malicious, "")
	b.see("0\nclean", "1\nmalicious")
	for _, page := range []string{"/scans", "/scans/1"} {
		again := must(s.db.Rescan(t.Context(), scan.ID))
		b.visit(page)
		b.see("queued", "It is being scanned again")
		s.finish(again, report.Suspicious, "")
		b.holds(`document.querySelector(".gauge, .badge").innerText.includes("suspicious")`)
	}
}

func TestThePageSaysWhatMadeTheScore(t *testing.T) {
	t.Parallel()
	s := newSite(t, "").start(webOnly)
	scan := must(s.db.Rescan(t.Context(), s.seed("leak", 1, report.Clean, "")[0].ID))
	r := &report.Report{Verdict: report.Malicious, Reasons: []report.Reason{{ID: "at-install", Text: "Runs at install", Weight: 1.25}}}
	must(s.db.Finish(t.Context(), store.Result{ScanJob: store.ScanJob{Scan: scan.ID, Round: scan.Round}, Stage: store.Analysis, Report: r}))
	s.expect(s.get("/scans/1"), http.StatusOK, "Why this score", "1.25</td><td>Runs at install")
}
