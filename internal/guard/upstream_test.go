package guard_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/customs/customs/internal/registry/registrytest"
)

func TestAnExtraIndexMayAnswer403(t *testing.T) {
	r, _ := setUp(t, nil, "pip")
	extra := registrytest.New(t)
	extra.AddWheel(registrytest.Package{Name: "far", Version: "1.0.0", Dependencies: files{"leaf": ""}})
	extra.Intercept(func(w http.ResponseWriter, request *http.Request) bool {
		lacks := !strings.Contains(request.URL.Path, "far")
		if lacks {
			w.WriteHeader(http.StatusForbidden)
		}
		return lacks
	})
	r.run("customs guard pip download --extra-index-url "+extra.PyPI+" far", 0, "checked 2 packages, blocked none")
	r.run("PIP_EXTRA_INDEX_URL="+extra.PyPI+" customs scan pypi:leaf", 0, "clean")
	r.run("customs guard pip download -i "+extra.PyPI+" leaf", 1, "403")
}

func TestReplaceRegistryHostIsHonoured(t *testing.T) {
	r, server := setUp(t, files{"package.json": packageJSON}, "npm")
	// A mirror that passes its upstream's addresses on.
	server.AddNPM(registrytest.Package{Name: "far", Version: "1.0.0", Listed: files{"dist": `{"tarball": "http://upstream.invalid/far/-/far-1.0.0.tgz"}`}})
	r.run("customs scan npm:far", 3, "upstream")
	for _, value := range []string{"always", "upstream.invalid"} {
		r.run("npm_config_replace_registry_host="+value+" customs scan --no-cache npm:far", 0, "clean")
	}
	r.run("customs guard npm install --replace-registry-host=always far && test -e node_modules/far", 0, "checked 1 package, blocked none")
}
