package registry

import (
	"cmp"
	"regexp"
	"strings"
)

// readNetrc returns the Authorization header for each machine. It leaves out
// the default entry, which would go to any host that a lockfile names.
func readNetrc(getenv func(string) string) map[string]string {
	text := ""
	for _, file := range []string{getenv("NETRC"), Under(Home(getenv), ".netrc"), Under(Home(getenv), "_netrc")} {
		// As in pip, a netrc that cannot be read gives no credentials.
		if text, _ = ReadFile(file); text != "" {
			break
		}
	}
	type login struct{ user, password string }
	logins, entry := map[string]*login{}, &login{}
	words := netrcWords(text)
	for i := 0; i < len(words)-1; i += 2 {
		switch value := words[i+1]; words[i] {
		case "machine":
			entry = &login{}
			logins[strings.ToLower(value)] = cmp.Or(logins[strings.ToLower(value)], entry)
		case "login", "user":
			entry.user = value
		case "password":
			entry.password = value
		case "default":
			entry = &login{}
			i--
		}
	}
	headers := map[string]string{}
	for machine, entry := range logins {
		headers[machine] = BasicLogin(entry.user, entry.password)
	}
	return headers
}

func netrcWords(text string) (words []string) {
	if text == "" {
		return nil
	}
	word, escape := regexp.MustCompile(`"(\\.|[^"\\])*"|\S+`), regexp.MustCompile(`\\(.)`)
	inMacro := false
	for line := range strings.Lines(text) {
		found := word.FindAllString(line, -1)
		if inMacro = len(found) > 0 && (inMacro || found[0] == "macdef"); inMacro {
			continue
		}
		for i, w := range found {
			if w[0] == '#' && (i == 0 || found[i-1] != "password") {
				break
			}
			if len(w) > 1 && w[0] == '"' && w[len(w)-1] == '"' {
				w = escape.ReplaceAllString(w[1:len(w)-1], "$1")
			}
			words = append(words, w)
		}
	}
	return words
}
