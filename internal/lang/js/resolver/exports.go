package resolver

import (
	"strings"

	"github.com/customs/customs/internal/document"
)

// subpaths maps a subpath, or a pattern up to and including its star, to its target.
type subpaths map[string][]subpathTarget

type subpathTarget struct{ suffix, target string }

func subpathsOf(n *document.Node) subpaths {
	const maxSuffixes = 16
	table := subpaths{}
	for _, value := range n.Members() {
		key := value.Key
		prefix, suffix, isPattern := strings.Cut(key, "*")
		if isPattern {
			prefix += "*"
		}
		if (strings.HasPrefix(key, ".") || strings.HasPrefix(key, "#")) && len(table[prefix]) < maxSuffixes {
			table[prefix] = append(table[prefix], subpathTarget{suffix, targetOf(value)})
		}
	}
	if len(table) == 0 && n != nil {
		table["."] = []subpathTarget{{target: targetOf(n)}}
	}
	return table
}

// targetOf picks what Node would among conditions and fallbacks.
func targetOf(n *document.Node) string {
	for _, value := range n.Members() {
		if conditions[value.Key] {
			if target := targetOf(value); target != "" {
				return target
			}
		}
	}
	for _, fallback := range n.Items() {
		if target := targetOf(fallback); target != "" {
			return target
		}
	}
	return n.Quoted()
}

func (s subpaths) lookUp(subpath string) string {
	if exact := s[subpath]; exact != nil {
		return exact[0].target
	}
	for end := len(subpath); end > 0 && len(s) > 0; end-- {
		for _, pattern := range s[subpath[:end]+"*"] {
			if star, ok := strings.CutSuffix(subpath[end:], pattern.suffix); ok {
				return strings.ReplaceAll(pattern.target, "*", star)
			}
		}
	}
	return ""
}
