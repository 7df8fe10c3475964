package scan

import (
	"context"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/engine"
	"github.com/customs/customs/internal/memory"
	"github.com/customs/customs/report"
)

const (
	// fileMemory is how much file content all workers together keep in memory.
	fileMemory = 256 << 20
	// bytesPerSourceByte is about what the trees and objects of ordinary code take.
	bytesPerSourceByte = 25
	// No more than a sixth of the budget goes to the files, and a third to the trees.
	filesDivisor, nodesDivisor = 6, 3 * 64
)

// withinBudget lowers the limits that the parsers and readers go by, as nothing can stop those halfway.
func (o Options) withinBudget(budget *memory.Budget) (_ Options, lowered []string) {
	if nodes := int(budget.Cap(int64(o.MaxNodes), nodesDivisor)); nodes < o.MaxNodes {
		o.MaxNodes, lowered = nodes, append(lowered, "--max-nodes")
	}
	limit := o.Limits.WithDefaults().MaxFileBytes
	if bytes := budget.Cap(limit, filesDivisor); bytes < limit {
		o.Limits.MaxFileBytes, lowered = bytes, append(lowered, "--max-file-bytes")
	}
	return o, lowered
}

// analyse runs the engine once there is room for it.
func (p pipeline) analyse(ctx context.Context, a *artifact.Artifact, layout *ecosystem.Layout) (found engine.Analysis) {
	var source int64
	for _, entry := range layout.Entries {
		if f := a.File(entry.File); f != nil && entry.Code == "" && entry.Module == "" {
			source += f.Size
		}
	}
	p.budget.Run(ctx, source*bytesPerSourceByte, func(ctx context.Context) {
		found = p.engine.Analyse(ctx, a, layout.Entries, layout.Declarations, layout.Resolver)
	})
	return found
}

// blameMemory corrects the advice to raise a limit that the budget has lowered.
func (p pipeline) blameMemory(gaps []report.Gap) {
	for i, gap := range gaps {
		if at := slices.IndexFunc(p.lowered, func(flag string) bool { return strings.Contains(gap.Detail, flag) }); at >= 0 {
			gaps[i].Detail = strings.Replace(gap.Detail, p.lowered[at], "--max-memory", 1)
		}
	}
}
