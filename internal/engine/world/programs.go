package world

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

// interpret is a program that runs code: from an option, from a script, or
// from its input.
func interpret(m *interp.Machine, c *interp.Call) value.Value {
	api := c.API
	run := func(code value.Value) value.Value {
		return m.EachChoice(code, func(one value.Value) value.Value { return runInterpreted(m, c, one) })
	}
	if encoded := m.Pick(c, api.Args["encoded"]); !encoded.IsNullish() { // PowerShell's -EncodedCommand
		return run(builtin.Transcode(m, c, "utf-16le", builtin.Transcode(m, c, "base64", encoded)))
	}
	preload(m, c)
	if module := m.Pick(c, api.Args["module"]); module.IsKnownText() {
		runModule(m, c, module.Text())
	}
	code, script := m.Pick(c, api.Target), m.Pick(c, api.Args["script"])
	inline := code.Kind == value.BoolKind || api.Greedy && code.IsNullish() && len(c.Args) > 0 && m.Loader.LanguageOf(FileKey(m, script)) == ""
	if inline && len(c.Args) == 1 && c.Args[0].Text() == "-" || code.Text() == "-" { // the code is piped in
		inline, code, script = false, value.Undefined, value.Undefined
	}
	switch {
	case inline && len(c.Args) == 1:
		return run(c.Args[0])
	case inline:
		return run(m.JoinTexts(quoted(m, c.Args, api.Runs), value.String(" ")))
	case !code.IsNullish():
		return run(code)
	case script.IsNullish() || script.Text() == "-" || script.Text() == "/dev/stdin" || hasKeyword(c, "-s"):
		if input, piped := c.Keyword("input"); piped {
			return run(input)
		}
	case script.As(value.HandleShape) != nil && script.Object().API.Name == "<pipe>":
		return run(m.ContentOf(script))
	case script.IsText() || script.Identity() != 0:
		runScript(m, c, script)
	}
	return m.Fresh(m.Origin(c.Node, catalog.CommandOutput, "the output of a command", script))
}

// loadProgram is a program that runs an installer or a library, from a file or an address. A comma precedes an entry point.
func loadProgram(m *interp.Machine, c *interp.Call) value.Value {
	file := m.Pick(c, c.API.Target)
	if strings.Contains(file.Text(), "://") {
		m.Emit(c, catalog.NetSend, file, value.Unknown, effect.RunsResponse)
	} else if name, _, hasEntry := strings.Cut(file.Text(), ","); hasEntry {
		runScript(m, c, m.Retext(name).With(file.Taint))
	} else if !file.IsNullish() {
		runScript(m, c, file)
	}
	return value.Unknown
}

func runScript(m *interp.Machine, c *interp.Call, script value.Value) {
	line := m.JoinTexts(append([]value.Value{value.String(c.API.Name)}, c.Args...), value.String(" "))
	if UseFile(m, c, catalog.ProcessStart, script, line, c.API.Runs) || m.Dialects[c.API.Runs] == nil || !m.Dialects[c.API.Runs].ResolvesScripts {
		return
	}
	if file, found := m.Loader.Resolve(c.API.Runs, "", "./"+FileKey(m, script)); found {
		UseFile(m, c, catalog.ProcessStart, value.String(file), line, c.API.Runs)
	}
}

func runInterpreted(m *interp.Machine, c *interp.Call, code value.Value) value.Value {
	if m.Dialects[c.API.Runs] != nil && m.IsShell(c.API.Runs) && code.IsText() && !code.Has(catalog.Decoded|catalog.Scrambled|catalog.Network) {
		return m.RunText(c, c.API.Runs, code, nil) // a plain command line is not worth a capability
	}
	if m.Dialects[c.API.Runs] == nil && code.IsText() {
		runQuotedCommands(m, c, code)
		noteUnreadScript(m, m.Unit.File, "It hands code to "+c.API.Name+", whose language customs cannot read.")
	}
	var traits []effect.Trait
	if code.Has(catalog.Socket) {
		traits = append(traits, effect.Wired)
	}
	return m.RunCode(c, c.API.Runs, code, nil, traits...)
}

// quoted puts back the quotes around an address, and those that cmd would
// see around words with spaces.
func quoted(m *interp.Machine, words []value.Value, language ir.Language) []value.Value {
	words = slices.Clone(words)
	for i, word := range words {
		hasSpace := strings.Contains(word.Text(), " ")
		if language == ir.Batch && hasSpace && !strings.Contains(word.Text(), `"`) || !hasSpace && strings.Contains(word.Text(), "://") && !strings.ContainsAny(word.Text(), `"'(;`) {
			words[i] = m.Concat(m.Concat(value.String(`"`), word), value.String(`"`))
		}
	}
	return words
}

// wrap is a program that starts another, such as sudo or start.
func wrap(m *interp.Machine, c *interp.Call) value.Value {
	words := slices.Clone(c.Args)
	for len(words) > 0 && words[0].IsKnownText() && isWrapperOperand(words[0].Text()) {
		if name, setting, assigns := strings.Cut(words[0].Text(), "="); assigns && m.Unit.Dialect.IsShell {
			m.Bind(&ir.Node{Op: ir.Name, Flags: ir.Global, Text: name}, value.String(setting))
		}
		words = words[1:]
	}
	if program := m.Pick(c, c.API.Target); !program.IsNullish() {
		words = slices.Insert(words, 0, program)
	}
	if arguments := m.Pick(c, c.API.With); !arguments.IsNullish() {
		words = append(words, wordsOf(m, c, arguments)...)
	}
	if len(words) == 0 {
		return m.Fresh(m.Origin(c.Node, c.API.Labels, c.API.Name, value.Unknown))
	}
	switch opensPages := c.API.Options.Has(catalog.OpensPages); {
	case opensPages && strings.HasPrefix(words[0].Text(), "http") && m.HostOf(words[0]) != "":
		m.Emit(c, catalog.NetConnect, words[0], value.Unknown, "browser")
		return value.Unknown
	case opensPages && len(words) == 1 && words[0].IsUnknown() && !m.Phase.Unasked(): // most likely a page to log in at
		words[0].Taint = words[0].Taint.Weakened(catalog.Network)
	}
	for _, trait := range c.API.Traits {
		addContext(m, effect.Trait(trait))
	}
	return runWords(m, c, words)
}

// isWrapperOperand reports a word that is not the program: a setting, a duration or a title.
func isWrapperOperand(word string) bool {
	return strings.Trim(word, "0123456789.smh") == "" && word != "sh" && word != "ssh" || strings.Contains(word, "=")
}

func echo(m *interp.Machine, c *interp.Call) value.Value {
	if len(c.Args) == 1 {
		return c.Args[0]
	}
	return m.JoinTexts(c.Args, value.String(" "))
}

func printf(m *interp.Machine, c *interp.Call) value.Value {
	if len(c.Args) < 2 || !c.Args[0].IsKnownText() {
		return echo(m, c)
	}
	return builtin.FormatPercent(m, c.Args[0], m.ListOf(c.Args[1:]...)).With(c.ArgumentTaint())
}

// readVariables is the shell's read, which fills variables from its input.
func readVariables(m *interp.Machine, c *interp.Call) value.Value {
	input, _ := c.Keyword("input")
	for _, name := range c.Args {
		m.Bind(&ir.Node{Op: ir.Name, Flags: ir.Global, Text: name.Text()}, m.Fresh(input.Carried().Without(catalog.Decoded)))
	}
	m.Doubts++
	return value.Unknown
}

// concatenate is cat: the content of its files, or else its input.
func concatenate(m *interp.Machine, c *interp.Call) value.Value {
	files := c.Args
	if named := m.Pick(c, c.API.Target); !named.IsNullish() {
		files = []value.Value{named}
	}
	if len(files) == 0 {
		input, _ := c.Keyword("input")
		return input
	}
	content := ReadFile(m, c, files[0])
	for _, file := range files[1:] {
		content = m.Concat(content, ReadFile(m, c, file))
	}
	return content
}

// filterCodec is base64 and the like, which decode if told to.
func filterCodec(m *interp.Machine, c *interp.Call) value.Value {
	input := concatenate(m, c)
	if slices.ContainsFunc(c.API.DecodesWith, func(option string) bool { return hasKeyword(c, option) }) {
		return builtin.Transcode(m, c, c.API.Codec, input)
	}
	return m.Fresh(input.Carried())
}

// download is curl or wget, which can name the file after the address.
func download(m *interp.Machine, c *interp.Call) value.Value {
	if m.Pick(c, c.API.Saves).IsNullish() && (c.API.Options.Has(catalog.SavesByName) || hasKeyword(c, "-O") || hasKeyword(c, "--remote-name")) {
		c.Keywords = append(c.Keywords, value.Slot{Name: c.API.Saves[0].Name, Value: value.Bool(true)})
	}
	return m.EachChoice(m.Pick(c, c.API.Target), func(target value.Value) value.Value { return behave(m, c, target) })
}

// retrieve is urlretrieve, which makes up a path if it is given none, and returns it first in a pair.
func retrieve(m *interp.Machine, c *interp.Call) value.Value {
	file := m.Pick(c, c.API.Saves)
	if file.IsNullish() {
		file = builtin.JoinPath(m, []value.Value{m.Named("$TEMP"), m.Fresh(nil)})
		c.Keywords = append(c.Keywords, value.Slot{Name: "filename", Value: file})
	}
	download(m, c)
	return m.ListOf(file, value.Unknown)
}

// netcat connects its input and output, or a program's, to a peer.
func netcat(m *interp.Machine, c *interp.Call) value.Value {
	peer := m.JoinTexts(c.Args, value.String(":"))
	input, _ := c.Keyword("input")
	m.Emit(c, catalog.NetSend, peer, input)
	received := receive(m, c, peer, catalog.Socket)
	if program := m.Pick(c, c.API.Args["program"]); !program.IsNullish() {
		hostState(m).input = received
		runWords(m, c, wordsOf(m, c, program))
	}
	return received
}

// removeFiles reports each operand as deleted.
func removeFiles(m *interp.Machine, c *interp.Call) value.Value {
	for _, file := range c.Args {
		deleteFile(m, c, file)
	}
	return value.Unknown
}

// pipe is a shell's <(command): a file that holds the command's output.
func pipe(m *interp.Machine, c *interp.Call) value.Value {
	handle := m.NewHandle(c.API.Result, m.Fresh(nil), c.ArgumentTaint())
	m.AddSlot(&handle.Table, ContentField, c.Arg(0))
	return handle.Value()
}
