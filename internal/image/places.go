package image

import (
	_ "embed" // for the places
	"path"
	"slices"
	"strings"
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"go.yaml.in/yaml/v3"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
)

//go:embed places.yaml
var placesFile []byte

type knownPlaces struct{ System, Applications, installed []string }

var places = sync.OnceValue(func() (p knownPlaces) {
	if err := yaml.Unmarshal(placesFile, &p); err != nil {
		panic(err)
	}
	for _, c := range ecosystems.Projects() {
		p.installed = append(p.installed, c.InstalledFolders...)
	}
	return p
})

// folderAmong returns the folder above a file that one of the patterns names, or "".
func folderAmong(patterns []string, file string) string {
	for _, pattern := range patterns {
		parts := strings.SplitN(file, "/", strings.Count(pattern, "/")+2)
		folder := strings.Join(parts[:len(parts)-1], "/")
		if matched, _ := path.Match(pattern, folder); matched {
			return folder
		}
	}
	return ""
}

func isInstalled(file string) bool {
	return slices.ContainsFunc(places().installed, func(folder string) bool { return strings.Contains(file, "/"+folder+"/") })
}

// A command is how an image starts.
type command struct {
	folder string
	// named holds the base name of each word.
	named map[string]bool
}

func commandOf(config v1.Config) command {
	c := command{folder: path.Join("/", config.WorkingDir), named: map[string]bool{}}
	isBreak := func(r rune) bool { return strings.ContainsRune(" \t\n\"';&|()=", r) }
	for word := range strings.FieldsFuncSeq(strings.Join(slices.Concat(config.Entrypoint, config.Cmd), " "), isBreak) {
		c.named[path.Base(word)] = true
	}
	return c
}

// homeOf returns the folder with whose other files a file is judged, or "" for one of the base system.
func (c command) homeOf(file string) string {
	top, _, isNested := strings.Cut(file[1:], "/")
	switch application := folderAmong(places().Applications, file); {
	case strings.HasPrefix(file, c.folder+"/") && folderAmong(places().System, c.folder+"/") != c.folder:
		return c.folder
	case application != "":
		return application
	case !isNested:
		return "/"
	case folderAmong(places().System, file) == "":
		return "/" + top
	case c.named[path.Base(file)]:
		return path.Dir(file)
	}
	return ""
}
