package npm

import (
	"path"
	"regexp"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	python "github.com/customs/customs/internal/lang/python/parser"
	"github.com/customs/customs/internal/lang/shell/words"
	"github.com/customs/customs/report"
)

// enterGyp enters the commands of binding.gyp and of the files that it pulls in.
func (m *manifest) enterGyp() {
	visited := map[string]bool{}
	for pending := []string{m.folder + "binding.gyp"}; len(pending) > 0; pending = pending[1:] {
		if name := m.resolver.Exact(pending[0]); name != "" && !visited[name] {
			visited[name] = true
			for _, f := range m.members.Named(name) {
				for _, included := range m.readGyp(f) {
					pending = append(pending, path.Join(artifact.FolderOf(name), included))
				}
			}
		}
	}
}

// A gypFile is a Python expression that describes a build.
type gypFile struct {
	*survey
	path      string
	variables map[string]string
}

// readGyp returns the files that a gyp file names.
func (s *survey) readGyp(f *artifact.File) (included []string) {
	text, ok := s.text(f)
	if !ok {
		return nil
	}
	tree := python.ParseText(text)
	s.noteUnread(f, tree.Unread)
	g := gypFile{survey: s, path: f.Path, variables: map[string]string{}}
	computes := false
	ir.Walk(tree.Root, func(n *ir.Node) bool {
		for name, value := range fields(field(n, "variables")) {
			if value.Op == ir.String {
				g.variables[strings.TrimSuffix(name, "%")] = value.Text
			}
		}
		computes = computes || n.Op == ir.Call
		return true
	})
	if computes {
		s.enter(program.Entry{
			Phase: report.Install, File: f.Path, Language: ir.Python,
			Trigger: "node-gyp evaluates " + f.Path + " as Python while npm installs",
		})
	}
	ir.Walk(tree.Root, func(n *ir.Node) bool {
		if n.Op == ir.String {
			g.expand(n.Text, n.Span, 0)
		}
		if action := field(n, "action"); len(items(action)) > 0 {
			var arguments []string
			for _, word := range action.Kids {
				arguments = append(arguments, g.expand(textOf(word), word.Span, 0))
			}
			g.enterCommand(report.Install, g.path, action.Span, words.Join(arguments), "node-gyp runs this action while npm installs")
		}
		for _, key := range []string{"includes", "dependencies"} {
			for _, item := range items(field(n, key)) {
				name, _, _ := strings.Cut(textOf(item), ":")
				included = append(included, name)
			}
		}
		return true
	})
	return included
}

// expansion matches the start of <(variable), <!(command) and <!pymod_do_main(module), in any of gyp's three passes.
var expansion = regexp.MustCompile(`[<>^](!?)@?(pymod_do_main)?\(`)

const (
	maxExpansionDepth = 8
	maxExpandedBytes  = 16 << 20
)

// expand enters the commands in a string, and returns it with shell variables for what is not known.
func (g gypFile) expand(text string, span ir.Span, depth int) string {
	if depth > 0 {
		g.expandedBytes += len(text) + 1
	}
	if depth > maxExpansionDepth || depth > 0 && g.expandedBytes > maxExpandedBytes {
		return text
	}
	var out strings.Builder
	for {
		match := expansion.FindStringSubmatchIndex(text)
		if match == nil {
			return out.String() + text
		}
		out.WriteString(text[:match[0]])
		inner, rest := cutAtClosingParen(text[match[1]:])
		inner, text = g.expand(inner, span, depth+1), rest
		value, known := g.variables[inner]
		switch isCommand := match[3] > match[2]; {
		case match[4] >= 0:
			g.enterModule(inner, span)
			out.WriteString("${gyp_output}")
		case isCommand:
			g.enterCommand(report.Install, g.path, span, commandOf(inner), "node-gyp runs this command while npm installs")
			out.WriteString("${gyp_output}")
		case known:
			out.WriteString(g.expand(value, span, depth+1))
		case inner == "module_root_dir":
			out.WriteString(".")
		default:
			out.WriteString("${gyp_variable}")
		}
	}
}

// enterModule takes a Python module's name, followed by its arguments.
func (g gypFile) enterModule(line string, span ir.Span) {
	if name, _, _ := strings.Cut(strings.TrimSpace(unquoter.Replace(line)), " "); name != "" {
		g.enter(program.Entry{
			Phase: report.Install, File: g.path, Language: ir.Python, Module: name, Function: "DoMain", Span: span,
			Trigger: "node-gyp calls this Python module while npm installs",
		})
	}
}

func cutAtClosingParen(text string) (inner, rest string) {
	open := 1
	for i := range len(text) {
		switch text[i] {
		case '(':
			open++
		case ')':
			if open--; open == 0 {
				return text[:i], text[i+1:]
			}
		}
	}
	return text, ""
}

// commandOf takes a shell command, or a Python list of a program's arguments.
func commandOf(text string) string {
	if !strings.HasPrefix(text, "[") {
		return text
	}
	var arguments []string
	for _, statement := range python.ParseText(text).Root.Kids {
		for _, word := range items(statement) {
			arguments = append(arguments, textOf(word))
		}
	}
	return words.Join(arguments)
}
