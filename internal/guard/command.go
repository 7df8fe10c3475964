package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

// A command is a manager's arguments, taken apart.
type command struct {
	verb     []string
	mode     mode
	flags    []flag
	operands []string
	// dashed is how many of the operands follow "--".
	dashed int
	// rest are the arguments of a program that the manager runs.
	rest []string
}

// A flag keeps its spelling, so that the manager reads it as the user wrote it.
type flag struct {
	name, value string
	// joint is "=" or " " before a value, and empty without one.
	joint string
	// after is how many operands came before it.
	after int
	// unknown says that the next operand may really be its value.
	unknown bool
}

func (f flag) spelled() []string {
	if f.joint == " " {
		return []string{f.name, f.value}
	}
	return []string{f.name + f.joint + f.value}
}

// in reports whether a list has the flag, or the flag with its value.
func (f flag) in(list words) bool {
	return list.has(f.name) && f.value != "false" || list.has(f.name+"="+f.value)
}

// parse reads no further than a verb that installs nothing. isScript says whether a word names a script.
func (m *manager) parse(args []string, isScript func(string) bool) (*command, error) {
	c := &command{}
	if m.Verbs[run].has("(any)") {
		c.mode = run
	}
	for len(args) > 0 && c.mode != pass {
		word := args[0]
		switch {
		case c.runs() && c.operands != nil && (!m.FlagsFollow || word == "--"):
			c.rest, args = args, nil
		case word == "--" && c.runs() && len(args) > 1:
			c.dashed, c.operands, c.rest, args = 1, args[1:2], args[2:], nil
		case word == "--" && c.mode != "":
			c.dashed, c.operands, args = len(args)-1, append(c.operands, args[1:]...), nil
		case word == "--":
			args = args[1:]
		case len(word) > 1 && word[0] == '-':
			f, rest := m.takeFlag(args, c.mode)
			if c.mode == "" && f.joint == "" && len(rest) > 0 && !m.Flags.isSwitch(f.name) {
				return nil, fmt.Errorf("guard cannot tell whether %s takes a value: put it after the verb, or write %[1]s=VALUE", f.name)
			}
			f.after, f.unknown = len(c.operands), f.joint == "" && !m.Flags.isSwitch(f.name)
			c.flags, args = append(c.flags, f), rest
		case c.mode != "":
			c.operands, args = append(c.operands, word), args[1:]
		default:
			var rest []string
			if c.verb, c.mode, rest = m.takeVerb(args); c.mode == "" && m.RunsScripts && isScript(word) {
				c.mode = pass
			} else if c.mode == "" || c.mode == refused {
				return nil, fmt.Errorf("guard cannot cover %q, as it does not know what that installs: run it without guard if you trust it", project.WithoutCredentials(strings.Join(args[:min(2, len(args))], " ")))
			}
			args = rest
		}
	}
	if c.mode == pass {
		c.rest = args
	}
	return c, m.settle(c)
}

func (m *manager) takeFlag(args []string, mode mode) (f flag, rest []string) {
	word, rest := args[0], args[1:]
	// Short flags may be run together, and with a value.
	if word[1] != '-' && len(word) > 2 && word[2] != '=' && !m.Flags.isSwitch(word) {
		if m.Flags.takesValue(word[:2]) {
			return flag{name: word[:2], value: word[2:], joint: " "}, rest
		}
		return flag{name: word[:2]}, append([]string{"-" + word[2:]}, rest...)
	}
	if name, value, joined := strings.Cut(word, "="); joined {
		return flag{name: name, value: value, joint: "="}, rest
	}
	// To uv run, -m names no marker but says that the operand is a module.
	if m.Flags.takesValue(word) && len(rest) > 0 && (mode != syncAndRun || word != "-m") {
		return flag{name: word, value: rest[0], joint: " "}, rest[1:]
	}
	if m.Ecosystem == report.NPM && len(word) > 2 && len(rest) > 0 && (rest[0] == "true" || rest[0] == "false") {
		return flag{name: word, value: rest[0], joint: "="}, rest[1:]
	}
	return flag{name: word}, rest
}

// takeVerb prefers a verb of two words, which flags may part, as in npm audit --force fix.
func (m *manager) takeVerb(args []string) (verb []string, _ mode, rest []string) {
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

func (m *manager) modeOf(verb string) mode {
	for mode, verbs := range m.Verbs {
		if verbs.has(verb) {
			return mode
		}
	}
	return ""
}

// settle lets flags and operands change the verb's mode.
func (m *manager) settle(c *command) error {
	c.mode = cmp.Or(c.mode, m.modeOf("(none)"))
	switch {
	case c.mode == pass, c.has(words{"-h", "--help"}), c.verb == nil && c.operands == nil && c.has(words{"-v", "-V", "--version"}):
		c.mode = pass
	case c.has(m.Flags.Refused):
		return fmt.Errorf("guard cannot cover an install with %s, as it could not tell what is fetched: leave that out", c.only(m.Flags.Refused)[0].name)
	case c.has(m.Flags.Global) && c.mode != run:
		c.mode = gated
	case c.mode == install && c.operands != nil && m.Ecosystem == report.NPM:
		c.mode = edit
	}
	return nil
}

func (c *command) runs() bool { return c.mode == run || c.mode == syncAndRun }

func (c *command) has(list words) bool { return c.only(list) != nil }

// only returns the flags that are in one of the lists.
func (c *command) only(lists ...words) (flags []flag) {
	for _, f := range c.flags {
		if slices.ContainsFunc(lists, f.in) {
			flags = append(flags, f)
		}
	}
	return flags
}

// without returns a copy that lacks the flags in the lists.
func (c command) without(lists ...words) *command {
	c.flags = slices.DeleteFunc(slices.Clone(c.flags), func(f flag) bool { return slices.ContainsFunc(lists, f.in) })
	return &c
}

func (c *command) values(list words) (values []string) {
	for _, f := range c.only(list) {
		values = append(values, f.value)
	}
	return values
}

// last returns the value that counts, of a flag that takes one.
func (c *command) last(list words) (value string) {
	for _, f := range c.only(list) {
		value = f.value
	}
	return value
}

// mapped returns a copy in which change has been applied to the values of the flags in the lists.
func (c command) mapped(change func(string) string, lists ...words) *command {
	c.flags = slices.Clone(c.flags)
	for i, f := range c.flags {
		if slices.ContainsFunc(lists, f.in) {
			c.flags[i].value = change(f.value)
		}
	}
	return &c
}

// spelled returns the arguments in their order. The extra ones come as late as
// they can, so that they win, but never between a flag and what may be its value.
func (c *command) spelled(extra []string) []string {
	args, written, plain := slices.Clone(c.verb), 0, len(c.operands)-c.dashed
	place := len(args)
	for _, f := range c.flags {
		before := max(written, min(f.after, plain))
		args, written = slices.Concat(args, c.operands[written:before], f.spelled()), before
		if !f.unknown {
			place = len(args)
		}
	}
	if args = append(args, c.operands[written:plain]...); !c.runs() {
		place = len(args)
	}
	if args = slices.Insert(args, place, extra...); c.dashed > 0 {
		args = append(args, "--")
	}
	return slices.Concat(args, c.operands[plain:], c.rest)
}

func (c *command) verbIn(list words) bool { return list.has(strings.Join(c.verb, ":")) }
