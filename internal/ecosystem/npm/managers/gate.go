package managers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/customs/customs/internal/guard/manager"
)

// PointAtGate counts a scope with a registry of its own as going round the gate.
func (s *driver) PointAtGate(_ context.Context, c *manager.Command, strict bool) (*manager.Command, manager.Setup, error) {
	toGate := s.Gate
	for _, scope := range s.settings.scopes() {
		if s.ScopeFlag != "" {
			toGate.Args = append(slices.Clone(toGate.Args), strings.ReplaceAll(s.ScopeFlag, "{scope}", scope))
		} else if strict {
			return nil, manager.Setup{}, fmt.Errorf("%s would fetch %s from a registry of its own, round the gate: use npm or pnpm for this, or install from a lockfile", s.Name, scope)
		}
	}
	toGate = s.Gates.Fill(toGate, s.Gates.Root(), "")
	// npm takes a setting that is given twice for a list.
	var replaced manager.Words
	for _, scope := range s.settings.scopes() {
		replaced = append(replaced, "--"+scope+":registry", "--config."+scope+":registry")
	}
	return c.Without(s.Flags.Index, replaced), toGate, s.Gates.Err()
}

func (s *driver) ResolveThroughGate(ctx context.Context, c *manager.Command, _ manager.Snapshot, strict bool) (*manager.Command, manager.Setup, error) {
	return s.PointAtGate(ctx, c, strict)
}
