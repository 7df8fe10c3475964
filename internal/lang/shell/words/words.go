// Package words writes the arguments of a program as shell source.
package words

import "strings"

// Join makes the arguments of a program into a shell command. Variables in them still expand.
func Join(words []string) string {
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`")
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.ContainsAny(word, " \t\n\"'`\\;&|<>()#*?") {
			quoted[i] = `"` + escaper.Replace(word) + `"`
		}
	}
	return strings.Join(quoted, " ")
}
