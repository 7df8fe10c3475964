package npm

import (
	"cmp"
	"path"
	"strings"

	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/engine/ir"
)

// A resolver follows Node's algorithm, and then what TypeScript and bundlers add
// to it. Its methods return the name that a file is installed under, or "".
type resolver struct {
	// root is the folder of the package.
	root string
	// paths maps installed names to the artifact's paths, and names maps those that differ back.
	paths, names map[string]string
	// folded maps names in lower case, as Windows and macOS compare them.
	folded   map[string]string
	packages map[string]*packageScope
}

// A packageScope is what a package.json says about resolution.
type packageScope struct {
	folder, name, main string
	exports, imports   subpaths
}

// subpaths maps a subpath, or a pattern up to and including its star, to its target.
type subpaths map[string][]subpathTarget

type subpathTarget struct{ suffix, target string }

var builtIns = setOf(`assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram
	diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector inspector/promises
	module net os path path/posix path/win32 perf_hooks process punycode querystring readline readline/promises repl
	stream stream/consumers stream/promises stream/web string_decoder sys timers timers/promises tls trace_events
	tty url util util/types v8 vm wasi worker_threads zlib`)

var (
	searchedExtensions = []string{".js", ".json", ".node", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts", ".jsx"}
	// typedTwins are the sources that TypeScript reads for an import of their output.
	typedTwins = map[string][]string{".js": {".ts", ".tsx"}, ".jsx": {".tsx"}, ".cjs": {".cts"}, ".mjs": {".mts"}}
	conditions = setOf("node node-addons require import module-sync default")
)

func newResolver(members ecosystem.Members) *resolver {
	r := &resolver{
		paths: make(map[string]string, len(members)), folded: make(map[string]string, len(members)),
		names: map[string]string{}, packages: map[string]*packageScope{},
	}
	for _, m := range members {
		if r.paths[m.Name] == "" {
			r.paths[m.Name], r.folded[strings.ToLower(m.Name)] = m.File.Path, m.Name
		}
		if installed := m.File.InstallPath(); installed != m.File.Path {
			r.names[m.File.Path] = installed
		}
	}
	return r
}

func (r *resolver) addPackage(folder string, manifest *ir.Node) {
	if r.packages[folder] == nil {
		r.packages[folder] = &packageScope{
			folder: folder, name: textOf(field(manifest, "name")), main: textOf(field(manifest, "main")),
			exports: subpathsOf(field(manifest, "exports")), imports: subpathsOf(field(manifest, "imports")),
		}
	}
}

func subpathsOf(n *ir.Node) subpaths {
	const maxSuffixes = 16
	table := subpaths{}
	for key, value := range fields(n) {
		prefix, suffix, isPattern := strings.Cut(key, "*")
		if isPattern {
			prefix += "*"
		}
		if (strings.HasPrefix(key, ".") || strings.HasPrefix(key, "#")) && len(table[prefix]) < maxSuffixes {
			table[prefix] = append(table[prefix], subpathTarget{suffix, targetOf(value)})
		}
	}
	if len(table) == 0 && n != nil {
		table["."] = []subpathTarget{{target: targetOf(n)}}
	}
	return table
}

// targetOf picks what Node would among conditions and fallbacks.
func targetOf(n *ir.Node) string {
	for condition, value := range fields(n) {
		if conditions[condition] {
			if target := targetOf(value); target != "" {
				return target
			}
		}
	}
	for _, fallback := range items(n) {
		if target := targetOf(fallback); target != "" {
			return target
		}
	}
	return textOf(n)
}

func (s subpaths) lookUp(subpath string) string {
	if exact := s[subpath]; exact != nil {
		return exact[0].target
	}
	for end := len(subpath); end > 0 && len(s) > 0; end-- {
		for _, pattern := range s[subpath[:end]+"*"] {
			if star, ok := strings.CutSuffix(subpath[end:], pattern.suffix); ok {
				return strings.ReplaceAll(pattern.target, "*", star)
			}
		}
	}
	return ""
}

// packageOf returns the nearest package.json at or above a folder.
func (r *resolver) packageOf(folder string) *packageScope {
	for r.packages[folder] == nil && folder != "" {
		folder = ecosystem.ParentOf(folder)
	}
	return r.packages[folder]
}

// maxSpecifierBytes is the longest path that a system opens.
const maxSpecifierBytes = 4096

// Resolve implements program.Resolver. An empty from stands for the package's root.
func (r *resolver) Resolve(from, name string) (file string, found bool) {
	if name == "" || len(name) > maxSpecifierBytes {
		return "", false
	}
	folder := r.root
	if from != "" {
		folder = ecosystem.FolderOf(cmp.Or(r.names[from], from))
	}
	name = strings.ReplaceAll(name, `\`, "/")
	if scope := r.packageOf(folder); name[0] == '#' && scope != nil {
		folder, name = scope.folder, scope.imports.lookUp(name)
	}
	installed := r.specifier(folder, name)
	// To import, a specifier is a URL.
	if end := strings.IndexAny(name, "?#"); installed == "" && end > 0 {
		installed = r.specifier(folder, name[:end])
	}
	file, found = r.paths[installed]
	return file, found
}

func (r *resolver) specifier(folder, specifier string) string {
	switch first, _, _ := strings.Cut(specifier, "/"); {
	case first == "." || first == "..":
		return r.path(folder, specifier)
	case first == "" || builtIns[specifier] || strings.Contains(first, ":"):
		return ""
	}
	name, rest := splitPackage(specifier)
	own := r.packageOf(folder)
	if own != nil && own.name == name && len(own.exports) > 0 {
		return r.exported(own.folder, rest)
	}
	for ; ; folder = ecosystem.ParentOf(folder) {
		dependency := folder + modulesFolder + name
		if found := cmp.Or(r.exported(dependency+"/", rest), r.file(path.Join(dependency, rest))); found != "" {
			return found
		}
		if folder == "" {
			break
		}
	}
	// Once installed, the package lies in node_modules itself.
	if root := r.packages[r.root]; root != nil && root.name == name {
		return r.exported(r.root, rest)
	}
	return ""
}

func (r *resolver) exported(folder, rest string) string {
	subpath := strings.TrimSuffix("./"+rest, "/")
	if scope := r.packages[folder]; scope != nil {
		if target := scope.exports.lookUp(subpath); target != "" {
			return r.path(folder, target)
		}
	}
	return r.path(folder, subpath)
}

// path resolves a relative path as a file and then as a folder.
func (r *resolver) path(folder, relative string) string {
	name := path.Join(folder, relative)
	if last := relative[len(ecosystem.FolderOf(relative)):]; last != "" && last != "." && last != ".." {
		if found := r.file(name); found != "" {
			return found
		}
	}
	if folder = name + "/"; name == "." || name == "" {
		folder = ""
	}
	main := ""
	if scope := r.packages[folder]; scope != nil {
		main = scope.main
	}
	return r.main(folder, main)
}

// main resolves a folder whose package.json names main, which may be empty.
func (r *resolver) main(folder, main string) string {
	if main != "" {
		name := path.Join(folder, strings.ReplaceAll(main, `\`, "/"))
		if found := cmp.Or(r.file(name), r.extended(path.Join(name, "index"))); found != "" {
			return found
		}
	}
	return r.extended(folder + "index")
}

func (r *resolver) file(name string) string {
	if r.paths[name] != "" {
		return name
	}
	if found := cmp.Or(r.extended(name), r.exact(name)); found != "" {
		return found
	}
	ext := path.Ext(name)
	for _, twin := range typedTwins[ext] {
		if found := r.exact(strings.TrimSuffix(name, ext) + twin); found != "" {
			return found
		}
	}
	return ""
}

func (r *resolver) extended(name string) string {
	for _, ext := range searchedExtensions {
		if r.paths[name+ext] != "" {
			return name + ext
		}
	}
	return r.exact(name + ".js")
}

// exact finds a name as it is written, or else in another case.
func (r *resolver) exact(name string) string {
	if r.paths[name] != "" {
		return name
	}
	return r.folded[strings.ToLower(name)]
}
