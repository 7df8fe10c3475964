package lockfiles

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/project"
)

func treeAt(name string, _ []fs.DirEntry, _ func(string) bool) *project.Tree {
	if name != modulesFolder {
		return nil
	}
	return &project.Tree{Read: readModules}
}

// storeOf finds such a folder as pnpm's store above a workspace.
func storeOf(target string) (folder string, read func(*project.Source)) {
	end := strings.LastIndex(target, "/"+modulesFolder+"/")
	if end < 0 {
		return "", nil
	}
	return target[:end+1] + modulesFolder, readModules
}

// readModules lists a node_modules folder. Keys are folders.
func readModules(s *project.Source) {
	manifests := map[*project.Node]*document.Node{s.AddWorkspace("", "."): s.Beside("package.json", document.ParseJSON)}
	addModules(s, s.Path, manifests)
	byName := map[string]string{}
	for _, n := range slices.Backward(s.Nodes[1:]) {
		byName[n.Package.Name] = n.Package.Location
	}
	for n, manifest := range manifests {
		from := path.Dir(s.Path)
		if n.Package != nil {
			from = n.Package.Location
		}
		for _, d := range dependenciesOf(manifest) {
			if n.Package == nil || manifest.Get("devDependencies", d.Key) != d {
				n.Needs = append(n.Needs, cmp.Or(nearestInstalled(s, from, d.Key), byName[d.Key]))
			}
		}
	}
}

func nearestInstalled(s *project.Source, folder, name string) string {
	for {
		if key := path.Join(folder, modulesFolder, name); s.ByKey[key] != nil {
			return key
		}
		if path.Dir(folder) == folder {
			return ""
		}
		folder = path.Dir(folder)
	}
}

func addModules(s *project.Source, folder string, manifests map[*project.Node]*document.Node) {
	for _, entry := range s.EntriesOf(folder) {
		name, child := entry.Name(), path.Join(folder, entry.Name())
		switch {
		case entry.Type().IsRegular() && slices.Contains([]string{".js", ".cjs", ".mjs", ".node"}, path.Ext(name)) && name[0] != '.':
			// Node takes a lone file for a package, and even prefers it to the folder of that name.
			p := s.NewPackage(name, 0)
			p.Origin, p.Location, p.File, p.Members = project.Installed, folder, child, []string{name}
			s.Add(child, p)
		case entry.Type() == fs.ModeSymlink:
			s.Links = append(s.Links, child)
		case !entry.IsDir():
		case name == ".pnpm" || name == ".bun" || name == ".store" || name == ".deno":
			for _, stored := range s.EntriesOf(child) {
				if !stored.IsDir() {
					continue
				}
				addModules(s, path.Join(child, stored.Name(), modulesFolder), manifests)
				// Yarn's store keeps the package beside its node_modules.
				if info, err := fs.Stat(s.Files, path.Join(child, stored.Name(), "package")); name == ".store" && err == nil && info.IsDir() {
					addModule(s, path.Join(child, stored.Name(), "package"), manifests)
				}
			}
		case name[0] == '.':
		case name[0] == '@':
			addModules(s, child, manifests)
		default:
			addModule(s, child, manifests)
		}
	}
}

// addModule lists a folder whatever its manifest says, as Node loads one without any.
func addModule(s *project.Source, folder string, manifests map[*project.Node]*document.Node) {
	file := path.Join(folder, "package.json")
	text, _ := project.ReadText(s.Files, file) // the scan reports a broken manifest
	manifest, _ := document.ParseJSON(text)
	name := moduleName(folder)
	p := s.NewPackage(cmp.Or(manifest.Text("name"), name), 0)
	p.Version, p.Origin, p.Location, p.File = manifest.Text("version"), project.Installed, folder, file
	p.NestedFolder = modulesFolder
	manifests[s.Add(folder, p)] = manifest
	addModules(s, path.Join(folder, modulesFolder), manifests)
}

// moduleName returns the name by which Node loads a folder.
func moduleName(folder string) string {
	if scope := path.Base(path.Dir(folder)); strings.HasPrefix(scope, "@") {
		return scope + "/" + path.Base(folder)
	}
	return path.Base(folder)
}

var tarballAddress = regexp.MustCompile(`/(@[^/]+/)?([^/]+)/-/(?:@[^/]+/)?([^/]+)\.tgz`)

func nameInLocation(p *project.Package) (name, version string) {
	if p.Origin == project.Installed && p.Members == nil {
		return moduleName(p.Location), ""
	}
	parts := tarballAddress.FindStringSubmatch(project.Unescaped(p.Location))
	if parts == nil || p.Origin != project.Remote {
		return "", ""
	}
	return parts[1] + parts[2], strings.TrimPrefix(parts[3], parts[2]+"-")
}
