package server_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/eval"
	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/internal/server/api"
	"github.com/customs/customs/internal/server/pgtest"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

func TestAPI(t *testing.T) {
	t.Parallel()
	pgtest.Each(t, map[string]func(*testing.T, string){
		"a release is judged and compared with the one before": judgesAndCompares,
		"the same artifact is scanned once":                    scansOnce,
		"lists are filtered and paged":                         filtersAndPages,
		"answers match the description":                        matchesDescription,
		"decisions are exported":                               exportsDecisions,
		"evidence outlives the release":                        keepsEvidence,
	})
}

func judgesAndCompares(t *testing.T, database string) {
	s := newSite(t, database).start()
	s.registry.AddNPM(honest("adder", "1.0.0"))
	s.registry.AddNPM(stealer("adder", "1.0.1"))
	s.registry.AddSdist(registrytest.Package{Name: "Py_Leak", Version: "2.0", Files: map[string]string{"setup.py": pythonLeak}})
	scans := s.scan("npm:adder", "pkg:npm/adder@1.0.0", "pypi:py.leak==2.0", "npm:adder@9.9.9")
	for i, want := range []string{"adder 1.0.1 malicious open", "adder 1.0.0 clean none", "py-leak 2.0 malicious open", "adder 9.9.9 incomplete open"} {
		if got := fmt.Sprintln(scans[i].Package.Name, scans[i].Package.Version, scans[i].Verdict, scans[i].Status); got != want+"\n" {
			t.Errorf("got %swant %s", got, want)
		}
	}
	if change := s.report(scans[0]).Change; change == nil || change.Package.Version != "1.0.0" || len(change.Added.EntryPoints) != 1 {
		t.Errorf("the change is %+v", change)
	}
	for _, format := range render.Names() {
		s.expect(s.get(pathOf(scans[0], "/report?format="+format)), http.StatusOK, "exfiltration/environment")
	}
	s.expect(s.get("/metrics"), http.StatusOK, `customs_results_total{verdict="malicious"} 2`, `customs_waiting{for="analyst"} 3`)

	s.registry.AddNPM(honest("adder", "9.9.9"))
	if again := s.scan("npm:adder@9.9.9")[0]; again.ID != scans[3].ID || again.Verdict != report.Clean || again.Status != store.None {
		t.Errorf("a release that could not be fetched before is now %+v", again)
	}
}

func form(files ...*registrytest.Archive) (body io.Reader, contentType string) {
	var data bytes.Buffer
	parts := multipart.NewWriter(&data)
	for _, file := range files {
		must(must(parts.CreateFormFile("file", file.FileName)).Write(file.Data))
	}
	must(0, parts.Close())
	return &data, parts.FormDataContentType()
}

func scansOnce(t *testing.T, database string) {
	s := newSite(t, database).start()
	published, private := s.registry.AddNPM(stealer("adder", "1.0.0")), registrytest.Tarball(stealer("private", "1.0.0"))
	scans := s.scan("npm:adder@1.0.0", "pkg:npm/adder@1.0.0", "npm:adder@^1")
	body, contentType := form(published, private, private)
	uploads := s.await(decode[api.ScanList](s, s.send(http.MethodPost, "/api/v1/uploads", body, "Content-Type", contentType)).Scans...)
	renamed := s.upload("copy.tgz", private.Data)
	s.expect(s.download(published), http.StatusForbidden)
	for _, same := range [][]store.Scan{append(scans, uploads[0]), {uploads[1], uploads[2], renamed}} {
		if slices.ContainsFunc(same, func(scan store.Scan) bool { return scan.ID != same[0].ID }) || len(s.history(same[0]).Results) != 1 {
			t.Errorf("these should be one scan with one result: %+v", same)
		}
	}
	if r := s.report(renamed); r.Target != private.FileName || r.Verdict != report.Malicious || renamed.Package.Name != "private" {
		t.Errorf("the upload is %+v, with a report on %s", renamed, r.Target)
	}
	if text, code := s.upload("leak.txt", []byte(pythonLeak)), s.upload("leak.py", []byte(pythonLeak)); text.ID == code.ID || code.Verdict != report.Malicious {
		t.Errorf("a harmless name stood in for source: %+v", code)
	}
}

func filtersAndPages(t *testing.T, database string) {
	s := newSite(t, database).start()
	for i, name := range []string{"pkg-a", "pkg-b", "pkg_c", "pkg-d", "pkg-e"} {
		s.registry.AddNPM([]func(string, string) registrytest.Package{honest, stealer}[i%2](name, "1.0.0"))
		s.scan("npm:" + name)
	}
	for query, want := range map[string]string{
		"": "edcba", "order=score": "dbeca", "verdict=clean": "eca", "status=open": "db", "ecosystem=pypi": "", "source=api&state=done": "edcba",
		"q=PKG_": "c", "q=%25": "", "q=%00": "", "q=" + url.QueryEscape("hxxps://collector[.]invalid pkg-b"): "b", "q=exfiltration/environment": "db",
	} {
		got := ""
		for page, more := (api.ScanList{}), true; more; more = page.Next != "" {
			page = decode[api.ScanList](s, s.get("/api/v1/scans?limit=2&cursor="+page.Next+"&"+query))
			for _, scan := range page.Scans {
				got += scan.Package.Name[4:]
			}
		}
		if got != want {
			t.Errorf("%s lists %q, want %q", query, got, want)
		}
	}
}

func matchesDescription(t *testing.T, database string) {
	s := newSite(t, database).start()
	s.registry.AddNPM(honest("adder", "1.0.0"))
	archive := s.registry.AddNPM(stealer("adder", "1.0.1"))
	scan := s.scan("npm:adder")[0]
	s.decide(store.Allow, scan)
	s.expect(s.download(archive), http.StatusOK)
	decision := s.decide(store.Confirm, scan)
	compiler := jsonschema.NewCompiler()
	must(0, compiler.AddResource("api.json", must(jsonschema.UnmarshalJSON(strings.NewReader(s.get("/openapi.json").body)))))
	for _, c := range []struct {
		schema string
		answer
	}{
		{"ScanList", s.get("/api/v1/scans")}, {"Scan", s.get(pathOf(scan, ""))}, {"Report", s.get(pathOf(scan, "/report"))},
		{"History", s.get(pathOf(scan, "/history"))}, {"OSVRecord", s.get(pathOf(scan, "/osv"))}, {"Decision", s.undo(decision)},
		{"ErrorModel", s.get("/api/v1/scans/99")},
	} {
		if err := must(compiler.Compile("api.json#/components/schemas/" + c.schema)).Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(c.body)))); err != nil {
			t.Errorf("%s: %v", c.schema, err)
		}
	}
}

// The description is a contract, so a change to it should show in review.
func TestDescriptionIsCurrent(t *testing.T) {
	t.Parallel()
	const golden = "testdata/openapi.json"
	var got bytes.Buffer
	must(0, json.Indent(&got, []byte(newSite(t, "").start().get("/openapi.json").body), "", " "))
	if *update {
		must(0, os.WriteFile(golden, got.Bytes(), 0o644))
	}
	if strings.ReplaceAll(string(must(os.ReadFile(golden))), "\r\n", "\n") != got.String() {
		t.Errorf("%s is stale: check that the change only adds, and run this test with -update", golden)
	}
}

func (s *site) awaitArchive(scan store.Scan) {
	s.eventually("the archive is kept", func() bool {
		_, err := s.db.ArchiveName(s.t.Context(), scan.ID)
		return err == nil
	})
}

func exportsDecisions(t *testing.T, database string) {
	s := newSite(t, database).start()
	s.registry.AddNPM(stealer("@acme/leak", "1.0.0"))
	s.registry.AddNPM(honest("adder", "1.0.0"))
	scans := s.scan("npm:@acme/leak", "npm:adder", "npm:missing@1.0.0")
	s.expect(s.get(pathOf(scans[0], "/osv")), http.StatusConflict, "confirm it first")
	s.decide(store.Confirm, scans[0])
	s.decide(store.Allow, scans[1], scans[2])

	record := s.expect(s.get(pathOf(scans[0], "/osv")), http.StatusOK, "collector.invalid")
	advisories := advisory.NewStore(t.TempDir())
	defer func() { _ = advisories.Close() }()
	must(0, advisories.Add(t.Context(), "ours", must(advisory.Read(t.Context(), "ours", strings.NewReader(record.body)))))
	if matches, _, err := advisories.Match(advisory.Subject{Package: scans[0].Package}); len(matches) != 1 {
		t.Errorf("customs db finds %v in the record: %v", matches, err)
	}

	s.awaitArchive(scans[0])
	s.awaitArchive(scans[1])
	corpus, folder := s.get("/api/v1/labels").body, t.TempDir()
	must(0, os.CopyFS(folder, must(zip.NewReader(strings.NewReader(corpus), int64(len(corpus))))))
	table := s.expect(s.get("/api/v1/labels?format=tsv"), http.StatusOK, "# no archive", "npm:missing@1.0.0").body
	var got []string
	for _, sample := range must(eval.ReadLabels(strings.NewReader(table), folder)) {
		got = append(got, fmt.Sprint(sample.Label, " ", must(customs.New(customs.Options{})).Scan(t.Context(), sample.Target).Verdict))
	}
	if !slices.Equal(got, []string{"malicious malicious", "benign clean"}) || string(must(os.ReadFile(folder+"/labels.tsv"))) != table {
		t.Errorf("eval finds %q in\n%s", got, table)
	}
}

func keepsEvidence(t *testing.T, database string) {
	s := newSite(t, database)
	s.settings.CacheDir = ""
	s.start()
	archive := s.registry.AddNPM(stealer("adder", "1.0.0"))
	scan := s.scan("npm:adder")[0]
	s.awaitArchive(scan)
	s.registry.Tamper(archive, nil)
	s.expect(s.post(pathOf(scan, "/rescan"), ""), http.StatusAccepted, `"state":"queued"`)
	if scan = s.await(scan)[0]; scan.Verdict != report.Malicious || len(s.report(scan).Findings) == 0 {
		t.Errorf("once the registry had removed it, it became %+v", scan)
	}
	s.expect(s.get(fmt.Sprint("/scans/", scan.ID)), http.StatusOK, "https = require(")
}
