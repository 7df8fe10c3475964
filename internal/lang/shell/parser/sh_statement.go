package parser

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/customs/customs/internal/engine/ir"
)

func (p *shParser) statements(list []*syntax.Stmt) []*ir.Node {
	nodes := make([]*ir.Node, len(list))
	for i, statement := range list {
		nodes[i] = p.statement(statement)
	}
	return nodes
}

func (p *shParser) block(span ir.Span, list []*syntax.Stmt) *ir.Node {
	return p.Node(ir.Block, span, p.statements(list)...)
}

func (p *shParser) condition(span ir.Span, list []*syntax.Stmt) *ir.Node {
	return p.Node(ir.Opaque, span, p.statements(list)...)
}

func (p *shParser) statement(s *syntax.Stmt) *ir.Node {
	start := p.span(p.offset(s.Pos()), p.offset(s.Pos()))
	if !p.enter() {
		return p.Node(ir.Opaque, start)
	}
	defer p.leave()
	for i := range s.Comments {
		p.tree.Comments = append(p.tree.Comments, p.spanOf(&s.Comments[i]))
	}
	var before []*ir.Node
	var n *ir.Node
	switch command := s.Cmd.(type) {
	case nil:
		n = p.Leaf(ir.String, start, "") // "> file" writes nothing to it
	case *syntax.CallExpr:
		before = p.assignments(command.Assigns)
		if len(command.Args) > 0 {
			n = p.command(p.spanOf(command), p.words(command.Args))
		} else {
			n, before = p.group(p.spanOf(command), before), nil
		}
	default:
		n = p.compound(command)
	}
	if n = p.redirects(n, s.Redirs); len(before) > 0 {
		return p.Node(ir.Block, cover(before[0], n), append(before, n)...)
	}
	return n
}

func (p *shParser) compound(command syntax.Command) *ir.Node {
	span := p.spanOf(command)
	switch c := command.(type) {
	case *syntax.BinaryCmd:
		return p.chain(span, c)
	case *syntax.Block:
		return p.block(span, c.Stmts)
	case *syntax.Subshell:
		return p.block(span, c.Stmts)
	case *syntax.IfClause:
		return p.ifClause(c)
	case *syntax.WhileClause:
		return p.Node(ir.Loop, span, p.condition(span, c.Cond), p.block(span, c.Do), nil)
	case *syntax.ForClause:
		return p.forClause(span, c)
	case *syntax.CaseClause:
		return p.caseClause(span, c)
	case *syntax.DeclClause:
		return p.declaration(span, c)
	case *syntax.FuncDecl:
		body := p.statement(c.Body)
		if body.Op != ir.Block {
			body = p.Node(ir.Block, span, body)
		}
		return p.assign(span, c.Name.Value, p.Named(ir.Function, span, c.Name.Value, body))
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return p.statement(c.Stmt)
		}
	case *syntax.CoprocClause:
		return p.statement(c.Stmt)
	}
	return p.opaque(span, command)
}

// chain lowers a run of pipes, or of && and ||, in a loop: long ones are not deep.
func (p *shParser) chain(span ir.Span, last *syntax.BinaryCmd) *ir.Node {
	links := []*syntax.BinaryCmd{last}
	for {
		left := links[len(links)-1].X
		link, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || len(left.Redirs) > 0 || isPipe(link) != isPipe(last) {
			break
		}
		links = append(links, link)
	}
	steps := []*ir.Node{p.statement(links[len(links)-1].X)}
	for _, link := range slices.Backward(links) {
		if right := p.statement(link.Y); isPipe(link) {
			steps[0] = p.pipe(steps[0], right)
		} else {
			steps = append(steps, p.perhaps(right))
		}
	}
	return p.group(span, steps)
}

func isPipe(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }

func (p *shParser) ifClause(c *syntax.IfClause) *ir.Node {
	var first *ir.Node
	place := &first
	for ; c != nil; c = c.Else {
		span := p.spanOf(c)
		if !c.ThenPos.IsValid() {
			*place = p.block(span, c.Then)
			break
		}
		*place = p.Node(ir.If, span, p.condition(span, c.Cond), p.block(span, c.Then), nil)
		place = &(*place).Kids[2]
	}
	return first
}

func (p *shParser) caseClause(span ir.Span, c *syntax.CaseClause) *ir.Node {
	tested := []*ir.Node{p.word(c.Word)}
	if len(c.Items) == 0 {
		return p.Node(ir.Opaque, span, tested...)
	}
	var first *ir.Node
	place := &first
	for _, item := range c.Items {
		for _, pattern := range p.words(item.Patterns) {
			if pattern.Op != ir.String {
				tested = append(tested, pattern)
			}
		}
		*place = p.Node(ir.If, span, p.Node(ir.Opaque, span, tested...), p.block(span, item.Stmts), nil)
		place, tested = &(*place).Kids[2], nil
	}
	return first
}

func (p *shParser) forClause(span ir.Span, c *syntax.ForClause) *ir.Node {
	each, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		return p.Node(ir.Loop, span, p.opaque(span, c.Loop), p.block(span, c.Do), nil)
	}
	items := p.words(each.Items)
	if !each.InPos.IsValid() {
		items = []*ir.Node{p.Leaf(ir.Variable, span, "@")}
	}
	target := p.global(p.spanOf(each.Name), each.Name.Value)
	return p.Node(ir.ForEach, span, target, p.Node(ir.List, p.spanOf(each), items...), p.block(span, c.Do))
}

// declaration lowers export, local and their kin. With nothing to assign they
// stay commands, since "export -p" prints the environment.
func (p *shParser) declaration(span ir.Span, c *syntax.DeclClause) *ir.Node {
	statements := p.assignments(c.Args)
	assigns := len(statements) > 0
	words := []*ir.Node{p.Leaf(ir.String, p.spanOf(c.Variant), c.Variant.Value)}
	computed := false
	for _, argument := range c.Args {
		switch {
		case !argument.Naked:
		case argument.Name != nil:
			words = append(words, p.Leaf(ir.String, p.spanOf(argument.Name), argument.Name.Value))
		case argument.Value != nil:
			words = append(words, p.word(argument.Value))
			computed = computed || words[len(words)-1].Op != ir.String
		}
	}
	if computed || !assigns {
		statements = append(statements, p.command(span, words))
	}
	return p.group(span, statements)
}

func (p *shParser) assignments(list []*syntax.Assign) []*ir.Node {
	var nodes []*ir.Node
	for _, a := range list {
		if !a.Naked && a.Name != nil {
			nodes = append(nodes, p.assign(p.spanOf(a), a.Name.Value, p.assignedValue(a)))
		}
	}
	return nodes
}

func (p *shParser) assignedValue(a *syntax.Assign) *ir.Node {
	span := p.spanOf(a)
	old := p.Leaf(ir.Variable, span, a.Name.Value)
	switch {
	case a.Index != nil, a.Append && a.Array != nil:
		return p.Node(ir.Opaque, span, old, p.opaque(span, a))
	case a.Array != nil:
		var items []*ir.Node
		for _, element := range a.Array.Elems {
			if element.Value != nil {
				items = append(items, p.word(element.Value))
			}
		}
		return p.Node(ir.List, span, items...)
	case a.Value == nil && a.Append:
		return old
	case a.Value == nil:
		return p.Leaf(ir.String, span, "")
	case a.Append:
		return p.Node(ir.Template, span, old, p.word(a.Value))
	}
	return p.word(a.Value)
}

func (p *shParser) redirects(n *ir.Node, list []*syntax.Redirect) *ir.Node {
	var inputs []*ir.Node
	for _, r := range list {
		switch r.Op {
		case syntax.RdrIn:
			inputs = p.withContent(inputs, p.word(r.Word))
		case syntax.WordHdoc:
			inputs = append(inputs, p.word(r.Word))
		case syntax.Hdoc, syntax.DashHdoc:
			inputs = append(inputs, p.hereDocument(r))
		}
	}
	n = p.feed(inputs, n)
	for _, r := range list {
		switch r.Op {
		case syntax.RdrIn, syntax.WordHdoc, syntax.Hdoc, syntax.DashHdoc:
		case syntax.DplIn, syntax.DplOut:
			if path := p.word(r.Word); path.Op != ir.String || strings.Trim(path.Text, "0123456789-") != "" {
				n = p.writeTo(n, path, false)
			}
		default:
			n = p.writeTo(n, p.word(r.Word), r.Op == syntax.AppOut || r.Op == syntax.AppAll)
		}
	}
	return n
}
