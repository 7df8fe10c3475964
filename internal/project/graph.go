package project

import (
	"cmp"
	"slices"
)

// maxChain bounds a chain; a longer one loses its middle.
const maxChain = 32

// A graph is what one file says. Its keys are whatever the format uses.
type graph struct {
	nodes []*node
	byKey map[string]*node
	// workspaces are where the chains start.
	workspaces []*node
	// names are those under which something is installed, aliases included.
	names map[string]bool
}

// A node is a package, a workspace, or a mere link to other nodes.
type node struct {
	// pkg is nil for the project's own code.
	pkg *Package
	// needs are keys. One that the graph lacks, such as an absent peer, leads nowhere.
	needs []string
	// twins are reached with this node: other versions that its key also stands for.
	twins []*node
	// alias is the name that a manifest gives the package, and optional says that a lockfile may rightly lack it.
	alias    string
	optional bool

	workspace string
	chain     []string
	reached   bool
}

func newGraph() *graph { return &graph{byKey: map[string]*node{}, names: map[string]bool{}} }

func (g *graph) add(key string, pkg *Package) *node {
	n := &node{pkg: pkg}
	g.nodes = append(g.nodes, n)
	if pkg != nil {
		g.names[pkg.Name] = true
	}
	if key != "" && g.byKey[key] == nil {
		g.byKey[key] = n
	}
	return n
}

func (g *graph) addWorkspace(key, folder string) *node {
	n := g.add(key, nil)
	n.workspace = cmp.Or(folder, ".")
	g.workspaces = append(g.workspaces, n)
	return n
}

// firstKnown returns the first of keys that the graph has, or "".
func (g *graph) firstKnown(keys ...string) string {
	for _, key := range keys {
		if g.byKey[key] != nil {
			return key
		}
	}
	return ""
}

// packages returns each distinct package with its chain, by line. Those that no
// workspace leads to are listed too, as an installer may still take them.
func (g *graph) packages() []Package {
	needed := map[*node]bool{}
	for _, n := range g.nodes {
		for _, key := range n.needs {
			needed[g.byKey[key]] = true
		}
	}
	order := g.walk(g.workspaces)
	order = append(order, g.walk(slices.DeleteFunc(slices.Clone(g.nodes), func(n *node) bool { return needed[n] }))...)
	for _, inCycle := range g.nodes {
		order = append(order, g.walk([]*node{inCycle})...)
	}

	var packages []Package
	seen := map[string]bool{}
	for _, n := range order {
		if n.pkg == nil {
			continue
		}
		slices.Sort(n.pkg.Hashes)
		n.pkg.Hashes = slices.Compact(n.pkg.Hashes)
		if identity := n.pkg.Identity(); !seen[identity] {
			seen[identity] = true
			n.pkg.Workspace, n.pkg.Chain = cmp.Or(n.workspace, "."), n.chain
			packages = append(packages, *n.pkg)
		}
	}
	slices.SortStableFunc(packages, func(a, b Package) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return packages
}

// walk goes breadth first through the nodes not yet reached, and returns them.
func (g *graph) walk(starts []*node) []*node {
	var queue []*node
	reach := func(n *node, workspace string, chain []string) {
		if n.reached {
			return
		}
		n.reached, n.workspace, n.chain = true, workspace, chain
		if n.pkg != nil {
			if len(chain) == maxChain {
				chain = slices.Concat(chain[:1], []string{"…"}, chain[3:])
			}
			n.chain = append(slices.Clip(chain), n.pkg.String())
		}
		queue = append(queue, n)
	}
	for _, n := range starts {
		reach(n, n.workspace, nil)
	}
	for i := 0; i < len(queue); i++ {
		for _, key := range queue[i].needs {
			if next := g.byKey[key]; next != nil && !next.reached {
				for _, n := range append([]*node{next}, next.twins...) {
					reach(n, queue[i].workspace, queue[i].chain)
				}
			}
		}
	}
	return queue
}
