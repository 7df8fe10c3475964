package parser

type kind uint8

const (
	tokEOF kind = iota
	tokNewline
	tokInvalid

	// Tokens that can begin an expression, from tokName to tokStar.
	tokName
	tokNumber
	tokString // a whole literal, or only the opening quote of a formatted one
	tokNone
	tokTrue
	tokFalse
	tokEllipsis
	tokBacktick
	tokLambda
	tokTilde
	tokOpenBrace
	// These can also continue the expression before them.
	tokOpenParen
	tokOpenBracket
	tokNot
	tokPlus
	tokMinus
	tokStar

	tokCloseParen
	tokCloseBracket
	tokCloseBrace
	tokComma
	tokColon
	tokSemicolon
	tokDot
	tokBang
	tokArrow
	tokAssign
	tokWalrus
	tokUpdate // += and the like

	tokPower
	tokSlash
	tokFloorDivide
	tokPercent
	tokAt
	tokShiftLeft
	tokShiftRight
	tokAmpersand
	tokPipe
	tokCaret
	tokEqual
	tokNotEqual
	tokLess
	tokLessOrEqual
	tokGreater
	tokGreaterOrEqual

	tokAnd
	tokAs
	tokAssert
	tokBreak
	tokClass
	tokContinue
	tokDef
	tokDel
	tokElif
	tokElse
	tokExcept
	tokFinally
	tokFor
	tokFrom
	tokGlobal
	tokIf
	tokImport
	tokIn
	tokIs
	tokOr
	tokPass
	tokRaise
	tokReturn
	tokTry
	tokWhile
	tokWith
	tokYield
)

func (k kind) beginsExpression() bool { return k >= tokName && k <= tokStar }

// onlyBeginsExpression reports whether k cannot follow a name in an expression,
// which shows that the name before it is a soft keyword.
func (k kind) onlyBeginsExpression() bool { return k >= tokName && k <= tokOpenBrace }

type tokenFlags uint8

const (
	rawString tokenFlags = 1 << iota
	bytesString
	unicodeString
	formattedString
	tripleQuoted
	needsDecoding // a string with a backslash or carriage return, or a name beyond ASCII
)

// A token holds no pointer, so writing one costs the collector nothing.
type token struct {
	kind       kind
	flags      tokenFlags
	updates    kind  // the operator of a tokUpdate
	opening    uint8 // the length of a string's prefix and opening quotes
	start, end int
}

// Words that are names in some version of Python (print, exec, async, await,
// nonlocal, match) are left to the parser.
var keywords = map[string]kind{
	"None": tokNone, "True": tokTrue, "False": tokFalse, "and": tokAnd, "as": tokAs,
	"assert": tokAssert, "break": tokBreak, "class": tokClass, "continue": tokContinue,
	"def": tokDef, "del": tokDel, "elif": tokElif, "else": tokElse, "except": tokExcept,
	"finally": tokFinally, "for": tokFor, "from": tokFrom, "global": tokGlobal, "if": tokIf,
	"import": tokImport, "in": tokIn, "is": tokIs, "lambda": tokLambda, "not": tokNot, "or": tokOr,
	"pass": tokPass, "raise": tokRaise, "return": tokReturn, "try": tokTry, "while": tokWhile,
	"with": tokWith, "yield": tokYield,
}

type keywordSlot struct {
	word string
	kind kind
}

// keywordSlots is a perfect hash table: a look-up is one comparison.
var keywordSlots = func() (slots [256]keywordSlot) {
	for word, k := range keywords {
		slots[keywordHash(word)] = keywordSlot{word, k}
	}
	return slots
}()

func keywordHash(word string) uint8 { return word[0]*3 + word[len(word)-1]*9 + uint8(len(word)) }

func wordKind(word string) kind {
	if slot := &keywordSlots[keywordHash(word)]; slot.word == word {
		return slot.kind
	}
	return tokName
}

var singleByteTokens = [256]kind{
	'(': tokOpenParen, ')': tokCloseParen, '[': tokOpenBracket, ']': tokCloseBracket,
	'{': tokOpenBrace, '}': tokCloseBrace, ',': tokComma, ';': tokSemicolon, '~': tokTilde,
	'`': tokBacktick, '.': tokDot, ':': tokColon, '=': tokAssign, '!': tokBang, '+': tokPlus,
	'-': tokMinus, '*': tokStar, '/': tokSlash, '%': tokPercent, '@': tokAt, '&': tokAmpersand,
	'|': tokPipe, '^': tokCaret, '<': tokLess, '>': tokGreater,
}

func twoByteToken(pair string) (k kind, ok bool) {
	switch pair {
	case "**":
		return tokPower, true
	case "//":
		return tokFloorDivide, true
	case "<<":
		return tokShiftLeft, true
	case ">>":
		return tokShiftRight, true
	case "==":
		return tokEqual, true
	case "!=", "<>":
		return tokNotEqual, true
	case "<=":
		return tokLessOrEqual, true
	case ">=":
		return tokGreaterOrEqual, true
	case "->":
		return tokArrow, true
	case ":=":
		return tokWalrus, true
	}
	return tokInvalid, false
}

func byteSet(members string) (set [256]bool) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

var (
	isWordByte    = byteSet("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
	isDecimalByte = byteSet("0123456789_")
	isHexByte     = byteSet("0123456789abcdefABCDEF_")
	endsPlainText = byteSet("'\"\\\n\r")
)

func isDigit(c byte) bool   { return c-'0' < 10 }
func isNewline(c byte) bool { return c == '\n' || c == '\r' }
