package pypi

import (
	"cmp"
	_ "embed"
	"path"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/lang/python/resolver"
	"github.com/customs/customs/internal/lang/shell/words"
	"github.com/customs/customs/report"
)

//go:embed hooks.yaml
var hookList []byte

// A hookTable is hooks.yaml, which describes each field.
type hookTable struct {
	Plugins                                       map[string]struct{ Program, Prefix string }
	Calls, Attributes, Providers, Commands, Lines []string
	Builders                                      map[string]string
}

var knownHooks = sync.OnceValue(func() (table hookTable) {
	if err := yaml.Unmarshal(hookList, &table); err != nil {
		panic(err)
	}
	return table
})

const buildTrigger = "the build backend runs this while pip installs"

// readToolHooks enters the code that the [tool] table has a backend or its plug-ins run.
func (m *manifest) readToolHooks(tool tomlValue) {
	hooks := knownHooks()
	for _, call := range tool.matching(hooks.Calls) {
		m.searchFirst(call.at("module-dir"))
		if module := call.at("module").text(); module != "" {
			m.addBuildCall(module + ":" + cmp.Or(call.at("value").text(), call.at("item").text()))
		}
		for _, reference := range call.texts() {
			m.addBuildCall(reference)
		}
	}
	for _, attribute := range tool.matching(hooks.Attributes) {
		m.addAttribute(attribute.text())
	}
	for _, table := range tool.matching(hooks.Providers) {
		if provider := table.at("provider").text(); provider != "" {
			m.searchFirst(table.at("provider-path"))
			m.addHookModule(provider, buildTrigger)
		}
	}
	for _, command := range tool.matching(hooks.Commands) {
		m.addBuildCode(ir.Shell, command.text())
	}
	for _, line := range tool.matching(hooks.Lines) {
		m.addBuildCode(ir.Shell, cmp.Or(line.text(), words.Join(line.texts())))
	}
}

// matching returns the values at each pattern of keys.
func (v tomlValue) matching(patterns []string) (found []tomlValue) {
	for _, pattern := range patterns {
		values := []tomlValue{v}
		for key := range strings.FieldsSeq(pattern) {
			var inner []tomlValue
			for _, value := range values {
				inner = append(inner, value.below(key)...)
			}
			values = inner
		}
		found = append(found, values...)
	}
	return found
}

func (v tomlValue) below(key string) (values []tomlValue) {
	if key != "*" {
		if v = v.at(key); v.exists() {
			return []tomlValue{v}
		}
		return nil
	}
	for _, value := range v.fields() {
		values = append(values, value)
	}
	if len(values) == 0 {
		return v.list()
	}
	return values
}

func (m *manifest) searchFirst(folder tomlValue) {
	if folder.text() != "" {
		m.resolver.SearchFirst(m.path, []string{asFolder(path.Join(m.project.Folder, folder.text()))})
	}
}

// splitDotted also takes "module.name" and "module:name(arguments)".
func splitDotted(reference string) (module, name string) {
	reference, _, _ = strings.Cut(reference, "(")
	if dot := strings.LastIndex(reference, "."); dot > 0 && !strings.Contains(reference, ":") {
		reference = reference[:dot] + ":" + reference[dot+1:]
	}
	return splitReference(strings.TrimSuffix(reference, ":"))
}

// addBuildCall enters a function that the build calls, if the package has its module.
func (m *manifest) addBuildCall(reference string) {
	module, function := splitDotted(reference)
	file, found := m.resolver.ResolveHook(m.path, module)
	if resolved, _ := m.resolver.Resolve(m.path, module); found && (resolved != file || function == "") {
		m.addHookModule(module, buildTrigger)
	} else if found {
		m.enter(program.Entry{
			Phase: report.Install, File: m.path, Language: ir.Python, Module: module, Function: function,
			Span: m.spanOf(reference), Trigger: buildTrigger,
		})
	}
}

// addAttribute enters the module that holds a value, unless setuptools can read that without running it.
func (m *manifest) addAttribute(reference string) {
	module, name := splitDotted(reference)
	file, found := m.resolver.ResolveHook(m.path, module)
	if !found || name == "" {
		return
	}
	source, _ := m.artifact.File(file).Text() // one that cannot be read leaves a gap as a module
	literal := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + `\s*(:[^=\n]*)?=\s*("[^"\n]*"|'[^'\n]*'|\([\d, ]*\))\s*(#.*)?$`)
	const searchBudget = 16 << 20
	if m.searched += len(source); m.searched > searchBudget || !literal.MatchString(source) {
		m.addBuildCall(reference)
	}
}

func (m *manifest) addBuildCode(language ir.Language, code string) {
	if strings.TrimSpace(code) != "" {
		m.enter(program.Entry{Phase: report.Install, File: m.path, Language: language, Code: code, Span: m.spanOf(code), Trigger: buildTrigger})
	}
}

var builderName = regexp.MustCompile(`[\w-]+`)

// startBuildTools enters the build files of each tool that some names of modules or requirements call for.
func (m *manifest) startBuildTools(names string) {
	started := map[string]bool{"": true}
	for _, name := range builderName.FindAllString(names, -1) {
		if tool := knownHooks().Builders[resolver.ImportName(name)]; !started[tool] {
			started[tool] = true
			found := m.tools.Started(tool, []string{m.project.Folder}, m.text)
			m.layout.Gaps = append(m.layout.Gaps, found.Gaps...)
			for _, entry := range found.Entries {
				m.enter(entry)
			}
		}
	}
}
