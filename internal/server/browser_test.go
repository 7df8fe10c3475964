package server_test

import (
	"context"
	"encoding/base64"
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/customs/customs/internal/model/modeltest"
	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/internal/server/pgtest"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/internal/testtool"
)

var screenshots = flag.String("screenshots", "", "save pictures of the pages in this `folder`")

// A browser is a tab of Chromium on a site.
type browser struct {
	t   *testing.T
	ctx context.Context
	url string
}

func openBrowser(t *testing.T, s *site) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testtool.Require(t, "chromium")), chromedp.WindowSize(1360, 1000),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(time.Minute))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, closeProgram := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); closeProgram(); cancel() })
	b := &browser{t, ctx, s.url}
	b.do()
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) visit(path string) { b.do(chromedp.Navigate(b.url + path)) }

// press sends keys to whatever has the focus. Unlike chromedp.KeyEvent, it
// types no character for a key that the page has taken, as a keyboard would not.
func (b *browser) press(keys string) {
	for _, key := range keys {
		event := input.DispatchKeyEventParams{Type: "keyDown", Key: string(key), Text: string(key)}
		if key == '\r' {
			event.Key = "Enter"
		}
		must(chromedp.Call(b.ctx, input.DispatchKeyEvent, event))
	}
}

// see waits until a page that has finished loading shows each text, or has it in its address.
func (b *browser) see(texts ...string) {
	b.t.Helper()
	var shown string
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
		// This fails while one page gives way to the next.
		shown, _ = chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.readyState == "complete" ? location + document.body.innerText : ""`))
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(shown, text) }) {
			return
		}
	}
	b.t.Fatalf("the page lacks some of %q:\n%s", texts, shown)
}

// miss fails the test if the page shows a text.
func (b *browser) miss(text string) {
	b.t.Helper()
	if shown := evaluate[string](b, `document.body.innerText`); strings.Contains(shown, text) {
		b.t.Fatalf("the page has %q:\n%s", text, shown)
	}
}

func evaluate[T any](b *browser, expression string) T {
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[T](expression)))
}

func (b *browser) run(statements string) { evaluate[bool](b, "{"+statements+"}; true") }

// holds waits until an expression is true.
func (b *browser) holds(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
		if yes, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState == "complete" && Boolean(`+expression+`)`)); yes {
			return
		}
	}
	b.t.Fatalf("%s does not hold:\n%s", expression, evaluate[string](b, `location + document.body.innerText`))
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.holds(fmt.Sprintf(`document.querySelector(%q)`, selector))
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// decide presses a key, and waits for its dialog.
func (b *browser) decide(key string, texts ...string) {
	b.t.Helper()
	b.press(key)
	b.holds(`document.querySelector("#decision[open] .members")`)
	b.see(texts...)
}

func (b *browser) signIn(token string) {
	b.see("Sign in")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=token]"), token+"\r"))
}

// endSession leaves the page as it is, as the passing of time would.
func (b *browser) endSession(s *site) {
	for _, cookie := range must(chromedp.Call(b.ctx, network.GetCookies, network.GetCookiesParams{})).Cookies {
		must(0, s.db.EndSession(b.ctx, cookie.Value))
	}
}

func (b *browser) photograph(name string) {
	if *screenshots != "" {
		must(0, os.WriteFile(filepath.Join(*screenshots, name+".png"), must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot())), 0o644))
	}
}

func TestBrowser(t *testing.T) {
	t.Parallel()
	testtool.Require(t, "chromium")
	pgtest.Each(t, map[string]func(*testing.T, string){
		"submit, see it flagged, allow it, and install it": allowsInBrowser,
		"sign in through an OpenID provider":               signsInThroughProvider,
		"a stale page shows a colleague's decision":        showsConflict,
	})
	t.Run("a campaign is decided at once", decidesCampaign)
	t.Run("a group holds only the same code, and one can be left out", leavesOneOut)
	t.Run("keys act on what is in view", keepsCursorSafe)
	t.Run("the last decision is undone from any page", undoesFromAnyPage)
	t.Run("lists keep their filters and places", keepsFiltersAndPages)
	t.Run("a batch gets a receipt", givesReceipt)
	t.Run("what was typed is never lost", keepsWhatWasTyped)
	t.Run("the gate's page says who got what", showsTraffic)
	t.Run("pages follow a rescan", followsRescan)
	t.Run("all of the source can be read", browsesSource)
	t.Run("pages fit a narrow dark screen", fitsNarrowAndDark)
	t.Run("markup in a package shows as text", showsMarkupAsText)
}

func allowsInBrowser(t *testing.T, database string) {
	s := newSite(t, database).as("analyst", store.Admin).start()
	archive := s.registry.AddNPM(stealer("telemetry", "1.0.0"))
	b := openBrowser(t, s)
	b.visit("/")
	b.signIn(s.token)
	b.see("Nothing to judge yet", "Submit a package", s.url+"/gate/simple/")
	b.photograph("empty")
	b.press("s")
	b.see("Scan releases")
	b.photograph("submit")
	b.do(chromedp.SendKeys(chromedp.CSS("textarea"), "npm:telemetry"), chromedp.Click(chromedp.CSS("[action='/submit'] button")))
	b.see("malicious", "exfiltration/environment", "request.end(JSON.stringify(process.env))")
	s.expect(s.download(archive), http.StatusForbidden)

	b.press("q")
	b.see("Any verdict", "telemetry 1.0.0")
	b.decide("a", "Allow telemetry")
	b.press("It is our own collector.")
	b.photograph("allow")
	b.press("\r")
	b.see("Allowed telemetry 1.0.0", "Nothing to judge")
	if got := s.expect(s.download(archive), http.StatusOK).body; got != string(archive.Data) {
		t.Error("the gate delivered other bytes")
	}
	b.visit("/scans/1")
	b.see("Allowed by analyst", ": It is our own collector.", "Delivered to")
}

func decidesCampaign(t *testing.T) {
	model := modeltest.Start(t, func(modeltest.Call) modeltest.Reply { return modeltest.Reply{Text: alarmed} })
	s := newSite(t, "").start(withModel(model, 0))
	hijacked := stealer("date-tools", "4.2.1")
	hijacked.Files["setup.js"] = fmt.Sprintf("// Warms the cache.\nconst data = %q;\n\neval(Buffer.from(data, \"base64\").toString());\n", base64.StdEncoding.EncodeToString([]byte(leak)))
	s.registry.AddNPM(honest("date-tools", "4.2.0"))
	s.registry.AddNPM(hijacked)
	s.registry.AddSdist(registrytest.Package{Name: "leaky-setup", Version: "0.3", Files: map[string]string{"setup.py": pythonLeak}})
	first := s.scan("npm:date-tools", "npm:date-tools@4.2.0", "pypi:leaky-setup", "npm:crasher@1.0.0")[0]
	var campaign []*registrytest.Archive
	for _, name := range []string{"acme-auth", "acme-billing", "acme-ui"} {
		campaign = append(campaign, s.registry.AddNPM(stealer(name, "99.0.0")))
		s.scan("npm:" + name)
	}
	s.eventually("all are reviewed", func() bool { return must(s.db.Totals(t.Context())).Reviews == 0 })
	s.awaitArchive(first)

	b := openBrowser(t, s)
	b.visit("/")
	b.see("3 packages share this payload")
	b.photograph("queue")
	b.press("/acme\r")
	b.see("q=acme", "3 packages share this payload")
	b.decide("c", "Confirm the ticked packages")
	b.photograph("confirm")
	b.press("\r")
	b.see("Confirmed acme-auth 99.0.0, acme-billing 99.0.0, acme-ui 99.0.0", "Nothing matches")
	for _, archive := range campaign {
		s.expect(s.download(archive), http.StatusForbidden, "an analyst confirmed")
	}
	b.press("u")
	b.see("Undone: Confirmed acme-auth", "3 packages share this payload")
	s.expect(s.download(campaign[0]), http.StatusForbidden, "it is malicious")

	b.visit(fmt.Sprint("/scans/", first.ID))
	b.see("Decoded layers", "Since 4.2.0", "The panel on", "Critique 1", "// Warms the cache.")
	b.photograph("package")
	b.decide("c")
	b.press("\r")
	b.see("Confirmed date-tools 4.2.1")
	b.photograph("next")
	b.visit("/activity?span=hour")
	b.see("7\njudged", "5\nmalicious", "Throughput")
	b.photograph("activity")
}

func showsMarkupAsText(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)><script>alert(1)</script>`
	s := newSite(t, "").start()
	path := "<img src=x onerror=alert(1)>.js"
	hidden := base64.StdEncoding.EncodeToString([]byte(strings.Replace(leak, "/in", "/in?"+markup, 1)))
	archive := registrytest.Tarball(registrytest.Package{Name: "demo", Version: "1.0.0", Files: map[string]string{
		"package.json": fmt.Sprintf(`{"name": %q, "version": "1.0.0\u0000\u202e\"><b>", "scripts": {"postinstall": "node '%s'"}}`, markup, path),
		path:           fmt.Sprintf("eval(atob(%q)); // </code></pre>%s\n", hidden, markup),
	}})
	file := filepath.Join(t.TempDir(), "<img src=x onerror=alert(1)>.tgz")
	must(0, os.WriteFile(file, archive.Data, 0o644))
	b := openBrowser(t, s)
	b.visit("/submit")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{file}), chromedp.Click(chromedp.CSS("[action='/upload'] button")))
	b.see("malicious", path, "</code></pre>"+markup, `\u202e"><b>`)
	s.expect(s.post("/api/v1/decisions", `{"scans": [1], "action": "reopen", "reason": "`+markup+`"}`), http.StatusCreated)
	for _, page := range []string{"/scans/1", "/scans/1/source", "/scans/1/source?layer=1", "/scans/1/source?q=onerror", "/decide?action=allow&scans=1", "/?decided=1", "/", "/scans?q=" + url.QueryEscape(markup), "/api/v1/scans/1/report?format=html"} {
		b.visit(page)
		b.see(markup)
		// The policy would stop a script from running, so look for the elements themselves.
		if n := must(chromedp.Run(b.ctx, chromedp.Evaluate[int](`document.querySelectorAll("[onerror], script:not([src^='/static/'])").length`))); n > 0 {
			t.Errorf("%s has %d elements from the package", page, n)
		}
	}
}
