package signals

import (
	"strings"
	"testing"
	"time"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

func details(signals []report.Signal) (all string) {
	for _, s := range signals {
		all += s.Detail
	}
	return all
}

func TestSimilarName(t *testing.T) {
	for target, want := range map[string]string{
		"pypi:reqeusts": "requests", "pypi:co1orama": "colorama", "pypi:pythondateutil": "python-dateutil", "pypi:urllib33": "urllib3",
		"npm:lodahs": "lodash", "npm:crossspawn": "cross-spawn", "npm:types-node": "@types/node", "npm:@bable/core": "@babel/core",
		"pypi:Requests": "", "pypi:python_dateutil": "", "npm:preact": "", "npm:@types/nodes": "", "npm:my-own-tool": "", "npm:mz2": "",
	} {
		spec, _ := ecosystems.ParseSpec(target)
		if got := details(SimilarName(spec.Package)); (got == "") != (want == "") || want != "" && !strings.HasSuffix(got, " "+want+".") {
			t.Errorf("%s: got %q, want %q", target, got, want)
		}
	}
}

func TestYoung(t *testing.T) {
	now := time.Now()
	if Young(now.Add(-71*time.Hour), now) == nil || Young(now.Add(-73*time.Hour), now) != nil || Young(time.Time{}, now) != nil {
		t.Error("young is not the first three days")
	}
}

func TestOtherManifest(t *testing.T) {
	hook, dependency := registry.Strings{"postinstall": "node x.js"}, registry.Strings{"helper": "1"}
	for _, c := range []struct {
		listed, own registry.Manifest
		want        string
	}{
		{registry.Manifest{}, registry.Manifest{Scripts: hook}, "Its postinstall script is absent in the registry, but `node x.js` in the archive."},
		{registry.Manifest{Dependencies: dependency}, registry.Manifest{}, "Only the registry says that it depends on helper."},
		{registry.Manifest{HasInstallScript: true}, registry.Manifest{Scripts: hook}, ""},
		{registry.Manifest{Scripts: registry.Strings{"install": "node-gyp rebuild"}}, registry.Manifest{}, ""},
		{registry.Manifest{Dependencies: dependency, OptionalDependencies: dependency}, registry.Manifest{OptionalDependencies: dependency}, ""},
	} {
		if got := details(OtherManifest(&c.listed, &c.own)); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
