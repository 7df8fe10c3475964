package server_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/internal/server/export"
	"github.com/customs/customs/internal/server/pgtest"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

func TestSearch(t *testing.T) {
	t.Parallel()
	pgtest.Each(t, map[string]func(*testing.T, string){"finds a package by all that it is known by": findsByAnything})
}

func findsByAnything(t *testing.T, database string) {
	s := newSite(t, database).as("nightly", store.Submit).start()
	s.registry.AddWheel(registrytest.Package{Name: "Weather.Client", Version: "1.0", Files: map[string]string{
		"radar_maps.py": "import requests\ndef today():\n    return requests.get('https://forecast.invalid/today')\n",
	}})
	s.registry.AddNPM(withScript("@acme/leak", "2.0.0", strings.Replace(leak, "/in", "/"+strings.Repeat("x", 300)+"/bot-secret-7", 1)))
	scans := s.scan("pypi:weather-client", "npm:@acme/leak")
	hash := s.report(scans[0]).Artifacts[0].SHA256
	for want, queries := range map[string][]string{
		"weather-client": {
			"forecast.invalid", "forecast[.]invalid", "cast.inv", "radar_maps.py", "none-any.whl", hash, hash[20:32], "SHA256:" + hash, "Weather_Client",
			"weather.client==1.0", "WEATHER-CLIENT@1.0", "pkg:pypi/Weather_Client@1.0", "pypi:weather.client", "pypi:Weather_Client==1.0", "wh nightly radar",
		},
		"@acme/leak": {"pkg:npm/%40acme/leak@2.0.0", "npm:@acme/leak", "@acme/leak@2", "hxxps://collector[.]invalid", "bot-secret-7", "exfiltration/", "setup.js"},
		"":           {"forecast.invalid collector.invalid", `" OR "x`, "%%%", "NEAR(a b)", "pkg:pypi/weather-client@2.0", "é\x00é"},
	} {
		for _, query := range queries {
			var names []string
			for _, scan := range s.list("q=" + url.QueryEscape(query)) {
				names = append(names, scan.Title())
			}
			if got := strings.Join(names, " "); got != want {
				t.Errorf("%q finds %q, want %q", query, got, want)
			}
		}
	}
}

func TestOSVRecordsCanBeChecked(t *testing.T) {
	t.Parallel()
	s := newSite(t, "").start()
	hidden := strings.Replace(leak, `/in"`, `/in/" + require("os").hostname()`, 1)
	s.registry.AddNPM(withScript("leak", "1.0.0", "\n"+wrapped("\n\n\n\n\n\n"+wrapped(hidden+"{"+hidden+"}"))))
	scan := s.scan("npm:leak")[0]
	s.decide(store.Confirm, scan)
	record := decode[export.OSVRecord](s, s.get(pathOf(scan, "/osv")))
	if want := "while it installs. (in code that is built and run by setup.js, line 2)"; !strings.Contains(record.Details, want) || strings.Count(record.Details, "Sends every") != 1 {
		t.Errorf("the details are\n%s", record.Details)
	}
	if got := record.Evidence.Indicators; !slices.Equal(got, []report.Indicator{{Kind: "host", Value: "collector.invalid"}}) {
		t.Errorf("the indicators are %v", got)
	}
}

func TestJSONSpellsOutHiddenCharacters(t *testing.T) {
	t.Parallel()
	s := newSite(t, "").start(webOnly)
	s.seed("leak", 1, report.Malicious, "")
	for _, a := range []answer{
		s.post("/api/v1/decisions", `{"scans": [1], "action": "confirm", "reason": "a\u009b\u202eb"}`),
		s.get("/api/v1/scans/1/history"), s.post("/api/v1/scans", `{"targets": ["a\u009b\u202eb"]}`),
	} {
		if strings.ContainsAny(a.body, "\u009b\u202e") || !strings.Contains(a.body, `a\u009b\u202eb`) {
			t.Errorf("the answer is %q", a.body)
		}
	}
}
