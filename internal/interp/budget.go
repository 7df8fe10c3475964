package interp

import (
	"context"
	"errors"

	"github.com/customs/customs/report"
)

// Budgets count steps and bytes, so a result never depends on the clock. Code
// pays for its own first run; what is bounded is running it again.
const (
	// entrySteps and functionSteps are spare steps for one entry point, and
	// for one function that nothing calls.
	entrySteps    = 100_000
	functionSteps = 10_000
	// stepsPerByte is what new code brings with it.
	stepsPerByte = 2
	// loopSteps is what a loop may spend on computing, unless it earns more.
	loopSteps = 20_000
	// stepsPerCharacter is earned by work on a known string. Decoders do much of
	// that, and a search for primes none.
	stepsPerCharacter = 100
	// packageSteps bounds all that is earned in one package.
	packageSteps = 600_000_000

	// maxTextBytes bounds one string, and entryBytes all that
	// one run allocates.
	maxTextBytes  = 64 << 20
	entryBytes    = 256 << 20
	valueBytes    = 32
	bytesPerStep  = 64
	maxCallDepth  = 600
	maxLayerDepth = 200
	// maxNesting bounds the interpreter's own recursion, at about 100 MB of stack.
	maxNesting = 100_000
)

type budget struct {
	steps int
	// limit is the count of steps at which the current run turns coarse.
	limit int
	// earned is what computing has drawn from packageSteps.
	earned int
	bytes  int
	ranOut bool
	// nextPoll is when to look at the context again.
	nextPoll int
}

func (m *machine) renew(steps int) {
	m.limit, m.bytes, m.ranOut = m.steps+steps, 0, false
	m.poll()
}

func (m *machine) spend(steps int) { m.steps += steps }

// grant adds steps, even to a run that has overspent: padding must not starve
// the code after it.
func (m *machine) grant(steps int) { m.limit = max(m.limit, m.steps) + steps }

func (m *machine) earn(steps int) {
	if m.earned < packageSteps {
		m.earned += steps
		m.limit += steps
	}
}

func (m *machine) spent() bool {
	m.poll()
	return m.steps > m.limit
}

func (m *machine) noteSpent() { m.ranOut = true }

// allocate reports whether the run may have that many more bytes. Small
// requests always succeed, so that a hog does not blind the code after it.
func (m *machine) allocate(bytes int) bool {
	const small = 1024
	m.steps += bytes / bytesPerStep
	m.limit += bytes / bytesPerStep
	if bytes > small && (bytes > maxTextBytes || m.bytes+bytes > entryBytes) {
		m.noteSpent()
		return false
	}
	m.bytes += bytes
	return true
}

// An interruption unwinds the interpreter when its context ends.
type interruption struct{ cause error }

func (m *machine) poll() {
	const stepsBetweenPolls = 1 << 16
	if m.steps >= m.nextPoll {
		m.nextPoll = m.steps + stepsBetweenPolls
		if err := m.ctx.Err(); err != nil {
			panic(interruption{err})
		}
	}
}

func (m *machine) recoverInterruption(recovered any) {
	stop, ok := recovered.(interruption)
	switch {
	case !ok && recovered != nil:
		panic(recovered)
	case ok && errors.Is(stop.cause, context.DeadlineExceeded):
		m.addGap(report.Interrupted, true, "", "The analysis ran out of time. Raise --timeout to finish it.")
	case ok:
		m.addGap(report.Interrupted, true, "", "The scan was cancelled before it finished. Run it again.")
	}
}
