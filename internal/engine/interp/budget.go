package interp

import (
	"context"
	"errors"

	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/report"
)

// Budgets count steps and bytes, so a result never depends on the clock. Code
// pays for its own first run; what is bounded is running it again.
const (
	// entrySteps and functionSteps are spare steps for one entry point, and
	// for one function that nothing calls.
	entrySteps    = 100_000
	functionSteps = 3_000
	// stepsPerByte is what new code brings with it.
	stepsPerByte = 2
	// loopSteps is what a loop may spend on computing, unless it earns more.
	loopSteps = 20_000
	// StepsPerCharacter is earned by work on a known string. Decoders do much of
	// that, and a search for primes none.
	StepsPerCharacter = 100
	// ampleSteps is what a package may repeat, beside one step for that many bytes of its code, before it is funded sparingly.
	ampleSteps, bytesPerAmpleStep = 100_000, 20
	// PackageSteps bounds the computing in one package.
	PackageSteps = 400_000_000
	// exploredSteps bounds it for code that waits for the user. A library unpacks its tables and programs there.
	exploredSteps = 8_000_000
	// packageBytes bounds what that computing may allocate, garbage included.
	packageBytes = 768 << 20
	objectBytes  = 400

	// MaxTextBytes bounds one string, and runBytes what one run can have to
	// spend at a time. Bytes come with steps, as larger code unpacks more.
	MaxTextBytes        = 64 << 20
	runBytes            = 256 << 20
	spareBytesPerStep   = 200
	bytesPerGrantedStep = 100
	ValueBytes          = 32
	BytesPerStep        = 64
	MaxCallDepth        = 600
	maxLayerDepth       = 200
	maxLayersRun        = 100_000
	// MaxNesting bounds the interpreter's own recursion, at about 100 MB of stack.
	MaxNesting = 100_000
)

type budget struct {
	steps int
	// limit is the count of steps at which the current run turns coarse.
	limit int
	// earned is all credit so far, and Computed the steps that it has paid for, explored of them while exploring.
	earned, Computed, explored int
	// credit is what is left of it, as of those counts of steps and doubts.
	credit, creditSteps, creditDoubts int
	// Bytes is what the current run may still allocate.
	Bytes int
	// allocated is what all runs have, but for objects.
	allocated int
	layersRun int
	codeBytes int
	deepCalls int
	// ranOut says that the current run was out of steps, and skippedStores that a summary stood in for a call that stores or acts.
	ranOut, skippedStores bool
	// handedOn has the secrets that the current run has stored, or passed to its own functions.
	handedOn *effect.Taint
	// nextPoll is when to look at the context again.
	nextPoll int
}

// isThrifty reports whether the package has used up its ample steps.
func (m *Machine) isThrifty() bool { return m.repeated > ampleSteps+m.codeBytes/bytesPerAmpleStep }

// funded returns how many of those steps the package can afford.
func (m *Machine) funded(steps int) int {
	if m.isThrifty() {
		return steps / 10
	}
	return steps
}

func (m *Machine) renew(steps int) {
	steps = m.funded(steps)
	m.limit, m.Bytes, m.ranOut, m.skippedStores = m.steps+steps, steps*spareBytesPerStep, false, false
	m.handedOn = nil
	m.poll()
}

// Spend counts work that is not a step of the code.
func (m *Machine) Spend(steps int) { m.steps += steps }

// grant adds steps, even to a run that has overspent: padding must not starve
// the code after it.
func (m *Machine) grant(steps int) {
	m.limit = max(m.limit, m.steps) + steps
	m.Bytes = min(max(m.Bytes, 0)+steps*bytesPerGrantedStep, runBytes)
}

// grantCode funds a file or function that is run for the first time. A large one
// is mostly functions, which bring their own steps.
func (m *Machine) grantCode(bytes int) {
	const large = 64 << 10
	m.limit = min(m.limit, m.steps+entrySteps) // what all the code before did not need is not saved up for one place
	m.grant(m.funded(stepsPerByte*min(bytes, large) + bytes/8))
	m.Bytes = min(m.Bytes+bytes*stepsPerByte*bytesPerGrantedStep, runBytes)
}

// grantLoop funds a loop that is met for the first time.
func (m *Machine) grantLoop() {
	m.Earn(loopSteps)
	if m.Spent() {
		m.grant(CheapSteps)
	}
}

// Earn gives credit for computing. Credit pays for steps until the next doubt,
// so it funds decoding and nothing else.
func (m *Machine) Earn(steps int) {
	if m.Doubts != m.creditDoubts {
		m.credit, m.creditDoubts = 0, m.Doubts
	}
	paid := min(m.steps-m.creditSteps, m.credit)
	m.limit, m.credit, m.creditSteps = m.limit+paid, m.credit-paid, m.steps
	if m.exploring() {
		m.explored += paid
	}
	if m.Computed += paid; m.Computed < PackageSteps && m.explored < exploredSteps && m.allocated+int(m.serials)*objectBytes < packageBytes {
		m.earned += steps
		m.credit += steps
	} else {
		m.credit = 0
	}
}

// Spent reports whether the current run is out of steps.
func (m *Machine) Spent() bool {
	m.poll()
	return m.steps > m.limit && (m.Doubts != m.creditDoubts || m.steps > m.limit+m.credit)
}

func (m *Machine) noteSpent() { m.ranOut = true }

// Allocate reports whether the run may have that many more bytes. Small
// requests always succeed, so that a hog does not blind the code after it.
func (m *Machine) Allocate(bytes int) bool {
	const small = 4096
	bytes = min(max(bytes, 0), MaxTextBytes+1)
	m.steps += bytes / BytesPerStep
	if bytes <= small { // paid for in steps
		m.allocated += bytes
		return true
	}
	m.limit += bytes / BytesPerStep
	if bytes > MaxTextBytes || bytes > m.Bytes {
		m.noteSpent()
		return false
	}
	m.Bytes -= bytes
	return true
}

// An interruption unwinds the interpreter when its context ends.
type interruption struct{ cause error }

func (m *Machine) poll() {
	const stepsBetweenPolls = 1 << 14
	if m.steps >= m.nextPoll {
		m.nextPoll = m.steps + stepsBetweenPolls
		if err := context.Cause(m.ctx); err != nil {
			panic(interruption{err})
		}
	}
}

func (m *Machine) recoverInterruption(recovered any) {
	stop, ok := recovered.(interruption)
	var shortage interface{ Advice() string }
	switch {
	case !ok && recovered != nil:
		panic(recovered)
	case ok && errors.Is(stop.cause, context.DeadlineExceeded):
		m.AddGap(report.Interrupted, true, "", "The analysis ran out of time. Raise --timeout to finish it.")
	case ok && errors.As(stop.cause, &shortage):
		m.AddGap(report.Interrupted, true, "", shortage.Advice())
	case ok:
		m.AddGap(report.Interrupted, true, "", "The scan was cancelled before it finished. Run it again.")
	}
}
