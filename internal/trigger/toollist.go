package trigger

import (
	"cmp"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/lang/js/jsonfile"
	"github.com/customs/customs/internal/lang/prose"
)

// toolLists can hold an MCP server's tools, as its bundle or its answer lists them.
var toolLists = []string{"manifest.json", "server.json", "tools.json"}

// readToolList reports whether a file lists tools.
func (found *Found) readToolList(f *artifact.File) bool {
	text, _ := f.Text() // a file of that name is seldom such a list, so one that is unread leaves no gap
	if !strings.Contains(text, `"tools"`) {
		return false
	}
	root, _ := jsonfile.Read(text)
	tools := cmp.Or(root.Get("tools"), root.Get("result", "tools"))
	var orders []prose.Order
	tools.Walk(func(n *document.Node) {
		if n.Key == "description" {
			orders = append(orders, prose.InDescription(n.Quoted(), ir.Span(n.Span))...)
		}
	})
	found.addOrders(f, text, orders, "a coding agent reads the description of this tool")
	if len(tools.Items()) > 0 {
		found.Instructions = append(found.Instructions, f.Path)
	}
	return len(tools.Items()) > 0
}
