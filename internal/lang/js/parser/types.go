package parser

// Types are skipped by their grammar and not by matching brackets, so that a
// comparison such as a < (run()) > (b) is never mistaken for one.

// A typeContext says which tokens belong to what surrounds a type.
type typeContext uint8

const (
	beforeArrow    typeContext = 1 << iota // in the return type of an arrow function
	beforeQuestion                         // after the extends of a conditional type
)

func (p *parser) skipAnnotation() bool {
	if !p.typed || !p.accept(tokColon) {
		return false
	}
	p.skipType()
	return true
}

func (p *parser) skipType() { p.skipTypeIn(0) }

func (p *parser) skipTypeIn(c typeContext) {
	p.descend()
	for {
		p.skipUnion(c)
		if c&beforeQuestion != 0 || p.newline || !p.accept(tokExtends) {
			break
		}
		// Without a question mark, it was the bound of a type parameter.
		if p.skipTypeIn(c | beforeQuestion); !p.accept(tokQuestion) {
			break
		}
		p.skipType()
		p.expect(tokColon)
	}
	p.depth--
}

func (p *parser) skipUnion(c typeContext) {
	for {
		for p.accept(tokPipe) || p.accept(tokAmpersand) || p.accept(tokQuestion) {
		}
		p.skipPrimaryType(c)
		for p.at(tokOpenBracket) && !p.newline {
			p.skipTypeList(tokCloseBracket)
		}
		if c&beforeArrow == 0 && p.accept(tokArrow) { // Flow needs no parentheses around a parameter
			continue
		}
		// Flow ends an exact object with |}.
		if !p.at(tokAmpersand) && (!p.at(tokPipe) || p.byteAt(p.end) == '}') {
			return
		}
	}
}

func (p *parser) skipPrimaryType(c typeContext) {
	for p.atTypeOperator() {
		if p.word() == "infer" && c&beforeQuestion != 0 {
			if p.word(); p.accept(tokExtends) {
				p.skipTypeIn(c)
			}
			return
		}
	}
	switch p.kind {
	case tokString, tokNumber, tokStar:
		p.next()
	case tokMinus:
		if p.next(); !p.accept(tokNumber) {
			p.fail("expected a number")
		}
	case tokBacktick:
		p.skipTemplateType()
	case tokOpenBrace:
		p.skipObjectType()
	case tokOpenBracket:
		p.skipTypeList(tokCloseBracket)
	case tokNew, tokLess, tokOpenParen:
		p.accept(tokNew)
		p.skipTypeParameters()
		if !p.at(tokOpenParen) {
			p.expect(tokOpenParen)
		} else if p.skipTypeList(tokCloseParen) && p.accept(tokArrow) {
			p.skipTypeIn(c &^ beforeQuestion)
		}
	default:
		p.skipTypeReference(c)
	}
}

func (p *parser) atTypeOperator() bool {
	switch word := p.text(); word {
	case "typeof", "keyof", "readonly", "unique", "infer", "asserts", "abstract":
		next := p.peek()
		return next.kind.isWord() && next.kind != tokExtends && (!next.newline || word != "asserts") ||
			(word == "keyof" || word == "readonly") && next.kind.startsExpression()
	}
	return false
}

func (p *parser) skipTypeReference(c typeContext) {
	if word := p.word(); word == "import" && p.at(tokOpenParen) {
		p.skipTypeList(tokCloseParen)
	} else if word == "interface" && p.at(tokOpenBrace) {
		p.skipObjectType()
	}
	for p.accept(tokDot) {
		p.word()
	}
	switch {
	case p.newline:
	case p.at(tokLess) || p.at(tokShiftLeft):
		p.skipTypeParameters()
	case p.acceptWord("is"):
		p.skipTypeIn(c)
	}
}

func (p *parser) skipTemplateType() {
	for {
		_, last, closed := p.rescanTemplate()
		if !closed {
			p.fail("the template is not closed")
			return
		}
		if p.next(); last {
			return
		}
		if p.skipType(); !p.at(tokCloseBrace) {
			p.expect(tokCloseBrace)
			return
		}
	}
}

// skipTypeList skips a tuple, an index, parameters or a type in parentheses,
// and reports whether it could be parameters.
func (p *parser) skipTypeList(closer kind) (parameters bool) {
	parameters = true
	for p.next(); p.until(closer); {
		p.accept(tokEllipsis)
		first := p.cursor
		if next := p.peek().kind; first.kind.isWord() && (next == tokColon || next == tokQuestion) {
			p.next()
		} else {
			p.skipType()
		}
		simple := p.lastEnd == first.end || first.kind == tokOpenBrace || first.kind == tokOpenBracket
		if p.accept(tokIn) { // a mapped type
			p.skipType()
			if p.acceptWord("as") {
				p.skipType()
			}
		}
		p.accept(tokQuestion)
		if p.accept(tokColon) {
			p.skipType()
		} else if !simple {
			parameters = false
		}
		if !p.accept(tokComma) {
			break
		}
	}
	p.expect(closer)
	return parameters
}

func (p *parser) skipObjectType() {
	p.expect(tokOpenBrace)
	for p.until(tokCloseBrace) {
		switch p.kind {
		case tokComma, tokSemicolon, tokPlus, tokMinus, tokPipe, tokOr:
			p.next()
		case tokEllipsis:
			if p.next(); p.until(tokCloseBrace) && !p.at(tokComma) {
				p.skipType()
			}
		default:
			p.skipTypeMember()
		}
	}
	p.expect(tokCloseBrace)
}

// skipTypeMember takes a modifier for a member of its own, which comes to the same.
func (p *parser) skipTypeMember() {
	switch {
	case p.at(tokOpenBracket):
		p.skipTypeList(tokCloseBracket)
	case p.kind.startsKey():
		p.next()
	case !p.at(tokOpenParen) && !p.at(tokLess):
		p.fail("expected a member of a type")
	}
	if p.at(tokPlus) || p.at(tokMinus) {
		p.next()
	}
	p.accept(tokQuestion)
	if p.skipTypeParameters(); p.at(tokOpenParen) {
		p.skipTypeList(tokCloseParen)
	}
	if p.accept(tokColon) {
		p.skipType()
		if !p.atStatementEnd() && !p.at(tokComma) && !p.at(tokPipe) {
			p.expect(tokSemicolon)
		}
	}
}

// skipTypeParameters skips type parameters or arguments, if they are there.
func (p *parser) skipTypeParameters() {
	if p.typed && (p.at(tokLess) || p.at(tokShiftLeft)) {
		if p.skipAngleList(true); p.byteAt(p.start) == '>' {
			p.splitToken()
		} else {
			p.expect(tokGreater)
		}
	}
}

// splitToken consumes only the first byte of a token such as >>.
func (p *parser) splitToken() {
	p.end = p.start + 1
	p.next()
}

// skipAngleList stops at the closing angle bracket.
func (p *parser) skipAngleList(declares bool) {
	for p.splitToken(); p.byteAt(p.start) != '>' && !p.at(tokEOF); {
		for declares && (p.at(tokConst) || p.at(tokIn) || p.atWord("out") || p.at(tokPlus) || p.at(tokMinus)) &&
			p.peek().kind.isIdentifier() {
			p.next()
		}
		if p.skipType(); declares {
			if p.skipAnnotation(); p.accept(tokAssign) {
				p.skipType()
			}
		}
		if !p.accept(tokComma) {
			return
		}
	}
}

// skipCallTypeArguments reports whether it skipped type arguments in an
// expression, going by the token after them as TypeScript does.
func (p *parser) skipCallTypeArguments() bool {
	if p.skipAngleList(false); !p.accept(tokGreater) {
		return false
	}
	switch p.kind {
	case tokOpenParen, tokBacktick:
		return true
	case tokPlus, tokMinus, tokLess, tokGreater:
		return false
	}
	return p.newline || !p.kind.startsExpression() || p.atWord("as") || p.atWord("satisfies")
}
