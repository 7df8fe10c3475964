package pypi

import (
	"path"
	"regexp"
	"strings"
)

// readCoreMetadata reads the headers of PKG-INFO or METADATA.
func (m *manifest) readCoreMetadata() {
	headers, _, _ := strings.Cut(m.text, "\n\n")
	headers = strings.ReplaceAll(strings.ReplaceAll(headers, "\n ", " "), "\n\t", " ")
	for line := range strings.Lines(headers) {
		key, value, _ := strings.Cut(line, ":")
		switch value = strings.TrimSpace(value); strings.ToLower(key) {
		case "name":
			m.setIdentity(value, "")
		case "version":
			m.setIdentity("", value)
		case "requires-dist":
			m.require(value)
		}
	}
}

func (m *manifest) readEntryPoints() {
	group := ""
	// Unlike in setup.cfg, indentation means nothing here.
	for line := range strings.Lines(m.text) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			group = strings.Trim(line, "[] ")
		} else if name, reference, ok := cutAssignment(line); ok && !isComment(line) {
			m.addEntryPoint(group, name, reference)
		}
	}
}

// readRequires reads requires.txt, whose sections are [extra], [extra:marker] or [:marker].
func (m *manifest) readRequires() {
	optional := false
	for line := range strings.Lines(m.text) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			optional = !strings.HasPrefix(line, "[:")
		} else if !optional && !isComment(line) {
			m.require(line)
		}
	}
}

func (m *manifest) readTopLevel() {
	for name := range strings.FieldsSeq(m.text) {
		m.project.topLevel[name] = true
	}
}

func (m *manifest) readSetupConfig() {
	for _, o := range parseINI(m.text) {
		switch o.section + " " + strings.ReplaceAll(strings.ToLower(o.key), "-", "_") {
		case "metadata name":
			m.setIdentity(o.literal(), "")
		case "metadata version":
			m.setIdentity("", o.literal())
		case "options install_requires", "options setup_requires":
			for _, requirement := range o.lines {
				m.require(requirement)
			}
		case "options cmdclass":
			for _, item := range o.items() {
				if command, class, ok := cutAssignment(item); ok {
					m.addCommandClass(command, class)
				}
			}
		case "options scripts":
			m.addScripts(o.items())
		case "options packages":
			m.project.listsPackages = true
		case "options py_modules":
			m.project.listsModules = true
		}
		if o.section == "options.entry_points" {
			for _, line := range o.lines {
				if name, reference, ok := cutAssignment(line); ok {
					m.addEntryPoint(o.key, name, reference)
				}
			}
		}
	}
}

func (m *manifest) addScripts(names []string) {
	for _, name := range names {
		m.project.scripts[path.Join(m.project.Folder, name)] = true
	}
}

var (
	scriptList = regexp.MustCompile(`^scripts['"]?\s*[=:]\s*[\[(]([^\])]*)`)
	quoted     = regexp.MustCompile(`['"]([^'"\n]+)['"]`)
)

// skimSetupScript looks only for what the script says is installed. What it does
// is for the interpreter to find.
func (m *manifest) skimSetupScript() {
	p := m.project
	p.listsPackages = p.listsPackages || strings.Contains(m.text, "packages")
	p.listsModules = p.listsModules || strings.Contains(m.text, "py_modules")
	for rest := m.text; ; {
		at := strings.Index(rest, "scripts")
		if at < 0 {
			return
		}
		list := scriptList.FindStringSubmatch(rest[at:])
		if list == nil {
			rest = rest[at+1:]
			continue
		}
		for _, name := range quoted.FindAllStringSubmatch(list[1], -1) {
			m.addScripts(name[1:])
		}
		rest = rest[at+len(list[0]):]
	}
}

// An option is one key of an INI file, with the lines of its value.
type option struct {
	section, key string
	lines        []string
}

// literal returns a one-line value, unless it is a directive such as "attr: x".
func (o option) literal() string {
	if len(o.lines) != 1 || strings.Contains(o.lines[0], ":") {
		return ""
	}
	return o.lines[0]
}

// items splits a list that is written with commas or one to a line.
func (o option) items() []string {
	items := strings.Split(strings.Join(o.lines, ","), ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return items
}

// parseINI follows configparser: a line indented deeper than its key continues the value.
func parseINI(text string) []option {
	var options []option
	section, keyIndent := "", -1
	for raw := range strings.Lines(text) {
		line := strings.TrimSpace(raw)
		indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
		switch at := strings.IndexAny(line, "=:"); {
		case line == "" || isComment(line):
		case keyIndent >= 0 && indent > keyIndent:
			last := &options[len(options)-1]
			last.lines = append(last.lines, line)
		case line[0] == '[':
			section, _, _ = strings.Cut(line[1:], "]")
			keyIndent = -1
		case at > 0:
			o := option{section: section, key: strings.TrimSpace(line[:at])}
			if value := strings.TrimSpace(line[at+1:]); value != "" {
				o.lines = []string{value}
			}
			options, keyIndent = append(options, o), indent
		}
	}
	return options
}

func isComment(line string) bool { return strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") }

func cutAssignment(line string) (name, value string, ok bool) {
	name, value, ok = strings.Cut(line, "=")
	return strings.TrimSpace(name), strings.TrimSpace(value), ok
}
