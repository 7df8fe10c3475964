package image

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// A node is a file or folder in memory. The top one is an fs.FS that takes absolute paths.
type node struct {
	name, text string
	// children is nil for a file.
	children map[string]*node
}

func newFolder(name string) *node { return &node{name: name, children: map[string]*node{}} }

func (n *node) put(file, text string) {
	folder, name := path.Split(file)
	for part := range strings.FieldsFuncSeq(folder, isSlash) {
		if child := n.children[part]; child == nil || !child.IsDir() {
			n.children[part] = newFolder(part)
		}
		n = n.children[part]
	}
	n.children[name] = &node{name: name, text: text}
}

func isSlash(r rune) bool { return r == '/' }

func (n *node) find(name string) (*node, error) {
	for part := range strings.FieldsFuncSeq(path.Join("/", name), isSlash) {
		if n = n.children[part]; n == nil {
			return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
	}
	return n, nil
}

func (n *node) Open(name string) (fs.File, error) {
	found, err := n.find(name)
	if err != nil {
		return nil, err
	}
	return openNode{strings.NewReader(found.text), found}, nil
}

func (n *node) ReadDir(name string) (entries []fs.DirEntry, err error) {
	found, err := n.find(name)
	if err != nil {
		return nil, err
	}
	for _, child := range slices.Sorted(maps.Keys(found.children)) {
		entries = append(entries, fs.FileInfoToDirEntry(found.children[child]))
	}
	return entries, nil
}

func (n *node) Name() string       { return n.name }
func (n *node) Size() int64        { return int64(len(n.text)) }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) IsDir() bool        { return n.children != nil }
func (n *node) Sys() any           { return nil }

func (n *node) Mode() fs.FileMode {
	if n.IsDir() {
		return fs.ModeDir
	}
	return 0
}

type openNode struct {
	*strings.Reader
	node *node
}

func (o openNode) Stat() (fs.FileInfo, error) { return o.node, nil }
func (openNode) Close() error                 { return nil }
