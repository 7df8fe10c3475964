package interp

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// interpret is a program that runs code: from an option, from a script, or
// from its input.
func interpret(m *machine, c *call) value {
	api := c.api
	run := func(code value) value {
		return m.eachChoice(code, func(one value) value { return m.runInterpreted(c, one) })
	}
	if encoded := m.pick(c, api.Uploads); !encoded.isNullish() { // PowerShell's -EncodedCommand
		return run(m.transcode(c, "utf-16le", m.transcode(c, "base64", encoded)))
	}
	code, script := m.pick(c, api.Target), m.pick(c, api.Data)
	inline := code.kind == boolKind || api.Greedy && code.isNullish() && len(c.args) > 0 && languageOf(m.fileKey(script)) == ""
	if inline && len(c.args) == 1 && c.args[0].text() == "-" || code.text() == "-" { // the code is piped in
		inline, code, script = false, undefined, undefined
	}
	switch {
	case inline && len(c.args) == 1:
		return run(c.args[0])
	case inline:
		return run(m.joinTexts(quoted(m, c.args, api.Runs), str(" ")))
	case !code.isNullish():
		return run(code)
	case script.isNullish() || script.text() == "-" || script.text() == "/dev/stdin" || hasKeyword(c, "-s"):
		if input, piped := c.keyword("input"); piped {
			return run(input)
		}
	case script.as(handleShape) != nil && script.object().api.Name == "<pipe>":
		return run(m.contentOf(script))
	case script.isText() || script.identity() != 0:
		m.runScript(c, script)
	}
	return m.fresh(m.origin(c.node, catalog.CommandOutput, "the output of a command", script))
}

func (m *machine) runScript(c *call, script value) {
	line := m.joinTexts(append([]value{str(c.api.Name)}, c.args...), str(" "))
	if m.useFile(c, catalog.ProcessStart, script, line, c.api.Runs) || c.api.Runs != ir.JavaScript {
		return
	}
	// Node finds a script as require would.
	if file, found := m.loader.Resolve(ir.JavaScript, "", "./"+m.fileKey(script)); found {
		m.useFile(c, catalog.ProcessStart, str(file), line, c.api.Runs)
	}
}

func (m *machine) runInterpreted(c *call, code value) value {
	isShell := c.api.Runs != ir.Python && c.api.Runs != ir.JavaScript
	if isShell && code.isText() && !code.has(catalog.Decoded|catalog.Scrambled|catalog.Network) {
		return m.runText(c, c.api.Runs, code, nil) // a plain command line is not worth a capability
	}
	var traits []Trait
	if code.has(catalog.Socket) {
		traits = append(traits, Wired)
	}
	return m.runCode(c, c.api.Runs, code, nil, traits...)
}

func hasKeyword(c *call, name string) bool {
	_, has := c.keyword(name)
	return has
}

// quoted puts back the quotes around an address, and those that cmd would
// see around words with spaces.
func quoted(m *machine, words []value, language ir.Language) []value {
	words = slices.Clone(words)
	for i, word := range words {
		hasSpace := strings.Contains(word.text(), " ")
		if language == ir.Batch && hasSpace && !strings.Contains(word.text(), `"`) || !hasSpace && strings.Contains(word.text(), "://") && !strings.ContainsAny(word.text(), `"'(;`) {
			words[i] = m.concat(m.concat(str(`"`), word), str(`"`))
		}
	}
	return words
}

// wrap is a program that starts another, such as sudo or start.
func wrap(m *machine, c *call) value {
	words := slices.Clone(c.args)
	for len(words) > 0 && words[0].isKnownText() && isWrapperOperand(words[0].text()) {
		words = words[1:]
	}
	if program := m.pick(c, c.api.Target); !program.isNullish() {
		words = slices.Insert(words, 0, program)
	}
	if arguments := m.pick(c, c.api.Data); !arguments.isNullish() {
		words = append(words, m.wordsOf(c, arguments)...)
	}
	if len(words) == 0 {
		return m.fresh(m.origin(c.node, c.api.Labels, c.api.Name, unknown))
	}
	for _, trait := range c.api.Traits {
		if trait != "built-in" {
			m.addContext(Trait(trait))
		}
	}
	return m.runWords(c, words)
}

// isWrapperOperand reports a word that is not the program: a setting, a duration or a title.
func isWrapperOperand(word string) bool {
	return strings.Trim(word, "0123456789.smh") == "" && word != "sh" && word != "ssh" || strings.Contains(word, "=")
}

func echo(m *machine, c *call) value {
	if len(c.args) == 1 {
		return c.args[0]
	}
	return m.joinTexts(c.args, str(" "))
}

func printf(m *machine, c *call) value {
	if len(c.args) < 2 || !c.args[0].isKnownText() {
		return echo(m, c)
	}
	return m.formatPercent(c.args[0], m.listOf(c.args[1:]...)).with(c.argumentTaint())
}

// readVariables is the shell's read, which fills variables from its input.
func readVariables(m *machine, c *call) value {
	input, _ := c.keyword("input")
	for _, name := range c.args {
		m.bind(&ir.Node{Op: ir.Name, Flags: ir.Global, Text: name.text()}, m.fresh(input.carried().without(catalog.Decoded)))
	}
	m.doubts++
	return unknown
}

// concatenate is cat: the content of its files, or else its input.
func concatenate(m *machine, c *call) value {
	files := c.args
	if named := m.pick(c, c.api.Target); !named.isNullish() {
		files = []value{named}
	}
	if len(files) == 0 {
		input, _ := c.keyword("input")
		return input
	}
	content := m.readFile(c, files[0])
	for _, file := range files[1:] {
		content = m.concat(content, m.readFile(c, file))
	}
	return content
}

// filterCodec is base64 and the like, which decode if told to.
func filterCodec(m *machine, c *call) value {
	input := concatenate(m, c)
	if slices.ContainsFunc(c.api.Traits, func(option string) bool { return hasKeyword(c, option) }) {
		return m.transcode(c, c.api.Codec, input)
	}
	return m.fresh(input.carried())
}

// download is curl or wget, which can name the file after the address.
func download(m *machine, c *call) value {
	if m.pick(c, c.api.Saves).isNullish() && (c.api.Traits.Has("saves-by-name") || hasKeyword(c, "-O")) {
		c.keywords = append(c.keywords, slot{name: c.api.Saves[0].Name, value: boolean(true)})
	}
	return m.eachChoice(m.pick(c, c.api.Target), func(target value) value { return m.behave(c, target) })
}

// retrieve is urlretrieve, which makes up a path if it is given none, and returns it first in a pair.
func retrieve(m *machine, c *call) value {
	file := m.pick(c, c.api.Saves)
	if file.isNullish() {
		file = m.joinPath([]value{m.named("$TEMP"), m.fresh(nil)})
		c.keywords = append(c.keywords, slot{name: "filename", value: file})
	}
	download(m, c)
	return m.listOf(file, unknown)
}

// netcat connects its input and output, or a program's, to a peer.
func netcat(m *machine, c *call) value {
	peer := m.joinTexts(c.args, str(":"))
	input, _ := c.keyword("input")
	m.emit(c, catalog.NetSend, peer, input)
	received := m.receive(c, peer, catalog.Socket)
	if program := m.pick(c, c.api.Calls); !program.isNullish() {
		m.input = received
		m.runWords(c, m.wordsOf(c, program))
	}
	return received
}

// removeFiles reports each operand as deleted.
func removeFiles(m *machine, c *call) value {
	for _, file := range c.args {
		m.emit(c, catalog.FileDelete, file, file.derived())
	}
	return unknown
}

// pipe is a shell's <(command): a file that holds the command's output.
func pipe(m *machine, c *call) value {
	handle := m.newHandle(c.api.Result, m.fresh(nil), c.argumentTaint())
	m.add(&handle.table, contentField, c.arg(0))
	return handle.value()
}

// feedProcess writes to the input of a process. For a shell, that is code.
func feedProcess(m *machine, c *call) value {
	process := c.this.as(handleShape)
	if process == nil {
		return unknown
	}
	if data := m.pick(c, c.api.Data); !data.isNullish() {
		if words := m.wordsOf(c, process.rest); len(words) > 0 {
			if program := programNamed(m.shown(words[0])); program != nil && program.Runs != "" {
				input := m.input
				m.input = data
				m.runWords(c, words)
				m.input = input
			}
		}
	}
	return m.fresh(process.holds)
}
