package resolver

import (
	"cmp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/document"
)

// subpaths maps a subpath, or a pattern up to and including its star, to its target.
type subpaths map[string][]subpathTarget

type subpathTarget struct {
	suffix string
	// targets holds one for each set of conditions, Node's first.
	targets []string
}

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
			table[prefix] = append(table[prefix], subpathTarget{suffix, targetsOf(value)})
		}
	}
	if len(table) == 0 && n != nil {
		table["."] = []subpathTarget{{targets: targetsOf(n)}}
	}
	return table
}

// conditionSets are those that hold for require and for import: in each
// generation of Node, in other runtimes and in bundlers.
var conditionSets = func() (sets []map[string]bool) {
	for _, runtime := range []string{
		"node node-addons module-sync", "node node-addons", "node", "bun node node-addons", "deno node",
		"browser module development", "browser module production",
	} {
		sets = append(sets, setOf(runtime+" require default"), setOf(runtime+" import default"))
	}
	return sets
}()

// targetsOf returns each target that some runtime would pick.
func targetsOf(n *document.Node) (targets []string) {
	if target := n.Quoted(); target != "" {
		return []string{target}
	}
	for _, conditions := range conditionSets {
		if target := targetOf(n, conditions); target != "" && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets
}

// targetOf picks among conditions and fallbacks.
func targetOf(n *document.Node, conditions map[string]bool) string {
	for _, value := range n.Members() {
		if conditions[value.Key] {
			if target := targetOf(value, conditions); target != "" {
				return target
			}
		}
	}
	// Node passes over a fallback that is no valid target.
	for _, fallback := range n.Items() {
		if target := targetOf(fallback, conditions); target != "" && !isInvalid(target) {
			return target
		}
	}
	return n.Quoted()
}

func isInvalid(target string) bool {
	return strings.HasPrefix(target, "/") || strings.Contains(target, ":") || strings.Contains("/"+target+"/", "/../") ||
		strings.Contains(target, "/node_modules/")
}

// lookUp returns the first target of a subpath, or "".
func (s subpaths) lookUp(subpath string) string { return cmp.Or(s.all(subpath)...) }

func (s subpaths) all(subpath string) (targets []string) {
	if exact := s[subpath]; exact != nil {
		return exact[0].targets
	}
	for end := len(subpath); end > 0 && len(s) > 0; end-- {
		for _, pattern := range s[subpath[:end]+"*"] {
			if star, ok := strings.CutSuffix(subpath[end:], pattern.suffix); ok {
				for _, target := range pattern.targets {
					targets = append(targets, strings.ReplaceAll(target, "*", star))
				}
			}
		}
		if len(targets) > 0 {
			break
		}
	}
	return targets
}
