// Package ini reads INI files, in the dialects of Python's configparser and of npm.
package ini

import "strings"

// An Option is one key of a file, with the lines of its value.
type Option struct {
	// InSection is false before the first heading.
	InSection    bool
	Section, Key string
	// Lines is empty for a key without a value.
	Lines []string
}

// Value returns the lines as one text.
func (o Option) Value() string { return strings.Join(o.Lines, "\n") }

// A Dialect says how one program reads its files.
type Dialect struct {
	// Separators are the characters that can part a key from its value.
	Separators string
	// Continues says that a line indented deeper than its key continues the value.
	Continues bool
}

// ConfigParser is the dialect of setup.cfg and pip.conf.
var ConfigParser = Dialect{Separators: "=:", Continues: true}

// Parse returns the options in order, and passes over any other line.
// Quotes, and comments after a value, are left to the caller.
func (d Dialect) Parse(text string) (options []Option) {
	section, inSection, keyIndent := "", false, -1
	for raw := range strings.Lines(text) {
		line := strings.TrimSpace(raw)
		indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
		switch at := strings.IndexAny(line, d.Separators); {
		case line == "" || IsComment(line):
		case d.Continues && keyIndent >= 0 && indent > keyIndent:
			last := &options[len(options)-1]
			last.Lines = append(last.Lines, line)
		case line[0] == '[':
			section, _, _ = strings.Cut(line[1:], "]")
			inSection, keyIndent = true, -1
		case at > 0:
			o := Option{InSection: inSection, Section: section, Key: strings.TrimSpace(line[:at])}
			if value := strings.TrimSpace(line[at+1:]); value != "" {
				o.Lines = []string{value}
			}
			options, keyIndent = append(options, o), indent
		}
	}
	return options
}

// IsComment reports whether a trimmed line is a comment.
func IsComment(line string) bool { return strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") }
