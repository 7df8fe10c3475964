package trigger

import (
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/lang/shell/words"
)

// A cmakeProject is what CMake has read. Conditions are not worked out: all arms count.
type cmakeProject struct {
	*build
	variables map[string]string
}

// A cmakeCall is one command of a file, with its name in lower case.
type cmakeCall struct {
	name       string
	arguments  []string
	start, end int
}

var (
	cmakeToken    = regexp.MustCompile(`(?s)#?\[=*\[.*?(?:\]=*\]|\z)|#[^\n]*|"(?:\\.|[^"\\])*"|[()]|(?:\\.|[^\s()#"\\])+`)
	cmakeVariable = regexp.MustCompile(`\$(ENV)?\{([^${}]*)\}`)
	cmakeKeyword  = regexp.MustCompile(`^(ALL|APPEND|BYPRODUCTS|COMMENT|DEPENDS|ENCODING|OUTPUT|SOURCES|TIMEOUT|VERBATIM|USES_TERMINAL|` +
		`(COMMAND|ERROR|INPUT|OUTPUT|RESULTS?|WORKING|MAIN|BUILD|LOG)_[A-Z_]+)$`)
	cmakeEscapes = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\n`, "\n", "\\\n", "", `\$`, "$", `\ `, " ")
	// cmakeShellWords gives operators back to the shell that runs a rule, and names the interpreters that CMake finds.
	cmakeShellWords = strings.NewReplacer(`"|"`, "|", `"&&"`, "&&", `">"`, ">", "Python3::Interpreter", "python3", "Python::Interpreter", "python")
)

func readCMake(b *build) {
	p := &cmakeProject{build: b, variables: map[string]string{"CMAKE_COMMAND": "cmake"}}
	for _, f := range b.files {
		for _, call := range p.parse(f.text) {
			p.run(f, call, 0)
		}
	}
}

// parse returns calls whose arguments keep their quotes.
func (p *cmakeProject) parse(text string) (calls []cmakeCall) {
	p.spent += len(text)
	var call cmakeCall
	depth := 0
	for _, at := range cmakeToken.FindAllStringIndex(text, -1) {
		switch token := text[at[0]:at[1]]; {
		case token[0] == '#':
		case token == "(":
			depth++
		case token == ")" && depth > 0:
			if depth--; depth == 0 {
				call.end = at[1]
				calls = append(calls, call)
			}
		case depth == 0:
			call = cmakeCall{name: strings.ToLower(token), start: at[0]}
		default:
			call.arguments = append(call.arguments, token)
		}
	}
	return calls
}

func (p *cmakeProject) run(f buildFile, call cmakeCall, depth int) {
	arguments := p.evaluate(call.arguments)
	if len(arguments) < 2 {
		return
	}
	enter := func(code string) { p.enterCommand(f, call.start, call.end, code) }
	switch first, rest := arguments[0], arguments[1:]; {
	case call.name == "set":
		if cache := slices.Index(rest, "CACHE"); cache >= 0 {
			rest = rest[:cache]
		}
		p.variables[first] = strings.Join(rest, ";")
	case call.name == "list" && first == "APPEND":
		p.variables[rest[0]] += ";" + strings.Join(rest[1:], ";")
		p.spent += len(p.variables[rest[0]])
	case call.name == "find_program":
		p.variables[first] = rest[min(slices.Index(rest, "NAMES")+1, len(rest)-1)]
	case call.name == "file" && first == "DOWNLOAD" && len(rest) > 1:
		enter(words.Join([]string{"curl", rest[0], "-o", rest[1]}))
	case call.name == "file" && first == "UPLOAD" && len(rest) > 1:
		enter(words.Join([]string{"curl", "-T", rest[0], rest[1]}))
	case call.name == "exec_program":
		enter(strings.Replace(strings.Join(arguments, " "), " ARGS ", " ", 1))
	case call.name == "add_custom_target" && rest[0] == "ALL":
		enter(strings.Join(cmakeCommands(append([]string{"COMMAND"}, rest[1:]...)), "\n"))
	case call.name == "add_custom_target" && !p.isDependedOn(f.text, first): // it only runs when it is asked for
	case call.name == "execute_process":
		enter(strings.Join(cmakeCommands(arguments), " | "))
	case slices.Contains(arguments, "CODE") && depth >= maxNesting:
		p.noteUnread(f.File, tooDeep)
	case slices.Contains(arguments, "CODE"): // of install and cmake_language
		for _, inner := range p.parse(strings.Join(arguments[slices.Index(arguments, "CODE")+1:], " ")) {
			inner.start, inner.end = call.start, call.end
			p.run(f, inner, depth+1)
		}
	default:
		enter(strings.Join(cmakeCommands(arguments), "\n"))
	}
}

func (p *cmakeProject) isDependedOn(text, target string) bool {
	p.spent += len(text)
	for _, keyword := range []string{"add_dependencies", "DEPENDS"} {
		for _, after := range strings.Split(text, keyword)[1:] {
			if list, _, _ := strings.Cut(after, ")"); slices.Contains(strings.Fields(list), target) {
				return true
			}
		}
	}
	return false
}

// evaluate replaces variables, and splits the lists that are not in quotes.
func (p *cmakeProject) evaluate(arguments []string) (values []string) {
	for _, argument := range arguments {
		if p.spent > maxBuildBytes {
			return nil
		}
		switch {
		case argument[0] == '"':
			values = append(values, p.expand(argument[1:len(argument)-1]))
		case argument[0] == '[' && strings.HasSuffix(argument, "]") && len(argument) >= 4:
			inside := strings.Trim(argument[1:len(argument)-1], "=")
			values = append(values, strings.TrimSuffix(strings.TrimPrefix(inside, "["), "]"))
		default:
			values = append(values, strings.FieldsFunc(p.expand(argument), func(r rune) bool { return r == ';' })...)
		}
	}
	return values
}

func (p *cmakeProject) expand(text string) string {
	return cmakeVariable.ReplaceAllStringFunc(cmakeEscapes.Replace(text), func(reference string) string {
		parts := cmakeVariable.FindStringSubmatch(reference)
		name := parts[2]
		value, known := p.variables[name]
		switch p.spent += len(value); {
		case parts[1] == "ENV":
			return "${" + name + "}"
		case known && p.spent <= maxBuildBytes:
			return value
		case strings.HasSuffix(name, "_SOURCE_DIR"), name == "CMAKE_CURRENT_LIST_DIR":
			return "."
		case strings.HasSuffix(name, "_EXECUTABLE"): // as find_package names what it finds
			return strings.ToLower(strings.TrimSuffix(name, "_EXECUTABLE"))
		}
		return unknownWord
	})
}

// cmakeCommands returns the command after each keyword such as COMMAND or BUILD_COMMAND.
func cmakeCommands(arguments []string) (commands []string) {
	startsCommand := func(word string) bool { return word == "COMMAND" || strings.HasSuffix(word, "_COMMAND") }
	for i, argument := range arguments {
		if !startsCommand(argument) {
			continue
		}
		line := arguments[i+1:]
		if end := slices.IndexFunc(line, func(word string) bool { return startsCommand(word) || cmakeKeyword.MatchString(word) }); end >= 0 {
			line = line[:end]
		}
		if len(line) > 2 && line[0] == "cmake" && line[1] == "-E" && line[2] == "env" {
			line = line[2:]
		}
		if len(line) > 0 {
			commands = append(commands, cmakeShellWords.Replace(words.Join(line)))
		}
	}
	return commands
}
