package scan

import (
	"github.com/customs/customs/internal/engine/evidence"
	"github.com/customs/customs/internal/profile"
	"github.com/customs/customs/internal/signals"
	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

// Compare records in current how it differs from former, and the signals in that.
func Compare(former, current *report.Report) *report.Change {
	change := profile.Compare(former, current)
	found := signals.OfChange(change, former.Release, current.Release)
	change.Weight = signals.Weigh(change, found)
	verdict.AddSignals(current, change.Added.Findings, found)
	if concealed := verdict.FromChange(former, current, change.Added.Findings); concealed != nil {
		evidence.Blame(current, concealed)
		change.Weight = report.Critical
	}
	current.Change = change
	return change
}
