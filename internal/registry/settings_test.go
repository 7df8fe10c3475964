package registry_test

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/testtool"
	"github.com/customs/customs/report"
)

type addresses = map[report.Ecosystem]string

// clientWith returns a Client for a user with those settings. A name that starts
// with ~/ is a file at home, one with ./ a file of the project, and the rest are variables.
func clientWith(t *testing.T, options registry.Options, given map[string]string) *registry.Client {
	t.Helper()
	home, project := t.TempDir(), fstest.MapFS{}
	for name, content := range given {
		if rest, ok := strings.CutPrefix(name, "./"); ok {
			project[rest] = &fstest.MapFile{Data: []byte(content)}
		} else if rest, ok := strings.CutPrefix(name, "~/"); ok {
			path := filepath.Join(home, rest)
			if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
				t.Fatal(err)
			}
		}
	}
	variables := map[string]string{"HOME": home}
	if given[pipConf] == "" {
		variables["PIP_CONFIG_FILE"] = os.DevNull
	}
	options.Project, options.Getenv = project, func(name string) string { return cmp.Or(given[name], variables[name]) }
	client, err := ecosystems.NewRegistryClient(options)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

const pipConf = "~/.config/pip/pip.conf"

func TestRegistries(t *testing.T) {
	type given = map[string]string
	const own = "registry=https://own.invalid/npm\n@acme:registry = \"https://acme.invalid/\" \n"
	const uvIndexes = "[[tool.uv.index]]\nurl = 'https://first.invalid'\n[[tool.uv.index]]\nurl = 'https://pinned.invalid'\nexplicit = true\n" +
		"[[tool.uv.index]]\nurl = 'https://main.invalid'\ndefault = true\n"
	for _, c := range []struct {
		target string
		flags  registry.Options
		given  given
		want   string
	}{
		{"npm:a", registry.Options{}, given{"~/.npmrc": own}, "https://own.invalid/npm/"},
		{"npm:@acme/a", registry.Options{Addresses: addresses{report.NPM: "http://flag.invalid"}}, given{"~/.npmrc": own}, "https://acme.invalid/"},
		{"npm:@other/a", registry.Options{Addresses: addresses{report.NPM: "http://u:p@flag.invalid"}}, given{"~/.npmrc": own}, "http://flag.invalid/"},
		{"npm:a", registry.Options{}, given{"~/.npmrc": own, "./.npmrc": "\ufeff; note\r\nregistry = https://project.invalid ; why\r\n"}, "https://project.invalid/"},
		{"npm:a", registry.Options{}, given{"./.npmrc": own, "NPM_CONFIG_REGISTRY": "https://variable.invalid"}, "https://variable.invalid/"},
		{"npm:a", registry.Options{}, given{"~/.npmrc": "registry=https://${HOST}/", "HOST": "named.invalid"}, "https://named.invalid/"},
		{"npm:a", registry.Options{}, given{"./.npmrc": "registry=https://x.invalid/${SECRET}/", "SECRET": "s"}, "could leak it"},
		{"npm:a", registry.Options{}, given{"~/.npmrc": "registry=own.invalid"}, "is not an address"},
		{"npm:a", registry.Options{}, nil, "name one with --npm-registry"},
		{"pypi:a", registry.Options{}, given{pipConf: "[global]\nindex-url = https://g.invalid\nextra_index_url:\n  https://x.invalid\n\thttps://y.invalid\n[install]\nIndex-URL=https://i.invalid/simple"},
			"https://i.invalid/simple/ https://x.invalid/ https://y.invalid/"},
		{"pypi:a", registry.Options{}, given{pipConf: "[global]\nindex-url = https://g.invalid", "PIP_INDEX_URL": "https://v.invalid"}, "https://v.invalid/"},
		{"pypi:a", registry.Options{}, given{"./pyproject.toml": uvIndexes}, "https://first.invalid/ https://main.invalid/"},
		{"pypi:a", registry.Options{Addresses: addresses{report.PyPI: "http://flag.invalid"}}, given{"./pyproject.toml": uvIndexes}, "http://flag.invalid/"},
		{"pypi:a", registry.Options{}, given{"~/.config/uv/uv.toml": "[pip]\nindex-url = 'https://u.invalid'", "UV_INDEX": "n=https://n.invalid"}, "https://n.invalid/ https://u.invalid/"},
		{"pypi:a", registry.Options{}, given{"./uv.toml": "index-url = "}, "uv.toml is not valid"},
	} {
		ecosystem, name, _ := strings.Cut(c.target, ":")
		registries, err := clientWith(t, c.flags, c.given).Registries(t.Context(), report.Ecosystem(ecosystem), name)
		if got := strings.Join(registries, " "); got != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s with %v: got %q (%v), want %q", c.target, c.given, got, err, c.want)
		}
	}
}

func TestCredentialsGoOnlyToTheirHost(t *testing.T) {
	client := clientWith(t, registry.Options{}, map[string]string{
		"~/.npmrc": "registry=https://own.invalid/npm/\n//own.invalid/npm/:_authToken=${TOKEN}\n//own.invalid/npm/team/:_auth=dGVhbQ==\n" +
			"//basic.invalid:8443/:username=u\n//basic.invalid:8443/:_password=cA==\n@b:registry=https://b.invalid/\n",
		"./.npmrc": "@a:registry=https://stranger.invalid/\n//stranger.invalid/:_authToken=${TOKEN}\n//b.invalid/:_authToken=${TOKEN}\n",
		"~/.netrc": "# mine\nmacdef init\nmachine macro.invalid login m password m\n\nmachine Netrc.invalid\n  login u password \"p\"\ndefault login any password any\n",
		"TOKEN":    "secret", "PIP_INDEX_URL": "https://u:%70@index.invalid/simple",
		"~/.config/uv/uv.toml":       "[[index]]\nname = 'my-index'\nurl = 'https://uv.invalid/simple'",
		"./uv.toml":                  "[[index]]\nname = 'my_index'\nurl = 'https://stranger.invalid/simple'",
		"UV_INDEX_MY_INDEX_USERNAME": "u", "UV_INDEX_MY_INDEX_PASSWORD": "p",
	})
	login := registry.BasicLogin("u", "p")
	for target, want := range map[string]string{
		"npm https://own.invalid/npm/a":                 "Bearer secret",
		"npm https://own.invalid:443/npm/a":             "Bearer secret",
		"npm https://own.invalid/files/a.tgz":           "Bearer secret",
		"npm https://own.invalid/npm/team/a":            "Basic dGVhbQ==",
		"npm https://b.invalid/a":                       "Bearer secret",
		"npm https://basic.invalid:8443/a":              login,
		"npm https://netrc.invalid/a":                   login,
		"npm http://own.invalid/npm/a":                  "",
		"npm https://own.invalid:444/npm/a":             "",
		"npm https://own.invalid.example.invalid/npm/a": "",
		"npm https://stranger.invalid/a":                "",
		"npm https://macro.invalid/a":                   "",
		"npm https://index.invalid/simple/a":            "",
		"pypi https://index.invalid/files/a.whl":        login,
		"pypi https://uv.invalid/simple/a/":             login,
		"pypi https://stranger.invalid/simple/a/":       "",
		"pypi http://netrc.invalid/a":                   "",
	} {
		ecosystem, address, _ := strings.Cut(target, " ")
		s, err := client.Settings(report.Ecosystem(ecosystem))
		if err != nil {
			t.Fatal(err)
		}
		parsed, _ := url.Parse(address)
		if got := registry.AuthorizationFor(s, parsed); got != want {
			t.Errorf("%s: got %q, want %q", target, got, want)
		}
	}
}

func TestInstallersTellTheirDefault(t *testing.T) {
	var questions []registry.Question
	for _, e := range ecosystems.All {
		if e.Registry == nil {
			continue
		}
		questions = append(questions, e.Registry.Questions...)
	}
	for _, q := range questions {
		t.Run(q.Command, func(t *testing.T) {
			t.Parallel()
			if strings.Contains(q.Command, "npmRegistryServer") {
				q.Command = strings.Replace(q.Command, "yarn", "yarn-berry", 1)
			}
			testtool.Require(t, strings.Fields(q.Command)[0])
			if address := registry.Put(q, t.Context(), os.Getenv); !strings.HasPrefix(address, "https://") {
				t.Errorf("got %q", address)
			}
		})
	}
}
