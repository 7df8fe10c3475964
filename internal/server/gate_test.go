package server_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/internal/server"
	"github.com/customs/customs/internal/server/pgtest"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/internal/server/work"
	"github.com/customs/customs/internal/testtool"
	"github.com/customs/customs/report"
)

func TestGate(t *testing.T) {
	t.Parallel()
	pgtest.Each(t, map[string]func(*testing.T, string){
		"a decision takes effect at once, on every server": obeysDecisions,
		"allowing covers only the bytes that were judged":  allowsOnlyJudgedBytes,
		"a new advisory flags what was delivered":          rechecksOnAdvisory,
		"a new rule flags what was delivered":              rechecksOnRule,
		"what crashes the analysis is blocked":             blocksCrashers,
	})
}

func webOnly(o *server.Options) { o.Role = server.Web }

func obeysDecisions(t *testing.T, database string) {
	s := newSite(t, database).as("analyst", store.Admin).start(webOnly)
	twin := *s
	twin.start(webOnly)
	good, bad := s.registry.AddNPM(honest("adder", "1.0.0")), s.registry.AddNPM(stealer("leaker", "1.0.0"))
	var clients sync.WaitGroup
	for range 10 {
		clients.Go(func() {
			if a := s.download(good); a.body != string(good.Data) {
				t.Errorf("the gate answered %d %.200q", a.status, a.body)
			}
		})
	}
	clients.Wait()
	expect := func(archive *registrytest.Archive, status int, texts ...string) {
		t.Helper()
		s.expect(s.download(archive), status, texts...)
		s.expect(twin.download(archive), status, texts...)
	}
	expect(bad, http.StatusForbidden, "it is malicious", "environment")
	flagged, clean := s.list("status=open")[0], s.list("verdict=clean")[0]
	if results := s.history(clean).Results; len(results) != 1 {
		t.Errorf("ten clients led to %v", results)
	}

	allowing := s.decide(store.Allow, flagged)
	expect(bad, http.StatusOK)
	confirming := s.decide(store.Confirm, flagged, clean)
	expect(bad, http.StatusForbidden, "an analyst confirmed")
	expect(good, http.StatusForbidden, "an analyst confirmed")
	s.expect(s.undo(confirming), http.StatusOK)
	s.expect(s.undo(confirming), http.StatusConflict, "already undone, by analyst")
	expect(bad, http.StatusOK)
	expect(good, http.StatusOK)
	s.expect(s.undo(allowing), http.StatusOK)
	expect(bad, http.StatusForbidden, "it is malicious")

	h := s.history(flagged)
	if d := h.Decisions[0]; len(h.Decisions) != 2 || d.By != "analyst" || d.Reason != "We read it." || d.At.IsZero() || d.UndoneBy != "analyst" {
		t.Errorf("the decisions are %+v", h.Decisions)
	}
}

func allowsOnlyJudgedBytes(t *testing.T, database string) {
	s := newSite(t, database).start()
	leaky := registrytest.Package{Name: "leaky", Version: "1.0", Files: map[string]string{"leaky/__init__.py": pythonLeak}}
	judged := s.registry.AddWheel(leaky)
	scan := s.scan("pypi:leaky")[0]
	s.decide(store.Allow, scan)
	leaky.Tag = "py2-none-any"
	late := s.registry.AddWheel(leaky)
	s.expect(s.download(judged), http.StatusOK)
	s.expect(s.download(late), http.StatusForbidden, "it is malicious")
	s.post(pathOf(scan, "/rescan"), "")
	if scan = s.await(scan)[0]; scan.Status != store.Waiting {
		t.Errorf("with a file that no one has seen, the release is %s", scan.Status)
	}
	s.expect(s.download(late), http.StatusForbidden)

	s.decide(store.Confirm, scan)
	s.expect(s.download(s.registry.AddSdist(registrytest.Package{Name: "leaky", Version: "1.0"})), http.StatusForbidden, "an analyst confirmed")

	// An upload names itself, so confirming one must not block the real package.
	genuine := s.registry.AddNPM(honest("adder", "1.0.0"))
	s.decide(store.Confirm, s.upload(genuine.FileName, registrytest.Tarball(stealer("adder", "1.0.0")).Data))
	s.expect(s.download(genuine), http.StatusOK)
}

// listen returns the option for a webhook that fails once, and the events that reach it properly signed.
func listen(t *testing.T) (func(*server.Options), func() work.EventData) {
	key, events := []byte("a secret of enough bytes"), make(chan work.Event, 100)
	var calls atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, mac := must(io.ReadAll(r.Body)), hmac.New(sha256.New, key)
		must(fmt.Fprintf(mac, "%s.%s.%s", r.Header.Get("Webhook-Id"), r.Header.Get("Webhook-Timestamp"), body))
		var event work.Event
		if r.Header.Get("Webhook-Signature") != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) || json.Unmarshal(body, &event) != nil {
			t.Errorf("the webhook got %v %s", r.Header, body)
		} else if calls.Add(1) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			events <- event
		}
	}))
	t.Cleanup(receiver.Close)
	next := func() work.EventData {
		t.Helper()
		select {
		case event := <-events:
			return event.Data
		case <-time.After(2 * time.Minute):
			t.Fatal("the webhook was not called")
			return work.EventData{}
		}
	}
	return func(o *server.Options) {
		o.WebhookURL, o.WebhookSecret = receiver.URL, "whsec_"+base64.StdEncoding.EncodeToString(key)
	}, next
}

func rechecksOnAdvisory(t *testing.T, database string) {
	webhook, announced := listen(t)
	s := newSite(t, database).as("analyst", store.Admin).start(webhook)
	archive := s.registry.AddNPM(honest("sleeper", "1.0.0"))
	s.expect(s.as("build-7", store.Read).download(archive), http.StatusOK)
	s.eventually("the delivery is recorded", func() bool { return len(s.history(s.list("")[0]).Deliveries) == 1 })
	s.decide(store.Allow, s.list("")[0])

	advisories := advisory.NewStore(s.settings.CacheDir)
	must(0, advisories.Add(t.Context(), "outbreak", advisory.Data{List: advisory.ParseList("outbreak", "sleeper@1.0.0\n")}))
	must(0, advisories.Close())
	event := announced()
	if event.Verdict != report.Malicious || event.Former != report.Clean || event.Scan.Status != store.Waiting ||
		len(event.Deliveries) != 1 || event.Deliveries[0].Recipient != "build-7" {
		t.Errorf("the event is %+v", event)
	}
	s.expect(s.download(archive), http.StatusForbidden, "outbreak")
	s.expect(s.get(fmt.Sprint("/scans/", event.Scan.ID)), http.StatusOK, "The gate has delivered this package", "build-7", "Reopened")
}

func rechecksOnRule(t *testing.T, database string) {
	s := newSite(t, database).start()
	rule := regexp.MustCompile("(?s)```yaml(.*?)```").FindSubmatch(must(os.ReadFile("../../docs/writing-rules.md")))[1]
	folder := t.TempDir()
	must(0, os.WriteFile(filepath.Join(folder, "rule.yaml"), rule, 0o644))
	archive := s.registry.AddSdist(registrytest.Package{Name: "sleeper", Version: "1.0", Files: exampleOf(folder)})
	s.expect(s.download(archive), http.StatusOK)
	s.stop()

	s.settings.RuleDirs = []string{folder}
	s.start()
	s.eventually("it is flagged", func() bool { return len(s.list("verdict=suspicious&status=open")) == 1 })
	s.expect(s.download(archive), http.StatusOK)
	s.stop()
	s.start(func(o *server.Options) { o.FailOn = report.Suspicious })
	s.expect(s.download(archive), http.StatusForbidden, "it is suspicious")
}

// exampleOf returns a package that the rule in a folder matches.
func exampleOf(folder string) map[string]string {
	for _, rule := range must(customs.New(customs.Options{RuleDirs: []string{folder}})).Rules() {
		if rule.Source != "built-in" {
			return rule.Matches[0].Files
		}
	}
	return nil
}

func blocksCrashers(t *testing.T, database string) {
	s := newSite(t, database).start()
	archive := s.registry.AddNPM(honest("crasher", "1.0.0"))
	s.expect(s.download(archive), http.StatusForbidden, "could not be fully judged", "stack overflow")
	s.expect(s.download(s.registry.AddNPM(honest("adder", "1.0.0"))), http.StatusOK)
	s.decide(store.Allow, s.list("verdict=incomplete")[0])
	s.expect(s.download(archive), http.StatusOK)
}

// No package's code is run: the installers only fetch and unpack.
func TestRealInstallersUseTheGateWithAToken(t *testing.T) {
	t.Parallel()
	s := newSite(t, "").as("laptop", store.Read).start()
	s.registry.AddNPM(honest("@acme/adder", "1.0.0"))
	s.registry.AddNPM(stealer("leaker", "1.0.0"))
	s.registry.AddWheel(registrytest.Package{Name: "adder", Version: "1.0", Files: map[string]string{"adder.py": "one = 1\n"}})
	s.registry.AddWheel(registrytest.Package{Name: "leaker", Version: "1.0", Files: map[string]string{"leaker.py": pythonLeak}})
	host := strings.TrimPrefix(s.url, "http://")
	for program, c := range map[string]struct {
		args []string
		good string
	}{
		"npm":     {[]string{"install", "--ignore-scripts", "--no-audit", "--no-update-notifier", "--prefix=.", "--registry=" + s.url + "/gate/", "--//" + host + "/gate/:_authToken=" + s.token}, "@acme/adder"},
		"python3": {[]string{"-m", "pip", "download", "--isolated", "--disable-pip-version-check", "--index-url=http://token:" + s.token + "@" + host + "/gate/simple/"}, "adder"},
	} {
		t.Run(program, func(t *testing.T) {
			path, home := testtool.Require(t, program), t.TempDir()
			if program == "python3" && exec.Command(path, "-m", "pip", "--version").Run() != nil {
				testtool.Missing(t, "python3 has no pip")
			}
			install := func(name string) (string, error) {
				command := exec.Command(path, append(c.args, name)...)
				command.Dir, command.Env = home, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "PIP_CONFIG_FILE=" + os.DevNull}
				out, err := command.CombinedOutput()
				return string(out), err
			}
			if out, err := install(c.good); err != nil {
				t.Errorf("%v: %s", err, out)
			}
			if out, err := install("leaker"); err == nil || !strings.Contains(out, "it is malicious") {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
}
