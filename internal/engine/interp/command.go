package interp

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// startProcess is an API that runs a command, given as a line or as words.
func (m *machine) startProcess(c *call, command value) value {
	context, input := m.context, m.input
	defer func() { m.context, m.input = context, input }()
	m.input = undefined
	m.applyProcessOptions(c)

	var words []value
	if list := command.as(listShape); list != nil {
		words = m.wordsOf(c, command)
	} else {
		words = []value{m.pathOf(command)}
	}
	if more := m.pick(c, c.api.With); more.object().isSequence() || more.isText() {
		words = append(words, m.wordsOf(c, more)...)
	}
	if c.api.Runs != "" { // the API names the interpreter
		words = slices.Insert(words, 0, str(string(c.api.Runs)))
	}
	if len(words) == 0 {
		return unknown
	}
	var output value
	if first := words[0]; first.isText() && strings.ContainsAny(first.text(), " \t\n|;&<>%$`") && m.written(m.fileKey(first)) == nil &&
		(len(words) == 1 || !strings.ContainsAny(first.text(), `/\`)) {
		output = m.runCommandLine(c, m.joinTexts(words, str(" ")))
	} else {
		output = m.runWords(c, words)
	}
	return m.fresh(output.carried())
}

func (m *machine) wordsOf(c *call, v value) []value {
	if v.isText() {
		v = m.stringList(strings.Fields(v.text())).with(v.taint)
	}
	all := m.itemsOf(c.node, v)
	var words []value
	for _, word := range all.known {
		words = append(words, m.pathOf(word).with(all.taint))
	}
	if all.open {
		words = append(words, all.rest.with(all.taint))
	}
	return words
}

// applyProcessOptions notes how a process is started: hidden, detached, or fed from somewhere.
func (m *machine) applyProcessOptions(c *call) {
	options := slices.Clone(c.keywords)
	for _, arg := range c.args {
		if record := arg.as(recordShape); record != nil {
			options = append(options, record.slots...)
		}
	}
	meanings := catalog.Modules(m.unit.dialect.language).Member("<process-option>")
	for _, option := range options {
		meaning := meanings.Member(option.name)
		if holds, known := m.truth(option.value); meaning == nil || known && !holds {
			continue
		}
		if meaning.Traits.Has("input") {
			m.input = m.contentOf(option.value)
			continue
		}
		for _, trait := range meaning.Traits {
			m.addContext(Trait(trait))
		}
	}
}

func (m *machine) addContext(trait Trait) {
	if !slices.Contains(m.context, trait) {
		m.context = append(slices.Clip(m.context), trait)
	}
}

// runCommandLine runs text through the shell that it seems written for.
func (m *machine) runCommandLine(c *call, line value) value {
	m.emit(c, catalog.ProcessStart, line, unknown)
	language := ir.Shell
	if catalog.Classify("syntax.windows", catalog.Text{Folded: strings.ToLower(line.text())}) != nil {
		language = ir.Batch
	}
	return m.runText(c, language, line, nil)
}

// runQuotedCommands reads a script in a language that has no front end, such as
// VBScript or AppleScript, for the downloads that it hands to a shell.
func (m *machine) runQuotedCommands(c *call, script value) {
	for i, part := range strings.SplitN(script.text(), `"`, shortLayer) {
		if i%2 == 1 && strings.Contains(part, "://") && catalog.ClassNamed("text.fetches").MayHold(part) {
			m.runCommandLine(c, m.retext(part))
		}
	}
}

func (m *machine) evalCommand(n *ir.Node) value {
	input := m.input
	defer func() { m.input = input }()
	piped := m.evalOr(n.Kids[0], input)
	m.input = undefined
	c := m.newCall(n)
	defer m.endCall(c)
	for _, word := range n.Kids[1:] {
		v := m.eval(word)
		if word.Op == ir.Variable && len(c.args) == 0 && v.isText() && m.written(m.fileKey(v)) == nil {
			c.args = m.wordsOf(c, v) // a variable may hold a whole command
			continue
		}
		c.args = append(c.args, v)
	}
	if m.input = piped; len(c.args) == 0 {
		return piped
	}
	if vars, i := m.scope.resolve(c.args[0].text()); vars != nil && vars.slots[i].value.as(functionShape) != nil {
		c.args = c.args[1:]
		return m.invoke(c, vars.slots[i].value)
	}
	return m.runWords(c, c.args)
}

// runWords runs a program, with m.input as its standard input, and returns its output.
func (m *machine) runWords(c *call, words []value) value {
	for i, word := range words {
		if word.as(choiceShape) != nil && i < maxChoices {
			return m.eachChoice(word, func(one value) value {
				chosen := slices.Clone(words)
				chosen[i] = one
				for j, other := range chosen[i+1:] { // the choices of later words would multiply
					if other.as(choiceShape) != nil {
						chosen[i+1+j] = m.toText(other)
					}
				}
				return m.runWords(c, chosen)
			})
		}
	}
	if m.nesting >= maxNesting {
		return unknown
	}
	context := m.context
	m.nesting += 100 // wrappers such as sudo can nest without end
	defer func() { m.context, m.nesting = context, m.nesting-100 }()
	line := m.joinTexts(words, str(" "))
	shown := m.shown(line)
	if catalog.Classify("command.hidden", catalog.NewText(shown[:min(len(shown), maxOperandText)])) != nil {
		m.addContext(HiddenWindow)
	}
	program := programNamed(m.shown(words[0]))
	if (program == nil || strings.ContainsAny(words[0].text(), `/\`)) && m.useFile(c, catalog.ProcessStart, words[0], line, "") {
		return m.outputOf(c, words, line)
	}
	if !words[0].isText() && words[0].has(catalog.Network|catalog.Decoded) {
		m.emit(c, catalog.CodeEval, words[0], words[0], ByShell, Unresolved)
	}
	if program == nil || !program.Traits.Has("built-in") {
		m.emit(c, catalog.ProcessStart, line, unknown)
	}
	if program == nil {
		return m.outputOf(c, words, line)
	}
	inner := m.newCall(c.node)
	defer m.endCall(inner)
	parseOptions(inner, program, words[1:])
	if !m.input.isNullish() && (!m.input.isUnknown() || m.input.taint != nil) {
		inner.keywords = append(inner.keywords, slot{name: "input", value: m.input})
	}
	return m.callAPI(inner, program)
}

// outputOf takes an unknown program for a filter of its input and arguments.
func (m *machine) outputOf(c *call, words []value, line value) value {
	taint := m.input.carried().union(m.taintOfAll(words[1:]).without(catalog.Decoded | catalog.Scrambled | catalog.Host))
	for _, word := range words[1:] {
		if word.isText() && catalog.Classify("content.", catalog.NewText(m.shown(word))) != nil {
			taint = taint.union(m.readFile(c, word).taint)
		}
	}
	return m.fresh(taint.union(m.origin(c.node, catalog.CommandOutput, "the output of a command", line)))
}

// programNamed looks up a program as a command line spells it.
func programNamed(word string) *catalog.API {
	name := strings.ToLower(strings.Trim(word[strings.LastIndexAny(word, `/\`)+1:], `"'@`))
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
	if name == "." {
		name = "source"
	}
	if program := catalog.Program(name); program != nil {
		return program
	}
	return catalog.Program(strings.TrimRight(name, "0123456789.")) // python3.12
}

// parseOptions turns a command line into positional and keyword arguments.
func parseOptions(c *call, program *catalog.API, words []value) {
	for i := 0; i < len(words); i++ {
		name, attached, hasValue := optionName(program, words[i].text())
		// After a wrapper's or an interpreter's first operand, options are not its own.
		if name == "" || len(c.args) > 0 && (program.Model == "wrapper" && !program.Windows || program.Runs != "" && !program.Windows) {
			c.args = append(c.args, words[i])
			continue
		}
		option := slot{name: name, value: boolean(true)}
		switch {
		case hasValue:
			option.value = textOf(words[i].kind, attached).with(words[i].taint)
		case !program.TakesValue(name) || i+1 == len(words):
		case program.Greedy && program.Target.Has(catalog.Choice{Position: -1, Name: name}):
			c.keywords, c.args = append(c.keywords, option), append(c.args[:0], words[i+1:]...)
			return
		default:
			i++
			option.value = words[i]
		}
		c.keywords = append(c.keywords, option)
	}
}

// optionName returns "" for a word that is not an option. Of a cluster such as
// -sSLo, it returns the letter that takes a value.
func optionName(program *catalog.API, word string) (name, attached string, hasValue bool) {
	slash := program.Windows && strings.HasPrefix(word, "/") && !strings.Contains(strings.TrimLeft(word, "/"), "/")
	if len(word) < 2 || word[0] != '-' && !slash {
		return "", "", false
	}
	if program.Windows {
		return strings.ToLower(word), "", false
	}
	if strings.HasPrefix(word, "--") {
		return strings.Cut(word, "=")
	}
	for i := 1; i < len(word); i++ {
		if letter := "-" + word[i:i+1]; program.TakesValue(letter) {
			return letter, word[i+1:], i+1 < len(word)
		}
	}
	if last := "-" + word[len(word)-1:]; !program.TakesValue(word) {
		return last, "", false
	}
	return word, "", false
}

func (m *machine) evalRedirect(n *ir.Node) value {
	c := &call{node: n}
	file := m.eval(n.Kids[1])
	peer, isSocket := m.socketPath(file)
	if !isSocket {
		m.writeFile(c, file, m.eval(n.Kids[0]), n.Has(ir.Append))
		return unknown
	}
	input := m.input
	m.input = m.receive(c, peer, catalog.Socket)
	m.emit(c, catalog.NetSend, peer, m.eval(n.Kids[0]))
	m.input = input
	return unknown
}

func (m *machine) evalReadFile(n *ir.Node) value {
	c, file := &call{node: n}, m.eval(n.Kids[0])
	if peer, isSocket := m.socketPath(file); isSocket {
		return m.receive(c, peer, catalog.Socket)
	}
	return m.readFile(c, file)
}

// socketPath reads the peer out of bash's /dev/tcp/host/port.
func (m *machine) socketPath(file value) (peer value, isSocket bool) {
	for _, prefix := range []string{"/dev/tcp/", "/dev/udp/"} {
		if rest, found := strings.CutPrefix(file.text(), prefix); found {
			return m.retext(strings.Replace(rest, "/", ":", 1)).with(file.taint), true
		}
	}
	return unknown, false
}
