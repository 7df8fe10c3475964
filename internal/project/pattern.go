package project

import (
	"path"
	"strings"
)

// MatchPath is path.Match in which ** stands for any number of folders.
func MatchPath(pattern, name string) bool {
	parts := strings.Split(name, "/")
	// matched[i] says that the pattern so far matches parts[:i].
	matched := make([]bool, len(parts)+1)
	matched[0] = true
	for piece := range strings.SplitSeq(path.Clean(pattern), "/") {
		next := make([]bool, len(matched))
		for i := range matched {
			if piece == "**" {
				next[i] = matched[i] || i > 0 && next[i-1]
			} else if i > 0 && matched[i-1] {
				next[i], _ = path.Match(piece, parts[i-1]) // a bad pattern matches nothing
			}
		}
		matched = next
	}
	return matched[len(parts)]
}
