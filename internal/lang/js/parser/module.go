package parser

import "github.com/customs/customs/internal/engine/ir"

// A specifier is one name that a module imports or exports.
type specifier struct {
	// from is the name in the module that has it, or "" for that whole module.
	from string
	// to is the Name that it is given.
	to *ir.Node
}

func (p *parser) importDeclaration() {
	start := p.start
	p.next()
	p.module = true
	onlyTypes := p.importModifier()
	var specifiers []specifier
	if p.kind.isIdentifier() {
		name := p.name()
		if p.typed && p.at(tokAssign) {
			p.importAlias(start, name, onlyTypes)
			return
		}
		specifiers = append(specifiers, specifier{"default", name})
		p.accept(tokComma)
	}
	if p.accept(tokStar) {
		p.acceptWord("as")
		specifiers = append(specifiers, specifier{"", p.name()})
	} else if p.at(tokOpenBrace) {
		listed, erased := p.specifiers()
		specifiers = append(specifiers, listed...)
		onlyTypes = onlyTypes || erased && len(specifiers) == 0
	}
	p.acceptWord("from")
	module, ok := p.moduleName()
	if ok && !onlyTypes {
		if len(specifiers) == 0 {
			p.imports = append(p.imports, p.named(ir.Import, start, module))
		}
		for _, s := range specifiers {
			p.imports = append(p.imports, p.node(ir.Assign, start, p.bindLocal(s.to), p.imported(start, module, s.from)))
		}
	}
	p.semicolon()
}

// importModifier skips a phase or type keyword, and reports whether only types are imported.
func (p *parser) importModifier() bool {
	onlyTypes := p.typed && (p.atWord("type") || p.at(tokTypeOf))
	if !onlyTypes && !p.atWord("source") && !p.atWord("defer") {
		return false
	}
	return p.attempt(func() bool {
		if p.next(); p.atWord("from") {
			return p.peek().kind != tokString
		}
		return p.kind.isIdentifier() || p.at(tokStar) || p.at(tokOpenBrace)
	}) && onlyTypes
}

// importAlias reads the rest of import name = require("module").
func (p *parser) importAlias(start int, name *ir.Node, onlyTypes bool) {
	p.next()
	if value := p.assignment(0); !onlyTypes {
		p.push(p.node(ir.Assign, start, p.bindLocal(name), value))
	}
	p.semicolon()
}

// specifiers reads a list in braces. It drops types, and says whether it did.
func (p *parser) specifiers() (list []specifier, erased bool) {
	for p.next(); p.until(tokCloseBrace); {
		isType := false
		if p.typed && (p.atWord("type") || p.at(tokTypeOf)) {
			if next := p.peek(); next.kind.startsKey() && !p.isWord(next, "as") {
				isType, erased = true, true
				p.next()
			}
		}
		from := p.exportName()
		to := from
		if p.acceptWord("as") {
			to = p.exportName()
		}
		if !isType {
			list = append(list, specifier{from.Text, to})
		}
		if !p.accept(tokComma) {
			break
		}
	}
	p.expect(tokCloseBrace)
	return list, erased
}

func (p *parser) exportName() *ir.Node {
	if p.at(tokString) {
		return p.leaf(ir.Name, p.stringValue())
	}
	start := p.start
	return p.named(ir.Name, start, p.word())
}

// moduleName reads the string that names a module, and its attributes.
func (p *parser) moduleName() (string, bool) {
	if !p.at(tokString) {
		p.fail("expected the name of a module")
		return "", false
	}
	name := p.stringValue()
	if p.next(); (p.at(tokWith) || p.atWord("assert") && !p.newline) && p.peek().kind == tokOpenBrace {
		p.next()
		p.skipObjectType()
	}
	return name, true
}

func (p *parser) imported(start int, module, name string) *ir.Node {
	n := p.named(ir.Import, start, module)
	switch name {
	case "":
		return n
	case "default":
		return n.With(ir.Outermost)
	}
	return p.named(ir.Member, start, name, n)
}

func (p *parser) exported(start int, name string, value *ir.Node) *ir.Node {
	return p.node(ir.Assign, start, p.named(ir.Member, start, name, p.named(ir.Name, start, p.exportTo)), value)
}

func (p *parser) exportDeclaration() {
	start := p.start
	p.next()
	p.module = true
	var names []*ir.Node
	switch {
	case p.accept(tokDefault):
		p.exportDefault(start)
	case p.at(tokStar) || p.at(tokOpenBrace):
		p.exportList(start)
	case p.typed && p.atWord("type") && !p.peek().kind.isIdentifier():
		p.next()
		p.erase(func() { p.exportList(start) })
	case p.typed && p.accept(tokAssign):
		exports := p.named(ir.Member, start, "exports", p.named(ir.Name, start, "module"))
		p.push(p.node(ir.Assign, start, exports, p.expression(0)))
		p.semicolon()
	case p.typed && p.acceptWord("as"): // export as namespace N
		p.word()
		p.word()
		p.semicolon()
	case p.typed && p.accept(tokImport):
		onlyTypes, name := p.importModifier(), p.name()
		if p.at(tokAssign) {
			p.importAlias(start, name, onlyTypes)
			names = append(names, name)
		}
	case !p.declaration(&names):
		p.fail("expected a declaration")
	}
	for _, name := range names {
		p.push(p.exported(start, name.Text, p.valueOf(name)))
	}
}

// valueOf turns what a declaration returned into an expression.
func (p *parser) valueOf(declared *ir.Node) *ir.Node {
	if declared.Op == ir.Name {
		return p.reference(declared)
	}
	return declared
}

func (p *parser) exportDefault(start int) {
	var names []*ir.Node
	if !p.declaration(&names) {
		p.push(p.exported(start, "default", p.assignment(0)))
		p.semicolon()
	}
	for _, name := range names {
		p.push(p.exported(start, "default", p.valueOf(name)))
	}
}

func (p *parser) exportList(start int) {
	var specifiers []specifier
	star := p.accept(tokStar)
	if star && p.acceptWord("as") {
		specifiers, star = []specifier{{"", p.exportName()}}, false
	} else if p.at(tokOpenBrace) {
		specifiers, _ = p.specifiers()
	}
	if !p.acceptWord("from") {
		for _, s := range specifiers {
			p.exports = append(p.exports, p.exported(start, s.to.Text, p.build.Leaf(ir.Name, s.to.Span, s.from)))
		}
	} else if module, ok := p.moduleName(); ok {
		if star {
			p.imports = append(p.imports, p.named(ir.Import, start, module).With(ir.Star))
		} else if len(specifiers) == 0 {
			p.imports = append(p.imports, p.named(ir.Import, start, module))
		}
		for _, s := range specifiers {
			p.imports = append(p.imports, p.exported(start, s.to.Text, p.imported(start, module, s.from)))
		}
	}
	p.semicolon()
}
