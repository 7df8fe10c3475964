package server

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/gate"
	"github.com/customs/customs/internal/server/access"
	"github.com/customs/customs/internal/server/api"
	"github.com/customs/customs/internal/server/intake"
	"github.com/customs/customs/internal/server/metrics"
	"github.com/customs/customs/internal/server/pages"
	"github.com/customs/customs/internal/server/signin"
	"github.com/customs/customs/internal/server/store"
)

// gatePrefix keeps package names apart from the server's own paths: npm has a package called metrics.
const gatePrefix = "/gate"

func (s *Server) routes() http.Handler {
	o := s.options
	listenHost, _, _ := net.SplitHostPort(o.Listen)
	guard := &access.Guard{
		Store: s.store, Hosts: []string{listenHost, o.public().Hostname()}, Local: s.isLocal() && o.SignIn.Issuer == "",
		Limiter: &access.Limiter{Rate: o.Rate}, Log: s.log,
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", s.health)
	mux.Handle("GET /metrics", guard.Identify(access.Requiring(store.Read, http.HandlerFunc(s.scrape)), false))
	if !o.Role.includes(Web) {
		return s.logged(guard.Check(mux))
	}
	desk := &intake.Desk{Store: s.store, Registry: s.registry, MaxUploadBytes: o.MaxUpload}
	site := pages.New(pages.Options{Desk: desk, PublicURL: o.PublicURL, Provider: signin.New(o.SignIn), Log: s.log})
	guard.Show = site.Refuse
	operations := guard.Identify(api.New(desk, o.PolicyFile, s.log), false)
	mux.Handle("/api/", operations)
	mux.Handle("GET /openapi.json", operations)
	mux.Handle("GET /static/", pages.Static())
	mux.Handle("/", guard.Identify(site, false))

	c := &checkpoint{
		store: s.store, pool: s.pool, knowledge: s.knowledge, failOn: o.FailOn, log: s.log, metrics: s.metrics, slots: make(chan struct{}, o.Scanner.Jobs),
	}
	s.gate = ecosystems.NewGate(gate.Options{
		Registry: s.registry, Decide: c.decide, Delivered: c.record, MaxBytes: o.Scanner.Limits.MaxBytes, Cooldown: gate.Cooldown{MinAge: o.MinAge},
	})
	// One install makes thousands of requests.
	mux.Handle(gatePrefix+"/", guard.Identify(access.Requiring(store.Read, http.StripPrefix(gatePrefix, s.gate)), true))
	return s.logged(guard.Check(mux))
}

func (s *Server) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
	defer cancel()
	if _, err := s.store.Revision(ctx); err != nil {
		http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}

func (s *Server) scrape(w http.ResponseWriter, r *http.Request) {
	totals, err := s.store.Totals(r.Context())
	var cursors []store.Cursor
	if err == nil {
		cursors, err = s.store.Cursors(r.Context())
	}
	if err != nil {
		access.ProblemOf(err, s.log).Write(w)
		return
	}
	lag, gaps := map[string]float64{"analysis": 0}, map[string]float64{}
	if !totals.OldestQueued.IsZero() {
		lag["analysis"] = time.Since(totals.OldestQueued).Seconds()
	}
	for _, c := range cursors {
		lag[string(c.Ecosystem)+"-feed"], gaps[string(c.Ecosystem)] = time.Since(c.CaughtUp).Seconds(), float64(c.Gaps)
	}
	var page metrics.Page
	page.Counters(s.metrics)
	page.Gauge("waiting", "for", "Scans that wait, in the whole database.", map[string]float64{
		"analysis": float64(totals.Queued), "review": float64(totals.Reviews), "analyst": float64(totals.Open),
	})
	page.Gauge("lag_seconds", "of", "How far behind the analysis and each feed are.", lag)
	page.Gauge("feed_gaps", "ecosystem", "Times that a feed's releases may have been missed.", gaps)
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = io.WriteString(w, page.String())
}

// logged counts every request, and logs those that change something or are refused.
func (s *Server) logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, started := &statusWriter{ResponseWriter: w}, time.Now()
		next.ServeHTTP(answer, r)
		// The gate writes a refusal to pip on the bare connection.
		if answer.status == 0 && strings.HasPrefix(r.URL.Path, gatePrefix) {
			answer.status = http.StatusForbidden
		}
		s.metrics.Requests.Add(strconv.Itoa(answer.status), 1)
		level := slog.LevelInfo
		if r.Method == http.MethodGet && answer.status < http.StatusBadRequest {
			level = slog.LevelDebug
		}
		if s.log.Enabled(r.Context(), level) {
			s.log.Log(r.Context(), level, "request", "method", r.Method, "path", r.URL.Path, "status", answer.status, "from", r.RemoteAddr, "ms", time.Since(started).Milliseconds())
		}
	})
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusWriter) Write(data []byte) (int, error) {
	if w.status == 0 {
		w.status = http.StatusOK
	}
	return w.ResponseWriter.Write(data)
}

var copyBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// ReadFrom spares the gate a new buffer for each archive.
func (w *statusWriter) ReadFrom(from io.Reader) (int64, error) {
	buffer := copyBuffers.Get().(*[32 << 10]byte)
	defer copyBuffers.Put(buffer)
	return io.CopyBuffer(struct{ io.Writer }{w}, from, buffer[:])
}

func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
