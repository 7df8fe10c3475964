package world

import (
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// parseOptions turns a command line into positional and keyword arguments.
func parseOptions(c *interp.Call, program *catalog.API, words []value.Value) {
	for i := 0; i < len(words); i++ {
		name, attached, hasValue := optionName(program, words[i].Text())
		// After a wrapper's or an interpreter's first operand, options are not its own.
		if len(c.Args) == 0 && program.Verbs.Has(words[i].Text()) {
			continue
		}
		if name == "" || len(c.Args) > 0 && (program.Model == "wrapper" && !program.Windows || program.Runs != "" && !program.Windows) {
			c.Args = append(c.Args, words[i])
			continue
		}
		letters := strings.TrimSuffix(words[i].Text(), attached)
		for _, flag := range program.Flags {
			if flag != name && !strings.HasPrefix(letters, "--") && strings.Contains(letters, flag[1:]) {
				c.Keywords = append(c.Keywords, value.Slot{Name: flag, Value: value.Bool(true)})
			}
		}
		option := value.Slot{Name: name, Value: value.Bool(true)}
		switch {
		case hasValue:
			option.Value = value.Text(words[i].Kind, attached).With(words[i].Taint)
		case !program.TakesValue(name) || i+1 == len(words):
		case program.Greedy && program.Target.Has(catalog.Choice{Position: -1, Name: name}):
			c.Keywords, c.Args = append(c.Keywords, option), append(c.Args[:0], words[i+1:]...)
			return
		default:
			i++
			option.Value = words[i]
		}
		c.Keywords = append(c.Keywords, option)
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

func hasKeyword(c *interp.Call, name string) bool {
	_, has := c.Keyword(name)
	return has
}
