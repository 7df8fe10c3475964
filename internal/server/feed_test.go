package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/internal/server"
	"github.com/customs/customs/internal/server/pgtest"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

// feeds serves npm's changes at /_changes, and PyPI's updates at /updates.xml.
type feeds struct {
	url string

	mu               sync.Mutex
	changes, updates []string
	// read is the furthest change that has been asked past.
	read int
}

func newFeeds(t testing.TB) *feeds {
	f := &feeds{}
	running := httptest.NewServer(f)
	t.Cleanup(running.Close)
	f.url = running.URL
	return f
}

func (f *feeds) publish(r *registrytest.Server, a *registrytest.Archive) {
	r.Add(a)
	f.mu.Lock()
	defer f.mu.Unlock()
	if strings.HasSuffix(a.FileName, ".tgz") {
		f.changes = append(f.changes, a.Name)
	} else {
		f.updates = append(f.updates, a.Name+" "+a.Version)
	}
}

func (f *feeds) wasReadPast(change int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.read >= change
}

func (f *feeds) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var rows []string
	if r.URL.Path == "/updates.xml" {
		const held = 3
		for _, title := range slices.Backward(f.updates[max(len(f.updates)-held, 0):]) {
			rows = append(rows, "<item><title>"+title+"</title><description>An escape: \x1b</description></item>")
		}
		must(fmt.Fprintf(w, `<?xml version="1.0" encoding="UTF-8"?><rss version="2.0"><channel><title>Updates</title>%s</channel></rss>`, strings.Join(rows, "")))
		return
	}
	since, _ := strconv.Atoi(r.URL.Query().Get("since"))
	limit, _ := strconv.Atoi(r.URL.Query().Get("limit"))
	if f.read = max(f.read, since); r.URL.Query().Has("descending") {
		since = max(len(f.changes)-limit, 0)
	}
	last := min(since+limit, len(f.changes))
	for i, name := range f.changes[since:last] {
		rows = append(rows, fmt.Sprintf(`{"seq": %d, "id": %q, "changes": [{"rev": "2-b"}], "deleted": %t}`, since+i+1, name, name == "deleted"))
	}
	_, _ = fmt.Fprintf(w, `{"results": [%s], "last_seq": %d}`, strings.Join(rows, ","), last)
}

func TestFeeds(t *testing.T) {
	t.Parallel()
	pgtest.Each(t, map[string]func(*testing.T, string){"npm": followsNPM, "pypi": followsPyPI})
}

// expectJudged waits until there are as many results as wanted, each given as target, verdict and former version.
func (s *site) expectJudged(want ...string) {
	s.t.Helper()
	s.eventually("all is judged", func() bool { return len(s.list("state=done")) >= len(want) })
	var got []string
	for _, scan := range s.list("") {
		line := fmt.Sprint(scan.Target(), " ", scan.Verdict)
		if change := s.report(scan).Change; change != nil {
			line += " after " + change.Package.Version
		}
		got = append(got, line)
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		s.t.Errorf("judged %q, want %q", got, want)
	}
}

func followsNPM(t *testing.T, database string) {
	s, f := newSite(t, database), newFeeds(t)
	publish := func(p registrytest.Package, age time.Duration) {
		p.Published = time.Now().Add(-age)
		f.publish(s.registry, registrytest.Tarball(p))
	}
	const year = 365 * 24 * time.Hour
	publish(honest("ancient", "1.0.0"), year)
	publish(honest("@acme/adder", "1.0.0"), 2*year)
	publish(honest("@acme/adder", "2.0.0"), year)
	s.settings.NPMFeed = f.url + "/_changes"
	s.start()
	s.expectJudged("npm:@acme/adder@2.0.0 clean after 1.0.0")
	s.stop()

	publish(stealer("@acme/adder", "1.0.1-beta.1"), 2*time.Minute)
	publish(stealer("@acme/adder", "1.0.1"), time.Minute)
	publish(honest("deleted", "1.0.0"), 0)
	publish(honest("newcomer", "0.1.0"), 0)
	s.start()
	s.expectJudged("npm:@acme/adder@1.0.1 malicious after 1.0.0", "npm:@acme/adder@1.0.1-beta.1 malicious after 1.0.0",
		"npm:@acme/adder@2.0.0 clean after 1.0.0", "npm:newcomer@0.1.0 clean")
}

func followsPyPI(t *testing.T, database string) {
	s, f := newSite(t, database), newFeeds(t)
	publish := func(version, code string) {
		f.publish(s.registry, registrytest.Wheel(registrytest.Package{Name: "Adder", Version: version, Files: map[string]string{"adder.py": code}}))
	}
	watch := func(o *server.Options) { o.PyPIFeed = f.url + "/updates.xml" }
	publish("1.0", "one = 1\n")
	s.start(watch)
	s.expectJudged("pypi:adder@1.0 clean")
	publish("1.1", pythonLeak)
	s.expectJudged("pypi:adder@1.0 clean", "pypi:adder@1.1 malicious after 1.0")
	s.expect(s.get("/metrics"), http.StatusOK, `customs_feed_gaps{ecosystem="pypi"} 0`)

	// A file that follows the release's first is in no feed, and may come after any number of looks.
	lookNow := func() {
		s.eventually("the next looks are scheduled", func() bool { return len(s.scheduled("second_look")) == 2 })
		for _, job := range s.scheduled("second_look") {
			must(s.jobs().JobRetry(t.Context(), job.ID))
		}
	}
	lookNow()
	lookNow()
	s.eventually("they have found nothing", func() bool { return len(s.scheduled("second_look")) == 2 })
	s.registry.AddSdist(registrytest.Package{Name: "Adder", Version: "1.0", Files: map[string]string{"setup.py": pythonLeak}})
	lookNow()
	s.eventually("the late file is judged", func() bool { return len(s.list("verdict=malicious")) == 2 })
	s.stop()

	for _, version := range []string{"2.0", "3.0", "4.0", "5.0"} {
		publish(version, "one = 1\n")
	}
	s.start(watch)
	s.eventually("the rest is judged", func() bool { return len(s.list("state=done")) == 5 })
	s.expect(s.get("/metrics"), http.StatusOK, `customs_feed_gaps{ecosystem="pypi"} 1`)
}

func TestAChangeWaitsForTheRegistryToShowIt(t *testing.T) {
	t.Parallel()
	s, f := newSite(t, ""), newFeeds(t)
	f.publish(s.registry, registrytest.Tarball(honest("adder", "1.0.0")))
	var asked atomic.Int32
	s.registry.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		behind := asked.Add(1) == 1
		if behind {
			must(fmt.Fprint(w, `{"_rev": "1-a", "versions": {}}`))
		}
		return behind
	})
	s.settings.NPMFeed = f.url + "/_changes"
	s.start().expectJudged("npm:adder@1.0.0 clean")
}

func TestAScanThatNoWorkerSurvivesIsSetAside(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.registry.AddNPM(honest("adder", "1.0.0"))
	scans := must(s.db.Submit(t.Context(), store.FromAPI, "ci", []store.Submission{{Package: report.Package{Ecosystem: report.NPM, Name: "adder", Version: "1.0.0"}}}))
	must(0, s.db.Driver().GetExecutor().Exec(t.Context(), `UPDATE river_job SET attempt = 6`))
	if scan := s.start().await(scans...)[0]; scan.Verdict != report.Incomplete || !strings.Contains(scan.Summary, "in 6 attempts") {
		t.Errorf("the scan is %+v", scan)
	}
}

// A process is a server that can be killed outright.
type process struct {
	url  string
	kill func()
}

func (s *site) spawn(role server.Role) process {
	own := s.settings
	own.Role = role
	command := own.command(serverVariable)
	command.Stderr = s.t.Output()
	input, output := must(command.StdinPipe()), must(command.StdoutPipe())
	must(0, command.Start())
	p := process{kill: sync.OnceFunc(func() {
		_, _, _ = command.Process.Kill(), command.Wait(), input.Close()
	})}
	s.t.Cleanup(p.kill)
	_, _ = fmt.Fscanln(output, &p.url) // an empty line, if it does not listen
	return p
}

// judged counts the results so far, or none while the database is down.
func (s *site) judged() (count int) {
	tallies, _ := s.db.Tallies(s.t.Context(), time.Now().Add(-time.Hour), 2*time.Hour)
	for _, tally := range tallies {
		count += tally.Count
	}
	return count
}

func TestEveryReleaseGetsOneResultWhateverDies(t *testing.T) {
	t.Parallel()
	const releases = 2000
	cluster := pgtest.Start(t)
	s, f := newSite(t, cluster.NewDatabase(t)), newFeeds(t)
	s.settings.NPMFeed, s.settings.Timeout = f.url+"/_changes?since=0", 4*time.Second
	want := map[string]report.Verdict{}
	publishUpTo := func(count int) {
		for i := len(want); i < count; i++ {
			// Each name has two versions, so that half of the releases are compared.
			p, verdict := honest(fmt.Sprint("package-", i/2), fmt.Sprint("1.0.", i%2)), report.Clean
			switch {
			case i == 100 || i == 200:
				p.Name, verdict = map[int]string{100: "crasher", 200: "staller"}[i], report.Incomplete
			case i%50 == 1:
				p, verdict = stealer(p.Name, p.Version), report.Malicious
			}
			p.Published = time.Now()
			f.publish(s.registry, registrytest.Tarball(p))
			want["npm:"+p.Name+"@"+p.Version] = verdict
		}
	}
	victim, watcher := s.spawn(server.Worker), s.spawn(server.Watcher)
	s.spawn(server.Worker)
	s.spawn(server.Worker)

	publishUpTo(700)
	s.eventually("the workers are busy", func() bool { return s.judged() >= 300 })
	victim.kill()
	t.Log("killed a worker at", s.judged())

	publishUpTo(1400)
	s.eventually("the watcher is part of the way through", func() bool { return f.wasReadPast(701) })
	watcher.kill()
	t.Log("killed the watcher at", s.judged())
	publishUpTo(1700)
	s.spawn(server.Watcher)

	s.eventually("the others go on", func() bool { return s.judged() >= 1000 })
	t.Log("restarting the database at", s.judged())
	cluster.Crash()
	publishUpTo(releases)
	cluster.Resume()
	s.eventually("all is judged", func() bool { return s.judged() >= releases })

	s.start(webOnly)
	for _, scan := range append(s.list("limit=1000"), s.list("limit=1000&cursor="+s.list("limit=1000")[999].Cursor())...) {
		if results := s.history(scan).Results; len(results) != 1 || scan.Verdict != want[scan.Target()] || scan.State != store.Done {
			t.Errorf("%s is %s, with the results %v: %s", scan.Target(), scan.Verdict, results, scan.Summary)
		}
		delete(want, scan.Target())
	}
	if len(want) > 0 || s.judged() != releases {
		t.Errorf("there are %d results, and none for %v", s.judged(), want)
	}
}
