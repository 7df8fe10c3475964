package store

import (
	"time"

	"github.com/riverqueue/river"

	"github.com/customs/customs/report"
)

// The queues. Each has its own workers, so that none holds up another.
const (
	AnalysisQueue = "analysis"
	ReviewQueue   = "review"
	WebhookQueue  = "webhook"
	// ErrandQueue is for what waits on a registry or tidies up.
	ErrandQueue = "errands"
)

// FetchCooldown is the least time between two fetches of jobs. River's default
// is longer than most scans.
const FetchCooldown = 2 * time.Millisecond

// Someone is waiting for a submission, and no one for a feed's release.
const (
	prioritySubmitted = 1 + iota
	priorityRecheck
	priorityFeed
)

// The jobs' kinds and JSON forms are stored: add to them, and never change them.
type (
	// A ScanJob produces the result of one round of a scan.
	ScanJob struct {
		Scan  int64 `json:"scan"`
		Round int   `json:"round"`
	}
	// A ReviewJob has a model review that result.
	ReviewJob ScanJob
	// A KeepJob saves the archives of a package that the registry may soon remove, and works out its payload.
	KeepJob struct {
		Scan int64 `json:"scan"`
	}
	// A SecondLookJob scans a release again whenever it gains a file, for as long as it can.
	SecondLookJob KeepJob
	// An AnnounceJob calls the webhook.
	AnnounceJob struct {
		Scan    int64          `json:"scan"`
		Verdict report.Verdict `json:"verdict"`
		// Former is the verdict before, if there was one.
		Former report.Verdict `json:"former,omitempty"`
		// Confirmed says that the news is an analyst's decision on a package that was delivered.
		Confirmed bool `json:"confirmed,omitempty"`
	}
	// A ChangeJob finds the releases behind a row of a feed that gives only a name.
	ChangeJob struct {
		// Ecosystem is empty for the first in the list that has such a feed.
		Ecosystem report.Ecosystem `json:"ecosystem,omitempty"`
		Name      string           `json:"name"`
		// Revision is that of the package's document after the change, or 0.
		Revision int `json:"revision"`
		// Since is the earliest time of publication that counts as new.
		Since time.Time `json:"since"`
	}
	// A PruneJob deletes what is no longer worth keeping.
	PruneJob struct{}
)

// Kind implements river.JobArgs.
func (ScanJob) Kind() string { return "scan" }

// Kind implements river.JobArgs.
func (ReviewJob) Kind() string { return "review" }

// Kind implements river.JobArgs.
func (KeepJob) Kind() string { return "keep" }

// Kind implements river.JobArgs.
func (SecondLookJob) Kind() string { return "second_look" }

// Kind implements river.JobArgs.
func (AnnounceJob) Kind() string { return "announce" }

// Kind implements river.JobArgs.
func (ChangeJob) Kind() string { return "npm_change" }

// Kind implements river.JobArgs.
func (PruneJob) Kind() string { return "prune" }

func on(queue string) *river.InsertOpts { return &river.InsertOpts{Queue: queue} }
