package catalog

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Words is a list written as one string, split at spaces, or as a sequence,
// whose items may hold spaces. Braces expand as in a shell: os.{popen,system}.
type Words []string

// UnmarshalYAML reads either form.
func (w *Words) UnmarshalYAML(node *yaml.Node) error {
	items := strings.Fields(node.Value)
	if node.Kind != yaml.ScalarNode {
		if err := node.Decode(&items); err != nil {
			return err
		}
	}
	for _, item := range items {
		*w = append(*w, expand(item)...)
	}
	return nil
}

// expand multiplies out braces, which do not nest.
func expand(pattern string) []string {
	before, rest, opened := strings.Cut(pattern, "{")
	choices, after, closed := strings.Cut(rest, "}")
	if !opened || !closed {
		return []string{pattern}
	}
	var words []string
	endings := expand(after)
	for choice := range strings.SplitSeq(choices, ",") {
		for _, ending := range endings {
			words = append(words, before+choice+ending)
		}
	}
	return words
}

// Has reports whether the word is listed.
func (w Words) Has(word string) bool { return slices.Contains(w, word) }
