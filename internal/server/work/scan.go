package work

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/internal/server/isolate"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

// River waits the fourth power of the attempt, in seconds, before the next.
const (
	// lastAttempt is when a scan is set aside, whatever stopped it.
	lastAttempt = 7
	// A feed can be minutes ahead of the registry's caches. A person should hear at once.
	fetchesForFeed, fetchesForPerson = 5, 2
)

type judge func(context.Context, isolate.Request) (*report.Report, error)

// awaiting returns false if the job's work is done, or no longer wanted.
func (w *Worker) awaiting(ctx context.Context, job store.ScanJob, stage store.Stage) (store.Scan, bool, error) {
	scan, err := w.Store.Scan(ctx, job.Scan)
	if errors.Is(err, store.ErrNotFound) {
		return scan, false, nil
	}
	return scan, err == nil && scan.Awaits(job.Round, stage), err
}

func (w *Worker) scan(ctx context.Context, job *river.Job[store.ScanJob]) error {
	scan, wanted, err := w.awaiting(ctx, job.Args, store.Analysis)
	if !wanted {
		return err
	}
	started, knowledge := time.Now(), w.Knowledge()
	var r *report.Report
	if job.Attempt >= lastAttempt {
		r = requestFor(scan).SetAside(report.Internal, fmt.Sprintf("no worker finished it in %d attempts", job.Attempt-1))
	} else if r, err = w.examine(ctx, scan, w.Pool.Judge); err != nil {
		return err
	}
	fetches := fetchesForPerson
	if scan.Source == store.FromFeed {
		fetches = fetchesForFeed
	}
	if gap, found := gapOf(r, report.Unavailable); found && job.Attempt < fetches && r.Verdict != report.Malicious {
		return errors.New(gap.Detail)
	}
	result := store.Result{ScanJob: job.Args, Stage: store.Analysis, Report: unlessWorthLess(r, scan), Knowledge: knowledge}
	result.Payload = w.keepEvidence(ctx, scan, result.Report)
	recorded, err := w.Store.Finish(ctx, result)
	if recorded {
		w.Metrics.Results.Add(string(r.Verdict), 1)
		w.Metrics.Seconds.Add(string(r.Verdict), time.Since(started).Seconds())
		w.Log.Info("judged", "scan", scan.ID, "target", scan.Target(), "verdict", r.Verdict, "ms", time.Since(started).Milliseconds())
	}
	return err
}

// unlessWorthLess returns nil if r could not read what was judged before, as
// happens once a registry has removed malware. The evidence must outlive that.
func unlessWorthLess(r *report.Report, scan store.Scan) *report.Report {
	unread := slices.ContainsFunc(r.Gaps, func(gap report.Gap) bool {
		return slices.Contains([]report.Cause{report.Unavailable, report.Interrupted, report.Internal, report.HashMismatch}, gap.Cause)
	})
	// A release that has gained a file is news, even if that one cannot be read.
	nothingNew := len(r.Artifacts) == 0 || scan.SHA256 != ""
	switch {
	case !unread || scan.Verdict == "" || scan.Verdict == report.Incomplete:
		return r
	case scan.Verdict.AtLeast(r.Verdict), r.Verdict == report.Incomplete && nothingNew:
		return nil
	}
	return r
}

func gapOf(r *report.Report, cause report.Cause) (report.Gap, bool) {
	if i := slices.IndexFunc(r.Gaps, func(gap report.Gap) bool { return gap.Cause == cause }); i >= 0 {
		return r.Gaps[i], true
	}
	return report.Gap{}, false
}

func requestFor(scan store.Scan) isolate.Request {
	request := isolate.Request{Release: customs.Release{Target: scan.Target()}, File: report.Artifact{Name: scan.FileName, SHA256: scan.SHA256}}
	if scan.Source == store.FromUpload {
		return request
	}
	r := &request.Release
	r.Ecosystem, r.Name, r.Version, r.Metadata = scan.Package.Ecosystem, scan.Package.Name, scan.Package.Version, true
	if scan.SHA256 != "" {
		r.Hashes = []string{string(release.SHA256(scan.SHA256))}
	}
	return request
}

// examine judges an upload, or a release against the one before it.
func (w *Worker) examine(ctx context.Context, scan store.Scan, judge judge) (*report.Report, error) {
	request := requestFor(scan)
	if scan.Source == store.FromUpload {
		archive, err := w.Store.Archive(ctx, scan.ID)
		if err != nil {
			return nil, err
		}
		remove, err := request.Attach(bytes.NewReader(archive.Content))
		defer remove()
		if err != nil {
			return nil, err
		}
		return judge(ctx, request)
	}
	r, err := judge(ctx, request)
	if err != nil || len(r.Artifacts) == 0 || r.Engine.Rules == "" {
		return r, err
	}
	former, err := w.formerReport(ctx, scan, r.Engine)
	if former != nil {
		customs.Compare(former, r)
	}
	return r, err
}

// formerReport returns nil if there is no version before.
func (w *Worker) formerReport(ctx context.Context, scan store.Scan, engine report.Engine) (*report.Report, error) {
	p := scan.Package
	if p.Version = scan.Former.String; !scan.Former.Valid {
		listing, err := w.Registry.Resolve(ctx, report.Package{Ecosystem: p.Ecosystem, Name: p.Name, Version: "<" + scan.Package.Version}, "")
		if err != nil {
			if !errors.Is(err, registry.ErrNotFound) {
				w.Log.Warn("cannot find the version before", "scan", scan.ID, "error", err)
			}
			return nil, ctx.Err()
		}
		p.Version = listing.Version
	}
	if p.Version == "" {
		return nil, nil
	}
	switch stored, err := w.Store.ReportOn(ctx, p); {
	case err == nil && stored.Engine == engine && stored.Release != nil:
		return stored, nil
	case err != nil && !errors.Is(err, store.ErrNotFound):
		return nil, err
	}
	return w.Pool.Judge(ctx, requestFor(store.Scan{Package: p}))
}
