package server_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/customs/customs/internal/server"
	"github.com/customs/customs/internal/server/store"
)

// connect opens a site's database past the store.
func connect(t testing.TB, database string) *sql.DB {
	driver := "sqlite"
	if store.IsPostgres(database) {
		driver = "pgx"
	}
	db := must(sql.Open(driver, database))
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// fillWithScans stores a month of a registry's stream. One scan in fifty is flagged: half
// of those wait, a third of them in campaigns of about thirty. One in ten contacts a host.
func fillWithScans(b *testing.B, database string, count int) {
	db, hash := connect(b, database), "lower(hex(randomblob(32)))"
	if store.IsPostgres(database) {
		hash = "encode(sha256(CAST(CAST(i AS TEXT) AS BYTEA)), 'hex')"
		// Building an index at the end is faster, and gives the same one.
		var index string
		must(0, db.QueryRow(`SELECT indexdef FROM pg_indexes WHERE indexname = 'scans_by_trigram'`).Scan(&index))
		must(db.Exec(`DROP INDEX scans_by_trigram; SET maintenance_work_mem = '1GB'`))
		defer func() { must(db.Exec(index)); must(db.Exec(`VACUUM ANALYZE`)) }()
	} else {
		must(db.Exec(`PRAGMA cache_size = -1000000; PRAGMA synchronous = OFF`))
	}
	const month = 29 * 24 * time.Hour
	must(db.Exec(fmt.Sprintf(`WITH RECURSIVE numbers (i) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT i + 1 FROM numbers WHERE i < %d),
		drawn AS MATERIALIZED (SELECT i, %s AS hash, %d + i * %d AS at, i %% 50 = 0 AS flagged,
			trim(substr('react core  utilsplugindata  cli   sdk   http  test  cloud ', CAST(i %% 10 AS INTEGER) * 6 + 1, 6)) || '-' ||
			trim(substr('parser loggerclienttools configrouterstore ', CAST(i %% 7 AS INTEGER) * 6 + 1, 6)) || '-' || (i * 7919 %% 1000003) AS name FROM numbers)
		INSERT INTO scans (key, source, ecosystem, name, version, file_name, sha256, submitted_by, submitted_at, judged_at, state, complete, indexed,
			verdict, worst_verdict, thousandths, status, payload, summary, search)
		SELECT 'npm:' || name || '@1.0.0', 'feed', 'npm', name, '1.0.0', '', '', 'watcher', at, at, 'done', TRUE, TRUE,
			CASE WHEN flagged THEN 'malicious' ELSE 'clean' END, CASE WHEN flagged THEN 'malicious' ELSE 'clean' END,
			CASE WHEN flagged THEN 750 + i / 50 %% 250 ELSE 0 END,
			CASE WHEN i %% 100 = 0 THEN 'open' WHEN flagged THEN 'confirmed' ELSE 'none' END,
			CASE WHEN i %% 150 = 0 THEN 'campaign' || (i / 150 %% 222) WHEN flagged THEN substr(hash, 1, 32) ELSE '' END,
			CASE WHEN flagged THEN 'Sends every environment variable away while it installs.' ELSE 'No harm was found.' END,
			'npm:' || name || '@1.0.0 watcher ' || name || '-1.0.0.tgz ' || hash || ' index.js ' ||
				CASE WHEN i %% 10 = 0 THEN 'host' || (i / 10 %% 20000) || '.invalid ' ELSE '' END ||
				CASE WHEN flagged THEN 'sends every environment variable away while it installs. exfiltration/environment setup.js request.end(json.stringify(process.env)); '
				ELSE 'no harm was found. ' END
		FROM drawn`, count, hash, time.Now().Add(-month).UnixMilli(), month.Milliseconds()/int64(count))))
	must(db.Exec(`INSERT INTO tallies SELECT judged_at / 1800000 * 1800000, verdict, count(*) FROM scans GROUP BY 1, 2`))
}

// BenchmarkMillionScans times whole pages over HTTP, and reports the 95th percentile of each kind.
func BenchmarkMillionScans(b *testing.B) {
	onEachDatabase(b, func(b *testing.B, newDatabase func() string) {
		s := newSite(b, newDatabase())
		fillWithScans(b, s.settings.Database, 1_000_000)
		timePages(b, s)
	})
}

func timePages(b *testing.B, s *site) {
	const requests = 100
	s.start(func(o *server.Options) { o.Role = server.Web })
	s.expect(s.get("/scans"), http.StatusOK, "1,000,000 packages")
	db := connect(b, s.settings.Database)
	// search looks for one word of what a scan is found by.
	search := func(word int) func(int) string {
		return func(i int) string {
			var text string
			must(0, db.QueryRow(`SELECT search FROM scans WHERE id = $1`, 10+i*9970).Scan(&text))
			return "/scans?q=" + url.QueryEscape(strings.Fields(text)[word])
		}
	}
	oneOf := func(paths ...string) func(int) string { return func(i int) string { return paths[i%len(paths)] } }
	for kind, path := range map[string]func(int) string{
		"queue":         oneOf("/", "/?page=2", "/?page=100", "/?verdict=malicious"),
		"queue-search":  oneOf("/?q=react", "/?q=host120.invalid"),
		"activity":      oneOf("/activity?span=hour", "/activity", "/activity?span=week", "/activity?span=month"),
		"search-name":   search(0),
		"search-hash":   search(3),
		"search-host":   search(5),
		"search-common": oneOf("/scans?q=react", "/scans?q=exfiltration/environment", "/scans?q=index.js", "/scans?q=cloud+config"),
		"search-absent": oneOf("/scans?q=left-pad", "/scans?q=nowhere.example"),
	} {
		var times []time.Duration
		for i := range b.N * requests {
			address, started := path(i%requests), time.Now()
			s.expect(s.get(address), http.StatusOK)
			times = append(times, time.Since(started))
		}
		slices.Sort(times)
		b.ReportMetric(times[len(times)*95/100].Seconds()*1000, kind+"-p95-ms")
		b.ReportMetric(times[len(times)/2].Seconds()*1000, kind+"-p50-ms")
	}
	b.ReportMetric(0, "ns/op")
}
