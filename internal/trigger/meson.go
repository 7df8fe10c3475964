package trigger

import (
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/lang/shell/words"
)

// A mesonFile is being read as a run of expressions, each of which gives a list
// of words. Conditions are not worked out: all arms count.
type mesonFile struct {
	*build
	buildFile buildFile
	variables map[string][]string
	tokens    [][]int
	// end is where the last token taken ends.
	end, depth int
}

var (
	mesonToken   = regexp.MustCompile(`(?s)#[^\n]*|f?'''.*?'''|f?'(?:\\.|[^'\\])*'?|\w+|[+=!<>]=|\S`)
	mesonEscapes = strings.NewReplacer(`\'`, "'", `\\`, `\`, `\n`, "\n")
	mesonField   = regexp.MustCompile(`@\w+@`)
)

func readMeson(b *build) {
	variables := map[string][]string{}
	for _, f := range b.files {
		tokens := slices.DeleteFunc(mesonToken.FindAllStringIndex(f.text, -1), func(at []int) bool { return f.text[at[0]] == '#' })
		m := &mesonFile{build: b, buildFile: f, variables: variables, tokens: tokens}
		for len(m.tokens) > 0 && b.spent <= maxBuildBytes {
			m.statement()
		}
	}
}

func (m *mesonFile) peek(ahead int) string {
	if ahead >= len(m.tokens) {
		return ""
	}
	return m.buildFile.text[m.tokens[ahead][0]:m.tokens[ahead][1]]
}

func (m *mesonFile) take() string {
	token := m.peek(0)
	if token != "" {
		m.end, m.tokens = m.tokens[0][1], m.tokens[1:]
	}
	return token
}

func (m *mesonFile) statement() {
	switch name, operator := m.peek(0), m.peek(1); operator {
	case "=", "+=":
		m.tokens = m.tokens[2:]
		value := m.expression()
		if operator == "+=" {
			value = m.joined(m.variables[name], "", value)
		}
		m.variables[name] = value
	default:
		m.expression()
	}
}

func (m *mesonFile) expression() []string {
	if m.depth++; m.depth > maxNesting {
		m.noteUnread(m.buildFile.File, tooDeep)
		m.tokens = nil
	}
	value := m.term()
	for m.peek(0) == "+" || m.peek(0) == "/" {
		separator := strings.TrimPrefix(m.take(), "+")
		value = m.joined(value, separator, m.term())
	}
	m.depth--
	return value
}

// joined takes a single word for a string, and any other number for a list.
func (m *mesonFile) joined(left []string, separator string, right []string) []string {
	if m.spend(left); len(left) == 1 && len(right) == 1 {
		return []string{left[0] + separator + right[0]}
	}
	return slices.Concat(left, right)
}

func (m *mesonFile) spend(value []string) {
	for _, word := range value {
		const headerBytes = 16
		m.spent += len(word) + headerBytes
	}
	if m.spent > maxBuildBytes {
		m.tokens = nil
	}
}

// endOfList ends a list, so that one of a single word is not taken for a string.
const endOfList = "\x00"

func (m *mesonFile) term() (value []string) {
	token := m.take()
	start := m.end - len(token)
	switch {
	case len(strings.TrimPrefix(token, "f")) > 1 && strings.HasSuffix(token, "'"):
		value = []string{m.literal(token)}
	case token == "[", token == "{":
		value, _ = m.arguments()
		value = append(value, endOfList)
	case token == "(":
		value, _ = m.arguments()
	case m.peek(0) == "(":
		value = m.call(token, start, nil)
	default:
		if value = m.variables[token]; value == nil {
			value = []string{unknownWord}
		}
		m.spend(value)
	}
	for m.peek(0) == "." && m.peek(2) == "(" {
		m.take()
		value = m.call(m.take(), start, value)
	}
	return value
}

func (m *mesonFile) literal(token string) string {
	quoted, formatted := strings.CutPrefix(token, "f")
	text := mesonEscapes.Replace(quoted[1 : len(quoted)-1])
	if len(quoted) >= 6 && strings.HasPrefix(quoted, "'''") {
		text = quoted[3 : len(quoted)-3]
	}
	return mesonField.ReplaceAllStringFunc(text, func(field string) string {
		if value := m.variables[strings.Trim(field, "@")]; formatted && len(value) > 0 && m.spent <= maxBuildBytes {
			m.spend(value)
			return value[0]
		}
		return field
	})
}

// arguments reads up to a closing bracket.
func (m *mesonFile) arguments() (positional []string, keywords map[string][]string) {
	keywords = map[string][]string{}
	for {
		switch token := m.peek(0); {
		case token == "", token == ")", token == "]", token == "}":
			m.take()
			return positional, keywords
		case token == ",":
			m.take()
		case m.peek(1) == ":":
			m.tokens = m.tokens[2:]
			keywords[token] = m.expression()
		default:
			positional = append(positional, m.expression()...)
		}
	}
}

func (m *mesonFile) call(name string, start int, receiver []string) []string {
	m.take()
	positional, keywords := m.arguments()
	switch name {
	case "run_command", "add_install_script", "add_postconf_script":
		m.enterWords(start, positional, nil)
	case "generator":
		m.enterWords(start, slices.Concat(positional, keywords["arguments"]), nil)
	case "custom_target", "configure_file", "vcs_tag":
		m.enterWords(start, keywords["command"], keywords["input"])
	case "files":
		return positional
	case "find_program":
		return positional[:min(1, len(positional))]
	case "join_paths":
		return []string{strings.Join(positional, "/")}
	case "find_installation", "find_python":
		return []string{"python3"}
	case "full_path", "path", "strip":
		return receiver
	case "current_source_dir", "source_root", "project_source_root", "global_source_root":
		return []string{"."}
	case "format":
		return []string{mesonField.ReplaceAllStringFunc(strings.Join(receiver, ""), func(field string) string {
			if i := int(field[1] - '0'); i < len(positional) && m.spent <= maxBuildBytes {
				m.spend(positional[i : i+1])
				return positional[i]
			}
			return field
		})}
	}
	return []string{unknownWord}
}

func (m *mesonFile) enterWords(start int, command, inputs []string) {
	var line []string
	for _, word := range command {
		if strings.HasPrefix(word, "@INPUT") && len(inputs) > 0 {
			word = inputs[0]
		}
		if word != endOfList {
			line = append(line, word)
		}
	}
	m.enterCommand(m.buildFile, start, m.end, words.Join(line))
}
