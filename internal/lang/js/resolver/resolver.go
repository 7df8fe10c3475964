// Package resolver finds the file that a JavaScript import loads within a package.
package resolver

import (
	"cmp"
	"path"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/lang/js/jsonfile"
)

// A Resolver follows Node's algorithm, and then what TypeScript and bundlers add
// to it. Path, Main and Exact return the name that a file is installed under, or "".
type Resolver struct {
	// Root is the folder of the package.
	Root string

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
	// aliases maps the name of a dependency to that of the package installed under it.
	aliases map[string]string
}

var builtIns = setOf(`assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram
	diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector inspector/promises
	module net os path path/posix path/win32 perf_hooks process punycode querystring readline readline/promises repl
	stream stream/consumers stream/promises stream/web string_decoder sys timers timers/promises tls trace_events
	tty url util util/types v8 vm wasi worker_threads zlib`)

var (
	searchedExtensions = []string{".js", ".json", ".node", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts", ".jsx"}
	// typedSources are the sources that TypeScript reads for an import of their output.
	typedSources = map[string][]string{".js": {".ts", ".tsx"}, ".jsx": {".tsx"}, ".cjs": {".cts"}, ".mjs": {".mts"}}
)

// New returns a Resolver that has read every package.json among the members.
func New(members artifact.Members) *Resolver {
	r := WithoutPackages(members)
	for _, m := range members {
		if !strings.EqualFold(path.Base(m.Name), "package.json") {
			continue
		}
		if text, err := m.File.Text(); err == nil {
			manifest, _ := jsonfile.Read(text)
			r.AddPackage(artifact.FolderOf(m.Name), manifest)
		}
	}
	return r
}

// WithoutPackages is New for a caller who reads the manifests, and passes them to AddPackage.
func WithoutPackages(members artifact.Members) *Resolver {
	r := &Resolver{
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

// AddPackage takes the package.json of a folder. The first one given counts.
func (r *Resolver) AddPackage(folder string, manifest *document.Node) {
	if r.packages[folder] == nil {
		r.packages[folder] = &packageScope{
			folder: folder, name: manifest.Quoted("name"), main: manifest.Quoted("main"),
			exports: subpathsOf(manifest.Get("exports")), imports: subpathsOf(manifest.Get("imports")), aliases: map[string]string{},
		}
	}
}

// InPackage reports whether there is a package.json at or above a folder.
func (r *Resolver) InPackage(folder string) bool { return r.packageOf(folder) != nil }

// packageOf returns the nearest package.json at or above a folder.
func (r *Resolver) packageOf(folder string) *packageScope {
	for r.packages[folder] == nil && folder != "" {
		folder = artifact.ParentOf(folder)
	}
	return r.packages[folder]
}

// maxSpecifierBytes is the longest path that a system opens.
const maxSpecifierBytes = 4096

// Language implements program.Resolver.
func (*Resolver) Language() ir.Language { return ir.JavaScript }

// Resolve implements program.Resolver. An empty from stands for the package's root.
func (r *Resolver) Resolve(from, name string) (file string, found bool) {
	if name == "" || len(name) > maxSpecifierBytes {
		return "", false
	}
	folder := r.folderOf(from)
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

func (r *Resolver) folderOf(from string) string {
	if from == "" {
		return r.Root
	}
	return artifact.FolderOf(cmp.Or(r.names[from], from))
}

func (r *Resolver) specifier(folder, specifier string) string {
	switch first, _, _ := strings.Cut(specifier, "/"); {
	case first == "." || first == "..":
		return r.Path(folder, specifier)
	case first == "" || builtIns[specifier] || strings.Contains(first, ":"):
		return ""
	}
	name, rest := SplitPackage(specifier)
	own := r.packageOf(folder)
	if own != nil && own.name == name && len(own.exports) > 0 {
		return r.exported(own.folder, rest)
	}
	for ; ; folder = artifact.ParentOf(folder) {
		dependency := folder + "node_modules/" + name
		if found := cmp.Or(r.exported(dependency+"/", rest), r.file(path.Join(dependency, rest))); found != "" {
			return found
		}
		if folder == "" {
			break
		}
	}
	// Once installed, the package lies in node_modules itself.
	if root := r.packages[r.Root]; root != nil && root.name == name {
		return r.exported(r.Root, rest)
	}
	return ""
}

func (r *Resolver) exported(folder, rest string) string {
	subpath := strings.TrimSuffix("./"+rest, "/")
	if scope := r.packages[folder]; scope != nil {
		if target := scope.exports.lookUp(subpath); target != "" {
			return r.Path(folder, target)
		}
	}
	return r.Path(folder, subpath)
}

// Path resolves a relative path as a file and then as a folder.
func (r *Resolver) Path(folder, relative string) string {
	name := path.Join(folder, relative)
	if last := relative[len(artifact.FolderOf(relative)):]; last != "" && last != "." && last != ".." {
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
	return r.Main(folder, main)
}

// Main resolves a folder whose package.json names main, which may be empty.
func (r *Resolver) Main(folder, main string) string {
	if main != "" {
		name := path.Join(folder, strings.ReplaceAll(main, `\`, "/"))
		if found := cmp.Or(r.file(name), r.extended(path.Join(name, "index"))); found != "" {
			return found
		}
	}
	return r.extended(folder + "index")
}

func (r *Resolver) file(name string) string {
	if r.paths[name] != "" {
		return name
	}
	if found := cmp.Or(r.extended(name), r.Exact(name)); found != "" {
		return found
	}
	ext := path.Ext(name)
	for _, source := range typedSources[ext] {
		if found := r.Exact(strings.TrimSuffix(name, ext) + source); found != "" {
			return found
		}
	}
	return ""
}

func (r *Resolver) extended(name string) string {
	buffer := append(make([]byte, 0, 256), name...) // a look-up by bytes allocates nothing
	for _, ext := range searchedExtensions {
		if r.paths[string(append(buffer, ext...))] != "" {
			return name + ext
		}
	}
	return r.Exact(name + ".js")
}

// Exact finds a name as it is written, or else in another case.
func (r *Resolver) Exact(name string) string {
	if r.paths[name] != "" {
		return name
	}
	return r.folded[strings.ToLower(name)]
}

// SplitPackage splits name/rest or @scope/name/rest.
func SplitPackage(specifier string) (name, rest string) {
	name, rest, _ = strings.Cut(specifier, "/")
	if strings.HasPrefix(name, "@") && rest != "" {
		var inScope string
		inScope, rest, _ = strings.Cut(rest, "/")
		name += "/" + inScope
	}
	return name, rest
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
