// Package vscode works out what VS Code and its forks would run of an extension, and when.
package vscode

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/npm"
	"github.com/customs/customs/internal/ecosystem/npm/naming"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/lang/js/jsonfile"
	"github.com/customs/customs/internal/lang/js/resolver"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/internal/trigger"
	"github.com/customs/customs/report"
)

// Ecosystem describes extensions, as a .vsix file or as the folder that the editor made of one.
var Ecosystem = &ecosystem.Ecosystem{
	Naming:  names(),
	OnDisk:  stored,
	Layouts: ecosystem.Layouts{Recognises: recognises, Read: read, Turn: ecosystem.Early, Dependencies: dependencies},
}

// names are PUBLISHER.NAME, and versions are npm's.
func names() *release.Naming {
	rules := ecosystem.PlainNaming(report.VSCode, "VS Code", `^[A-Za-z0-9][\w-]*\.[\w.-]+$`)
	rules.IsExact, rules.Compare, rules.Satisfies = naming.IsExact, naming.Compare, naming.Satisfies
	return rules
}

const (
	manifestName = "package.json"
	// packedManifest is the one that the editor takes from a .vsix file, whatever else that holds.
	packedManifest = "extension/" + manifestName
)

func isPacked(a *artifact.Artifact) bool {
	return a.File(packedManifest) != nil && (a.File("extension.vsixmanifest") != nil || artifact.Extension(a.Name) == ".vsix")
}

// manifestOf returns the outermost manifest, or nil.
func manifestOf(a *artifact.Artifact) (outermost *artifact.File) {
	if isPacked(a) {
		return a.File(packedManifest)
	}
	for _, f := range a.Files {
		if path.Base(f.Path) == manifestName && !f.Nested && (outermost == nil || artifact.ShallowFirst(f.Path, outermost.Path) < 0) {
			outermost = f
		}
	}
	return outermost
}

// parse returns nil for a manifest that is unread, which npm's layout reports.
func parse(manifest *artifact.File) *document.Node {
	if manifest == nil {
		return nil
	}
	text, _ := manifest.Text()
	if !strings.Contains(text, "vscode") && !strings.Contains(text, `\u`) && manifest.Path != packedManifest {
		return nil
	}
	root, _ := jsonfile.Read(text)
	return root
}

// recognises passes over libraries for extensions, and over a larger project that has an extension in it.
func recognises(a *artifact.Artifact) bool {
	if isPacked(a) {
		return true
	}
	manifest := manifestOf(a)
	root := parse(manifest)
	if root.Get("engines", "vscode") == nil || root.Get("activationEvents") == nil && root.Get("contributes") == nil && root.Get("extensionPack") == nil {
		return false
	}
	for _, f := range a.Files {
		if !strings.HasPrefix(f.Path, artifact.FolderOf(manifest.Path)) && ecosystem.ScriptLanguage(f.Path, f) != "" {
			return false
		}
	}
	return !trigger.HasPackageMarks(a) && a.File("setup.py") == nil
}

func read(a *artifact.Artifact) *ecosystem.Layout {
	layout, manifest := npm.ReadInstalled(a), manifestOf(a)
	if a.Kind == artifact.Folder && a.InstalledAs == "" {
		layout = npm.Read(a)
	}
	root := parse(manifest)
	var started []program.Entry
	for _, field := range []string{"main", "browser"} {
		if module := root.Get(field); module.Quoted() != "" {
			started = append(started, activation(a, layout, manifest, module)...)
		}
	}
	if script := root.Get("scripts", "vscode:uninstall"); script.Quoted() != "" {
		started = append(started, program.Entry{
			Phase: report.Call, Launch: true, File: manifest.Path, Language: ir.Shell, Code: script.Quoted(), Span: ir.Span(script.Span),
			Trigger: "the editor runs this script when the extension is removed",
		})
	}
	layout.Hosted(report.VSCode, started).Traits = traitsOf(root)
	if publisher := root.Quoted("publisher"); publisher != "" {
		layout.Package.Name, layout.Package.Version = strings.ToLower(publisher+"."+root.Quoted("name")), root.Quoted("version")
	}
	return layout
}

func traitsOf(manifest *document.Node) []effect.Trait {
	offers := func(part string) bool { return manifest.Get("contributes", part) != nil }
	if slices.ContainsFunc([]string{"themes", "iconThemes", "productIconThemes"}, offers) &&
		!slices.ContainsFunc([]string{"languages", "debuggers", "taskDefinitions", "views"}, offers) {
		return []effect.Trait{effect.InExtension, effect.InTheme}
	}
	return []effect.Trait{effect.InExtension}
}

// activation loads the extension's module, and then calls it as the editor does.
func activation(a *artifact.Artifact, layout *ecosystem.Layout, manifest *artifact.File, module *document.Node) (entries []program.Entry) {
	members, folder := artifact.MembersOf(a), artifact.FolderOf(manifest.Path)
	name := resolver.WithoutPackages(members).Path(folder, module.Quoted())
	if name == "" {
		layout.Gaps = append(layout.Gaps, report.Gap{
			Cause: report.Unreadable, Blocking: a.Kind == artifact.Single, File: manifest.Path,
			Detail: "It starts " + module.Quoted() + ", which is not there. Scan the extension once it is built.",
		})
		return nil
	}
	for _, f := range members.Named(name) {
		entries = append(entries, program.Entry{
			Phase: report.Call, Launch: true, File: f.Path, Language: ir.JavaScript, Trigger: "the editor loads " + name + " to activate the extension",
		})
	}
	specifier, _ := json.Marshal("./" + strings.TrimPrefix(name, folder)) // a string always marshals
	for _, call := range []string{`activate(require("vscode").ExtensionContext(__dirname))`, "deactivate()"} {
		verb, _, _ := strings.Cut(call, "(")
		entries = append(entries, program.Entry{
			Phase: report.Call, Launch: true, File: manifest.Path, Language: ir.JavaScript, Span: ir.Span(module.Span),
			Code: fmt.Sprintf("require(%s).%s", specifier, call), Trigger: "the editor " + verb + "s the extension",
		})
	}
	return entries
}

// dependencies are the other extensions that the editor installs with it.
func dependencies(a *artifact.Artifact) (all []report.Dependency, _ *registry.Manifest) {
	root := parse(manifestOf(a))
	for _, name := range append(root.Texts("extensionDependencies"), root.Texts("extensionPack")...) {
		all = append(all, report.Dependency{Name: strings.ToLower(name)})
	}
	return all, nil
}
