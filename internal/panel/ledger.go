package panel

import (
	"context"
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
		f.cause = report.ModelContext
	case errors.Is(err, model.ErrCutOff):
		f.cause, f.transient = report.ModelAnswer, false
	case errors.Is(err, model.ErrRefused):
		f.transient = false
	}
	return f
}

// ask makes one call, and one more if the answer cannot be read.
func ask[T report.Assessment | critique](ctx context.Context, p *Panel, l *ledger, call string, request model.Request, read func(record) (T, error)) (result T, answered bool) {
	for range 2 {
		answer, err := p.client.Ask(ctx, request)
		l.usage.Add(answer.Usage)
		l.note(answer.Notes...)
		if err != nil {
			l.faults = append(l.faults, faultOf(call, err))
			break
		}
		object, wrapped, err := objectIn(answer.Text)
		if err == nil {
			result, err = read(object)
		}
		if err == nil {
			if wrapped {
				l.note("An answer had a fence or prose around its JSON, which was ignored.")
			}
			return result, true
		}
		l.faults = append(l.faults, fault{cause: report.ModelAnswer, call: call, detail: "an answer was set aside, as " + err.Error()})
		request.User += fill("repair", err.Error())
	}
	return result, false
}
