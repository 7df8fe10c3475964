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
	// packageSteps bounds the computing in one package.
	packageSteps = 400_000_000
	// packageBytes bounds what that computing may allocate, garbage included.
	packageBytes = 768 << 20
	objectBytes  = 400

	// maxTextBytes bounds one string, and runBytes what one run can have to
	// spend at a time. Bytes come with steps, as larger code unpacks more.
	maxTextBytes        = 64 << 20
	runBytes            = 256 << 20
	spareBytesPerStep   = 200
	bytesPerGrantedStep = 100
	valueBytes          = 32
	bytesPerStep        = 64
	maxCallDepth        = 600
	maxLayerDepth       = 200
	maxLayersRun        = 100_000
	// maxNesting bounds the interpreter's own recursion, at about 100 MB of stack.
	maxNesting = 100_000
)

type budget struct {
	steps int
	// limit is the count of steps at which the current run turns coarse.
	limit int
	// earned is all credit so far, and computed the steps that it has paid for.
	earned, computed int
	// credit is what is left of it, as of those counts of steps and doubts.
	credit, creditSteps, creditDoubts int
	// bytes is what the current run may still allocate.
	bytes int
	// allocated is what all runs have, but for objects.
	allocated int
	layersRun int
	ranOut    bool
	// nextPoll is when to look at the context again.
	nextPoll int
}

func (m *machine) renew(steps int) {
	m.limit, m.bytes, m.ranOut = m.steps+steps, steps*spareBytesPerStep, false
	m.poll()
}

func (m *machine) spend(steps int) { m.steps += steps }

// grant adds steps, even to a run that has overspent: padding must not starve
// the code after it.
func (m *machine) grant(steps int) {
	m.limit = max(m.limit, m.steps) + steps
	m.bytes = min(max(m.bytes, 0)+steps*bytesPerGrantedStep, runBytes)
}

// grantCode funds a file or function that is run for the first time. A large one
// is mostly functions, which bring their own steps.
func (m *machine) grantCode(bytes int) {
	const large = 64 << 10
	m.grant(stepsPerByte*min(bytes, large) + bytes/8)
	m.bytes = min(m.bytes+bytes*stepsPerByte*bytesPerGrantedStep, runBytes)
}

// grantLoop funds a loop that is met for the first time.
func (m *machine) grantLoop() {
	m.earn(loopSteps)
	if m.spent() {
		m.grant(cheapSteps)
	}
}

// earn gives credit for computing. Credit pays for steps until the next doubt,
// so it funds decoding and nothing else.
func (m *machine) earn(steps int) {
	if m.doubts != m.creditDoubts {
		m.credit, m.creditDoubts = 0, m.doubts
	}
	paid := min(m.steps-m.creditSteps, m.credit)
	m.limit, m.credit, m.creditSteps = m.limit+paid, m.credit-paid, m.steps
	if m.computed += paid; m.computed < packageSteps && m.allocated+int(m.serials)*objectBytes < packageBytes {
		m.earned += steps
		m.credit += steps
	} else {
		m.credit = 0
	}
}

func (m *machine) spent() bool {
	m.poll()
	return m.steps > m.limit && (m.doubts != m.creditDoubts || m.steps > m.limit+m.credit)
}

func (m *machine) noteSpent() { m.ranOut = true }

// allocate reports whether the run may have that many more bytes. Small
// requests always succeed, so that a hog does not blind the code after it.
func (m *machine) allocate(bytes int) bool {
	const small = 4096
	bytes = min(max(bytes, 0), maxTextBytes+1)
	m.steps += bytes / bytesPerStep
	if bytes <= small { // paid for in steps
		m.allocated += bytes
		return true
	}
	m.limit += bytes / bytesPerStep
	if bytes > maxTextBytes || bytes > m.bytes {
		m.noteSpent()
		return false
	}
	m.bytes -= bytes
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
