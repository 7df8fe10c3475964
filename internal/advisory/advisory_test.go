package advisory

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

func subject(target string) Subject {
	if hash, ok := release.ParseHash(target); ok {
		return Subject{Hashes: []release.Hash{hash}}
	}
	spec, _ := ecosystems.ParseSpec(target)
	return Subject{Package: spec.Package}
}

func check(t *testing.T, context string, match func(Subject) []Match, listed, spared string) {
	t.Helper()
	for target := range strings.FieldsSeq(listed) {
		if len(match(subject(target))) == 0 {
			t.Errorf("%s does not list %s", context, target)
		}
	}
	for target := range strings.FieldsSeq(spared) {
		if matches := match(subject(target)); len(matches) > 0 {
			t.Errorf("%s lists %s: %+v", context, target, matches)
		}
	}
}

func TestListsAsPasted(t *testing.T) {
	const hash = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	for _, c := range []struct{ text, listed, spared string }{
		{"demo@1.0.1", "npm:demo@1.0.1 pypi:Demo@1.0.1", "npm:demo@1.0.2 npm:Demo@1.0.1 npm:@a/demo@1.0.1"},
		{"@a/b@1.0.1, @1.0.2 and 1.0.3.", "npm:@a/b@1.0.1 npm:@a/b@1.0.2 npm:@a/b@1.0.3", "npm:b@1.0.1"},
		{"12. **`demo`** (v1.0.1) — 2.5M weekly downloads", "npm:demo@1.0.1", "npm:demo@2.5.0"},
		{"| 3 | [demo](https://example.invalid/demo) | 1.0.1, 1.0.2 | 2025-09-08 |", "npm:demo@1.0.2", "pypi:demo@2025"},
		{`"demo","= 1.0.1 || = 1.0.2"`, "npm:demo@1.0.1 npm:demo@1.0.2", ""},
		{"npm\tdemo\t1.0.1", "npm:demo@1.0.1", "pypi:demo@1.0.1"},
		{"| # | Version | Package | Fixed in |\n|-|-|-|-|\n| 1 | 1.0.1<br>1.0.2 | <b>demo</b> | 1.0.3 |", "npm:demo@1.0.2", "npm:demo@1.0.3"},
		{"Ecosystem,Namespace,Name,Version\nnpm,@a,b,1.0.1\npypi,,c,\"1.0, 1.1\"", "npm:@a/b@1.0.1 pypi:c@1.1", "npm:b@1.0.1"},
		{"package,versions\ndemo,1.0.1,1.0.2", "npm:demo@1.0.2", ""},
		{"\x1b[31mdemo\x1b[0m@1.0.1", "npm:demo@1.0.1", ""},
		{"npm,demo,1.0.1", "npm:demo@1.0.1", ""},
		{"1,demo,1.0.1", "npm:demo@1.0.1", ""},
		{"demo;1.0.1", "npm:demo@1.0.1", ""},
		{"demo,1.0.1,npm", "npm:demo@1.0.1", "pypi:demo@1.0.1"},
		{"npm@1.0.1\nnpm 1.0.2", "npm:npm@1.0.1 npm:npm@1.0.2", ""},
		{`  "demo": "1.0.1",`, "npm:demo@1.0.1", ""},
		{"demo:1.0.1", "npm:demo@1.0.1", ""},
		{"• demo version 1.0.1-Beta.2 # and 1.0.9", "npm:demo@1.0.1-Beta.2", "npm:demo@1.0.9 npm:demo@1.0.1"},
		{`["a@1.0.0", "b@2.0.0"]`, "npm:a@1.0.0 npm:b@2.0.0", "npm:a@2.0.0"},
		{"Demo_Kit == 1.0 and other==2", "pypi:demo-kit@1.0.0 pypi:other@2.0", "npm:other@2.0.0"},
		{"demo[.]js@1.0.1", "npm:demo.js@1.0.1", ""},
		{"demo 1.0.1 - 1.0.4", "npm:demo@1.0.1 npm:demo@1.0.3 npm:demo@1.0.4", "npm:demo@1.0.5"},
		{"demo@1.0.1-1.0.4", "npm:demo@1.0.3", "npm:demo@1.0.5"},
		{"demo >= 1.0.1, < 1.1", "npm:demo@1.0.9 pypi:demo@1.0.1", "npm:demo@1.1.0"},
		{"demo@>=1.0.1", "npm:demo@1.0.9", "npm:demo@1.0.0"},
		{"demo 1.x, 3.1.x", "npm:demo@1.4.0 npm:demo@3.1.2 pypi:demo@1.4", "npm:demo@2.0.0"},
		{"demo@*\nnpm:b\npkg:pypi/c\nd (all versions)", "npm:demo@9.0.0 npm:b@1.0.0 pypi:c@3 npm:d@1.0.0", "pypi:b@1.0.0"},
		{"pkg:npm/%40a/b@1.0.1 pkg:pypi/c@2.0?file_name=x", "npm:@a/b@1.0.1 pypi:c@2.0", "npm:@a/b@1.0.2"},
		{"pypi:demo==1.0", "pypi:demo@1.0", "pypi:demo@2.0"},
		{"demo-kit-1.0.1.tgz\nb_c-2.0-py3-none-any.whl", "npm:demo-kit@1.0.1 pypi:b-c@2.0", ""},
		{"SHA256: " + strings.ToUpper(hash) + "  bundle.js", hash, ""},
		{"sha256=" + hash, hash, ""},
	} {
		list := ParseList("list", c.text)
		check(t, fmt.Sprintf("%q", c.text), list.Match, c.listed, c.spared)
		if len(list.Skipped) > 0 {
			t.Errorf("%q: skipped %v", c.text, list.Skipped)
		}
	}
}

func TestLinesNotUnderstoodAreNamed(t *testing.T) {
	list := ParseList("list", "# comment\n| Package | Version |\n|---|---|\ndemo\ndemo@1.0.1 (fixed in 1.0.2)\ndemo@latest\n\npkg:hex/demo@1.0.3\n")
	var numbers []int
	for _, line := range list.Skipped {
		numbers = append(numbers, line.Number)
	}
	if got := fmt.Sprint(numbers); got != "[4 5 6 8]" {
		t.Errorf("skipped lines %s", got)
	}
	check(t, "the list", list.Match, "npm:demo@1.0.1", "npm:demo@1.0.2 npm:demo@1.0.3 npm:Package@1.0.0 npm:in@1.0.2")
}

func osv(id, ecosystem, name, affected string) string {
	return fmt.Sprintf(`{"id": %q, "modified": "2024-01-01T00:00:00Z", "affected": [{"package": {"ecosystem": %q, "name": %q}, %s}]}`, id, ecosystem, name, affected)
}

func newStore(t *testing.T) (*Store, func(Subject) []Match) {
	store := NewStore(t.TempDir())
	t.Cleanup(func() { _ = store.Close() })
	return store, func(s Subject) []Match {
		matches, _, err := store.Match(s)
		if err != nil {
			t.Fatal(err)
		}
		return matches
	}
}

func zipOf(records ...string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for i, record := range records {
		member, _ := archive.Create(fmt.Sprintf("%d.json", i))
		_, _ = member.Write([]byte(record))
	}
	_ = archive.Close()
	return data.Bytes()
}

func TestOSV(t *testing.T) {
	records := []string{
		osv("MAL-1", "npm", "listed", `"versions": ["1.0.1"]`),
		osv("MAL-2", "npm", "all", `"ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}]}]`),
		osv("MAL-3", "PyPI", "Some_Runs", `"ranges": [{"type": "ECOSYSTEM", "events":
			[{"last_affected": "3.0"}, {"introduced": "1.9"}, {"introduced": "3.0"}, {"fixed": "1.11"}]}]`),
		osv("GHSA-1", "npm", "flawed", `"versions": ["1.0.0"]`),
		osv("MAL-4", "Hex", "gem", `"versions": ["1.0.0"]`),
	}
	for form, content := range map[string]string{
		"zip": string(zipOf(records...)), "array": "\ufeff[\r\n" + strings.Join(records, ",") + "]", "lines": strings.Join(records, "\n"),
		"answer": `{"vulns": [` + strings.Join(records, ",") + "]}",
	} {
		store, match := newStore(t)
		data, err := Read(t.Context(), form, strings.NewReader(content))
		if err != nil || data.OSV.Len() != 3 || data.OSV.Others != 2 {
			t.Fatalf("%s: got %+v, %v", form, data.OSV, err)
		}
		if err := store.Add(t.Context(), form, data); err != nil {
			t.Fatal(err)
		}
		check(t, form, match, "npm:listed@1.0.1 npm:all@0.0.0-a npm:all pypi:some-runs@1.10 pypi:some.runs@3",
			"npm:listed@1.0.2 pypi:listed@1.0.1 pypi:some-runs@1.11 pypi:some-runs@2.0 pypi:some-runs@3.0.1 npm:flawed@1.0.0 npm:gem@1.0.0")
	}
}

func TestUpdate(t *testing.T) {
	first, second := osv("MAL-1", "npm", "a", `"versions": ["1.0.0"]`), osv("MAL-2", "npm", "b", `"versions": ["1.0.0"]`)
	var served []byte
	downloads := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		etag := fmt.Sprintf(`"%d"`, len(served))
		if w.Header().Set("ETag", etag); r.Header.Get("If-None-Match") != etag && r.URL.Path == "/npm/all.zip" {
			downloads++
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(served))
	}))
	defer server.Close()
	client, _ := ecosystems.NewRegistryClient(registry.Options{Getenv: func(string) string { return "" }})
	store, match := newStore(t)
	if err := store.Add(t.Context(), "pasted", Data{List: ParseList("pasted", "c@1.0.0")}); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		name           string
		served         []byte
		fails          bool
		downloads      int
		listed, spared string
	}{
		{"the first update", zipOf(first, second), false, 1, "npm:a@1.0.0 npm:b@1.0.0", ""},
		{"no change", zipOf(first, second), false, 1, "npm:a@1.0.0 npm:b@1.0.0", ""},
		{"a cut archive", zipOf(first)[:50], true, 2, "npm:b@1.0.0", ""},
		{"an empty archive", zipOf(), true, 3, "npm:b@1.0.0", ""},
		{"a record that has vanished", zipOf(first), false, 4, "npm:a@1.0.0 npm:c@1.0.0", "npm:b@1.0.0"},
	} {
		served = step.served
		if err := store.Update(t.Context(), client, server.URL, report.NPM, nil); (err != nil) != step.fails || downloads != step.downloads {
			t.Errorf("%s: got %v after %d downloads", step.name, err, downloads)
		}
		check(t, step.name, match, step.listed, step.spared)
	}
}

func TestAnUpdateFetchesOnlyWhatChanged(t *testing.T) {
	now := time.Now().UTC().Format(time.RFC3339)
	changed := func(id, name, more string) string {
		return fmt.Sprintf(`{"id": %q, "modified": %q, %s"affected": [{"package": {"ecosystem": "npm", "name": %q}}]}`, id, now, more, name)
	}
	served := map[string]string{
		"/npm/all.zip":         string(zipOf(osv("MAL-1", "npm", "a", `"versions": ["1.0.0"]`), osv("MAL-2", "npm", "b", `"versions": ["1.0.0"]`))),
		"/npm/modified_id.csv": now + ",MAL-3\n" + now + ",MAL-2\n2020-01-01T00:00:00Z,MAL-1\n",
		"/npm/MAL-3.json":      changed("MAL-3", "c", ""), "/npm/MAL-2.json": changed("MAL-2", "b", `"withdrawn": "`+now+`", `),
	}
	asked := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- strings.TrimPrefix(r.URL.Path, "/npm/")
		_, _ = io.WriteString(w, served[r.URL.Path])
	}))
	defer server.Close()
	client, _ := ecosystems.NewRegistryClient(registry.Options{Getenv: func(string) string { return "" }})
	store, match := newStore(t)
	for _, want := range []string{"all.zip", "MAL-2.json MAL-3.json modified_id.csv", "modified_id.csv"} {
		var got, told []string
		err := store.Update(t.Context(), client, server.URL, report.NPM, func(text string) { told = append(told, text) })
		for len(asked) > 0 {
			got = append(got, <-asked)
		}
		if slices.Sort(got); err != nil || strings.Join(got, " ") != want || told == nil {
			t.Fatalf("want %s, got %v, %v after %q", want, got, err, told)
		}
	}
	check(t, "afterwards", match, "npm:a@1.0.0 npm:c@1.0.0", "npm:b@1.0.0")
}

func TestPYSECRecordsOfMalwareAreKept(t *testing.T) {
	for details, want := range map[string]bool{
		"Malicious package. It sends secrets away.":                                      true,
		"The account was taken over, and a malicious release made.":                      true,
		"Release 1.0 included a code-execution backdoor.":                                true,
		"A flaw lets an attacker have a malicious package installed.":                    false,
		"Unsafe loading of a file that contains malicious code leads to code execution.": false,
	} {
		if got := (&osvRecord{ID: "PYSEC-1", Details: details}).isMalware(); got != want {
			t.Errorf("%s: got %v", details, got)
		}
	}
}

func TestAPYSECRecordDoesNotCondemnLaterReleases(t *testing.T) {
	store, match := newStore(t)
	data, err := Read(t.Context(), "pysec", strings.NewReader(`{"id": "PYSEC-1", "details": "A malicious release was made.", "affected": [{
		"package": {"ecosystem": "PyPI", "name": "demo"}, "versions": ["1.5", "1.6"], "ranges": [{"type": "ECOSYSTEM", "events": [{"introduced": "1.5"}]}]}]}`))
	if err = errors.Join(err, store.Add(t.Context(), "pysec", data)); err != nil {
		t.Fatal(err)
	}
	check(t, "pysec", match, "pypi:demo@1.5", "pypi:demo@1.4 pypi:demo@1.6")
}
