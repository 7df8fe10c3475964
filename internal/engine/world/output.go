package world

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// isPrinted reports whether a command is a statement, or a link in one that && and || chain.
func isPrinted(command, statement *ir.Node) bool {
	for statement != nil && statement.Op == ir.Logical && statement.Kids[1] != command {
		statement = statement.Kids[0]
	}
	return statement != nil && (statement == command || statement.Op == ir.Logical)
}

// asksForVersion reports whether a program is given nothing but such an option, and so does nothing else.
func asksForVersion(m *interp.Machine, program *catalog.API, words []value.Value) bool {
	return len(words) == 2 && slices.Contains([]string{"--version", "-v", "-V"}, words[1].Text()) && program.Labels == 0 && !hostState(m).input.IsText() && hostState(m).input.Carried().Traced() == 0
}

// outputOf takes an unknown program for a filter of its input and arguments.
func outputOf(m *interp.Machine, c *interp.Call, words []value.Value, line value.Value) value.Value {
	taint := hostState(m).input.Carried().Union(m.TaintOfAll(words[1:]).Without(catalog.Decoded | catalog.Scrambled | catalog.Host))
	for _, word := range words[1:] {
		if word.IsText() && catalog.Classify("content.", catalog.NewText(m.Shown(word))) != nil {
			taint = taint.Union(ReadFile(m, c, word).Taint)
		}
	}
	return m.Fresh(taint.Union(outputLabels(m, c, line)))
}

// outputLabels takes the answer to a question such as --version for a fact about the platform.
func outputLabels(m *interp.Machine, c *interp.Call, line value.Value) *effect.Taint {
	if catalog.ClassNamed("command.platform").Holds(catalog.NewText(m.Shown(line))) {
		return effect.Untraced(catalog.Platform)
	}
	return m.Origin(c.Node, catalog.CommandOutput, "the output of a command", line)
}
