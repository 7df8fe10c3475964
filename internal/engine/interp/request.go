package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

// A server's flaws are sought last, when all else is found. Until then, the
// functions that deal with requests are only noted. Then they are run once more,
// with the request labelled, and only the places that it reaches are kept. So
// the search cannot change what is said of intent.

// requests is the state of that search.
type requests struct {
	// tracing says that it has begun.
	tracing bool
	// revives says that the package uses an unsafe deserialiser.
	revives bool
}

// A requestUse says how a function deals with requests.
type requestUse uint8

const (
	readsRequest requestUse = 1 + iota
	// handlesRequest is a function whose arguments come from a client.
	handlesRequest
)

// FromRequest labels v if the member expression n that gave it reads a part of
// a request, as req.query does. Frameworks hand requests over in too many ways
// to follow, but nearly all code calls them by the same few names.
func (m *Machine) FromRequest(n *ir.Node, v value.Value) value.Value {
	holder := n.Kids[0].Text
	if !v.IsUnknown() || n.Op != ir.Member || m.Unit.incoming.Member(holder).Member(n.Text) == nil {
		return v
	}
	if m.tracing {
		return v.With(m.Origin(n, catalog.Request, holder+"."+n.Text, value.Unknown))
	}
	if f := m.Frame.closure; f != nil {
		f.summary.requestUse = max(f.summary.requestUse, readsRequest)
	}
	return v
}

// NoteHandlers says that the functions among a call's arguments handle requests.
func (*Machine) NoteHandlers(c *Call) {
	c.eachCallback(func(handler value.Value) {
		if f := handler.As(value.FunctionShape); f != nil {
			ClosureOf(f).summary.requestUse = handlesRequest
		}
	})
}

// Revive is a call to a deserialiser that builds whatever objects its input names.
func (m *Machine) Revive(c *Call) {
	if loader := c.Option(1, "Loader").As(value.APIShape); loader != nil && loader.API.Hides&catalog.Request != 0 {
		return
	}
	m.revives = true
	if given := c.Arg(0).Carried().Only(catalog.Request); given != nil {
		m.Emit(c, catalog.InjectObject, value.Value{Taint: given}, value.Unknown)
	}
}

func (m *Machine) traceRequests() {
	found := m.Result
	defer func() {
		var injections []*effect.Effect
		for _, e := range m.Result.Effects[len(found.Effects):] {
			if e.Operation = injectionBy(e); e.Operation != "" {
				injections = append(injections, e)
			}
		}
		found.Effects = append(found.Effects, injections...)
		m.Result = found
	}()
	m.tracing, m.Phase, m.Trigger = true, report.Call, report.Request
	for _, s := range m.summaries {
		if f := s.first; (s.acts || m.revives) && f.unit.Phase != report.Unreached && (s.requestUse != 0 || s.acts && takesRequest(f)) {
			m.start(f.unit.File, functionSteps, func() { m.serve(f) })
		}
	}
}

func takesRequest(f *closure) bool {
	return slices.ContainsFunc(f.Node.Kids[1:], func(param *ir.Node) bool {
		name := param.Kids[0].Text
		return f.unit.incoming.Member(name) != nil && name != "self"
	})
}

// serve runs a function as a request would.
func (m *Machine) serve(f *closure) {
	m.Unit, m.Scope = f.unit, f.Scope
	head := &ir.Node{Span: ir.Span{Start: f.Node.Span.Start, End: max(f.Node.Span.Start, min(f.Node.Span.End, f.Node.Kids[0].Span.Start))}}
	m.Calls = append(m.Calls, effect.Step{Site: m.Site(head), Verb: "when a client asks for what this handles"})
	c := &Call{More: value.Value{Taint: value.Argument}, HasMore: true}
	if f.summary.requestUse == handlesRequest {
		c.More = c.More.With(m.Origin(head, catalog.Request, "a request", value.Unknown))
	}
	m.Maybe(func() {
		if f.home != nil {
			c.This = m.exampleOf(f.home)
			m.passSelf(c, f.self.Value())
		}
		m.runAndLearn(c, f, inputs{})
	})
}

// injectionBy returns what an effect amounts to if a request chose its target, or "".
func injectionBy(e *effect.Effect) catalog.Operation {
	if e.Target.Taint.Labels()&catalog.Request == 0 {
		return ""
	}
	switch steered := e.Has(effect.Steered); e.Operation {
	case catalog.ProcessStart:
		if steered {
			return catalog.InjectCommand
		}
	case catalog.CodeEval:
		if !steered {
			return catalog.InjectCode
		}
	case catalog.FileRead, catalog.FileList, catalog.FileWrite, catalog.FileDelete:
		if !steered {
			return catalog.InjectPath
		}
	case catalog.InjectObject:
		return e.Operation
	}
	return ""
}
