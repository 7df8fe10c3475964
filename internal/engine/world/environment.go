package world

import (
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// wholeEnvironment is os.environ or process.env. The reference has the label
// env.all, which a read of one named variable leaves behind.
func wholeEnvironment(m *interp.Machine, c *interp.Call) value.Value {
	if hostState(m).environment == nil {
		hostState(m).environment = m.NewObject(value.EnvironmentShape)
		hostState(m).environment.Open, hostState(m).environment.Born = true, 0
	}
	return hostState(m).environment.Value().With(m.Origin(c.Node, catalog.EnvAll, c.API.Name, value.Unknown))
}

// getVariable is os.getenv(name, fallback).
func getVariable(m *interp.Machine, c *interp.Call) value.Value {
	name := c.Option(0, "key")
	if !name.IsKnownText() {
		return m.Fresh(name.Carried().Union(effect.Untraced(catalog.EnvVariable)))
	}
	v := readVariable(m, c.Node, name.Text())
	return builtin.WithFallback(m, v, c.Option(1, "default"))
}

func variableClass(name string) *catalog.Class {
	return catalog.Classify("variable.", catalog.Text{Folded: strings.ToLower(name)})
}

func variableLabels(name string) *effect.Taint {
	if class := variableClass(name); class != nil {
		return effect.Untraced(class.Labels&^catalog.Traced | catalog.EnvVariable)
	}
	return effect.Untraced(catalog.EnvVariable)
}

// readVariable returns the unknown value of an environment variable.
func readVariable(m *interp.Machine, n *ir.Node, name string) value.Value {
	if hostState(m).environment != nil {
		if set, ok := hostState(m).environment.Get(name); ok && (set.IsSpecific() || set.Taint.Traced() != 0) {
			return set
		}
	}
	shown, labels := "$"+name, catalog.EnvVariable
	if class := variableClass(name); class != nil {
		if labels |= class.Labels; class.Shown != "" {
			shown = class.Shown
		}
	}
	if labels&catalog.EnvSecret != 0 {
		noteSecret(m, "$"+name)
	}
	m.Sources++
	if hostState(m).readsEnvironment != m.Phase {
		hostState(m).readsEnvironment = m.Phase
		m.Emit(&interp.Call{Node: n}, catalog.EnvRead, value.String(name), value.Unknown)
	}
	m.Doubts++
	return m.Named(shown).With(m.Origin(n, labels, "$"+name, value.Unknown))
}

// secretsRead returns the secret variables that this run has read, one for each prefix.
func secretsRead(m *interp.Machine) []string {
	if hostState(m).secretsRun != m.Run {
		return nil
	}
	return hostState(m).secrets
}

func noteSecret(m *interp.Machine, variable string) {
	const enough = 2 // no service has two prefixes
	prefix, _, _ := strings.Cut(variable, "_")
	if read := secretsRead(m); len(read) < enough && (len(read) == 0 || !strings.HasPrefix(read[0], prefix+"_")) {
		hostState(m).secrets, hostState(m).secretsRun = append(read, variable), m.Run
	}
}

func evalVariable(m *interp.Machine, n *ir.Node) value.Value {
	if vars, i := m.Scope.Resolve(n.Text); vars != nil {
		return vars.Slots[i].Value
	}
	switch n.Text {
	case "0":
		return value.String(interp.PackageRoot + m.Unit.File)
	case "0dir", "psscriptroot":
		return value.String(interp.PackageRoot + m.Unit.File[:strings.LastIndexByte(m.Unit.File, '/')+1])
	}
	if n.Text == "" || n.Text[0] < 'A' { // $1, $@ and the like
		return m.Fresh(argumentTaint(m.Frame))
	}
	return readVariable(m, n, n.Text)
}

func argumentTaint(f *interp.Frame) *effect.Taint {
	if f.Call == nil {
		return value.Argument
	}
	return f.Call.ArgumentTaint()
}

// Parameter says what a parameter's name tells of the user's argument.
func (World) Parameter(m *interp.Machine, name string) catalog.Labels {
	const shortest = 7
	if len(name) < shortest {
		return 0
	}
	labels, known := hostState(m).parameters[name]
	if !known {
		if class := catalog.Classify("parameter.", catalog.NewText(name)); class != nil {
			labels = class.Labels
		}
		hostState(m).parameters[name] = labels
	}
	return labels
}

// uname is a row of facts, by position and by name, of which only the second tells which machine this is.
func uname(m *interp.Machine, c *interp.Call) value.Value {
	m.Doubts++
	platform := m.Fresh(effect.Untraced(catalog.Platform))
	name := m.Named("$HOSTNAME").With(m.Origin(c.Node, catalog.HostName, c.API.Title(), value.Unknown))
	row := m.ListOf(platform, name, platform, platform, platform, platform)
	for _, field := range strings.Fields("system sysname release version machine processor") {
		m.AddSlot(&row.Object().Table, field, platform)
	}
	m.AddSlot(&row.Object().Table, "node", name)
	m.AddSlot(&row.Object().Table, "nodename", name)
	return row
}
