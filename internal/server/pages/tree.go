package pages

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/report"
)

// A node is a file or a folder in the source browser's tree.
type node struct {
	Name, Address string
	// Change is new, changed, removed or empty. Flagged says that a trace passes through it.
	Change           string
	Flagged, Current bool
	IsFolder, Open   bool
	// Children is empty for a folder of a large package until it is opened.
	Children []*node
}

// tree lists every file of a small package, and of a large one the folders that lead to the present place.
func (b *browser) tree() []*node {
	const small = 300
	if b.files == nil {
		return nil
	}
	paths, root := b.paths(), &node{}
	flagged, nodes := b.flaggedFiles(), map[string]*node{"": root}
	for _, path := range paths {
		parent, end := root, 0
		for name := range strings.SplitAfterSeq(path, "/") {
			end += len(name)
			n, reached := nodes[path[:end]], strings.HasPrefix(b.At.File, path[:end])
			if n == nil {
				n = &node{Name: name, Address: b.To(report.Location{File: path[:end]}), IsFolder: end < len(path), Current: b.At.File == path[:end]}
				if nodes[path[:end]], parent.Children = n, append(parent.Children, n); !n.IsFolder {
					n.Change = b.changeOf(path)
				}
			}
			n.Flagged = n.Flagged || flagged[path]
			n.Open = reached || n.Flagged || len(paths) <= small/10
			if parent = n; !reached && len(paths) > small {
				break
			}
		}
	}
	return root.Children
}

// paths returns those of both versions, sorted.
func (b *browser) paths() (paths []string) {
	twins := map[*artifact.File]bool{}
	for _, file := range b.files.Files {
		paths, twins[b.formerFile(file.Path)] = append(paths, file.Path), true
	}
	if b.formerFiles != nil {
		for _, file := range b.formerFiles.Files {
			if !twins[file] {
				paths = append(paths, file.Path)
			}
		}
	}
	slices.Sort(paths)
	return paths
}

func (b *browser) flaggedFiles() map[string]bool {
	flagged := map[string]bool{}
	for _, f := range b.report.Findings {
		for _, step := range f.Trace {
			flagged[step.File] = flagged[step.File] || step.Artifact == "" || step.Artifact == b.At.Artifact
		}
	}
	return flagged
}

func (b *browser) changeOf(path string) string {
	file, old := b.files.File(path), b.formerFile(path)
	switch {
	case b.formerFiles == nil:
		return ""
	case file == nil:
		return "removed"
	case old == nil:
		return "new"
	case file.Size != old.Size:
		return "changed"
	}
	text, err := file.Text()
	if former, formerErr := old.Text(); err != nil || formerErr != nil || text != former {
		return "changed"
	}
	return ""
}
