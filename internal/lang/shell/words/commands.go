package words

import (
	"io"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Unknown stands in a word for what only the running script knows.
const Unknown = "$unknown"

// maxWordBytes keeps variables that are made of one another from multiplying.
const maxWordBytes = 1 << 20

// Commands returns the words of each command in a script, up to its first syntax error. That includes
// the text that it hands to a shell, and leaves out programs such as sudo that only start another.
func Commands(script string) [][]string {
	const maxDepth = 4
	return commandsIn(script, maxDepth)
}

func commandsIn(script string, depth int) (all [][]string) {
	variables := map[string]string{}
	config := &expand.Config{
		Env: expand.FuncEnviron(func(name string) string {
			if value, isSet := variables[name]; isSet || name == "IFS" {
				return value
			}
			return Unknown
		}),
		CmdSubst:  func(out io.Writer, _ *syntax.CmdSubst) error { _, err := io.WriteString(out, Unknown); return err },
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return Unknown, nil },
	}
	literal := func(word *syntax.Word) string {
		if text, err := expand.Literal(config, word); err == nil && len(text) <= maxWordBytes {
			return text
		}
		return Unknown
	}
	visit := func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			const longestValue = 1 << 10
			if value := literal(node.Value); node.Name != nil && len(value) <= longestValue {
				variables[node.Name.Value] = value
			}
		case *syntax.Redirect:
			if node.Hdoc != nil && depth > 0 && strings.HasPrefix(strings.TrimSpace(script[lineStart(script, node):]), "sh <<") {
				all = append(all, commandsIn(literal(node.Hdoc), depth-1)...)
			}
		case *syntax.CallExpr:
			var line []string
			for _, word := range node.Args {
				line = append(line, literal(word))
			}
			if line = withoutWrappers(line); handsOnCode(line) && depth > 0 {
				all = append(all, commandsIn(codeIn(line), depth-1)...)
			} else if len(line) > 0 {
				all = append(all, line)
			}
		}
		return true
	}
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(strings.ReplaceAll(script, "\r\n", "\n"))) {
		if err != nil {
			break
		}
		syntax.Walk(statement, visit)
	}
	return all
}

func lineStart(script string, node syntax.Node) int {
	return strings.LastIndexByte(script[:min(int(node.Pos().Offset()), len(script))], '\n') + 1
}

var (
	wrappers = []string{"sudo", "env", "exec", "command", "nohup", "time", "call"}
	shells   = []string{"sh", "bash", "zsh", "dash", "cmd", "cmd.exe", "pwsh", "powershell"}
)

func withoutWrappers(line []string) []string {
	for wrapped := false; len(line) > 0; line, wrapped = line[1:], true {
		if !slices.Contains(wrappers, path.Base(line[0])) && (!wrapped || !strings.HasPrefix(line[0], "-") && !strings.Contains(line[0], "=")) {
			break
		}
	}
	return line
}

func handsOnCode(line []string) bool {
	return len(line) > 1 && line[0] == "eval" ||
		len(line) > 2 && slices.Contains(shells, path.Base(line[0])) && strings.ContainsAny(line[1], "cC") && strings.IndexAny(line[1], "-/") == 0
}

func codeIn(line []string) string {
	if line[0] == "eval" {
		return strings.Join(line[1:], " ")
	}
	return strings.Join(line[2:], " ")
}
