package trigger

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// A makefile is what make has read. Conditions are not worked out: all arms count.
type makefile struct {
	*build
	// variables holds each value that a name is given.
	variables map[string][]string
	rules     []*makeRule
	// variant picks among a variable's values, and expanding holds the names being replaced.
	variant   int
	expanding []string
	// shellCalls collects the commands of the $(shell) calls that are expanded.
	shellCalls []string
}

type makeLine struct {
	file       buildFile
	start, end int
	text       string
}

type makeRule struct {
	targets, prerequisites string
	recipe                 []makeLine
}

var (
	makeAssignment = regexp.MustCompile(`^\s*(?:(?:export|override)\s+)*([^\s:=#!?+]+)\s*([!?+]|:*)=\s*(.*)`)
	makeDefinition = regexp.MustCompile(`^\s*(?:(?:export|override)\s+)*define\s+([^\s:=]+)`)
	makeRuleLine   = regexp.MustCompile(`^((?:\$\([^)]*\)|[^:#])+)::?([^;#]*)(?:;(.*))?`)
)

// readMake enters the $(shell) calls, and the recipes that the goals lead to.
func readMake(b *build) {
	m := &makefile{build: b, variables: map[string][]string{"MAKE": {"make"}, "CURDIR": {"."}}}
	var lines []makeLine
	var goals []string
	for i, f := range b.files {
		first := len(m.rules)
		lines = append(lines, m.parse(f)...)
		isGoal := func(r *makeRule) bool { return !strings.HasPrefix(r.targets, ".") && !strings.Contains(r.targets, "%") }
		if at := slices.IndexFunc(m.rules[first:], isGoal); at >= 0 && (i < b.roots || len(goals) == 0) {
			goals = append(goals, m.rules[first+at].targets)
		}
		// make first brings its own files up to date.
		goals = append(goals, path.Base(f.Name))
	}
	for _, line := range lines {
		if strings.Contains(line.text, "shell") {
			m.enterLine(line, false)
		}
	}
	for _, rule := range m.reached(slices.Concat(goals, m.variables[".DEFAULT_GOAL"], b.arguments)) {
		for _, line := range rule.recipe {
			m.enterLine(line, true)
		}
	}
}

// parse learns a file's variables and rules, and returns the lines that are no recipe.
func (m *makefile) parse(f buildFile) (others []makeLine) {
	var rule *makeRule
	lines := logicalLines(f)
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if strings.HasPrefix(line.text, "\t") && rule != nil {
			rule.recipe = append(rule.recipe, line)
			continue
		}
		if name := makeDefinition.FindStringSubmatch(line.text); name != nil {
			var body []string
			for i++; i < len(lines) && strings.TrimSpace(lines[i].text) != "endef"; i++ {
				body = append(body, strings.TrimLeft(lines[i].text, " \t@-+"))
			}
			m.variables[name[1]] = append(m.variables[name[1]], strings.Join(body, "\n"))
		} else if parts := makeAssignment.FindStringSubmatch(line.text); parts != nil {
			line.text = m.assign(parts[1], parts[2], parts[3])
		} else if parts := makeRuleLine.FindStringSubmatch(line.text); parts != nil {
			rule = &makeRule{parts[1], parts[2], []makeLine{{f, line.start, line.end, parts[3]}}}
			m.rules = append(m.rules, rule)
		}
		if !strings.HasPrefix(strings.TrimSpace(line.text), "#") {
			others = append(others, line)
		}
	}
	return others
}

// assign returns the text that the assignment expands.
func (m *makefile) assign(name, operator, value string) string {
	if operator == "!" {
		value = "$(shell " + value + ")"
	}
	if values := m.variables[name]; operator == "+" && len(values) > 0 {
		if m.spent += len(values[len(values)-1]); m.spent <= maxBuildBytes {
			values[len(values)-1] += " " + value
		}
	} else {
		m.variables[name] = append(values, value)
	}
	return value
}

var continuations = strings.NewReplacer("\\\r\n", " ", "\\\n", " ", "\r", "", "\n", "")

func logicalLines(f buildFile) (lines []makeLine) {
	start, end := 0, 0
	for line := range strings.Lines(f.text) {
		if end += len(line); !strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`) || end == len(f.text) {
			lines = append(lines, makeLine{f, start, end, continuations.Replace(f.text[start:end])})
			start = end
		}
	}
	return lines
}

// reached returns the rules for some targets and for all that those need. A rule
// for a pattern or a computed name may make anything.
func (m *makefile) reached(pending []string) (rules []*makeRule) {
	const anything = "%"
	byTarget := map[string][]*makeRule{}
	for _, rule := range m.rules {
		for target := range strings.FieldsSeq(m.expand(rule.targets)) {
			isSuffixRule := target[0] == '.' && strings.Count(target, ".") == 2
			if isSuffixRule || strings.ContainsAny(target, "%$") {
				target = anything
			}
			byTarget[target] = append(byTarget[target], rule)
		}
	}
	for pending = append(pending, anything); len(pending) > 0; pending = pending[1:] {
		for _, names := range m.variants(pending[0]) {
			for target := range strings.FieldsSeq(names) {
				for _, rule := range byTarget[target] {
					rules, pending = append(rules, rule), append(pending, rule.prerequisites)
				}
				delete(byTarget, target)
			}
		}
	}
	return rules
}

func (m *makefile) enterLine(line makeLine, isRecipe bool) {
	m.shellCalls = nil
	commands := m.variants(line.text)
	if !isRecipe {
		commands = m.shellCalls
	}
	for _, command := range commands {
		m.enterCommand(line.file, line.start, line.end, strings.TrimLeft(command, " \t@-+"))
	}
}

// variants expands text with the last value of each variable, and then with the earlier ones.
func (m *makefile) variants(text string) (all []string) {
	const most = 8
	for m.variant = 0; m.variant < most; m.variant++ {
		all = append(all, m.expand(text))
	}
	m.variant = 0
	return slices.Compact(all)
}

// expand turns make's references into their values, or into those of a shell.
func (m *makefile) expand(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		out.WriteString(before)
		if m.spent += len(before) + 1; !found || after == "" || m.spent > maxBuildBytes {
			return out.String()
		}
		reference, rest := cutReference(after)
		if text = rest; reference == "$" {
			out.WriteString("$")
		} else {
			out.WriteString(m.valueOf(reference))
		}
	}
}

// cutReference splits off what follows a dollar: one character, or the inside of brackets.
func cutReference(text string) (reference, rest string) {
	if text[0] != '(' && text[0] != '{' {
		return text[:1], text[1:]
	}
	closer, depth := map[byte]byte{'(': ')', '{': '}'}[text[0]], 0
	for i := range len(text) {
		switch text[i] {
		case text[0]:
			depth++
		case closer:
			if depth--; depth == 0 {
				return text[1:i], text[i+1:]
			}
		}
	}
	return text[1:], ""
}

var shellName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (m *makefile) valueOf(reference string) string {
	if len(m.expanding) >= maxNesting {
		m.spent = maxBuildBytes + 1
	}
	if m.spent += len(reference); slices.Contains(m.expanding, reference) || m.spent > maxBuildBytes {
		return unknownWord
	}
	m.expanding = append(m.expanding, reference)
	defer func() { m.expanding = m.expanding[:len(m.expanding)-1] }()
	function, operands, isCall := strings.Cut(strings.Replace(reference, "\t", " ", 1), " ")
	switch values := m.variables[reference]; {
	case len(values) > 0:
		return m.expand(values[max(len(values)-1-m.variant, 0)])
	case function == "shell":
		command := m.expand(operands)
		m.shellCalls = append(m.shellCalls, command)
		return "$( " + command + " )"
	case function == "call":
		name, _, _ := strings.Cut(operands, ",")
		return m.valueOf(strings.TrimSpace(name))
	case isCall:
		m.expand(operands) // for the $(shell) calls in them
	case strings.HasPrefix(reference, "PYTHON"):
		return "python3"
	case shellName.MatchString(reference):
		return "${" + reference + "}"
	}
	return unknownWord
}
