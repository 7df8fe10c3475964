package cli

import (
	"cmp"
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/cache"
	"github.com/customs/customs/internal/sqlitefile"
)

func TestVersion1ConfigurationStillHolds(t *testing.T) {
	r := newAuditRig(t)
	r.env = map[string]string{"XDG_CONFIG_HOME": t.TempDir()}
	r.write(filepath.Join(r.env["XDG_CONFIG_HOME"], "customs", "customs.toml"), strings.ReplaceAll(former(t, "user.toml", ""), "https://registry.invalid/", r.NPM))
	stealer := r.publish("stealer", "1.0.0", auditedPayload)
	r.lock(r.publish("@scope/other", "2.0.0", auditedPayload), stealer, r.publish("hashed", "3.0.0", auditedPayload))
	r.write("requirements.txt", "tool @ git+https://git.invalid/tool@0123456789abcdef0123456789abcdef01234567\n")
	r.write("tests/fixtures/yarn.lock", "<<<<<<< HEAD\n")
	r.write("web/examples/yarn.lock", "<<<<<<< HEAD\n")
	r.write("scripts/deno.lock", "{}")
	r.audit("", statusFlagged)

	hashed := r.reports("", statusFlagged)["npm:hashed@3.0.0"].Artifacts[0].SHA256
	r.write("customs.toml", strings.ReplaceAll(former(t, "customs.toml", ""), strings.Repeat("0", 64), hashed))
	r.audit("", statusOK, "; 5 excused", "until 2999-01-31")
}

func firstColumn(t *testing.T, db *sql.DB, query string) (texts []string) {
	rows, err := db.Query(query)
	if err != nil {
		t.Fatal(err)
	}
	for err == nil && rows.Next() {
		texts = append(texts, "")
		err = rows.Scan(&texts[len(texts)-1])
	}
	if err := cmp.Or(err, rows.Err(), rows.Close()); err != nil {
		t.Fatal(err)
	}
	return texts
}

// dump runs a script on a database, and returns the statements that would make its tables and its rows.
func dump(t *testing.T, path, script string) (tables, rows string) {
	db, err := sqlitefile.Open(path, script)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	tables = strings.Join(firstColumn(t, db, `SELECT sql || ';' || char(10) FROM sqlite_schema WHERE sql NOT NULL ORDER BY type DESC, name`), "")
	for _, table := range firstColumn(t, db, `SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name`) {
		values := strings.Join(firstColumn(t, db, `SELECT 'quote(' || name || ')' FROM pragma_table_info('`+table+`')`), ` || ', ' || `)
		rows += strings.Join(firstColumn(t, db, fmt.Sprintf(`SELECT 'INSERT INTO %s VALUES (' || %s || ');' || char(10) FROM %[1]s`, table, values)), "")
	}
	return tables, rows
}

// withFormerDatabase checks that a database just made has the tables that one of
// its name has always had. It returns a folder with that older database.
func withFormerDatabase(t *testing.T, folder, name string) string {
	tables, rows := dump(t, filepath.Join(folder, name), "SELECT 1")
	restored := t.TempDir()
	if want, _ := dump(t, filepath.Join(restored, name), former(t, name+".sql", tables+rows)); tables != want {
		t.Errorf("the tables of %s have changed, so it needs a new version in its name. They were:\n%s\nThey are:\n%s", name, want, tables)
	}
	return restored
}

func TestVersion1CacheStillHolds(t *testing.T) {
	folder, key, warn := t.TempDir(), cache.NewKey("a", "key"), func(message string) { t.Error(message) }
	fresh := cache.New(folder, warn)
	cache.Put(fresh, key, "a value")
	_ = fresh.Close()

	old := cache.New(withFormerDatabase(t, folder, cache.FileName), warn)
	defer func() { _ = old.Close() }()
	if value, _, found := cache.Get[string](old, key); !found || value != "a value" {
		t.Errorf("got %q, %v", value, found)
	}
}

// A pasted list cannot be fetched again, so every later release must read these rows.
func TestVersion1AdvisoriesStillHold(t *testing.T) {
	r := newAuditRig(t)
	r.write("outbreak.txt", "npm:exact@1.0.1\nnpm:every\n")
	r.write("osv.json", `{"id": "MAL-0000-1", "modified": "2025-01-01T00:00:00Z", "summary": "A test.", "affected": [{
		"package": {"ecosystem": "npm", "name": "ranged"}, "ranges": [{"type": "SEMVER", "events": [{"introduced": "1.0.1"}, {"fixed": "1.0.2"}]}]}]}`)
	r.run("db import outbreak.txt osv.json")
	r.cache = withFormerDatabase(t, r.cache, advisory.FileName)
	if advisory.FileName != "advisories-v1.db" {
		t.Error("move users' data from advisories-v1.db to the new file, and test that here")
	}
	for release, want := range map[string]string{
		"exact@1.0.0": "clean", "exact@1.0.1": "malicious", "every@5.0.0": "malicious",
		"ranged@1.0.0": "clean", "ranged@1.0.1": "malicious", "ranged@1.0.2": "clean",
	} {
		name, version, _ := strings.Cut(release, "@")
		r.publish(name, version, "")
		if got := r.run("scan npm:" + release); !strings.HasPrefix(got, want) {
			t.Errorf("want %s, got %s", want, got)
		}
	}
}
