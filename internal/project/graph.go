package project

import (
	"cmp"
	"slices"
)

// maxChain bounds a chain; a longer one loses its middle.
const maxChain = 32

// A Graph is what one file says. Its keys are whatever the format uses.
type Graph struct {
	Nodes []*Node
	ByKey map[string]*Node
	// workspaces are where the chains start.
	workspaces []*Node
	// Names are those under which something is installed, aliases included.
	Names map[string]bool
}

// A Node is a package, a workspace, or a mere link to other nodes.
type Node struct {
	// Package is nil for the project's own code.
	Package *Package
	// Needs are keys. One that the graph lacks, such as an absent peer, leads nowhere.
	Needs []string
	// OtherVersions are reached with this node: other versions that its key also stands for.
	OtherVersions []*Node
	// Alias is the name that a manifest gives the package, and Optional says that a lockfile may rightly lack it.
	Alias    string
	Optional bool

	workspace string
	chain     []string
	reached   bool
}

func newGraph() *Graph { return &Graph{ByKey: map[string]*Node{}, Names: map[string]bool{}} }

// Add adds a package, or with nil a mere link. The first node to claim a key has it.
func (g *Graph) Add(key string, pkg *Package) *Node {
	n := &Node{Package: pkg}
	g.Nodes = append(g.Nodes, n)
	if pkg != nil {
		g.Names[pkg.Name] = true
	}
	if key != "" && g.ByKey[key] == nil {
		g.ByKey[key] = n
	}
	return n
}

// AddWorkspace adds a part of the project, from which chains start.
func (g *Graph) AddWorkspace(key, folder string) *Node {
	n := g.Add(key, nil)
	n.workspace = cmp.Or(folder, ".")
	g.workspaces = append(g.workspaces, n)
	return n
}

// FirstKnown returns the first of keys that the graph has, or "".
func (g *Graph) FirstKnown(keys ...string) string {
	for _, key := range keys {
		if g.ByKey[key] != nil {
			return key
		}
	}
	return ""
}

// packages returns each distinct package with its chain, by line. Those that no
// workspace leads to are listed too, as an installer may still take them.
func (g *Graph) packages() []Package {
	needed := map[*Node]bool{}
	for _, n := range g.Nodes {
		for _, key := range n.Needs {
			needed[g.ByKey[key]] = true
		}
	}
	order := g.walk(g.workspaces)
	order = append(order, g.walk(slices.DeleteFunc(slices.Clone(g.Nodes), func(n *Node) bool { return needed[n] }))...)
	for _, inCycle := range g.Nodes {
		order = append(order, g.walk([]*Node{inCycle})...)
	}

	var packages []Package
	seen := map[string]bool{}
	for _, n := range order {
		if n.Package == nil {
			continue
		}
		slices.Sort(n.Package.Hashes)
		n.Package.Hashes = slices.Compact(n.Package.Hashes)
		if identity := n.Package.Identity(); !seen[identity] {
			seen[identity] = true
			n.Package.Workspace, n.Package.Chain = cmp.Or(n.workspace, "."), n.chain
			packages = append(packages, *n.Package)
		}
	}
	slices.SortStableFunc(packages, func(a, b Package) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return packages
}

// walk goes breadth first through the nodes not yet reached, and returns them.
func (g *Graph) walk(starts []*Node) []*Node {
	var queue []*Node
	reach := func(n *Node, workspace string, chain []string) {
		if n.reached {
			return
		}
		n.reached, n.workspace, n.chain = true, workspace, chain
		if n.Package != nil {
			if len(chain) == maxChain {
				chain = slices.Concat(chain[:1], []string{"…"}, chain[3:])
			}
			n.chain = append(slices.Clip(chain), n.Package.String())
		}
		queue = append(queue, n)
	}
	for _, n := range starts {
		reach(n, n.workspace, nil)
	}
	for i := 0; i < len(queue); i++ {
		for _, key := range queue[i].Needs {
			if next := g.ByKey[key]; next != nil && !next.reached {
				for _, n := range append([]*Node{next}, next.OtherVersions...) {
					reach(n, queue[i].workspace, queue[i].chain)
				}
			}
		}
	}
	return queue
}
