package resolver

import (
	"strings"

	"github.com/customs/customs/internal/artifact"
)

// AddAlias says that the package of a folder, given to AddPackage, has a dependency installed under another name.
func (r *Resolver) AddAlias(folder, alias, name string) { r.packages[folder].aliases[alias] = name }

// Redirects implements program.Redirector: for the conditions of imports and exports, and for aliases.
func (r *Resolver) Redirects(from, name string) (names []string) {
	if name == "" || name[0] == '.' || name[0] == '/' || len(name) > maxSpecifierBytes {
		return nil
	}
	folder := r.folderOf(from)
	scope := r.packageOf(folder)
	if name[0] != '#' || scope == nil {
		if names = r.meanings(folder, name); len(names) == 1 {
			return nil
		}
		return names
	}
	for _, target := range scope.imports.all(name) {
		if strings.HasPrefix(target, ".") {
			names = append(names, relative(folder, scope.folder+target))
		} else {
			names = append(names, r.meanings(folder, target)...)
		}
	}
	return names
}

// meanings returns a bare specifier, and what else it may load.
func (r *Resolver) meanings(folder, specifier string) []string {
	names := []string{specifier}
	if builtIns[specifier] {
		return names
	}
	name, rest := SplitPackage(specifier)
	for above := folder; ; above = artifact.ParentOf(above) {
		scope := r.packages[above]
		if scope != nil && scope.aliases[name] != "" {
			names = append(names, strings.TrimSuffix(scope.aliases[name]+"/"+rest, "/"))
		}
		if scope == nil || scope.name != name {
			scope = r.packages[above+"node_modules/"+name+"/"]
		}
		if scope != nil {
			// The specifier itself leads to the first.
			targets := scope.exports.all(strings.TrimSuffix("./"+rest, "/"))
			for _, target := range targets[min(1, len(targets)):] {
				names = append(names, relative(folder, scope.folder+target))
			}
		}
		if above == "" {
			return names
		}
	}
}

// relative spells a name of the artifact as a specifier for the files of a folder.
func relative(folder, name string) string {
	return "./" + strings.Repeat("../", strings.Count(folder, "/")) + name
}
