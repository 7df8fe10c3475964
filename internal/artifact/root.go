package artifact

import (
	"path"
	"slices"
	"strings"
)

// A rootRule turns the names of an archive into paths of the package.
type rootRule struct {
	// folder is stripped from the names that start with it.
	folder string
	// anyFolder strips the first folder of every name instead, as npm does.
	anyFolder bool
	// container is the path of the nested archive that holds the names.
	container string
}

// apply returns the path for a name; the empty name stands for the archive itself.
func (r rootRule) apply(name string) string {
	if name == "" {
		return r.container
	}
	if _, rest, ok := strings.Cut(name, "/"); ok && r.anyFolder {
		name = rest
	} else if r.folder != "" && isUnder(name, r.folder) {
		name = name[len(r.folder)+1:]
	}
	if climbs(name) {
		if name = path.Clean("/" + name)[1:]; name == "" {
			name = "unnamed"
		}
	}
	if r.container != "" {
		return r.container + "!/" + name
	}
	return name
}

func isUnder(name, folder string) bool {
	return len(name) > len(folder) && name[len(folder)] == '/' && strings.HasPrefix(name, folder)
}

func tarRoot(list *listing, archiveName string) rootRule {
	if extension(archiveName) == ".tgz" || !slices.ContainsFunc(list.files, marksRoot) {
		for _, f := range slices.Backward(list.files) {
			if folder, rest, _ := strings.Cut(f.Path, "/"); rest == "package.json" {
				return rootRule{folder: folder, anyFolder: true}
			}
		}
	}
	return rootRule{folder: soleFolder(list)}
}

func zipRoot(list *listing, archiveName string) rootRule {
	if namedLikeBundle(archiveName) && !holdsWrappedMetadata(list) {
		return rootRule{}
	}
	folder := soleFolder(list)
	if folder != "node_modules" {
		return rootRule{folder: folder}
	}
	// A Yarn cache zip holds node_modules/name or node_modules/@scope/name.
	parts, depth := strings.Split(list.files[0].Path, "/"), 2
	if len(parts) > 1 && strings.HasPrefix(parts[1], "@") {
		depth++
	}
	inner := strings.Join(parts[:min(depth, len(parts))], "/")
	if slices.ContainsFunc(list.files, func(f *File) bool { return !isUnder(f.Path, inner) }) {
		return rootRule{folder: folder}
	}
	return rootRule{folder: inner}
}

// holdsWrappedMetadata tells an sdist or repacked wheel that is misnamed as a wheel.
func holdsWrappedMetadata(list *listing) bool {
	return slices.ContainsFunc(list.files, func(f *File) bool {
		_, rest, _ := strings.Cut(f.Path, "/")
		return namesManifest(rest)
	})
}

// soleFolder returns the top folder that holds every file, if there is one.
func soleFolder(list *listing) string {
	sole := ""
	for _, f := range list.files {
		folder, _, inFolder := strings.Cut(f.Path, "/")
		if folder == ".." {
			continue
		}
		if !inFolder || sole != "" && folder != sole {
			return ""
		}
		sole = folder
	}
	if isMetadataFolder(sole) {
		return ""
	}
	return sole
}

func marksRoot(f *File) bool { return namesManifest(f.Path) }

func namesManifest(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return isMetadataFolder(top) || slices.Contains([]string{"setup.py", "pyproject.toml", "PKG-INFO", "package.json"}, name)
}

func isMetadataFolder(name string) bool {
	return name == "EGG-INFO" || strings.HasSuffix(name, ".dist-info")
}
