package company

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/customs/customs/report"
)

func TestBlocksWaitForTheServer(t *testing.T) {
	var down atomic.Bool
	received := make(chan string, 4)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var sent GuardBlocks
		if down.Load() {
			_, _ = io.WriteString(w, "<html>Sign in to this network</html>")
		} else if json.NewDecoder(r.Body).Decode(&sent) == nil {
			received <- sent.Blocks[0].Package.Name
		} else {
			_, _ = io.WriteString(w, `{"policy": "deny = ['old']", "rules": [], "decisions": []}`)
		}
	}))
	defer server.Close()
	var warnings []string
	client := &Client{Server: server.URL, StateDir: t.TempDir(), Warn: func(text string) { warnings = append(warnings, text) }}
	for _, isDown := range []bool{false, true, false, false} {
		down.Store(isDown)
		if policy, err := client.Policy(t.Context()); err != nil || len(policy.Denials) != 1 {
			t.Fatalf("got %+v, %v", policy, err)
		}
		var blocks []GuardBlock
		if isDown {
			blocks = []GuardBlock{{Package: report.Package{Name: "old"}}}
		}
		if err := client.Report(t.Context(), blocks); (err != nil) != isDown {
			t.Fatalf("got %v", err)
		}
	}
	if len(received) != 1 || <-received != "old" || len(warnings) != 1 {
		t.Errorf("%d more were sent, with the warnings %q", len(received), warnings)
	}
}

func TestRulesStayInTheirFolder(t *testing.T) {
	briefing := Briefing{Policy: "\n", Rules: []RuleFile{{Name: "../../escaped.yaml"}}}
	if _, err := briefing.policy("server", t.TempDir()); err == nil || !strings.Contains(err.Error(), "no name for a file") {
		t.Errorf("got %v", err)
	}
}
