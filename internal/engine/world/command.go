package world

import (
	"cmp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// startProcess is an API that runs a command, given as a line or as words.
func startProcess(m *interp.Machine, c *interp.Call, command value.Value) value.Value {
	context, input, printed := m.Context, hostState(m).input, hostState(m).printed
	defer func() { m.Context, hostState(m).input, hostState(m).printed = context, input, printed }()
	hostState(m).input, hostState(m).childEnvironment, hostState(m).printed = value.Undefined, nil, nil
	applyProcessOptions(m, c)

	var words []value.Value
	if list := command.As(value.ListShape); list != nil {
		words = wordsOf(m, c, command)
	} else {
		words = []value.Value{value.PathOf(command)}
	}
	if more := m.Pick(c, c.API.With); more.Object().IsSequence() || more.IsText() {
		words = append(words, wordsOf(m, c, more)...)
	}
	if program := cmp.Or(string(c.API.Runs), c.API.Text); program != "" { // the API names the program
		words = slices.Insert(words, 0, value.String(program))
	}
	if len(words) == 0 {
		return value.Unknown
	}
	if words[0].Has(catalog.Request) {
		addContext(m, effect.Steered)
	}
	var output value.Value
	if first := words[0]; first.IsText() && strings.ContainsAny(first.Text(), " \t\n|;&<>%$`") && !namesWritten(m, first) &&
		(len(words) == 1 || !strings.ContainsAny(first.Text(), `/\`)) {
		output = runCommandLine(m, c, m.JoinTexts(words, value.String(" ")))
	} else {
		output = runWords(m, c, words)
	}
	return m.Fresh(output.Carried().Union(hostState(m).printed))
}

// namesWritten reports whether all of a text is the path of a written file, and not a command that ends in one.
func namesWritten(m *interp.Machine, text value.Value) bool {
	first, _, _ := strings.Cut(text.Text(), " ")
	return (first == text.Text() || programNamed(m, first) == nil) && FindWritten(m, FileKey(m, text)) != nil
}

func wordsOf(m *interp.Machine, c *interp.Call, v value.Value) []value.Value {
	if v.IsText() {
		v = m.StringList(strings.Fields(v.Text())).With(v.Taint)
	}
	all := m.ItemsOf(c.Node, v)
	var words []value.Value
	for _, word := range all.Known {
		words = append(words, value.PathOf(word).With(all.Taint))
	}
	if all.Open {
		words = append(words, all.Rest.With(all.Taint))
	}
	return words
}

// applyProcessOptions notes how a process is started: hidden, detached, or fed from somewhere.
func applyProcessOptions(m *interp.Machine, c *interp.Call) {
	options := slices.Clone(c.Keywords)
	for _, arg := range c.Args {
		if record := arg.As(value.RecordShape); record != nil {
			options = append(options, record.Slots...)
		}
	}
	meanings := m.Unit.Dialect.API("<process-option>")
	for _, option := range options {
		meaning := meanings.Member(option.Name)
		if option.Name == "env" {
			hostState(m).childEnvironment = option.Value.Object()
		}
		if holds, known := m.Truth(option.Value); meaning == nil || known && !holds {
			continue
		}
		if meaning.Options.Has(catalog.Input) {
			hostState(m).input = m.ContentOf(option.Value)
			continue
		}
		for _, trait := range meaning.Traits {
			addContext(m, effect.Trait(trait))
		}
	}
}

func addContext(m *interp.Machine, trait effect.Trait) {
	if !slices.Contains(m.Context, trait) {
		m.Context = append(slices.Clip(m.Context), trait)
	}
}

// runCommandLine runs text through the shell that it seems written for.
func runCommandLine(m *interp.Machine, c *interp.Call, line value.Value) value.Value {
	m.Emit(c, catalog.ProcessStart, line, value.Unknown)
	language := ir.Shell
	// cmd takes the quotes off a whole line that does not name a file.
	if inner := strings.Trim(line.Text(), `"`); len(inner)+2 == len(line.Text()) && !strings.Contains(inner, `"`) && strings.Contains(inner, ".exe ") {
		line, language = m.Retext(inner).With(line.Taint), ir.Batch
	}
	if catalog.Classify("syntax.windows", catalog.Text{Folded: strings.ToLower(line.Text())}) != nil {
		language = ir.Batch
	}
	return m.RunText(c, language, line, nil)
}

// runQuotedCommands reads a script in a language that has no front end, such as
// VBScript or AppleScript, for the downloads that it hands to a shell.
func runQuotedCommands(m *interp.Machine, c *interp.Call, script value.Value) {
	const maxParts = 64
	for i, part := range strings.SplitN(script.Text(), `"`, maxParts) {
		if i%2 == 1 && strings.Contains(part, "://") && catalog.ClassNamed("text.fetches").MayHold(part) {
			runCommandLine(m, c, m.Retext(part))
		}
	}
}

func evalCommand(m *interp.Machine, n *ir.Node) value.Value {
	input := hostState(m).input
	defer func() { hostState(m).input = input }()
	piped := m.EvalOr(n.Kids[0], input)
	hostState(m).input = value.Undefined
	c := m.NewCall(n)
	defer m.EndCall(c)
	for _, word := range n.Kids[1:] {
		v := m.Eval(word)
		if word.Op == ir.Variable && len(c.Args) == 0 && v.IsText() && FindWritten(m, FileKey(m, v)) == nil {
			c.Args = wordsOf(m, c, v) // a variable may hold a whole command
			continue
		}
		c.Args = append(c.Args, v)
	}
	if hostState(m).input = piped; len(c.Args) == 0 {
		return piped
	}
	if vars, i := m.Scope.Resolve(c.Args[0].Text()); vars != nil && vars.Slots[i].Value.As(value.FunctionShape) != nil {
		c.Args = c.Args[1:]
		return m.Invoke(c, vars.Slots[i].Value)
	}
	return runWords(m, c, c.Args)
}

// runWords runs a program, with hostOfX(m).input as its standard input, and returns its output.
func runWords(m *interp.Machine, c *interp.Call, words []value.Value) value.Value {
	for i, word := range words {
		if word.As(value.ChoiceShape) != nil && i < value.MaxChoices {
			return m.EachChoice(word, func(one value.Value) value.Value {
				chosen := slices.Clone(words)
				chosen[i] = one
				for j, other := range chosen[i+1:] { // the choices of later words would multiply
					if other.As(value.ChoiceShape) != nil {
						chosen[i+1+j] = m.ToText(other)
					}
				}
				return runWords(m, c, chosen)
			})
		}
	}
	if m.Nesting >= interp.MaxNesting {
		return value.Unknown
	}
	context := m.Context
	m.Nesting += 100 // wrappers such as sudo can nest without end
	defer func() { m.Context, m.Nesting = context, m.Nesting-100 }()
	line := m.JoinTexts(words, value.String(" "))
	shown := m.Shown(line)
	if catalog.Classify("command.hidden", catalog.NewText(shown[:min(len(shown), interp.MaxOperandText)])) != nil {
		addContext(m, effect.HiddenWindow)
	}
	m.StartTool(words)
	program := programNamed(m, m.Shown(words[0]))
	isFile := (program == nil || strings.ContainsAny(words[0].Text(), `/\`)) && UseFile(m, c, catalog.ProcessStart, words[0], line, "")
	isScript := isFile && m.Loader.LanguageOf(FileKey(m, words[0])) != ""
	if !isScript && (isFile || program == nil && !words[0].IsKnownText()) {
		runScriptsAmong(m, c, words[1:], line)
	}
	if isFile {
		return outputOf(m, c, words, line)
	}
	if !words[0].IsText() && words[0].Taint.Firm()&(catalog.Network|catalog.Decoded) != 0 {
		m.Emit(c, catalog.CodeEval, words[0], words[0], effect.ByShell, effect.Unresolved)
	}
	if program == nil || !program.Options.Has(catalog.BuiltIn) {
		m.Emit(c, catalog.ProcessStart, line, value.Unknown)
	}
	if program == nil || asksForVersion(m, program, words) {
		return outputOf(m, c, words, line)
	}
	inner := m.NewCall(c.Node)
	defer m.EndCall(inner)
	parseOptions(inner, program, words[1:])
	if !hostState(m).input.IsNullish() && (!hostState(m).input.IsUnknown() || hostState(m).input.Taint != nil) {
		inner.Keywords = append(inner.Keywords, value.Slot{Name: "input", Value: hostState(m).input})
	}
	return m.CallAPI(inner, program)
}

// programNamed looks up a program as a command line spells it.
func programNamed(m *interp.Machine, word string) *catalog.API {
	name := strings.ToLower(strings.Trim(word[strings.LastIndexAny(word, `/\`)+1:], `"'@`))
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
	if name == "." {
		name = "source"
	}
	if program := m.Programs.Root().Member(name); program != nil {
		return program
	}
	return m.Programs.Root().Member(strings.TrimRight(name, "0123456789.")) // python3.12
}

func evalRedirect(m *interp.Machine, n *ir.Node) value.Value {
	c := &interp.Call{Node: n}
	file := m.Eval(n.Kids[1])
	peer, isSocket := socketPath(m, file)
	if !isSocket {
		writeFile(m, c, file, m.Eval(n.Kids[0]), n.Has(ir.Append))
		return value.Unknown
	}
	input := hostState(m).input
	hostState(m).input = receive(m, c, peer, catalog.Socket)
	m.Emit(c, catalog.NetSend, peer, m.Eval(n.Kids[0]))
	hostState(m).input = input
	return value.Unknown
}

func evalReadFile(m *interp.Machine, n *ir.Node) value.Value {
	c, file := &interp.Call{Node: n}, m.Eval(n.Kids[0])
	if peer, isSocket := socketPath(m, file); isSocket {
		return receive(m, c, peer, catalog.Socket)
	}
	return ReadFile(m, c, file)
}

// socketPath reads the peer out of bash's /dev/tcp/host/port.
func socketPath(m *interp.Machine, file value.Value) (peer value.Value, isSocket bool) {
	for _, prefix := range []string{"/dev/tcp/", "/dev/udp/"} {
		if rest, found := strings.CutPrefix(file.Text(), prefix); found {
			return m.Retext(strings.Replace(rest, "/", ":", 1)).With(file.Taint), true
		}
	}
	return value.Unknown, false
}
