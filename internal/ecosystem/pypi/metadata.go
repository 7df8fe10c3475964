package pypi

import (
	"path"
	"regexp"
	"strings"

	"github.com/customs/customs/internal/ini"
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
		} else if name, reference, ok := cutAssignment(line); ok && !ini.IsComment(line) {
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
		} else if !optional && !ini.IsComment(line) {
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
	for _, o := range ini.ConfigParser.Parse(m.text) {
		switch o.Section + " " + strings.ReplaceAll(strings.ToLower(o.Key), "-", "_") {
		case "metadata name":
			m.setIdentity(literalValue(o), "")
		case "metadata version":
			m.setIdentity("", literalValue(o))
			if attribute, ok := strings.CutPrefix(strings.Join(o.Lines, ""), "attr:"); ok {
				m.addAttribute(strings.TrimSpace(attribute))
			}
		case "options install_requires", "options setup_requires":
			for _, requirement := range o.Lines {
				m.require(requirement)
			}
		case "options cmdclass":
			for _, item := range listItems(o) {
				if command, class, ok := cutAssignment(item); ok {
					m.addCommandClass(command, class)
				}
			}
		case "options scripts":
			m.addScripts(listItems(o))
		case "options packages":
			m.project.listsPackages = true
		case "options py_modules":
			m.project.listsModules = true
		}
		if o.Section == "options.entry_points" {
			for _, line := range o.Lines {
				if name, reference, ok := cutAssignment(line); ok {
					m.addEntryPoint(o.Key, name, reference)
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
	m.skimEntryPoints()
	var imports []string
	for line := range strings.Lines(m.text) {
		if strings.Contains(line, "import") || strings.Contains(line, "from") {
			imports = append(imports, importedModule.FindString(line))
		}
	}
	m.startBuildTools(strings.Join(imports, " "))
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

var (
	importedModule = regexp.MustCompile(`(?m)^[ \t]*(from|import) +\w+`)
	// entryGroup matches a group with its entries: in a dictionary, or in the text of an INI file.
	entryGroup = regexp.MustCompile(`([\w.]+)['"]?\s*[:=\]]\s*[\[(]?((?:[\s'",]*[\w.-]+ *= *[\w.]+(?::[\w.]+)?)+)`)
	entryPoint = regexp.MustCompile(`([\w.-]+) *= *([\w.:]+)`)
)

// skimEntryPoints finds the commands and self-loading plug-ins that a setup script spells out.
func (m *manifest) skimEntryPoints() {
	_, text, _ := strings.Cut(m.text, "entry_points")
	for _, group := range entryGroup.FindAllStringSubmatch(text, -1) {
		if _, loaded := knownHooks().Plugins[group[1]]; loaded || group[1] == "console_scripts" || group[1] == "gui_scripts" {
			for _, entry := range entryPoint.FindAllStringSubmatch(group[2], -1) {
				m.addEntryPoint(group[1], entry[1], entry[2])
			}
		}
	}
}

// literalValue returns a one-line value, unless it is a directive such as "attr: x".
func literalValue(o ini.Option) string {
	if len(o.Lines) != 1 || strings.Contains(o.Lines[0], ":") {
		return ""
	}
	return o.Lines[0]
}

// listItems splits a list that is written with commas or one to a line.
func listItems(o ini.Option) []string {
	items := strings.Split(strings.Join(o.Lines, ","), ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return items
}

func cutAssignment(line string) (name, value string, ok bool) {
	name, value, ok = strings.Cut(line, "=")
	return strings.TrimSpace(name), strings.TrimSpace(value), ok
}
