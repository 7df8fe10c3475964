package interp

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// setup is setuptools' setup, which runs the commands that an install needs.
func setup(m *machine, c *call) value {
	for _, field := range []string{"install_requires", "setup_requires", "dependency_links"} {
		requirements, _ := c.keyword(field)
		if list := requirements.as(listShape); list != nil {
			for _, requirement := range list.items {
				if at := strings.Index(requirement.text(), "://"); at >= 0 {
					start := strings.LastIndexAny(requirement.text()[:at], " @") + 1
					m.emit(c, catalog.DependencyURL, m.retext(requirement.text()[start:]), unknown)
				}
			}
		}
	}
	commands, _ := c.keyword("cmdclass")
	m.eachChoice(commands, func(table value) value {
		if record := table.as(recordShape); record != nil {
			m.runSetupCommand(c, "install", record.rest)
			for _, command := range record.slots {
				if catalog.Classify("setup.install", catalog.Text{Folded: command.name}) != nil {
					m.runSetupCommand(c, command.name, command.value)
				}
			}
		}
		return unknown
	})
	distribution, _ := c.keyword("distclass")
	m.runSetupCommand(c, "distribution", distribution)
	return m.fresh(nil)
}

func (m *machine) runSetupCommand(c *call, name string, command value) {
	at := c.node
	if i := slices.IndexFunc(at.Kids, func(n *ir.Node) bool { return n.Op == ir.Keyword && n.Text == "cmdclass" }); i >= 0 {
		at = at.Kids[i]
	}
	m.calls = append(m.calls, Step{m.site(at), "cmdclass replaces the command", name})
	m.eachChoice(command, func(one value) value {
		if class := one.as(classShape); class != nil {
			m.driveClass(class)
		} else if one.object().isCallable() {
			m.callWithUnknowns(at, one, nil)
		}
		return unknown
	})
	m.calls = m.calls[:len(m.calls)-1]
}
