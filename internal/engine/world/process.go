package world

import (
	"regexp"
	"strings"

	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// feedProcess writes to the input of a process. For a shell, that is code.
func feedProcess(m *interp.Machine, c *interp.Call) value.Value {
	process := c.This.As(value.HandleShape)
	if process == nil {
		return value.Unknown
	}
	if data := m.Pick(c, c.API.Data); !data.IsNullish() {
		if words := wordsOf(m, c, process.Rest); len(words) > 0 {
			if program := programNamed(m, m.Shown(words[0])); program != nil && program.Runs != "" {
				input := hostState(m).input
				hostState(m).input = data
				runWords(m, c, words)
				hostState(m).input = input
			}
		}
	}
	return m.Fresh(process.Holds)
}

// startWithArguments is execv, execl and their kin: a program, and then its name and arguments, as a list or one by one.
func startWithArguments(m *interp.Machine, c *interp.Call) value.Value {
	program := m.Pick(c, c.API.Target)
	words := c.Args[min(c.API.Target[0].Position+1, len(c.Args)):]
	if len(words) > 0 && words[0].Object().IsSequence() {
		words = wordsOf(m, c, words[0])
	}
	return m.EachChoice(program, func(one value.Value) value.Value {
		return startProcess(m, c, m.ListOf(append([]value.Value{one}, words[min(1, len(words)):]...)...))
	})
}

// splitCommand is shlex.split.
func splitCommand(m *interp.Machine, c *interp.Call) value.Value {
	line := c.Arg(0)
	if !line.IsText() || len(line.Text()) > interp.MaxTextBytes/interp.ValueBytes {
		return m.CallUnknown(c)
	}
	m.Spend(len(line.Text()) / 8)
	var words []value.Value
	for _, word := range quotedWord.FindAllString(line.Text(), interp.MaxDoubtfulItems) {
		if last := len(word) - 1; last > 0 && word[0] == word[last] && strings.ContainsAny(word[:1], `"'`) {
			word = word[1:last]
		}
		words = append(words, m.Retext(word))
	}
	return m.ListOf(words...).With(line.Taint)
}

var quotedWord = regexp.MustCompile(`(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^\s"'])+`)
