package interp

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

func (m *Machine) enter(entry program.Entry) {
	if entry.Code == "" && entry.Module == "" {
		m.Calls = append(m.Calls, effect.Step{Site: effect.Site{Unit: &effect.Unit{File: entry.File}}, Verb: entry.Trigger})
		loaded := m.load(entry.Language, entry.File, entry.Main)
		if entry.Hooks && loaded != nil {
			m.Unit, m.Scope = loaded.Unit, loaded.Scope
			m.callHooks(loaded.Object, entry.HookPrefix)
			m.callExports(loaded)
		}
		return
	}
	source, _ := m.Loader.Read(entry.File)
	m.Unit = m.newUnit(entry.Language, entry.File, source)
	m.Scope = m.newModule(m.Unit, true).Scope
	c := &Call{Node: &ir.Node{Span: entry.Span}}
	m.Calls = append(m.Calls, effect.Step{Site: m.Site(c.Node), Verb: entry.Trigger})
	if entry.Code != "" {
		m.RunText(c, entry.Language, value.String(entry.Code), m.Scope)
		return
	}
	target := m.ImportModule(c.Node, entry.Module)
	if entry.Function != "" {
		for name := range strings.SplitSeq(entry.Function, ".") {
			target = m.Member(c.Node, target, name)
		}
	}
	switch o := target.Object(); {
	case o != nil && entry.Hooks:
		m.callHooks(o, entry.HookPrefix)
	case o != nil && entry.Function != "":
		m.CallWithUnknowns(c.Node, target, effect.Untraced(catalog.CommandLine))
	}
}

// callHooks calls all that a module or class defines, as a build tool may.
func (m *Machine) callHooks(o *value.Object, prefix string) {
	if o.Shape == value.FunctionShape {
		m.runUncalled(ClosureOf(o))
		return
	}
	if o.Shape == value.ClassShape {
		m.DriveClass(o)
		return
	}
	for _, s := range slices.Clone(o.Slots) {
		if !strings.HasPrefix(s.Name, prefix) {
			continue
		}
		if class := s.Value.As(value.ClassShape); class != nil {
			m.DriveClass(class)
		} else if f := s.Value.As(value.FunctionShape); f != nil {
			m.runUncalled(ClosureOf(f))
		}
	}
}

func (m *Machine) declare(d program.Declaration) {
	source, _ := m.Loader.Read(d.File)
	m.Result.Effects = append(m.Result.Effects, &effect.Effect{
		Operation: catalog.Operation(d.Operation), Phase: report.Install, Trigger: report.Unasked,
		Site: effect.Site{Unit: &effect.Unit{File: d.File, Source: source}, Span: d.Span}, Target: effect.Operand{Text: d.Target},
	})
}
