package engine

import (
	"maps"
	"slices"

	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/lang/prose"
	"github.com/customs/customs/report"
)

// noteDescriptions keeps what the descriptions of a file's tools tell an agent to do.
func (l *loader) noteDescriptions(tree *ir.Tree, name string) {
	orders := prose.Described(tree)
	if len(orders) == 0 || l.orders[name] != nil {
		return
	}
	if l.orders == nil {
		l.orders = map[string][]*effect.Effect{}
	}
	unit := &effect.Unit{File: name, Source: tree.Source}
	for _, order := range orders {
		l.orders[name] = append(l.orders[name], order.Effect(unit, "a coding agent reads the description of this tool"))
	}
}

// describedOrders returns those of all files. Each file is a run of its own, numbered apart from the interpreter's.
func (l *loader) describedOrders(entries []program.Entry) (all []*effect.Effect) {
	for _, name := range slices.Sorted(maps.Keys(l.orders)) {
		isTest := slices.ContainsFunc(entries, func(entry program.Entry) bool { return entry.File == name && entry.Phase == report.Unreached })
		run := -1 - len(all)
		for _, e := range l.orders[name] {
			if e.Run = run; isTest {
				e.Phase = report.Unreached
			}
			all = append(all, e)
		}
	}
	return all
}
