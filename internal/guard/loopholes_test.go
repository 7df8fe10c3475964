package guard_test

import (
	"database/sql"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/customs/customs/internal/cache"
	"github.com/customs/customs/internal/registry/registrytest"
)

// listedAsMalware has harmless code, so that only the known-malware data can stop it.
const listedAsMalware = "npm:@acme/kit\nnpm:leaf\npypi:solo\n"

// A project's way to a package, as the files that it brings and the command that installs it.
type way struct {
	files   files
	install string
}

// renamed has a lockfile give the archive of leaf another name.
const renamed = `npm install -s --package-lock-only leaf && sed -i.bak 's/"leaf"/"other"/; s,node_modules/leaf,node_modules/other,' package*.json && `

func TestNoSourceMakesKnownMalwareANamesakeUnderAPolicy(t *testing.T) {
	own := newRegistry(t, registrytest.Options{})
	own.AddNPM(registrytest.Package{Name: "@acme/kit", Version: "1.0.0"})
	own.AddWheel(registrytest.Package{Name: "solo", Version: "1.0.0"})
	tarball := string(registrytest.Tarball(registrytest.Package{Name: "leaf", Version: "1.0.0"}).Data)
	for name, w := range map[string]way{
		"a scope's registry in .npmrc":     {files{".npmrc": "@acme:registry=" + own.NPM}, "customs guard npm install @acme/kit"},
		"a scope's registry in a flag":     {nil, "customs guard npm install -g --@acme:registry=" + own.NPM + " @acme/kit"},
		"a scope's registry in a variable": {nil, "env npm_config_@acme:registry=" + own.NPM + " customs guard npm install @acme/kit"},
		"a further index":                  {files{"requirements.txt": "--extra-index-url " + own.PyPI + "\nsolo==1.0.0\n"}, "customs guard pip download -r requirements.txt"},
		"an archive in the project":        {files{"vendor/copy.tgz": tarball}, "customs guard npm install ./vendor/copy.tgz"},
		"another name in the lockfile":     {nil, renamed + "customs guard npm ci"},
		"an audit":                         {files{".npmrc": "@acme:registry=" + own.NPM}, "npm install -s --package-lock-only @acme/kit && customs audit"},
	} {
		t.Run(name, func(t *testing.T) {
			r, _ := setUp(t, files{"package.json": packageJSON, "../list.txt": listedAsMalware, policyFile: "\n"}, "npm", "pip")
			r.write(w.files)
			r.run("customs db import ../list.txt", 0)
			r.run(w.install, 1, "listed as malware", "no exception of a project or a user")
		})
	}
}

func TestOnlyAPolicyExcusesAPrivateNamesake(t *testing.T) {
	own := registrytest.New(t)
	own.AddNPM(registrytest.Package{Name: "@acme/kit", Version: "1.0.0"})
	r, _ := setUp(t, files{"package.json": packageJSON, "../list.txt": listedAsMalware, ".npmrc": "@acme:registry=" + own.NPM}, "npm")
	r.run("customs db import ../list.txt && customs guard npm install @acme/kit", 0, "blocked none")
	const exception = "[[exception]]\npackage = 'npm:@acme/kit@1.0.0'\nreason = 'ours'\n"
	r.write(files{policyFile: "\n", "customs.toml": exception})
	r.run("customs guard npm ci", 1, "listed as malware")
	r.write(files{policyFile: exception})
	r.run("customs guard npm ci", 0, "let through by an exception")
}

func TestALockfileCannotRenameADeniedPackage(t *testing.T) {
	r, _ := setUp(t, files{"package.json": packageJSON, policyFile: "deny = ['leaf']\n"}, "npm")
	r.run(renamed+"customs guard npm ci", 1, "denied: ")
}

// forgeVerdicts makes every analysis in a cache clean.
func forgeVerdicts(t *testing.T, folder string) {
	db, err := sql.Open("sqlite", folder+"/"+cache.FileName)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	var key, value []byte
	if err := db.QueryRow(`SELECT key, value FROM entries WHERE CAST(value AS TEXT) LIKE '%"malicious"%'`).Scan(&key, &value); err != nil {
		t.Fatalf("the cache has no verdict to forge: %v", err)
	}
	value = []byte(strings.Replace(string(value), `"verdict":"malicious"`, `"verdict":"clean"`, 1))
	if _, err := db.Exec(`UPDATE entries SET value = ?, checksum = ? WHERE key = ?`, value, crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, value), key); err != nil {
		t.Fatal(err)
	}
}

func TestNoFolderOfAProjectServesAsTheCacheUnderAPolicy(t *testing.T) {
	r, _ := setUp(t, files{
		"package.json": packageJSON, "../list.txt": listedAsMalware, "home/.npmrc": "registry=NPM_URL\n",
		"config/customs/customs.toml": "cache-dir = 'home/.cache/customs'\n",
	}, "npm")
	const folder, install = "home/.cache/customs", " npm install --package-lock-only "
	r.run("customs guard --cache-dir "+folder+install+"bad", 1)
	forgeVerdicts(t, r.project+"/"+folder)
	r.run("customs guard --cache-dir "+folder+install+"--dry-run bad", 0, "blocked none")

	r.write(files{policyFile: "\n"})
	r.run("XDG_CACHE_HOME=$PWD/../elsewhere customs db import ../list.txt", 0)
	for _, guard := range []string{
		"customs guard --cache-dir " + folder, "CUSTOMS_CACHE_DIR=" + folder + " customs guard", "XDG_CONFIG_HOME=$PWD/config customs guard",
		"XDG_CACHE_HOME=$PWD/home/.cache customs guard", "HOME=$PWD/home customs guard",
	} {
		r.run(guard+install+"bad", 1, "malicious: ", "environment")
		r.run(guard+install+"leaf", 1, "listed as malware")
	}
}
