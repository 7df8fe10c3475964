// Package server is customs serve: an API, triage pages, a shared gate, feed
// watchers and workers, in one process or many, around one database.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/gate"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/server/feed"
	"github.com/customs/customs/internal/server/isolate"
	"github.com/customs/customs/internal/server/metrics"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/internal/server/work"
)

// grace is how long requests and jobs under way get to finish at a stop.
const grace = 20 * time.Second

// A Server is one process's part.
type Server struct {
	options   Options
	log       *slog.Logger
	metrics   *metrics.Set
	registry  *registry.Client
	pool      *isolate.Pool
	knowledge *knowledge
	store     *store.Store
	// These are nil if the process has no use for them.
	webhook  *work.Webhook
	listener net.Listener
	gate     *gate.Gate
}

// New checks the options, and opens nothing.
func New(options Options) (s *Server, err error) {
	if err := options.complete(); err != nil {
		return nil, err
	}
	s = &Server{options: options, log: options.Log, metrics: metrics.New(), knowledge: &knowledge{}}
	// A release gets the time once to be fetched and once to be analysed.
	s.pool = &isolate.Pool{Command: options.Analyser, Limit: 2*options.Scanner.Timeout + time.Second}
	scanner, err := customs.New(options.Scanner)
	if err != nil {
		return nil, err
	}
	s.knowledge.engine = fmt.Sprint(scanner.ScanFiles(context.Background(), "", nil).Engine, options.Scanner.Limits)
	if err := scanner.Close(); err != nil {
		return nil, err
	}
	if options.Scanner.AdvisoryDir != "" {
		s.knowledge.advisories = advisory.NewStore(options.Scanner.AdvisoryDir)
	}
	if options.WebhookURL != "" {
		if s.webhook, err = work.NewWebhook(options.WebhookURL, options.WebhookSecret, options.PublicURL); err != nil {
			return nil, err
		}
	}
	from := options.Scanner.Registry
	s.registry, err = ecosystems.NewRegistryClient(registry.Options{Addresses: ecosystems.ByFlag(from.NPM, from.PyPI), Getenv: from.Getenv, Offline: from.Offline})
	return s, err
}

// ErrNeedsTokens is why a server that others could reach does not start.
var ErrNeedsTokens = errors.New("other machines could reach this server, and it has no tokens: make one first, with customs serve token add NAME --role admin")

// Open opens the database and the port. Close must follow, whatever it returns.
func (s *Server) Open(ctx context.Context) (err error) {
	o := s.options
	s.store, err = store.Open(ctx, o.Database, store.Options{Review: o.Scanner.Model.Name != "", Announce: s.webhook != nil, Log: s.log})
	if err != nil {
		return err
	}
	s.knowledge.refresh()
	if o.Listen == "" {
		return nil
	}
	if s.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", o.Listen); err != nil {
		return fmt.Errorf("%w: choose another HOST:PORT with --listen", err)
	}
	if tokens, err := s.store.Tokens(ctx); err != nil || len(tokens) > 0 || s.isLocal() || o.SignIn.Issuer != "" {
		return err
	}
	return ErrNeedsTokens
}

// isLocal is false also for a loopback port that a proxy gives a public name.
func (s *Server) isLocal() bool {
	public := s.options.public().Hostname()
	address, _ := netip.ParseAddr(public)
	return s.listener.Addr().(*net.TCPAddr).IP.IsLoopback() && (public == "" || public == "localhost" || address.IsLoopback())
}

// URL returns the address that the server listens at, or nothing.
func (s *Server) URL() string {
	if s.listener == nil {
		return ""
	}
	return "http://" + s.listener.Addr().String()
}

// Close releases what Open took.
func (s *Server) Close() (err error) {
	s.pool.Close()
	if s.listener != nil {
		_ = s.listener.Close() // Run has, if it ran
	}
	if s.gate != nil {
		s.gate.Close()
	}
	if s.knowledge.advisories != nil {
		err = s.knowledge.advisories.Close()
	}
	if s.store != nil {
		err = errors.Join(err, s.store.Close())
	}
	return err
}

// Run serves until ctx ends, and then until what is under way has finished.
func (s *Server) Run(ctx context.Context) error {
	var parts sync.WaitGroup
	defer parts.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	o := s.options
	var rechecks *store.Store
	if o.Role.includes(Worker) {
		client, err := s.worker().Start(ctx)
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return fmt.Errorf("cannot start the workers: %w", err)
		}
		parts.Go(func() { <-client.Stopped() })
		parts.Go(func() { s.reindex(ctx) })
		rechecks = s.store
	}
	parts.Go(func() { s.knowledge.follow(ctx, rechecks, s.log) })
	for ecosystem, address := range o.feeds() {
		watcher := &feed.Watcher{Ecosystem: ecosystem, Address: address, Interval: o.PollInterval, Store: s.store, Registry: s.registry, Log: s.log, Metrics: s.metrics}
		parts.Go(func() { watcher.Run(ctx) })
	}
	s.log.Info("serving", "url", s.URL(), "role", o.Role, "database", registry.Redact(o.Database), "version", customs.Version())
	defer s.log.Info("stopping")
	if s.listener == nil {
		<-ctx.Done()
		return nil
	}
	return s.serveHTTP(ctx)
}

// reindex tries until it is done, or ctx ends.
func (s *Server) reindex(ctx context.Context) {
	for ctx.Err() == nil {
		count, err := s.store.Reindex(ctx)
		if count > 0 {
			s.log.Info("indexed the scans of an earlier release", "scans", count)
		}
		if err == nil || ctx.Err() != nil {
			return
		}
		s.log.Warn("cannot index the scans of an earlier release", "error", err)
		select {
		case <-ctx.Done():
		case <-time.After(time.Minute):
		}
	}
}

func (s *Server) worker() *work.Worker {
	o := s.options
	reviewer := o.Scanner
	reviewer.Jobs = 1
	return &work.Worker{
		Store: s.store, Registry: s.registry, Pool: s.pool, Jobs: o.Scanner.Jobs, Knowledge: s.knowledge.current, Reviewer: reviewer,
		Webhook: s.webhook, Retention: o.Retention, MaxArchiveBytes: o.MaxUpload, Grace: grace, Log: s.log, Metrics: s.metrics,
	}
}

func (s *Server) serveHTTP(ctx context.Context) error {
	web := &http.Server{
		Handler: s.routes(), ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 15 * time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if web.Shutdown(patience) != nil {
		return web.Close()
	}
	return nil
}
