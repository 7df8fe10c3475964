package guard

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

// A ledger applies the policy, and records all that happens. It is safe for concurrent use.
type ledger struct {
	options Options

	mu sync.Mutex
	// rulings are by target and hashes, so that nobody is asked twice.
	rulings map[string]ruling
	// allowed holds the versions of each package that were let through. An empty one stands for any.
	allowed                               map[string][]string
	failures, unjudged, heldBack, undated map[string]bool
}

type ruling struct {
	report  *report.Report
	allowed bool
}

func newLedger(options Options) *ledger {
	return &ledger{
		options: options, rulings: map[string]ruling{}, allowed: map[string][]string{},
		failures: map[string]bool{}, unjudged: map[string]bool{}, heldBack: map[string]bool{}, undated: map[string]bool{},
	}
}

// threshold is the verdict from which an exception is needed, or else a yes.
func (l *ledger) threshold() report.Verdict {
	if l.options.Ask != nil || l.options.FailOn == report.Suspicious {
		return report.Suspicious
	}
	return report.Malicious
}

// decide applies the exceptions to a report that it may change, and then the policy.
func (l *ledger) decide(r *report.Report, subject config.Subject, precedent *report.Precedent) bool {
	decision := l.options.Config.Decide(r, subject, l.threshold(), time.Now())
	r.Project = decision.Standing()
	r.Project.Precedent = precedent
	return l.rule(r, decision)
}

// rule returns whether a package may be installed.
func (l *ledger) rule(r *report.Report, decision config.Decision) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := r.Target
	for _, a := range r.Artifacts {
		key += " " + a.SHA256
	}
	if former, known := l.rulings[key]; known && (!former.allowed || r.Complete) {
		return former.allowed
	}
	// Where the bytes are in doubt, there is nothing to allow.
	unseen := slices.ContainsFunc(r.Gaps, func(gap report.Gap) bool {
		return gap.Cause == report.HashMismatch || gap.Cause == report.Interrupted || gap.Cause == report.Unavailable
	})
	allowed := !decision.Incomplete || l.options.AllowIncomplete && !unseen
	if allowed && decision.Flagged {
		allowed = r.Verdict == report.Suspicious && decision.Denied == "" && l.options.Ask != nil && l.options.Ask(r)
	}
	if allowed && !l.trusts(r, decision) {
		allowed, r.Project.Excused = false, false
	}
	if l.rulings[key] = (ruling{r, allowed}); allowed {
		name := ecosystems.Naming(r.Package.Ecosystem).Normalise(r.Package.Name)
		l.allowed[name] = append(l.allowed[name], r.Package.Version)
	}
	return allowed
}

// decideUnseen rules on what guard has no way to judge, which only an exception can let through.
func (l *ledger) decideUnseen(p report.Package, source, why string) bool {
	source = project.WithoutCredentials(source)
	r := verdict.NewReport(source, report.Engine{Version: customs.Version()})
	r.Package = p
	verdict.FromGaps(r)
	addGap(r, why)
	return l.decide(r, config.Subject{Package: p, Source: source}, nil)
}

func addGap(r *report.Report, detail string) {
	r.Gaps = append(slices.Clone(r.Gaps), report.Gap{Cause: report.Unsupported, Blocking: true, Detail: detail})
	verdict.MarkIncomplete(r, "Not all that it would install can be judged.")
}

func (l *ledger) blocks() bool { return l.outcome().Blocked != nil }

// covers reports whether an installed package is one that was let through.
func (l *ledger) covers(p report.Package) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.allowed[ecosystems.Naming(p.Ecosystem).Normalise(p.Name)], func(version string) bool {
		return version == "" || ecosystems.Naming(p.Ecosystem).Compare(version, p.Version) == 0
	})
}

func (l *ledger) note(set map[string]bool, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	set[text] = true
}

func (l *ledger) noteFailure(p report.Package, err error) {
	l.note(l.failures, fmt.Sprintf("%s: %v", release.Spec{Package: p}, err))
}

func (l *ledger) noteHeldBack(p report.Package, published time.Time) {
	l.note(l.heldBack, fmt.Sprintf("%s, published %s", release.Spec{Package: p}, published.UTC().Format(time.DateOnly)))
}

func (l *ledger) noteUndated(p report.Package) { l.note(l.undated, p.Name) }

func (l *ledger) outcome() *Outcome {
	l.mu.Lock()
	defer l.mu.Unlock()
	sorted := func(set map[string]bool) []string { return slices.Sorted(maps.Keys(set)) }
	o := &Outcome{
		Guarded: true, Failures: sorted(l.failures), Unjudged: sorted(l.unjudged), HeldBack: sorted(l.heldBack), Undated: sorted(l.undated),
	}
	// The gate and the lockfile can each bring a report on one package. The worst stands, and then the one that says where it is listed.
	rulings := slices.SortedFunc(maps.Values(l.rulings), func(a, b ruling) int {
		return cmp.Or(strings.Compare(a.report.Target, b.report.Target), a.rank()-b.rank(), len(b.report.Project.Uses)-len(a.report.Project.Uses))
	})
	for _, ruling := range slices.CompactFunc(rulings, func(a, b ruling) bool { return a.report.Target == b.report.Target }) {
		switch o.Reports = append(o.Reports, ruling.report); {
		case !ruling.allowed:
			o.Blocked = append(o.Blocked, ruling.report)
		case ruling.report.Verdict != report.Clean:
			o.Doubtful = append(o.Doubtful, ruling.report)
		}
	}
	return o
}

func (r ruling) rank() int {
	switch {
	case !r.allowed:
		return 0
	case r.report.Verdict != report.Clean:
		return 1
	}
	return 2
}
