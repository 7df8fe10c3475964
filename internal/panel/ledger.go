package panel

import (
	"errors"
	"slices"
	"strings"

	"github.com/customs/customs/internal/model"
	"github.com/customs/customs/report"
)

// A ledger records what calls cost, and what went wrong with them.
type ledger struct {
	usage  report.Usage
	notes  []string
	faults []fault
}

// A fault becomes a gap, and takes away a review's power to clear.
type fault struct {
	cause report.Cause
	// call is such as "critique 2".
	call, detail string
	// transient says that asking again might go better.
	transient bool
	// tooLong marks a prompt that the server did not take whole, and window is its context, if known.
	tooLong bool
	window  int
}

func (l *ledger) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(l.notes, note) {
			l.notes = append(l.notes, note)
		}
	}
}

func (l *ledger) merge(other *ledger) {
	l.usage.Add(other.usage)
	l.note(other.notes...)
	l.faults = append(l.faults, other.faults...)
}

func (l *ledger) hadTransientFault() bool {
	return slices.ContainsFunc(l.faults, func(f fault) bool { return f.transient })
}

func (l *ledger) isWaiting() bool {
	return slices.ContainsFunc(l.faults, func(f fault) bool { return f.cause == report.ModelPending })
}

// mustStop says that later prompts would be in vain: they depend on an answer that is yet to come, or are longer than one that did not fit.
func (l *ledger) mustStop() bool {
	return l.isWaiting() || slices.ContainsFunc(l.faults, func(f fault) bool { return f.tooLong })
}

// gaps gives one gap for each kind of fault, and names the calls that had it.
func (l *ledger) gaps(file string) (gaps []report.Gap) {
	calls := map[fault][]string{}
	var kinds []fault
	for _, f := range l.faults {
		kind := fault{cause: f.cause, detail: f.detail}
		if calls[kind] == nil {
			kinds = append(kinds, kind)
		}
		calls[kind] = append(calls[kind], f.call)
	}
	for _, kind := range kinds {
		detail := "In " + strings.Join(slices.Compact(calls[kind]), ", ") + ": " + kind.detail + "."
		gaps = append(gaps, report.Gap{Cause: kind.cause, File: file, Detail: detail})
	}
	return gaps
}

func faultOf(call string, err error) fault {
	f := fault{cause: report.ModelFailed, call: call, detail: err.Error(), transient: true}
	switch {
	case errors.Is(err, model.ErrBudget):
		f.cause = report.ModelBudget
	case errors.Is(err, model.ErrPromptCut):
		f.cause, f.tooLong = report.ModelContext, true
	case errors.Is(err, model.ErrPending):
		f.cause = report.ModelPending
	case errors.Is(err, model.ErrCutOff), errors.Is(err, model.ErrThinking):
		f.cause, f.transient = report.ModelAnswer, false
	case errors.Is(err, model.ErrRefused):
		f.transient = false
	}
	return f
}
