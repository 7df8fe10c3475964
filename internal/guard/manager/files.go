package manager

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/textfile"
)

// Literal returns a pattern that matches just one path.
func Literal(path string) string {
	return strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(path)
}

// Glob returns the paths that match a name below one of the patterns.
func Glob(patterns []string, below ...string) (found []string) {
	for _, pattern := range Join(patterns, below) {
		matches, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
		found = append(found, matches...)
	}
	return found
}

// Join returns each name in each folder.
func Join(folders, names []string) (files []string) {
	for _, folder := range folders {
		for _, name := range names {
			files = append(files, filepath.Join(folder, name))
		}
	}
	return files
}

// Upward returns a folder and all above it.
func Upward(folder string) []string {
	if filepath.Dir(folder) == folder {
		return []string{folder}
	}
	return append([]string{folder}, Upward(filepath.Dir(folder))...)
}

// Absolute returns a full path, or name if there is none.
func Absolute(name string) string {
	if full, err := filepath.Abs(name); err == nil {
		return full
	}
	return name
}

// Exists reports whether there is such a file or folder.
func Exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// ReadText returns nothing for a file that is missing or unreadable, which the manager will complain of.
func ReadText(name string) string {
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	text, _ := textfile.Read(file)
	return text
}

// ReadDocument returns nil for a file that is missing or broken.
func ReadDocument(name string, parse func(string) (*document.Node, error)) *document.Node {
	root, _ := parse(ReadText(name))
	return root
}

// ReadJSON is ReadDocument for JSON.
func ReadJSON(name string) *document.Node { return ReadDocument(name, document.ParseJSON) }
