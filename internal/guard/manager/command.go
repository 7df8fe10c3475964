package manager

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/customs/customs/internal/project"
)

// A Command is a manager's arguments, taken apart.
type Command struct {
	Verb     []string
	Mode     Mode
	Flags    []Flag
	Operands []string
	// dashed is how many of the operands follow "--".
	dashed int
	// Rest are the arguments of a program that the manager runs.
	Rest []string
}

// A Flag keeps its spelling, so that the manager reads it as the user wrote it.
type Flag struct {
	Name, Value string
	// Joint is "=" or " " before a value, and empty without one.
	Joint string
	// after is how many operands came before it.
	after int
	// unknown says that the next operand may really be its value.
	unknown bool
}

func (f Flag) spelled() []string {
	if f.Joint == " " {
		return []string{f.Name, f.Value}
	}
	return []string{f.Name + f.Joint + f.Value}
}

// in reports whether a list has the flag, or the flag with its value.
func (f Flag) in(list Words) bool {
	return list.Has(f.Name) && f.Value != "false" || list.Has(f.Name+"="+f.Value)
}

// Parse reads no further than a verb that installs nothing. isScript says whether a word names a script.
func (m *Manager) Parse(args []string, isScript func(string) bool) (*Command, error) {
	c := &Command{}
	if m.Verbs[Run].Has("(any)") {
		c.Mode = Run
	}
	for len(args) > 0 && c.Mode != Pass {
		word := args[0]
		switch {
		case c.Runs() && c.Operands != nil && (!m.FlagsFollow || word == "--"):
			c.Rest, args = args, nil
		case word == "--" && c.Runs() && len(args) > 1:
			c.dashed, c.Operands, c.Rest, args = 1, args[1:2], args[2:], nil
		case word == "--" && c.Mode != "":
			c.dashed, c.Operands, args = len(args)-1, append(c.Operands, args[1:]...), nil
		case word == "--":
			args = args[1:]
		case len(word) > 1 && word[0] == '-':
			f, rest := m.takeFlag(args, c.Mode)
			if c.Mode == "" && f.Joint == "" && len(rest) > 0 && !m.Flags.isSwitch(f.Name) {
				return nil, fmt.Errorf("guard cannot tell whether %s takes a value: put it after the verb, or write %[1]s=VALUE", f.Name)
			}
			f.after, f.unknown = len(c.Operands), f.Joint == "" && !m.Flags.isSwitch(f.Name)
			c.Flags, args = append(c.Flags, f), rest
		case c.Mode != "":
			c.Operands, args = append(c.Operands, word), args[1:]
		default:
			var rest []string
			if c.Verb, c.Mode, rest = m.takeVerb(args); c.Mode == "" && m.RunsScripts && isScript(word) {
				c.Mode = Pass
			} else if c.Mode == "" || c.Mode == Refused {
				return nil, fmt.Errorf("guard cannot cover %q, as it does not know what that installs: run it without guard if you trust it", project.WithoutCredentials(strings.Join(args[:min(2, len(args))], " ")))
			}
			args = rest
		}
	}
	if c.Mode == Pass {
		c.Rest = args
	}
	return c, m.settle(c)
}

func (m *Manager) takeFlag(args []string, mode Mode) (f Flag, rest []string) {
	word, rest := args[0], args[1:]
	// Short flags may be run together, and with a value.
	if word[1] != '-' && len(word) > 2 && word[2] != '=' && !m.Flags.isSwitch(word) {
		if m.Flags.takesValue(word[:2]) {
			return Flag{Name: word[:2], Value: word[2:], Joint: " "}, rest
		}
		return Flag{Name: word[:2]}, append([]string{"-" + word[2:]}, rest...)
	}
	if name, value, joined := strings.Cut(word, "="); joined {
		return Flag{Name: name, Value: value, Joint: "="}, rest
	}
	// To uv run, -m names no marker but says that the operand is a module.
	if m.Flags.takesValue(word) && len(rest) > 0 && (mode != SyncAndRun || word != "-m") {
		return Flag{Name: word, Value: rest[0], Joint: " "}, rest[1:]
	}
	if m.SwitchesTakeBooleans && len(word) > 2 && len(rest) > 0 && (rest[0] == "true" || rest[0] == "false") {
		return Flag{Name: word, Value: rest[0], Joint: "="}, rest[1:]
	}
	return Flag{Name: word}, rest
}

// takeVerb prefers a verb of two words, which flags may part, as in npm audit --force fix.
func (m *Manager) takeVerb(args []string) (verb []string, _ Mode, rest []string) {
	for rest = args[1:]; len(rest) > 0 && len(rest[0]) > 1 && rest[0][0] == '-' && rest[0] != "--"; {
		_, rest = m.takeFlag(rest, "")
	}
	if len(rest) > 0 {
		if mode := m.modeOf(args[0] + ":" + rest[0]); mode != "" {
			return []string{args[0], rest[0]}, mode, slices.Concat(args[1:len(args)-len(rest)], rest[1:])
		}
	}
	return args[:1], m.modeOf(args[0]), args[1:]
}

func (m *Manager) modeOf(verb string) Mode {
	for mode, verbs := range m.Verbs {
		if verbs.Has(verb) {
			return mode
		}
	}
	return ""
}

// settle lets flags and operands change the verb's mode.
func (m *Manager) settle(c *Command) error {
	c.Mode = cmp.Or(c.Mode, m.modeOf("(none)"))
	switch {
	case c.Mode == Pass, c.Has(Words{"-h", "--help"}), c.Verb == nil && c.Operands == nil && c.Has(Words{"-v", "-V", "--version"}):
		c.Mode = Pass
	case c.VerbIn(m.Reading) && c.Operands == nil && !c.Has(m.Flags.Writing):
		c.Mode = Pass
	case c.Has(m.Flags.Refused):
		return fmt.Errorf("guard cannot cover an install with %s, as it could not tell what is fetched: leave that out", c.Only(m.Flags.Refused)[0].Name)
	case c.Has(m.Flags.Global) && c.Mode != Run:
		c.Mode = Gated
	case c.Mode == install && c.Operands != nil && m.InstallAdds:
		c.Mode = Edit
	}
	return nil
}

// Runs reports whether the command ends by running a program.
func (c *Command) Runs() bool { return c.Mode == Run || c.Mode == SyncAndRun }

// Has reports whether the command has one of the flags.
func (c *Command) Has(list Words) bool { return c.Only(list) != nil }

// Only returns the flags that are in one of the lists.
func (c *Command) Only(lists ...Words) (flags []Flag) {
	for _, f := range c.Flags {
		if slices.ContainsFunc(lists, f.in) {
			flags = append(flags, f)
		}
	}
	return flags
}

// Without returns a copy that lacks the flags in the lists.
func (c Command) Without(lists ...Words) *Command {
	c.Flags = slices.DeleteFunc(slices.Clone(c.Flags), func(f Flag) bool { return slices.ContainsFunc(lists, f.in) })
	return &c
}

// Values returns those of the flags in a list.
func (c *Command) Values(list Words) (values []string) {
	for _, f := range c.Only(list) {
		values = append(values, f.Value)
	}
	return values
}

// Last returns the value that counts, of a flag that takes one.
func (c *Command) Last(list Words) (value string) {
	for _, f := range c.Only(list) {
		value = f.Value
	}
	return value
}

// Mapped returns a copy in which change has been applied to the values of the flags in the lists.
func (c Command) Mapped(change func(string) string, lists ...Words) *Command {
	c.Flags = slices.Clone(c.Flags)
	for i, f := range c.Flags {
		if slices.ContainsFunc(lists, f.in) {
			c.Flags[i].Value = change(f.Value)
		}
	}
	return &c
}

// Spelled returns the arguments in their order. The extra ones come as late as
// they can, so that they win, but never between a flag and what may be its value.
func (c *Command) Spelled(extra []string) []string {
	args, written, plain := slices.Clone(c.Verb), 0, len(c.Operands)-c.dashed
	place := len(args)
	for _, f := range c.Flags {
		before := max(written, min(f.after, plain))
		args, written = slices.Concat(args, c.Operands[written:before], f.spelled()), before
		if !f.unknown {
			place = len(args)
		}
	}
	if args = append(args, c.Operands[written:plain]...); !c.Runs() {
		place = len(args)
	}
	if args = slices.Insert(args, place, extra...); c.dashed > 0 {
		args = append(args, "--")
	}
	return slices.Concat(args, c.Operands[plain:], c.Rest)
}

// VerbIn reports whether a list has the verb.
func (c *Command) VerbIn(list Words) bool { return list.Has(strings.Join(c.Verb, ":")) }
