package guard

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/audit"
	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/gate"
	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// gates are a session's gates, on one loopback port that opens when the first is needed:
// one at the root for the user's own registries, or one for each index below a path that cannot be guessed.
type gates struct {
	session *session
	// keepAddresses applies to a gate that is opened later.
	keepAddresses bool
	// err is the first failure to open one.
	err error

	host    string
	server  *http.Server
	mux     *http.ServeMux
	scanner *customs.Scanner
	mounts  []*mount
}

type mount struct {
	*gate.Gate
	// prefix is its path, and upstream the index as the user wrote it. Both are empty at the root.
	prefix, upstream string
	registry         *registry.Client
}

func (g *gates) listen() error {
	if g.server != nil {
		return nil
	}
	var err error
	if g.scanner, err = customs.New(g.session.Scanner); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("cannot open a port on loopback for the gate: %w", err)
	}
	g.host, g.mux = listener.Addr().String(), http.NewServeMux()
	g.server = &http.Server{Handler: g, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	// A proxy could not reach the gate.
	env := g.session.Env
	direct := strings.TrimPrefix(cmp.Or(env.Get("no_proxy"), env.Get("NO_PROXY"))+",127.0.0.1", ",")
	g.session.Env = append(env.With("NO_PROXY", direct), "no_proxy="+direct)
	go func() { _ = g.server.Serve(listener) }() // it ends with close
	return nil
}

func (g *gates) close() {
	if g.server != nil {
		_ = g.server.Close()
	}
	for _, m := range g.mounts {
		m.Close()
	}
	if g.scanner != nil {
		_ = g.scanner.Close() // all that it keeps is already written
	}
}

// ServeHTTP is also pip's proxy, so that a request for any other host ends here.
func (g *gates) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Host == g.host {
		r.URL.Scheme, r.URL.Host = "", ""
		g.mux.ServeHTTP(w, r)
		return
	}
	if r.Method == http.MethodConnect || r.URL.IsAbs() {
		g.session.ledger.decideUnseen(report.Package{}, strings.TrimPrefix(registry.Redact(r.URL.String()), "//"),
			"the installer tried to fetch from here, round the gate: install that dependency from an index, or name it with its hash")
	}
	http.Error(w, "customs: this is a registry, not a proxy", http.StatusForbidden)
}

func (g *gates) open(prefix, upstream string) {
	s := g.session
	client, err := s.newRegistryClient(upstream)
	if g.err = cmp.Or(g.err, err, g.listen()); g.err != nil {
		return
	}
	failed := func(p report.Package, err error) {
		// A static store answers 403 for what it lacks. The manager is told, and knows whether to try its other indexes.
		if refusal, ok := errors.AsType[*registry.StatusError](err); !ok || refusal.Status != http.StatusForbidden || p.Version != "" || len(g.mounts) == 1 {
			s.ledger.noteFailure(p, err)
		}
	}
	m := &mount{prefix: prefix, upstream: upstream, registry: client, Gate: ecosystems.NewGate(gate.Options{
		Registry: client, Scan: g.scan, Decide: g.decide, Failed: failed,
		KeepAddresses: g.keepAddresses, PassesForbidden: upstream != "", MaxBytes: s.Scanner.Limits.MaxBytes,
		Cooldown: gate.Cooldown{MinAge: s.MinAge, Exempt: s.Exempt, HeldBack: s.ledger.noteHeldBack, Undated: s.ledger.noteUndated},
	})}
	g.mounts = append(g.mounts, m)
	g.mux.Handle(prefix+"/", http.StripPrefix(prefix, m))
}

func (g *gates) scan(ctx context.Context, a *gate.Archive) *report.Report {
	r := customs.Release{Ecosystem: a.Package.Ecosystem, Name: a.Package.Name, Version: a.Package.Version, Registry: a.Upstream, Path: a.Download.Path}
	if r.Path != "" {
		return g.scanner.ScanRelease(ctx, r)
	}
	return g.scanner.ScanArchive(ctx, r, a.Name, a.Download.Data)
}

func (g *gates) decide(request *http.Request, archive *gate.Archive) error {
	r := *archive.Report(request.Context())
	if err := request.Context().Err(); err != nil {
		return err
	}
	// A lockfile would list such a dependency, unless it is built before there is one.
	s := g.session
	hasLockfile := !s.BuildsToResolve && s.Parsed.Mode != manager.Gated && s.Parsed.Mode != manager.Run
	if source := reachesPastGate(&r); source != "" && !hasLockfile {
		addGap(&r, "it depends on "+source+", which the installer would fetch round the gate: scan that yourself")
	}
	subject := config.Subject{Package: archive.Package}
	var precedent *report.Precedent
	if r.Verdict == report.Suspicious && !s.Config.Decide(&r, subject, report.Suspicious, time.Now()).Excused {
		precedent = audit.LookBack(request.Context(), g.scanner, &r, archive.Upstream)
	}
	if !s.ledger.decide(&r, subject, precedent) {
		if r.Project.Denied != "" {
			return &gate.Refusal{Reason: "it is denied " + r.Project.Denied}
		}
		return &gate.Refusal{Reason: r.Summary}
	}
	return nil
}

// Root returns the address of the gate for the user's own registries.
func (g *gates) Root() string {
	if len(g.mounts) == 0 {
		g.open("", "")
	}
	return "http://" + g.host + "/"
}

// find returns nil for an index that has no gate.
func (g *gates) find(address string) *mount {
	for _, m := range g.mounts {
		if manager.IndexKey(m.upstream) == manager.IndexKey(address) {
			return m
		}
	}
	return nil
}

// StandIn returns the address of the gate for an index. It keeps a final slash, and a name as in uv's NAME=ADDRESS.
func (g *gates) StandIn(index string) string {
	start := max(0, strings.Index(index, "=http")+1)
	name, address := index[:start], index[start:]
	if !strings.ContainsAny(address, `/\`) { // none, or the name of one in the settings
		return index
	}
	if err := registry.CheckAddress(address); err != nil {
		g.err = cmp.Or(g.err, fmt.Errorf("guard cannot stand before that index: %w", err))
		return index
	}
	bare := strings.TrimRight(address, "/")
	if g.find(address) == nil {
		g.open("/"+rand.Text(), bare)
	}
	m := g.find(address)
	if m == nil {
		return index
	}
	if strings.Contains(address, "@") {
		m.upstream = bare
	}
	return name + "http://" + g.host + m.prefix + g.session.IndexPath + address[len(bare):]
}

func (g *gates) StandIns(indexes []string) string {
	var addresses []string
	for _, index := range indexes {
		addresses = append(addresses, g.StandIn(index))
	}
	return strings.Join(addresses, " ")
}

// Has reports whether an index has a gate.
func (g *gates) Has(index string) bool { return g.find(index) != nil }

// Err returns the first failure to open a gate.
func (g *gates) Err() error { return g.err }

// Fill returns a setup with the gates' addresses in it.
func (g *gates) Fill(template manager.Setup, main, extras string) manager.Setup {
	replacer := strings.NewReplacer("{gate}", main, "{extras}", extras, "{proxy}", "http://"+g.host)
	filled := manager.Setup{Env: map[string]string{}}
	for _, arg := range template.Args {
		filled.Args = append(filled.Args, replacer.Replace(arg))
	}
	for name, value := range template.Env {
		filled.Env[name] = replacer.Replace(value)
	}
	return filled
}

// restore replaces each of the gates' addresses in text by the one that it stands for.
// With asWritten, an index keeps the credentials that the user wrote in it.
func (g *gates) restore(ctx context.Context, text string, asWritten bool) (_ string, failure error) {
	for _, m := range g.mounts {
		root := "http://" + g.host + m.prefix
		text = regexp.MustCompile(regexp.QuoteMeta(root)+`[^"'\s#,)`+"`"+`]*`).ReplaceAllStringFunc(text, func(address string) string {
			original, err := g.original(ctx, m, address[len(root):], asWritten)
			failure = cmp.Or(failure, err)
			return cmp.Or(original, address)
		})
	}
	if failure != nil {
		failure = errors.Join(errors.New("cannot tell which address the gate stood for, so nothing was written"), failure)
	}
	return text, failure
}

func (g *gates) original(ctx context.Context, m *mount, route string, asWritten bool) (string, error) {
	if plain, err := url.PathUnescape(route); err == nil {
		if address, isArchive, err := m.Origin(ctx, plain); isArchive {
			return project.WithoutCredentials(address), err
		}
	}
	switch {
	case m.upstream == "":
		registries, err := m.registry.Registries(ctx, g.session.Ecosystem, "")
		return strings.TrimRight(cmp.Or(registries...), "/") + route, err
	case asWritten:
		return m.upstream + strings.TrimPrefix(route, g.session.IndexPath), nil
	}
	return manager.IndexKey(m.upstream) + strings.TrimPrefix(route, g.session.IndexPath), nil
}
