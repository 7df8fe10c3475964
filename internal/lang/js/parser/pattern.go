package parser

import "github.com/customs/customs/internal/engine/ir"

// Patterns are read as expressions and converted afterwards, since only the
// token after one tells the two apart.

// target converts the left side of an assignment.
func (p *parser) target(n *ir.Node) *ir.Node {
	switch n.Op {
	case ir.Name, ir.Member, ir.Index:
		return n
	case ir.List, ir.Map:
		for i, item := range n.Kids {
			n.Kids[i] = p.patternItem(item)
		}
		return n
	case ir.Undefined:
		n.Op, n.Text = ir.Name, "undefined"
		return n
	case ir.Call: // which is made before the assignment throws
	default:
		p.report(n.Span, "cannot assign to this expression")
	}
	// Storing into something unknown is harmless, and keeps the calls in n.
	return p.build.Node(ir.Index, n.Span, p.build.Node(ir.Opaque, n.Span, n), p.build.Leaf(ir.Opaque, n.Span, ""))
}

func (p *parser) patternItem(n *ir.Node) *ir.Node {
	switch {
	case n.Op == ir.Pair:
		n.Kids[1] = p.patternItem(n.Kids[1])
	case n.Op == ir.Spread:
		n.Kids[0], n.Flags = p.target(n.Kids[0]), 0
	case n.Op == ir.Assign && n.Operator == ir.NoOperator:
		n.Op = ir.Default // its target is converted already
	case n.Op == ir.Undefined && n.Span.Start == n.Span.End: // a hole
	default:
		return p.target(n)
	}
	return n
}

// binding reads a name or pattern that a declaration binds.
func (p *parser) binding() *ir.Node {
	if p.at(tokOpenBracket) || p.at(tokOpenBrace) {
		return p.target(p.primary())
	}
	return p.name()
}

// boundNames calls visit for each Name that a target binds.
func boundNames(target *ir.Node, visit func(*ir.Node)) {
	switch target.Op {
	case ir.Name:
		visit(target)
	case ir.List, ir.Map, ir.Spread:
		for _, item := range target.Kids {
			boundNames(item, visit)
		}
	case ir.Pair:
		boundNames(target.Kids[1], visit)
	case ir.Default:
		boundNames(target.Kids[0], visit)
	}
}

// bindLocal makes target bind its names in the innermost scope.
func (p *parser) bindLocal(target *ir.Node) *ir.Node {
	boundNames(target, func(name *ir.Node) { p.noteBound(name.With(ir.Local)) })
	return target
}

// bindVar lists the names of target in the function's Declare.
func (p *parser) bindVar(target *ir.Node) *ir.Node {
	boundNames(target, func(name *ir.Node) {
		p.noteBound(name)
		p.vars = append(p.vars, p.reference(name))
	})
	return target
}

func (p *parser) noteBound(name *ir.Node) {
	switch name.Text {
	case "await":
		p.awaitBound = true
	case "undefined":
		p.scope.shadowsUndefined = true
	}
}
