package interp

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/report"
)

// Labels that lie about in the heap of a large program end up nearly everywhere, through
// its caches, queues and events. So a label is only a guess where it turns up long after it
// was made, and far from all code on the way to the effect. It is one too in a module that
// does not import the one whose loading made it: all entry points share one heap, though a
// user may import any of them alone.

const (
	// staleSteps is how long ago that is, plain computation aside.
	staleSteps = 20_000
	// nearBytes is how far that is, within one file.
	nearBytes = 64 << 10
)

// strays is the part of the machine that tells such stray labels from the rest.
type strays struct {
	// loading holds the modules that are being imported, outermost first.
	loading []*Module
	// makers holds the module that was being imported when an origin was made.
	makers map[*effect.Origin]*Module
}

func (m *Machine) noteImport(imported *Module) {
	if last := len(m.loading) - 1; last >= 0 && imported != nil && !slices.Contains(m.loading[last].imports, imported) {
		m.loading[last].imports = append(m.loading[last].imports, imported)
	}
}

// Now is the clock by which labels age: the steps so far, plain computation aside.
func (m *Machine) Now() int { return m.steps - m.Computed }

func (m *Machine) noteMaking(origin *effect.Origin) {
	if origin.Made = m.Now(); m.Phase == report.Import && len(m.loading) > 0 {
		m.makers[origin] = m.loading[len(m.loading)-1]
	}
}

// weakenStrays weakens those among some labels that have too little to do with an effect at that site.
func (m *Machine) weakenStrays(data *effect.Operand, among catalog.Labels, site effect.Site) {
	var strays catalog.Labels
	for label := range (data.Taint.Traced() & among).Each() {
		if origin := data.Taint.Origin(label); origin != nil && (m.isStale(origin, site) || m.isFromOtherImport(origin)) {
			strays |= label
		}
	}
	data.Stray, data.Taint = strays&^data.Taint.Firm(), data.Taint.Weakened(strays)
}

func (m *Machine) isStale(origin *effect.Origin, site effect.Site) bool {
	isNear := func(step effect.Step) bool {
		a, b := origin.Site, step.Site
		return b.Unit != nil && a.Unit.File == b.Unit.File && (a.Unit != b.Unit || max(a.Span.Start, b.Span.Start)-min(a.Span.Start, b.Span.Start) < nearBytes)
	}
	return m.Now()-origin.Made > staleSteps && !m.Unit.Hidden && !isNear(effect.Step{Site: site}) && !slices.ContainsFunc(m.Calls, isNear)
}

func (m *Machine) isFromOtherImport(origin *effect.Origin) bool {
	maker := m.makers[origin]
	return maker != nil && m.Phase == report.Import && len(m.loading) > 0 && maker.run != m.Run && !m.isLoadedWith(m.loading[0], maker)
}

// isLoadedWith reports whether importing a module, and so the packages around it, also loads the other.
func (m *Machine) isLoadedWith(mod, other *Module) bool {
	seen := map[*Module]bool{}
	for dots := range strings.Count(mod.Unit.File, "/") + 1 {
		file, _ := m.Loader.Resolve(mod.Unit.Dialect.Language, mod.Unit.File, strings.Repeat(".", dots+1))
		if around := m.modules[file]; around != nil && around.leadsTo(other, seen) {
			return true
		}
	}
	return mod.leadsTo(other, seen)
}

func (mod *Module) leadsTo(other *Module, seen map[*Module]bool) bool {
	seen[mod] = true
	return mod == other || slices.ContainsFunc(mod.imports, func(next *Module) bool { return !seen[next] && next.leadsTo(other, seen) })
}
