package server_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/internal/server"
	"github.com/customs/customs/internal/server/pgtest"
	"github.com/customs/customs/internal/server/store"
)

var asForm = []string{"Content-Type", "application/x-www-form-urlencoded"}

func TestAccess(t *testing.T) {
	t.Parallel()
	pgtest.Each(t, map[string]func(*testing.T, string){
		"a bad request gets a clear refusal and changes nothing": refusesBadRequests,
		"tokens and sessions start and end at once":              followsTokens,
	})
}

func refusesBadRequests(t *testing.T, database string) {
	const maxUpload = 4096
	nobody := newSite(t, database).start(func(o *server.Options) { o.MaxUpload = maxUpload })
	reader, submitter, admin := nobody.as("viewer", store.Read), nobody.as("ci", store.Submit), nobody.as("analyst", store.Admin)
	forger := *nobody
	forger.token = "customs_AAAAAAAAAAAAAAAAAAAAAAAAAA"
	archive := nobody.registry.AddNPM(stealer("adder", "1.0.0"))
	scan := submitter.scan("npm:adder")[0]
	decision := admin.decide(store.Confirm, scan)
	scansBefore, historyBefore := admin.list(""), admin.history(scan)

	const scans, uploads, decisions = "/api/v1/scans", "/api/v1/uploads", "/api/v1/decisions"
	submission, allowing := `{"targets": ["npm:other@1.0.0"]}`, fmt.Sprintf(`{"scans": [%d], "action": "allow", "reason": "fine"}`, scan.ID)
	allowingForm := fmt.Sprintf("scans=%d&action=allow&reason=fine", scan.ID)
	big := strings.Repeat("x", maxUpload+1)
	bigForm, bigType := form(archive, &registrytest.Archive{FileName: "big.py", Data: []byte(big)})
	cutForm, cutType := form(archive, archive)
	for name, c := range map[string]struct {
		answer
		status int
		text   string
	}{
		"no token to list":        {nobody.get(scans), 401, "Authorization: Bearer"},
		"no token for a report":   {nobody.get(pathOf(scan, "/report")), 401, "token"},
		"no token to submit":      {nobody.post(scans, submission), 401, "token"},
		"no token at the gate":    {nobody.get("/gate/adder"), 401, "token"},
		"no token for metrics":    {nobody.get("/metrics"), 401, "token"},
		"no token for a page":     {nobody.get(fmt.Sprint("/scans/", scan.ID)), 401, "Sign in"},
		"no token for a form":     {nobody.post("/decisions", allowingForm, asForm...), 401, "was not done"},
		"an unknown token":        {forger.post(decisions, allowing), 401, "valid token"},
		"a reader submits":        {reader.post(scans, submission), 403, "needs the submit role"},
		"a reader uploads":        {reader.post(uploads+"?name=a.py", "x = 1"), 403, "needs the submit role"},
		"a reader rescans":        {reader.post(pathOf(scan, "/rescan"), ""), 403, "needs the submit role"},
		"a submitter decides":     {submitter.post(decisions, allowing), 403, "needs the admin role"},
		"a submitter undoes":      {submitter.undo(decision), 403, "needs the admin role"},
		"a submitter's form":      {submitter.post("/decisions", allowingForm, asForm...), 403, "needs the admin role"},
		"a submitter exports":     {submitter.get("/api/v1/labels"), 403, "needs the admin role"},
		"another site's form":     {admin.post("/decisions", allowingForm, append(asForm, "Sec-Fetch-Site", "cross-site")...), 403, "another site"},
		"another origin's call":   {admin.post(decisions, allowing, "Origin", "https://other.invalid"), 403, "another site"},
		"another host":            {admin.post(decisions, allowing, "Host", "other.invalid"), 421, "--public-url"},
		"broken JSON":             {admin.post(scans, `{"targets": [`), 400, "JSON"},
		"no body":                 {admin.post(scans, ""), 400, "body is required"},
		"a wrong type":            {admin.post(scans, `{"targets": "npm:other"}`), 422, "expected array"},
		"a misspelt field":        {admin.post(scans, `{"target": ["npm:other"]}`), 422, "unexpected property"},
		"a huge body":             {admin.post(scans, strings.Repeat(" ", 1<<20)+submission), 413, "too large"},
		"one bad target of two":   {admin.post(scans, `{"targets": ["npm:other@1.0.0", "pkg:gem/rails"]}`), 422, "pkg:gem/rails"},
		"a path as a target":      {admin.post(scans, `{"targets": ["./adder.tgz"]}`), 422, "./adder.tgz"},
		"an unknown package":      {admin.post(scans, `{"targets": ["npm:other@1.0.0", "npm:unknown"]}`), 422, "cannot find npm:unknown"},
		"an address in a purl":    {admin.post(scans, `{"targets": ["pkg:npm/a@1.0.0?download_url=`+url.QueryEscape(archive.URL)+`"]}`), 422, "qualifiers"},
		"an oversized upload":     {admin.post(uploads+"?name=a.py", big), 413, "4.0 KiB"},
		"one of unstated length":  {admin.send("POST", uploads+"?name=a.py", io.MultiReader(strings.NewReader(big))), 413, "--max-upload"},
		"an oversized form":       {admin.send("POST", uploads, io.MultiReader(bigForm), "Content-Type", bigType), 413, "--max-upload"},
		"a form that is cut off":  {admin.send("POST", uploads, io.LimitReader(cutForm, int64(len(archive.Data))+450), "Content-Type", cutType), 400, "cannot read"},
		"an upload with no name":  {admin.post(uploads, "x = 1"), 400, "?name="},
		"an upload named ..":      {admin.post(uploads+"?name=..", "x = 1"), 400, "cannot name a file"},
		"an empty upload":         {admin.post(uploads+"?name=a.py", ""), 400, "is empty"},
		"allowing with no reason": {admin.post(decisions, strings.Replace(allowing, "fine", " ", 1)), 422, "give a reason"},
		"an unknown action":       {admin.post(decisions, strings.Replace(allowing, "allow", "ignore", 1)), 422, "confirm, allow, reopen"},
		"one unknown scan of two": {admin.post(decisions, strings.Replace(allowing, "]", ", 99]", 1)), 404, "no scan 99"},
		"an unknown decision":     {admin.undo(store.Decision{ID: 99}), 404, "no decision 99"},
		"a misspelt filter":       {admin.get(scans + "?verdicts=clean"), 422, "verdicts"},
		"an unknown verdict":      {admin.get(scans + "?verdict=bad"), 422, "malicious"},
		"a bad cursor":            {admin.get(scans + "?cursor=x"), 422, "no cursor"},
		"an unknown format":       {admin.get(pathOf(scan, "/report?format=pdf")), 422, "sarif"},
	} {
		if c.answer.status != c.status || !strings.Contains(c.body, c.text) {
			t.Errorf("%s: got %d %.400s\nwant %d and %q", name, c.answer.status, c.body, c.status, c.text)
		}
	}
	if scans, history := admin.list(""), admin.history(scan); !reflect.DeepEqual(scans, scansBefore) || !reflect.DeepEqual(history, historyBefore) {
		t.Errorf("something changed: %+v %+v", scans, history)
	}
	nobody.expect(nobody.get("/healthz"), http.StatusOK, "ok")
}

func followsTokens(t *testing.T, database string) {
	s := newSite(t, database).start()
	s.expect(s.get("/"), http.StatusOK, "local · admin")
	analyst := s.as("analyst", store.Admin)
	s.expect(s.get("/"), http.StatusUnauthorized)
	s.expect(s.post("/login", "token=wrong", asForm...), http.StatusUnauthorized, "not known")

	signIn := func(then, want string) func() answer {
		a := s.expect(s.post("/login", url.Values{"token": {analyst.token}, "then": {then}}.Encode(), asForm...), http.StatusSeeOther)
		cookie := must(http.ParseSetCookie(a.header.Get("Set-Cookie")))
		if got := a.header.Get("Location"); got != want || !cookie.HttpOnly || strings.Contains(cookie.Value, analyst.token) {
			t.Errorf("signing in for %s leads to %s, with %v", then, got, cookie)
		}
		s.expect(s.send("GET", "/", nil, "Cookie", cookie.Name+"="+cookie.Value), http.StatusOK, "analyst · admin")
		if then == "/activity" {
			s.post("/logout", "", "Cookie", cookie.Name+"="+cookie.Value)
		}
		return func() answer { return s.send("GET", "/", nil, "Cookie", cookie.Name+"="+cookie.Value) }
	}
	s.expect(signIn("/activity", "/activity")(), http.StatusUnauthorized)
	var visit func() answer
	for _, elsewhere := range []string{"https://other.invalid/", "//other.invalid", `/\other.invalid`, "///other.invalid"} {
		visit = signIn(elsewhere, "/")
	}
	must(0, s.db.RevokeToken(t.Context(), "analyst"))
	for _, a := range []answer{visit(), analyst.get("/api/v1/scans"), s.get("/api/v1/scans")} {
		s.expect(a, http.StatusUnauthorized)
	}
}

func TestAPublicServerNeedsTokens(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	options := s.settings.options()
	options.Listen, options.PublicURL = "127.0.0.1:0", "https://customs.invalid"
	refused := must(server.New(options))
	if err := errors.Join(refused.Open(t.Context()), refused.Close()); !errors.Is(err, server.ErrNeedsTokens) {
		t.Fatalf("it opened with %v", err)
	}
	s = s.as("viewer", store.Read).start(func(o *server.Options) { o.PublicURL = options.PublicURL })
	page := s.expect(s.send("GET", "/", nil, "Host", "customs.invalid"), http.StatusOK)
	if policy := page.header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
}

func TestTheRateLimitSparesTheGateAndOtherCallers(t *testing.T) {
	t.Parallel()
	s := newSite(t, "").start(func(o *server.Options) { o.Rate = 1 })
	eager, other := s.as("eager", store.Read), s.as("other", store.Read)
	s.registry.AddNPM(honest("adder", "1.0.0"))
	for _, client := range []*site{eager, s} {
		s.eventually("it is limited", func() bool {
			a := client.get("/api/v1/scans")
			return a.status == http.StatusTooManyRequests && a.header.Get("Retry-After") != ""
		})
	}
	s.expect(eager.get("/gate/adder"), http.StatusOK)
	s.expect(other.get("/api/v1/scans"), http.StatusOK)
}
