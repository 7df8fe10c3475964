package registry_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

const anySize = 1 << 30

func resolve(t *testing.T, client *registry.Client, target string) (*registry.Listing, error) {
	spec, _ := ecosystems.ParseSpec(target)
	return client.Resolve(t.Context(), spec.Package, "")
}

func TestPrivateRegistry(t *testing.T) {
	for _, htmlOnly := range []bool{false, true} {
		server := registrytest.NewWith(t, registrytest.Options{Prefix: "/repo/all", Authorization: registry.BasicLogin("u", "p"), HTMLOnly: htmlOnly})
		for _, version := range []string{"1.0.0", "1.9.0", "1.10.0", "2.0.0-rc1"} {
			server.AddNPM(registrytest.Package{Name: "@a/b", Version: version, Listed: map[string]string{"deprecated": fmt.Sprint(map[bool]string{true: `"old"`, false: "false"}[version == "1.10.0"])}})
			server.AddWheel(registrytest.Package{Name: "a.b", Version: strings.ReplaceAll(version, "-", ""), Yanked: version == "1.10.0"})
		}
		client := clientWith(t, registry.Options{}, map[string]string{
			"~/.npmrc":      "@a:registry=" + server.NPM + "\n" + strings.TrimPrefix(server.NPM, "http:") + ":_auth=dTpw",
			"PIP_INDEX_URL": strings.Replace(server.PyPI, "//", "//u:p@", 1),
		})
		for target, want := range map[string]string{
			"npm:@a/b": "1.10.0", "npm:@a/b@^1": "1.9.0", "npm:@a/b@v1.0.0": "1.0.0", "npm:@a/b@2.0.0-rc1": "2.0.0-rc1",
			"pypi:A_B": "1.9.0", "pypi:a-b@1.10": "1.10.0", "pypi:a-b>=2.0a1": "2.0.0rc1", "pypi:a-b<1.5": "1.0.0",
		} {
			listing, err := resolve(t, client, target)
			if err != nil || listing.Version != want || len(listing.Files) != 1 || len(listing.Files[0].Hashes) != 1 {
				t.Fatalf("%s: got %+v, %v, want %s", target, listing, err, want)
			}
			ecosystem, _, _ := strings.Cut(target, ":")
			if _, err := client.Download(t.Context(), report.Ecosystem(ecosystem), listing.Files[0], anySize); err != nil {
				t.Error(err)
			}
		}
		if _, err := resolve(t, client, "pypi:a-b@3"); !errors.Is(err, registry.ErrNotFound) || !strings.Contains(err.Error(), "2.0.0rc1, 1.10.0, 1.9.0") {
			t.Errorf("got %v", err)
		}
		stranger := clientWith(t, registry.Options{Addresses: addresses{report.NPM: strings.Replace(server.NPM, "//", "//u:wrong@", 1)}}, nil)
		if _, err := resolve(t, stranger, "npm:@a/b"); err == nil || !strings.Contains(err.Error(), "check the credentials") || strings.Contains(err.Error(), "wrong") {
			t.Errorf("got %v", err)
		}
	}
}

func TestSeveralIndexes(t *testing.T) {
	main, extra := registrytest.New(t), registrytest.New(t)
	main.AddWheel(registrytest.Package{Name: "a", Version: "99"})
	extra.AddWheel(registrytest.Package{Name: "a", Version: "1"})
	for variable, want := range map[string]string{"PIP_EXTRA_INDEX_URL": "99", "UV_INDEX": "1"} {
		listing, err := resolve(t, clientWith(t, registry.Options{}, map[string]string{"PIP_INDEX_URL": main.PyPI, variable: extra.PyPI}), "pypi:a")
		if err != nil || listing.Version != want {
			t.Errorf("with %s: got %+v, %v, want %s", variable, listing, err, want)
		}
	}
}

func TestRedirectDropsCredentials(t *testing.T) {
	server, storage := registrytest.New(t), registrytest.New(t)
	archive := storage.AddNPM(registrytest.Package{Name: "a", Version: "1.0.0"})
	var seen [2]atomic.Value
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		seen[0].Store(r.Header.Get("Authorization"))
		http.Redirect(w, r, archive.URL, http.StatusFound)
		return true
	})
	storage.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		seen[1].Store(r.Header.Get("Authorization"))
		return false
	})
	client := clientWith(t, registry.Options{Addresses: addresses{report.NPM: strings.Replace(server.NPM, "//", "//u:p@", 1)}}, nil)
	_, err := client.Download(t.Context(), report.NPM, registry.File{URL: server.NPM + "a.tgz"}, anySize)
	if err != nil || seen[0].Load() != registry.BasicLogin("u", "p") || seen[1].Load() != "" {
		t.Errorf("the registry saw %q and the storage %q (%v)", seen[0].Load(), seen[1].Load(), err)
	}
}

func TestProxy(t *testing.T) {
	proxy := registrytest.New(t)
	proxy.AddNPM(registrytest.Package{Name: "a", Version: "1.0.0"})
	for _, given := range []map[string]string{{"http_proxy": proxy.NPM, "NO_PROXY": "[::1],other.invalid"}, {"~/.npmrc": "proxy=" + proxy.NPM}} {
		if _, err := resolve(t, clientWith(t, registry.Options{Addresses: addresses{report.NPM: "http://registry.invalid"}}, given), "npm:a"); err != nil {
			t.Errorf("with %v: %v", given, err)
		}
	}
}

func TestDownloadOutlastsPassingFaults(t *testing.T) {
	server := registrytest.New(t)
	archive := server.AddNPM(registrytest.Package{Name: "a", Version: "1.0.0"})
	var attempts atomic.Int32
	server.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		switch attempts.Add(1) {
		case 1:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			w.WriteHeader(http.StatusBadGateway)
		case 3:
			w.Header().Set("Content-Length", "9999")
			_, _ = w.Write(archive.Data[:10])
		default:
			w.Header().Set("Content-Encoding", "gzip") // wrongly, as some servers do
			return false
		}
		return true
	})
	got, err := clientWith(t, registry.Options{}, nil).Download(t.Context(), report.NPM, registry.File{URL: archive.URL}, anySize)
	if err != nil || !bytes.Equal(got.Data, archive.Data) {
		t.Errorf("got %v after %d attempts", err, attempts.Load())
	}
}

func TestLargeDownload(t *testing.T) {
	server := registrytest.New(t)
	archive := server.Add(&registrytest.Archive{FileName: "a-1.zip", Data: make([]byte, registry.MaxHeldBytes+5)})
	client, file := clientWith(t, registry.Options{}, nil), registry.File{Name: "../a-1.zip", URL: archive.URL, Hashes: []release.Hash{release.SHA256(archive.SHA256())}}
	got, err := client.Download(t.Context(), report.PyPI, file, anySize)
	if err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile(got.Path); !bytes.Equal(data, archive.Data) || got.Name != "a-1.zip" {
		t.Errorf("%s holds %d bytes", got.Path, len(data))
	}
	got.Close()
	if _, err := os.Stat(got.Path); err == nil {
		t.Error("the file outlived Close")
	}
	if _, err := client.Download(t.Context(), report.PyPI, file, 100); err == nil || !strings.Contains(err.Error(), "--max-bytes") {
		t.Errorf("got %v", err)
	}
}

func TestSilentRegistryIsLeftAlone(t *testing.T) {
	server := registrytest.New(t)
	server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool { <-r.Context().Done(); return true })
	client := clientWith(t, registry.Options{Addresses: addresses{report.NPM: server.NPM}, Patience: 10 * time.Millisecond}, nil)
	for range 3 * registry.FailuresForOutage {
		if _, err := resolve(t, client, "npm:a"); err == nil || !strings.Contains(err.Error(), "it sent nothing for 10ms") {
			t.Fatalf("got %v", err)
		}
	}
	if requests := len(server.Requests()); requests > registry.FailuresForOutage {
		t.Errorf("it was asked %d times", requests)
	}
}
