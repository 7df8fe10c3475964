package server_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/model/modeltest"
	"github.com/customs/customs/internal/server"
	"github.com/customs/customs/internal/server/pgtest"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

const alarmed = `{"purpose": "A setup script.", "sources": "process.env", "sinks": "https.request", "flows": "The environment goes into the request.",
	"anomalies": "An adder has no need of the network.", "analysis": "It sends <b>all</b> variables while it installs.", "conclusion": "It steals secrets.",
	"summary": "The reports are right.", "evidence": [{"quote": "request.end(JSON.stringify(process.env));", "claim": "It sends the environment."}],
	"malware": 1, "obfuscated": 0, "security_risk": 1, "confidence": 1}`

func withModel(model *modeltest.Server, dailyTokens int) func(*server.Options) {
	return func(o *server.Options) {
		o.Scanner.Model = customs.ModelOptions{Name: "scripted", URL: model.URL, Key: "none", MaxTokens: dailyTokens}
	}
}

func TestReview(t *testing.T) {
	t.Parallel()
	pgtest.Each(t, map[string]func(*testing.T, string){
		"a slow model holds up no analysis":          reviewsApart,
		"a spent budget leaves reviews for tomorrow": keepsToBudget,
	})
}

func reviewsApart(t *testing.T, database string) {
	held := make(chan struct{})
	model := modeltest.Start(t, func(modeltest.Call) modeltest.Reply {
		<-held
		return modeltest.Reply{Text: alarmed}
	})
	s := newSite(t, database).start(withModel(model, 0))
	release := sync.OnceFunc(func() { close(held) })
	defer release()
	var scans []store.Scan
	for _, name := range []string{"first", "second", "third"} {
		s.registry.AddNPM(stealer(name, "1.0.0"))
		scan := s.scan("npm:" + name)[0]
		if scans = append(scans, scan); scan.Verdict != report.Malicious || scan.Review != store.Queued {
			t.Errorf("before the model has answered, the scan is %+v", scan)
		}
		s.eventually("the model is asked", func() bool { return len(model.Calls()) > 0 })
	}
	release()
	s.eventually("all are reviewed", func() bool { return must(s.db.Totals(t.Context())).Reviews == 0 })
	s.expect(s.get(fmt.Sprint("/scans/", scans[0].ID)), http.StatusOK, "Final judgement", "Critique 3", "&lt;b&gt;all&lt;/b&gt;")
	if results := s.history(scans[0]).Results; len(results) != 2 || results[1].Stage != store.Review || must(s.db.SpentToday(t.Context())) == 0 {
		t.Errorf("the results are %v, or nothing was spent", results)
	}
}

func keepsToBudget(t *testing.T, database string) {
	const budget = 1_000_000
	model := modeltest.Start(t, func(modeltest.Call) modeltest.Reply { return modeltest.Reply{Text: alarmed} })
	s := newSite(t, database).start(withModel(model, budget))
	must(0, s.db.Spend(t.Context(), budget))
	s.registry.AddNPM(stealer("leaker", "1.0.0"))
	scan := s.scan("npm:leaker")[0]
	s.eventually("the review is put off", func() bool { return len(s.scheduled("review")) == 1 })
	if scan = s.await(scan)[0]; scan.Review != store.Queued || len(model.Calls()) > 0 {
		t.Errorf("after %d calls, the scan is %+v", len(model.Calls()), scan)
	}
}
