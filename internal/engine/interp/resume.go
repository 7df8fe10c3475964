package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

// Nothing really waits: an async function or a generator runs to its end at
// once. If what it waited for gains labels later, the rest of it is run again,
// in the scope that it left behind.

// A continuation is the rest of a function, from the statement that first waited.
type continuation struct {
	closure    *closure
	scope      *scope
	call       Call
	this       value.Value
	statements []*ir.Node
	calls      []effect.Step
	phase      report.Phase
	guard      *effect.Taint
	// self stands for it among listeners.
	self *value.Object
	// outcome is the promise of an async function, or the list of what a generator yields.
	outcome *value.Object
	running bool

	// sent and raised are what a generator has been sent and thrown, returned what it returns, and taken counts the items handed out.
	sent, raised, returned value.Value
	taken                  int
}

// Site implements value.Definition.
func (k *continuation) Site() effect.Site { return k.closure.Site() }

// continuationOf returns the continuation of a frame, which must be a function's.
func (m *Machine) continuationOf(frame *Frame) *continuation {
	if frame.waiting == nil {
		k := &continuation{
			closure: frame.closure, scope: frame.scope.capture(), call: *frame.Call, this: frame.This,
			calls: m.callsKept(), phase: m.Phase, guard: m.guard, self: m.NewObject(value.ResumeShape), running: true, sent: value.Undefined,
		}
		k.call.Args, k.call.Keywords, k.self.Definition = slices.Clone(k.call.Args), slices.Clone(k.call.Keywords), k
		frame.waiting = k
	}
	return frame.waiting
}

// suspend notes that the frame waits in the statement that is running, and returns its continuation.
func (m *Machine) suspend(frame *Frame) *continuation {
	k := m.continuationOf(frame)
	if k.statements == nil {
		k.statements = frame.closure.Node.Kids[0].Kids
		if at := frame.Statement; at != nil {
			holds := func(n *ir.Node) bool { return n.Span.Start <= at.Span.Start && at.Span.End <= n.Span.End }
			k.statements = k.statements[max(slices.IndexFunc(k.statements, holds), 0):]
		}
	}
	return k
}

// waiter returns the continuation of the innermost call that other code can overtake, or nil.
func (m *Machine) waiter() *value.Object {
	const maxCallers = 4
	for frame, depth := m.Frame, 0; frame != nil && frame.closure != nil && depth < maxCallers; frame, depth = frame.Caller, depth+1 {
		if frame.concurrent {
			return m.suspend(frame).self
		}
	}
	return nil
}

// resume runs a continuation, unless that is under way.
func (m *Machine) resume(k *continuation, given value.Value) {
	if k.running || k.statements == nil || len(m.Calls) >= MaxCallDepth || !m.isWorthResuming(k.closure.summary, given.Carried()) {
		return
	}
	if s := k.closure.summary; m.Spent() {
		if m.noteSpent(); s.coarseRuns >= maxCoarseRuns {
			return
		}
		s.coarseRuns++
	}
	unit, scope, frame, calls, guard, ended := m.Unit, m.Scope, m.Frame, m.Calls, m.guard, m.takeFlow()
	if k.phase == m.Phase {
		m.Calls = slices.Clone(k.calls)
	}
	m.Unit, m.Scope, m.guard, k.running = k.closure.unit, k.scope, k.guard, true
	m.Frame = &Frame{Call: &k.call, closure: k.closure, This: k.this, scope: k.scope, waiting: k, concurrent: true}
	if k.closure.Node.Has(ir.Generator) {
		m.Frame.yields = m.NewObject(value.ListShape)
	}
	meter := m.startMeter()
	m.runBody(k.statements)
	m.readMeter(k.closure.summary, meter)
	m.Unit, m.Scope, m.Frame, m.Calls, m.guard, m.flow, k.running = unit, scope, frame, calls, guard, ended, false
}
