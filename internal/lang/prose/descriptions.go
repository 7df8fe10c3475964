package prose

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/ir"
)

// The names under which the libraries for MCP servers take text that an agent is shown.
var (
	// serverMarks are listed under a part of theirs that is quick to search for, as every file is searched.
	serverMarks = map[string][]string{
		"xtprotocol": {"modelcontextprotocol"}, "mcp": {"fastmcp", "mcp.server", "mcp.tool"}, "McpServer": {"McpServer"}, "Schema": {"inputSchema"},
	}
	textFields = []string{"description", "instructions"}
	registrars = []string{"tool", "registerTool", "addTool", "add_tool", "prompt", "resource", "describe"}
)

// maxTextDepth bounds the sums within one another in a description.
const maxTextDepth = 200

// Described returns the orders in the descriptions that an MCP server gives of its tools.
// Each has the span of its whole description.
func Described(tree *ir.Tree) (orders []Order) {
	if !mayBeServer(tree.Source) {
		return nil
	}
	s := &server{tree: tree, constants: map[string]*ir.Node{}}
	for pending := []*ir.Node{tree.Root}; len(pending) > 0; {
		n := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; n != nil {
			s.visit(n)
			pending = append(pending, n.Kids...)
		}
	}
	slices.SortFunc(s.descriptions, func(x, y *ir.Node) int { return int(x.Span.Start) - int(y.Span.Start) })
	read := map[string]bool{}
	for _, n := range s.descriptions {
		if text := s.textOf(n); !read[text] {
			read[text] = true
			orders = append(orders, InDescription(text, n.Span)...)
		}
	}
	return orders
}

func mayBeServer(source string) bool {
	has := func(text string) bool { return strings.Contains(source, text) }
	for part, marks := range serverMarks {
		if has(part) && slices.ContainsFunc(marks, has) {
			return true
		}
	}
	return false
}

// InDescription returns the orders in one description. An author who quotes bad examples does so elsewhere.
func InDescription(text string, span ir.Span) []Order {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSpace(line)) // indented text is no code here
	}
	orders := Read(strings.Join(lines, "\n"), Other).Orders
	for i := range orders {
		orders[i].Span, orders[i].Warned = span, false
	}
	return orders
}

type server struct {
	tree         *ir.Tree
	descriptions []*ir.Node
	constants    map[string]*ir.Node
	// spent counts the parts that were joined, which constants can multiply.
	spent int
}

func (s *server) visit(n *ir.Node) {
	switch {
	case n.Op == ir.Assign && n.Kids[0].Op == ir.Name:
		s.constants[n.Kids[0].Text] = n.Kids[1]
	case n.Op == ir.Keyword && slices.Contains(textFields, n.Text):
		s.descriptions = append(s.descriptions, n.Kids[0])
	case n.Op == ir.Pair && n.Kids[0] != nil && n.Kids[1] != nil && slices.Contains(textFields, n.Kids[0].Text):
		s.descriptions = append(s.descriptions, n.Kids[1])
	case n.Op == ir.Call && isRegistrar(n.Kids[0]):
		for _, argument := range n.Kids[1:] {
			if argument.Op != ir.Function {
				s.descriptions = append(s.descriptions, argument)
			} else if s.tree.Language == ir.Python {
				s.addDocstring(argument)
			}
		}
	}
}

// isRegistrar also holds for a decorator with arguments, as in @mcp.tool().
func isRegistrar(callee *ir.Node) bool {
	if callee.Op == ir.Call {
		callee = callee.Kids[0]
	}
	return (callee.Op == ir.Member || callee.Op == ir.Name) && slices.Contains(registrars, callee.Text)
}

// addDocstring takes the first comment in a function that is a string.
func (s *server) addDocstring(function *ir.Node) {
	comments := s.tree.Comments
	first, _ := slices.BinarySearchFunc(comments, function.Span.Start, func(c ir.Span, start uint32) int { return int(c.Start) - int(start) })
	for _, span := range comments[first:] {
		if span.Start >= function.Span.End {
			return
		}
		if text := s.tree.Source[span.Start:span.End]; !strings.HasPrefix(text, "#") {
			s.descriptions = append(s.descriptions, &ir.Node{Op: ir.String, Span: span, Text: strings.Trim(text, `"'`)})
			return
		}
	}
}

// textOf joins what is known of a text: literals, their sums, and the constants that they name.
func (s *server) textOf(n *ir.Node) string {
	const maxParts = 1 << 20
	var text strings.Builder
	var add func(n *ir.Node, depth int)
	add = func(n *ir.Node, depth int) {
		if s.spent++; n == nil || depth > maxTextDepth || s.spent > maxParts || text.Len() > MaxBytes/2 {
			return
		}
		switch {
		case n.Op == ir.String:
			text.WriteString(n.Text)
			s.spent += len(n.Text) / 16
		case n.Op == ir.Name:
			add(s.constants[n.Text], depth+maxTextDepth/4)
		case n.Op == ir.Template, n.Op == ir.Binary && n.Operator == ir.Add:
			for _, part := range n.Kids {
				add(part, depth+1)
			}
		case n.Op == ir.List:
			for _, item := range n.Kids {
				add(item, depth+1)
				text.WriteByte(' ')
			}
		case n.Op == ir.Call && n.Kids[0].Op == ir.Member && slices.Contains([]string{"join", "trim", "strip"}, n.Kids[0].Text):
			add(n.Kids[0].Kids[0], depth+1)
			for _, argument := range n.Kids[1:] {
				add(argument, depth+1)
			}
		}
	}
	add(n, 0)
	return text.String()
}
