package store

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/customs/customs/internal/server/pgtest"
	"github.com/customs/customs/report"
)

var update = flag.Bool("update", false, "rewrite the golden schemas")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, database string) *Store {
	s := must(Open(t.Context(), database, Options{Announce: true}))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func (s *Store) count(t *testing.T, rows string) int {
	return must(one[value[int]](t.Context(), s.reader, "SELECT count(*) FROM "+rows)).v
}

func npm(name string) Submission {
	return Submission{Package: report.Package{Ecosystem: report.NPM, Name: name, Version: "1.0.0"}}
}

func resultOf(scan Scan, verdict report.Verdict) Result {
	return Result{ScanJob: ScanJob{scan.ID, scan.Round}, Stage: Analysis, Report: &report.Report{
		Verdict: verdict, Complete: true, Summary: "Odd bytes: \x00\xff", Artifacts: []report.Artifact{{Name: "a.tgz", SHA256: scan.Package.Name}},
	}}
}

func TestStore(t *testing.T) {
	pgtest.Each(t, map[string]func(*testing.T, string){
		"the schema is as recorded":                  hasRecordedSchema,
		"a newer schema is refused":                  refusesNewerSchema,
		"processes can start together":               startsTogether,
		"a round takes one result":                   takesOneResult,
		"overlapping batches make one scan each":     takesOverlappingBatches,
		"a page of a feed is accepted once":          acceptsPageOnce,
		"pruning spares all that someone might need": prunesOnlyTheDull,
		"secrets are not stored, and sessions end":   keepsNoSecrets,
		"blocks are kept as they were told":          keepsBlocks,
	})
}

// The queue's tables are River's own, and so left out.
const (
	sqliteSchema   = `SELECT sql || ';' FROM sqlite_schema WHERE sql IS NOT NULL AND tbl_name NOT LIKE 'river%' AND tbl_name NOT LIKE 'trigrams_%' AND tbl_name NOT IN ('migrations', 'sqlite_sequence') ORDER BY tbl_name, type DESC, name`
	postgresSchema = `SELECT line FROM (
		SELECT table_name::text AS name, 0 AS part, ordinal_position::int AS place, concat_ws(' ', table_name || '.' || column_name, data_type,
			CASE is_nullable WHEN 'NO' THEN 'NOT NULL' END, 'DEFAULT ' || column_default, 'IDENTITY ' || identity_generation) AS line
			FROM information_schema.columns WHERE table_schema = 'public'
		UNION ALL SELECT conrelid::regclass::text, 1, 0, conrelid::regclass || ' ' || pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'
		UNION ALL SELECT tablename, 2, 0, indexdef FROM pg_indexes WHERE schemaname = 'public'
	) AS lines WHERE name NOT LIKE 'river%' AND name <> 'migrations' ORDER BY name, part, place, line`
)

func hasRecordedSchema(t *testing.T, database string) {
	golden, query := "testdata/sqlite.schema", sqliteSchema
	if IsPostgres(database) {
		golden, query = "testdata/postgres.schema", postgresSchema
	}
	var got strings.Builder
	for _, line := range must(list[value[string]](t.Context(), open(t, database).reader, query)) {
		got.WriteString(line.v + "\n")
	}
	if *update {
		must(0, os.WriteFile(golden, []byte(got.String()), 0o644))
	}
	if strings.ReplaceAll(string(must(os.ReadFile(golden))), "\r", "") != strings.ReplaceAll(got.String(), "\r", "") {
		t.Errorf("the schema differs from %s. Never edit a migration: add one, and run this test with -update.\n%s", golden, &got)
	}
}

func refusesNewerSchema(t *testing.T, database string) {
	must(open(t, database).writer.Exec(`INSERT INTO migrations (version_id, is_applied) VALUES (999, TRUE)`))
	if _, err := Open(t.Context(), database, Options{}); err == nil || !strings.Contains(err.Error(), "upgrade customs") {
		t.Errorf("got %v", err)
	}
}

func startsTogether(t *testing.T, database string) {
	var starts sync.WaitGroup
	for range 4 {
		starts.Go(func() {
			s, err := Open(t.Context(), database, Options{})
			if err == nil {
				err = s.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	starts.Wait()
}

func takesOneResult(t *testing.T, database string) {
	s := open(t, database)
	scan := must(s.Submit(t.Context(), FromAPI, "ci", []Submission{npm("a")}))[0]
	var recorded atomic.Int32
	var workers sync.WaitGroup
	for range 8 {
		workers.Go(func() {
			if must(s.Finish(t.Context(), resultOf(scan, report.Malicious))) {
				recorded.Add(1)
			}
		})
	}
	workers.Wait()
	again := must(s.Rescan(t.Context(), scan.ID))
	if must(s.Finish(t.Context(), resultOf(scan, report.Clean))) || !must(s.Finish(t.Context(), resultOf(again, report.Malicious))) {
		t.Error("a late result of the first round passed for that of the second")
	}
	if announced := s.count(t, "river_job WHERE kind = 'announce'"); recorded.Load() != 1 || s.count(t, "results") != 2 || announced != 1 {
		t.Errorf("%d workers recorded the first result, and it was announced %d times", recorded.Load(), announced)
	}
}

func takesOverlappingBatches(t *testing.T, database string) {
	s := open(t, database)
	var callers sync.WaitGroup
	for shift := range 4 {
		callers.Go(func() {
			var batch []Submission
			for i := range 100 {
				batch = append(batch, npm(fmt.Sprint("a", (i+25*shift)%100)))
			}
			if scans, err := s.Submit(t.Context(), FromAPI, "ci", batch); err != nil || scans[0].Package != batch[0].Package {
				t.Errorf("batch %d: %v", shift, err)
			}
		})
	}
	callers.Wait()
	if scans, jobs := s.count(t, "scans"), s.count(t, "river_job"); scans != 100 || jobs != 100 {
		t.Errorf("there are %d scans and %d jobs", scans, jobs)
	}
}

func acceptsPageOnce(t *testing.T, database string) {
	s := open(t, database)
	from := must(s.Cursor(t.Context(), report.NPM, "http://feed.invalid"))
	to := from
	to.Position = "7"
	for range 2 {
		must(0, s.Advance(t.Context(), from, to, nil, []ChangeJob{{Name: "a"}}))
	}
	if got := must(s.Cursor(t.Context(), report.NPM, from.Address)); got != to || s.count(t, "river_job") != 1 {
		t.Errorf("the cursor is %+v, with %d jobs", got, s.count(t, "river_job"))
	}
	if got := must(s.Cursor(t.Context(), report.NPM, "http://other.invalid")); got.Position != "" {
		t.Errorf("another feed starts at %s", got.Position)
	}
}

func prunesOnlyTheDull(t *testing.T, database string) {
	s, ctx := open(t, database), t.Context()
	scans := must(s.Submit(ctx, FromFeed, "watcher", []Submission{npm("dull"), npm("delivered"), npm("decided"), npm("flagged"), npm("queued")}))
	for i, verdict := range []report.Verdict{report.Clean, report.Clean, report.Clean, report.Suspicious} {
		must(s.Finish(ctx, resultOf(scans[i], verdict)))
	}
	must(0, s.Deliver(ctx, Delivery{SHA256: "delivered"}))
	must(s.Decide(ctx, Decision{Action: Confirm}, []int64{scans[2].ID}, nil))
	must(0, s.Prune(ctx, time.Now().Add(-time.Hour)))
	young := s.count(t, "scans")
	must(0, s.Prune(ctx, time.Now().Add(time.Hour)))
	if _, err := s.Scan(ctx, scans[0].ID); young != 5 || !errors.Is(err, ErrNotFound) || s.count(t, "scans") != 4 || s.count(t, "reports") != 3 {
		t.Errorf("%d scans were left, and then %d: %v", young, s.count(t, "scans"), err)
	}
}

func keepsNoSecrets(t *testing.T, database string) {
	s, ctx := open(t, database), t.Context()
	token := must(s.AddToken(ctx, "analyst", Admin))
	session := must(s.StartSession(ctx, token))
	stored := must(one[value[string]](ctx, s.reader, `SELECT tokens.hash || sessions.hash FROM tokens, sessions`)).v
	if stored != hashOf(token)+hashOf(session) || strings.Contains(stored, session) {
		t.Errorf("stored %s", stored)
	}
	must(s.writer.Exec(`UPDATE sessions SET expires_at = 1`))
	for _, secret := range []string{session, hashOf(token)} {
		if caller, err := s.Identify(ctx, must(s.Revision(ctx)), secret); !errors.Is(err, ErrNotFound) {
			t.Errorf("%s passes for %+v", secret, caller)
		}
	}
}

func keepsBlocks(t *testing.T, database string) {
	s, ctx := open(t, database), t.Context()
	told := Block{Package: npm("a").Package, Verdict: report.Malicious, Summary: "It steals.", Recipient: "ci", By: ByGuard, At: time.UnixMilli(1000).UTC()}
	early := told
	early.At = time.Now().Add(time.Hour)
	must(0, s.RecordBlocks(ctx, told, early))
	if got := must(s.BlocksOf(ctx, told.Package)); len(got) != 2 || got[1] != told || got[0].At.After(time.Now()) {
		t.Errorf("got %+v", got)
	}
}

func TestAFileThatIsNoDatabaseIsLeftAlone(t *testing.T) {
	path, content := filepath.Join(t.TempDir(), "notes.txt"), bytes.Repeat([]byte("notes\n"), 100)
	must(0, os.WriteFile(path, content, 0o600))
	if _, err := Open(t.Context(), path, Options{}); err == nil || !strings.Contains(err.Error(), path) || !bytes.Equal(must(os.ReadFile(path)), content) {
		t.Errorf("got %v", err)
	}
}
