package server

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/gate"
	"github.com/customs/customs/internal/server/access"
	"github.com/customs/customs/internal/server/isolate"
	"github.com/customs/customs/internal/server/metrics"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

// A checkpoint makes the gate's decisions, from the store's verdicts and rulings.
// It judges what is new itself, so that no install waits behind a feed's backlog.
type checkpoint struct {
	store     *store.Store
	pool      *isolate.Pool
	knowledge *knowledge
	failOn    report.Verdict
	log       *slog.Logger
	metrics   *metrics.Set

	// slots holds a token for each scan under way.
	slots chan struct{}
	scans singleflight.Group
	// checked holds the files judged here, as their verdict may rightly come from a process with other knowledge.
	checked   recent[checkedFile]
	delivered recent[store.Delivery]
	blocked   recent[store.Block]
}

type checkedFile struct {
	store.File
	knowledge string
}

// How long a check and a record stand for later ones.
const (
	checkLifetime    = 24 * time.Hour
	deliveryLifetime = 10 * time.Minute
	// An installer asks again several times.
	blockLifetime = time.Minute
)

func (c *checkpoint) decide(r *http.Request, archive *gate.Archive) error {
	standing, err := c.standingOf(r.Context(), archive)
	if err != nil {
		c.metrics.Gate.Add("failed", 1)
		return access.ProblemOf(err, c.log)
	}
	reason, scan := "", standing.Scan
	switch {
	case standing.Ruling.Action == store.Confirm:
		reason, scan = "an analyst confirmed that it is malware.", standing.Ruling.Scan
	case standing.Ruling.Action == store.Allow:
	case c.failOn != config.Never && standing.Verdict.AtLeast(c.failOn):
		reason = fmt.Sprintf("it is %s. %s", standing.Verdict, standing.Summary)
	case !standing.Complete:
		reason = fmt.Sprintf("it could not be fully judged. %s", standing.Summary)
	}
	if reason == "" {
		c.metrics.Gate.Add("allowed", 1)
		return nil
	}
	c.metrics.Gate.Add("blocked", 1)
	c.recordBlock(r, archive, standing.Verdict, reason)
	return &gate.Refusal{Reason: reason + " " + pointTo(scan)}
}

func (c *checkpoint) recordBlock(r *http.Request, archive *gate.Archive, verdict report.Verdict, reason string) {
	visit := access.VisitOf(r.Context())
	block := store.Block{
		Package: archive.Package, File: archive.Name, SHA256: archive.SHA256, Verdict: verdict, Summary: reason,
		Recipient: visit.Name, Address: visit.Address, By: store.ByGate,
	}
	if c.blocked.has(block, blockLifetime) {
		return
	}
	if err := c.store.RecordBlocks(context.WithoutCancel(r.Context()), block); err != nil {
		c.log.Error("cannot record a block", "file", archive.Name, "recipient", visit.Name, "address", visit.Address, "error", err)
		return
	}
	c.blocked.add(block)
}

// pointTo gives no host, since the gate defangs every address in a refusal.
func pointTo(scan int64) string {
	return fmt.Sprintf("See /scans/%d on the customs server.", scan)
}

func (c *checkpoint) standingOf(ctx context.Context, archive *gate.Archive) (store.Standing, error) {
	visit := access.VisitOf(ctx)
	file := checkedFile{store.File{Package: archive.Package, Name: archive.Name, SHA256: archive.SHA256}, c.knowledge.current()}
	standing, err := c.store.Standing(ctx, visit.Revision, file.File)
	if err != nil || standing.Ruling.Action == store.Confirm ||
		standing.Scan != 0 && (standing.Knowledge == file.knowledge || c.checked.has(file, checkLifetime)) {
		return standing, err
	}
	// The scan goes on if its first client leaves: others may be waiting, and a client that timed out tries again.
	if _, err, _ = c.scans.Do(fmt.Sprint(file), func() (any, error) {
		return nil, c.judge(context.WithoutCancel(ctx), archive, file, visit.Name)
	}); err != nil {
		return standing, err
	}
	revision, err := c.store.Revision(ctx)
	if err != nil {
		return standing, err
	}
	return c.store.Standing(ctx, revision, file.File)
}

func (c *checkpoint) judge(ctx context.Context, archive *gate.Archive, file checkedFile, by string) error {
	c.slots <- struct{}{}
	defer func() { <-c.slots }()
	content, err := archive.Open()
	if err != nil {
		return err
	}
	defer io.Closer(content).Close()
	p := archive.Package
	request := isolate.Request{
		Release: customs.Release{Ecosystem: p.Ecosystem, Name: p.Name, Version: p.Version, Registry: archive.Upstream, Target: store.Scan{Package: p}.Target()},
		File:    report.Artifact{Name: archive.Name, SHA256: archive.SHA256},
	}
	remove, err := request.Attach(content)
	defer remove()
	if err != nil {
		return err
	}
	started := time.Now()
	r, err := c.pool.Judge(ctx, request)
	if err != nil {
		return err
	}
	if len(r.Artifacts) == 0 { // so that the verdict is found again by the file
		r.Artifacts = append(r.Artifacts, request.File)
	}
	if err := c.store.RecordAtGate(ctx, file.File, by, r, file.knowledge); err != nil {
		return err
	}
	c.checked.add(file)
	c.metrics.Results.Add(string(r.Verdict), 1)
	c.metrics.Seconds.Add(string(r.Verdict), time.Since(started).Seconds())
	c.log.Info("judged at the gate", "target", r.Target, "file", archive.Name, "verdict", r.Verdict, "for", by)
	return nil
}

func (c *checkpoint) record(r *http.Request, archive *gate.Archive) {
	visit := access.VisitOf(r.Context())
	delivery := store.Delivery{SHA256: archive.SHA256, Recipient: visit.Name, Address: visit.Address}
	if c.delivered.has(delivery, deliveryLifetime) {
		return
	}
	if err := c.store.Deliver(context.WithoutCancel(r.Context()), delivery); err != nil {
		c.log.Error("cannot record a delivery", "file", archive.Name, "sha256", archive.SHA256, "recipient", visit.Name, "address", visit.Address, "error", err)
		return
	}
	c.delivered.add(delivery)
}

// A recent remembers when things were added. It may forget, which only costs work.
type recent[T comparable] struct {
	mu    sync.RWMutex
	added map[T]time.Time
}

func (r *recent[T]) has(item T, within time.Duration) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return time.Since(r.added[item]) < within
}

func (r *recent[T]) add(item T) {
	const capacity = 100_000
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.added == nil || len(r.added) >= capacity {
		r.added = map[T]time.Time{}
	}
	r.added[item] = time.Now()
}
