package python

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// setup is setuptools' setup, which runs the commands that an install needs.
func setup(m *interp.Machine, c *interp.Call) value.Value {
	for _, field := range []string{"install_requires", "setup_requires", "dependency_links"} {
		requirements, _ := c.Keyword(field)
		if list := requirements.As(value.ListShape); list != nil {
			for _, requirement := range list.Items {
				if at := strings.Index(requirement.Text(), "://"); at >= 0 {
					start := strings.LastIndexAny(requirement.Text()[:at], " @") + 1
					m.Emit(c, catalog.DependencyURL, m.Retext(requirement.Text()[start:]), value.Unknown)
				}
			}
		}
	}
	commands, _ := c.Keyword("cmdclass")
	m.EachChoice(commands, func(table value.Value) value.Value {
		if record := table.As(value.RecordShape); record != nil {
			runSetupCommand(m, c, "install", record.Rest)
			for _, command := range record.Slots {
				if catalog.Classify("setup.install", catalog.Text{Folded: command.Name}) != nil {
					runSetupCommand(m, c, command.Name, command.Value)
				}
			}
		}
		return value.Unknown
	})
	// Plug-ins such as setuptools-scm call the functions among their settings.
	for _, setting := range c.Keywords {
		functions := []value.Value{setting.Value}
		if table := setting.Value.As(value.RecordShape); table != nil {
			functions = m.ItemsOf(c.Node, builtin.ValueList(m, setting.Value)).Known
		}
		for _, function := range functions {
			if function.As(value.FunctionShape) != nil && setting.Name != "cmdclass" {
				m.CallBack(c.Node, function, value.Unknown, value.Unknown)
			}
		}
	}
	distribution, _ := c.Keyword("distclass")
	runSetupCommand(m, c, "distribution", distribution)
	return m.Fresh(nil)
}

func runSetupCommand(m *interp.Machine, c *interp.Call, name string, command value.Value) {
	at := c.Node
	if i := slices.IndexFunc(at.Kids, func(n *ir.Node) bool { return n.Op == ir.Keyword && n.Text == "cmdclass" }); i >= 0 {
		at = at.Kids[i]
	}
	m.Calls = append(m.Calls, effect.Step{Site: m.Site(at), Verb: "cmdclass replaces the command", Name: name})
	m.EachChoice(command, func(one value.Value) value.Value {
		if class := one.As(value.ClassShape); class != nil {
			m.DriveClass(class)
		} else if one.Object().IsCallable() {
			m.CallWithUnknowns(at, one, nil)
		}
		return value.Unknown
	})
	m.Calls = m.Calls[:len(m.Calls)-1]
}
