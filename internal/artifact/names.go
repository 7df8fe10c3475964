package artifact

import (
	"cmp"
	"path"
	"strings"
)

// FolderOf returns the folder that holds a file; a folder is its own. Folders
// end in a slash and the root is "", so a folder and a name join by concatenation.
func FolderOf(name string) string { return name[:strings.LastIndexByte(name, '/')+1] }

// ParentOf returns the folder that holds a folder.
func ParentOf(folder string) string { return FolderOf(strings.TrimSuffix(folder, "/")) }

// Extension ignores case, as Windows and macOS do.
func Extension(name string) string { return strings.ToLower(path.Ext(name)) }

// ShallowFirst orders names by their depth, and then as text.
func ShallowFirst(x, y string) int {
	return cmp.Or(cmp.Compare(strings.Count(x, "/"), strings.Count(y, "/")), strings.Compare(x, y))
}
