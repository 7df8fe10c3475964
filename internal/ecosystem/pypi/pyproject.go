package pypi

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/report"
)

// A tomlValue is any part of a document. Structs would not do: the decoder matches
// their fields whatever the case, and one value of an odd type would fail the file.
type tomlValue struct{ value any }

func (v tomlValue) at(keys ...string) tomlValue {
	for _, key := range keys {
		table, _ := v.value.(map[string]any)
		v = tomlValue{table[key]}
	}
	return v
}

func (v tomlValue) exists() bool { return v.value != nil }

func (v tomlValue) text() string {
	text, _ := v.value.(string)
	return text
}

// list returns the items of an array, or any other value as the only item.
func (v tomlValue) list() []tomlValue {
	array, ok := v.value.([]any)
	if !ok && v.exists() {
		return []tomlValue{v}
	}
	items := make([]tomlValue, len(array))
	for i, item := range array {
		items[i] = tomlValue{item}
	}
	return items
}

func (v tomlValue) texts() []string {
	var texts []string
	for _, item := range v.list() {
		texts = append(texts, item.text())
	}
	return texts
}

// fields yields a table in the order of its keys.
func (v tomlValue) fields() iter.Seq2[string, tomlValue] {
	table, _ := v.value.(map[string]any)
	return func(yield func(string, tomlValue) bool) {
		for _, key := range slices.Sorted(maps.Keys(table)) {
			if !yield(key, tomlValue{table[key]}) {
				return
			}
		}
	}
}

// maxTOMLBytes bounds the parser's recursion and its search for repeated keys.
const maxTOMLBytes = 512 << 10

// mayNameBuildCode also matches escapes, which can spell any key.
var mayNameBuildCode = regexp.MustCompile(`backend-path|hooks|getter|_scheme|_format|callback|method|provider|command|meson|scikit|maturin|custom-hook|setup-script|cmdclass|\\[uUx]|(?s:poetry.*\bbuild["']?\s*[=\].])`)

func (m *manifest) parseTOML() tomlValue {
	var document map[string]any
	err := errors.New("it is too large")
	if len(m.text) <= maxTOMLBytes {
		err = toml.Unmarshal([]byte(m.text), &document)
	}
	if err == nil {
		return tomlValue{document}
	}
	gap := report.Gap{Cause: report.BadManifest, File: m.path, Detail: fmt.Sprintf("it could not be parsed (%.200v)", err)}
	if gap.Blocking = mayNameBuildCode.MatchString(m.text); gap.Blocking {
		gap.Detail += " and may name code that runs during the build; read it before installing"
	}
	m.layout.Gaps = append(m.layout.Gaps, gap)
	return tomlValue{}
}

func (m *manifest) readPyproject() {
	document := m.parseTOML()
	m.readProjectTable(document.at("project"))
	m.readBuildSystem(document.at("build-system"))
	m.readPoetry(document.at("tool", "poetry"))
	m.readHatch(document.at("tool", "hatch"))
	m.readToolHooks(document.at("tool"))
	m.startBuildTools(document.at("build-system").at("build-backend").text() + " " + strings.Join(document.at("build-system", "requires").texts(), " "))
	m.addHookFile(buildHook, document.at("tool", "pdm", "build", "custom-hook").text())
	m.addHookFile(buildScript, document.at("tool", "pdm", "build", "setup-script").text())

	setuptools := document.at("tool", "setuptools")
	for command, class := range setuptools.at("cmdclass").fields() {
		m.addCommandClass(command, class.text())
	}
	m.addScripts(setuptools.at("script-files").texts())
	p := m.project
	p.listsPackages = p.listsPackages || setuptools.at("packages").exists()
	p.listsModules = p.listsModules || setuptools.at("py-modules").exists()
}

func (m *manifest) readProjectTable(project tomlValue) {
	m.setIdentity(project.at("name").text(), project.at("version").text())
	for _, requirement := range project.at("dependencies").texts() {
		m.require(requirement)
	}
	m.addEntryPoints("console_scripts", project.at("scripts"))
	m.addEntryPoints("gui_scripts", project.at("gui-scripts"))
	for group, table := range project.at("entry-points").fields() {
		m.addEntryPoints(group, table)
	}
}

func (m *manifest) addEntryPoints(group string, table tomlValue) {
	for name, reference := range table.fields() {
		m.addEntryPoint(group, name, cmp.Or(reference.text(), reference.at("callable").text(), reference.at("reference").text()))
	}
}

func (m *manifest) readBuildSystem(system tomlValue) {
	for _, requirement := range system.at("requires").texts() {
		m.require(requirement)
	}
	var folders []string
	for _, folder := range system.at("backend-path").texts() {
		folders = append(folders, asFolder(path.Join(m.project.Folder, folder)))
	}
	if backend, _ := splitReference(system.at("build-backend").text()); backend != "" && len(folders) > 0 {
		m.resolver.SearchFirst(m.path, folders)
		m.addHookModule(backend, "pip calls the package's own build backend while it installs")
	}
}

// buildScript is started as a program by some versions of its backend, and imported by others.
var buildScript = role{report.Install, true, true, buildHook.trigger}

func (m *manifest) readPoetry(poetry tomlValue) {
	m.setIdentity(poetry.at("name").text(), poetry.at("version").text())
	m.addHookFile(buildScript, cmp.Or(poetry.at("build").text(), poetry.at("build", "script").text()))
	m.addEntryPoints("console_scripts", poetry.at("scripts"))
	for group, table := range poetry.at("plugins").fields() {
		m.addEntryPoints(group, table)
	}
	for name, constraints := range poetry.at("dependencies").fields() {
		m.require(name)
		for _, constraint := range constraints.list() {
			if address := cmp.Or(constraint.at("git").text(), constraint.at("url").text()); address != "" {
				m.requireFrom(address)
			}
		}
	}
}

func (m *manifest) readHatchConfig() {
	hatch := m.parseTOML()
	m.readHatch(hatch)
	m.readToolHooks(tomlValue{map[string]any{"hatch": hatch.value}})
}

func (m *manifest) readHatch(hatch tomlValue) {
	plugins := []tomlValue{
		hatch.at("metadata", "hooks", "custom"), hatch.at("build", "hooks", "custom"), hatch.at("build", "targets", "custom"),
	}
	for _, target := range hatch.at("build", "targets").fields() {
		plugins = append(plugins, target.at("hooks", "custom"))
	}
	for _, plugin := range plugins {
		if plugin.exists() {
			m.addHookFile(buildHook, cmp.Or(plugin.at("path").text(), "hatch_build.py"))
		}
	}
	if version := hatch.at("version"); version.at("source").text() == "code" {
		// The expression that gives the version can call whatever the file defines.
		m.addHookFile(role{report.Install, false, strings.Contains(version.at("expression").text(), "("), buildHook.trigger}, version.at("path").text())
		m.addBuildCode(ir.Python, version.at("expression").text())
	}
}

// addHookFile enters a file as Python whatever its extension, since the manifest names it as such.
func (m *manifest) addHookFile(r role, name string) {
	name = path.Join(m.project.Folder, name)
	for _, f := range m.members.Named(name) {
		m.enterAs(r, artifact.Member{Name: name, File: f}, ir.Python)
	}
}
