package interp

import (
	"hash/maphash"
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

// Most of the time in a large package would go into running a few functions over
// and over, for objects that differ in nothing that matters. A function whose runs
// keep leading to no new code is settled. It is then run once for each gist: the
// secrets, downloads and unrun functions among its arguments. New code also has it
// run for each address, command, constant and active function. Otherwise its summary
// is applied. So harmless calls can settle a function, but cannot stand for a harmful one.

const (
	// exactSteps is what a package may repeat before any of its functions settles. Most never get there.
	exactSteps = 20_000
	// settlingSteps is what a function may repeat, beside the steps of its first run.
	settlingSteps = 100
	// callSteps is what entering and leaving a function costs.
	callSteps = 10
)

// settling is the part of the machine that tells which functions are settled.
type settling struct {
	// repeated is the steps of all runs that led to no new code, and calleeSteps those of the running function's callees.
	repeated, calleeSteps int
	// storedSecrets holds the places that secrets were read at, once they have been stored.
	storedSecrets map[effect.Site]bool
	// followed holds those of the secrets that have unsettled all functions, and unsettled is the steps repeated by the last.
	followed  []effect.Site
	unsettled int
}

// A habit is the part of a summary that tells whether its function is settled.
type habit struct {
	// ownSteps is what the first run took, callees aside, and repeated what those that led to no new code did.
	ownSteps, repeated int32
	// gists are those that it has been run with since it settled.
	gists map[uint64]bool
	// secretRuns is how many more runs it gets for the last of that many stored secrets.
	secrets, secretRuns int32
}

func (m *Machine) isSettled(s *summary) bool {
	return !m.exhaustive && m.repeated > m.unsettled+exactSteps && s.repeated > settlingSteps+s.ownSteps
}

// unsettleFor has every function run again for a while after a secret sets out unasked. It may
// travel where no gist sees it, as in the closures of a compiled async function.
func (m *Machine) unsettleFor(secret *effect.Origin) {
	const mostFollowed = 8
	if m.Trigger == report.Unasked && secret != nil && len(m.followed) < mostFollowed && !slices.Contains(m.followed, secret.Site) {
		m.followed, m.unsettled = append(m.followed, secret.Site), m.repeated
		if m.grant(exactSteps); secret.Labels&catalog.SecretStore != 0 { // a stealer takes many things, and its victim must learn of each
			m.unsettled += 10 * exactSteps
		}
	}
}

// isSmall reports whether a function does so little by itself that new code always has it run.
func (h *habit) isSmall() bool { return h.ownSteps <= CheapSteps }

// A meter holds the counts from before a run.
type meter struct{ steps, calleeSteps, doubts, news int }

func (m *Machine) startMeter() meter {
	before := meter{m.steps, m.calleeSteps, m.Doubts, m.discoveries + m.advances}
	m.calleeSteps = 0
	return before
}

// readMeter charges a function for a run. Plain computation is free, as it may be a decoder's.
func (m *Machine) readMeter(s *summary, before meter) {
	const longestFirst, longest = 1000, 1 << 20
	own := min(m.steps-before.steps-m.calleeSteps, longest)
	m.calleeSteps = before.calleeSteps + m.steps - before.steps
	switch {
	case s.ownSteps == 0:
		s.ownSteps = int32(min(max(own, 1), longestFirst))
	case m.Doubts != before.doubts && m.discoveries+m.advances == before.news:
		s.repeated = min(s.repeated+int32(own)+callSteps, longest)
		m.repeated += own + callSteps
	}
}

// startsNewCode reports whether a call runs a function for the first time, or is a small helper of such a call.
func (m *Machine) startsNewCode(c *Call, f *closure) bool {
	caller := m.Frame.closure
	return c.isNew || f.summary.ownSteps == 0 && f.running == 1 || f.summary.isSmall() && m.Frame.isNew && (caller == nil || caller.summary.ownSteps == 0)
}

// recallSettled returns an outcome that stands for a call of a settled function, or nil if it must run.
func (m *Machine) recallSettled(c *Call, s *summary, in inputs) (nearest *outcome) {
	if !m.isSettled(s) || in.known && s.isDecoder() || s.isSmall() && m.Frame.isNew {
		return nil
	}
	if in.known && s.builds {
		in.details ^= in.constants
	}
	c.isNew = m.Frame.isNew && in.details != 0 && m.isNewGist(s, in.gist^in.details)
	if c.isNew || m.isNewGist(s, in.gist) || in.labels&^s.labelsSeen != 0 {
		return nil
	}
	for i := range s.outcomes {
		if o := &s.outcomes[i]; nearest == nil || o.gist == in.gist || nearest.gist != in.gist && (nearest.addressed || o.labels == in.labels) {
			nearest = o
		}
	}
	if nearest == nil || m.mayReadNewSecret(s, nearest) {
		return nil
	}
	m.skippedStores = m.skippedStores || (nearest.writes || s.acts) && !m.exploring()
	return nearest
}

// isNewGist notes a gist, and reports whether the function has yet to run with it.
func (m *Machine) isNewGist(s *summary, gist uint64) bool {
	gist += uint64(min(m.DeadSince, 1)) // what dead code stores is lost
	if s.gists[gist] {
		return false
	}
	if s.gists == nil {
		s.gists = map[uint64]bool{}
	}
	s.gists[gist] = true
	return true
}

// mayReadNewSecret gives a function a few runs for each secret that is stored where it reads.
func (m *Machine) mayReadNewSecret(s *summary, last *outcome) bool {
	const runsPerSecret = 2
	if secrets := int32(len(m.storedSecrets)); s.secrets != secrets {
		s.secrets, s.secretRuns = secrets, runsPerSecret
	}
	if s.secretRuns == 0 || last.reads.unchangedSince(last.start, &m.changedToSecret) {
		return false
	}
	s.secretRuns--
	return true
}

// isWorthResuming reports whether a function that waits could make anything new of what it is given.
func (m *Machine) isWorthResuming(s *summary, given *effect.Taint) bool {
	in := inputs{sinks: len(s.sinks) > 0, gist: mixer}
	if in.addLabelsToGist(given); !m.isSettled(s) || m.isNewGist(s, in.gist) {
		return true
	}
	m.skippedStores = m.skippedStores || !m.exploring()
	return false
}

func (m *Machine) noteStoredSecret(taint *effect.Taint) {
	if origin := taint.Origin(taint.Firm() & personal); origin != nil {
		m.storedSecrets[origin.Site] = true
	}
}

// addLabelsToGist adds where a secret was read, and where a download came from.
func (in *inputs) addLabelsToGist(taint *effect.Taint) {
	if origin := taint.Origin(taint.Firm() & personal); origin != nil {
		in.gist = mix(in.gist, uint64(origin.Site.Span.Start)<<32^uint64(taint.Firm()&personal))
	}
	if origin := taint.Origin(taint.Firm() & catalog.Network); origin != nil && in.sinks {
		in.gist = mix(in.gist, origin.FromHash())
	}
}

// addCodeToGist adds a function or an API, if that can lead to an effect.
func (in *inputs) addCodeToGist(o *value.Object) {
	switch {
	case !leadsToEffects(o):
	case o.Shape == value.FunctionShape && ClosureOf(o).summary.runs == 0:
		in.gist = mix(in.gist, uint64(ClosureOf(o).Node.Mark()))
	case o.Shape == value.FunctionShape:
		in.details = mix(in.details, uint64(ClosureOf(o).Node.Mark()))
	case o.API != nil:
		in.details = mix(in.details, maphash.String(inputSeed, o.API.Name))
	}
}
