package manager

import (
	"regexp"
	"slices"
	"strings"
)

// An Environment holds NAME=VALUE. It is never changed in place.
type Environment []string

// Get returns the last value of a variable, or "".
func (e Environment) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// With replaces a variable in any letter case, as managers read them so. An empty value unsets it.
func (e Environment) With(name, value string) Environment {
	e = slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		other, _, _ := strings.Cut(entry, "=")
		return strings.EqualFold(other, name)
	})
	if value != "" {
		e = append(e, name+"="+value)
	}
	return e
}

// Variable matches ${NAME}, with any default after the name.
var Variable = regexp.MustCompile(`\$\{(\w+)(?:\??|:?-([^}]*))\}`)
