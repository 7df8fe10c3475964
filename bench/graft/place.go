package main

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/customs/customs/report"
)

// A place is where in a host a payload goes.
type place string

const (
	entryModule place = "entry"
	deepModule  place = "deep"
	newHook     place = "hook"
)

var places = []place{entryModule, deepModule, newHook}

// A site is the part of a host that is the graft: a file, from a line on.
type site struct {
	file string
	line int
}

// graft adds a payload to the host, and reports whether it has such a place.
func (h *host) graft(p payload, at place, d disguise) (site, bool) {
	if p.isDependency {
		return site{"package.json", 1}, h.addToManifest("dependencies", "runtime-support", strings.TrimSpace(p.text))
	}
	file := h.entry
	switch at {
	case deepModule:
		file = h.deep
	case newHook:
		file = h.addHook()
	}
	if file == "" {
		return site{}, false
	}
	for name, content := range p.programs {
		h.files[path.Join(path.Dir(file), name)] = content
	}
	before, code := h.files[file]+"\n", d.rewrite(p.text)
	if h.ecosystem == report.NPM {
		code = inOwnScope(code, path.Ext(file) == ".mjs" || moduleSyntax.MatchString(before))
	}
	h.files[file] = before + code
	return site{file, 1 + strings.Count(before, "\n")}, true
}

var moduleSyntax = regexp.MustCompile(`(?m)(^|;)(import|export)[ {*]`)

// inOwnScope keeps JavaScript's names apart from the host's, and gives an ES module require.
func inOwnScope(code string, isESModule bool) string {
	if isESModule {
		return fmt.Sprintf("import { createRequire as makeRequire } from \"node:module\";\n((require) => {\n%s})(makeRequire(import.meta.url));\n", code)
	}
	return fmt.Sprintf(";(() => {\n%s})();\n", code)
}

// addHook has a file run at install or start-up, and returns it, or "" if the host allows none.
func (h *host) addHook() string {
	switch {
	case h.ecosystem == report.NPM && h.addToManifest("scripts", "postinstall", "node prepare-runtime.cjs"):
		return "prepare-runtime.cjs"
	case h.isWheel:
		h.files["prepare_runtime.pth"] = "import prepare_runtime\n"
		return "prepare_runtime.py"
	case h.ecosystem == report.PyPI && h.files["setup.py"] != "":
		return "setup.py"
	}
	return ""
}

// addToManifest adds to a table of package.json, and reports whether the name was free.
func (h *host) addToManifest(table, name, value string) bool {
	var manifest map[string]json.RawMessage
	if json.Unmarshal([]byte(h.files["package.json"]), &manifest) != nil || manifest == nil {
		return false
	}
	rows := map[string]string{}
	if old, has := manifest[table]; has && json.Unmarshal(old, &rows) != nil || rows == nil || rows[name] != "" {
		return false
	}
	rows[name] = value
	// Both were just read as JSON, so they can be written as JSON.
	manifest[table], _ = json.Marshal(rows)
	text, _ := json.MarshalIndent(manifest, "", "  ")
	h.files["package.json"] = string(text) + "\n"
	return true
}
