package server_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/customs/customs/internal/server"
	"github.com/customs/customs/internal/server/pgtest"
	"github.com/customs/customs/internal/server/store"
)

func TestVersion1Database(t *testing.T) {
	t.Parallel()
	pgtest.Each(t, map[string]func(*testing.T, string){"opens whole": opensVersion1})
}

func opensVersion1(t *testing.T, database string) {
	stem := "testdata/v1/sqlite"
	if store.IsPostgres(database) {
		stem = "testdata/v1/postgres"
	}
	must(connect(t, database).Exec(string(must(os.ReadFile(stem + ".sql")))))
	var former struct {
		Tokens  map[string]string
		Answers map[string]any
	}
	must(0, json.Unmarshal(must(os.ReadFile(stem+".json")), &former))
	s := newSite(t, database).start(webOnly)
	for name, status := range map[string]int{"analyst": http.StatusOK, "ci": http.StatusForbidden, "revoked": http.StatusUnauthorized} {
		s.token = former.Tokens[name]
		s.expect(s.get("/api/v1/labels?format=tsv"), status)
	}
	s.token = former.Tokens["analyst"]
	for path, want := range former.Answers {
		if lost := lostFrom(want, decode[any](s, s.get(path))); lost != "" {
			t.Errorf("%s has lost %s", path, lost)
		}
	}
	s.checkCounts()
	s.stop()

	// A worker brings the search and the groups up to date, with no registry that knows the packages.
	s.start(func(o *server.Options) { o.Retention = 100 * 365 * 24 * time.Hour })
	s.eventually("the twins are grouped again", func() bool {
		twins := s.list("q=twin-")
		return twins[0].Payload != "" && twins[0].Payload == twins[1].Payload && s.list("q=lookalike")[0].Payload != ""
	})
	if group := s.list("payload=" + s.list("q=twin-one")[0].Payload); len(group) != 2 || len(s.list("q=forecast.invalid")) != 1 {
		t.Errorf("the group has %d members, and %d scans contact the host", len(group), len(s.list("q=forecast.invalid")))
	}
	if steps, faults := s.followSteps(s.list("status=confirmed")[0]); steps == 0 || faults != nil {
		t.Errorf("%d steps: %q", steps, faults)
	}
}

// lostFrom returns the path of a JSON value that has gone or changed. Payloads are worked out anew.
func lostFrom(was, is any) string {
	switch was := was.(type) {
	case map[string]any:
		now, _ := is.(map[string]any)
		for name, value := range was {
			if lost := lostFrom(value, now[name]); lost != "" && name != "payload" {
				return "." + name + lost
			}
		}
	case []any:
		now, _ := is.([]any)
		if len(now) != len(was) {
			return " in length"
		}
		for i := range was {
			if lost := lostFrom(was[i], now[i]); lost != "" {
				return fmt.Sprintf("[%d]%s", i, lost)
			}
		}
	default:
		if !reflect.DeepEqual(was, is) {
			return fmt.Sprintf(" = %v", was)
		}
	}
	return ""
}
