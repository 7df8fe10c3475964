package parser

import (
	"slices"

	"github.com/customs/customs/internal/engine/ir"
)

type kind uint8

const (
	tokEOF kind = iota
	tokInvalid
	tokNumber
	tokString
	tokPrivateName
	tokBacktick

	tokOpenParen
	tokCloseParen
	tokOpenBracket
	tokCloseBracket
	tokOpenBrace
	tokCloseBrace
	tokSemicolon
	tokComma
	tokColon
	tokDot
	tokEllipsis
	tokQuestion
	tokQuestionDot
	tokArrow
	tokAt
	tokNot
	tokTilde
	tokIncrement
	tokDecrement

	tokPlus
	tokMinus
	tokStar
	tokSlash
	tokPercent
	tokPower
	tokShiftLeft
	tokShiftRight
	tokShiftRightUnsigned
	tokAmpersand
	tokPipe
	tokCaret
	tokAnd
	tokOr
	tokCoalesce
	tokEqual
	tokNotEqual
	tokIdentical
	tokNotIdentical
	tokLess
	tokLessOrEqual
	tokGreater
	tokGreaterOrEqual

	tokAssign
	tokPlusAssign
	tokMinusAssign
	tokStarAssign
	tokSlashAssign
	tokPercentAssign
	tokPowerAssign
	tokShiftLeftAssign
	tokShiftRightAssign
	tokShiftRightUnsignedAssign
	tokAmpersandAssign
	tokPipeAssign
	tokCaretAssign
	tokAndAssign
	tokOrAssign
	tokCoalesceAssign

	// Words that can name a variable.
	tokName
	tokAsync
	tokAwait
	tokLet
	tokUndefined
	tokYield

	// Reserved words.
	tokBreak
	tokCase
	tokCatch
	tokClass
	tokConst
	tokContinue
	tokDebugger
	tokDefault
	tokDelete
	tokDo
	tokElse
	tokExport
	tokExtends
	tokFalse
	tokFinally
	tokFor
	tokFunction
	tokIf
	tokImport
	tokIn
	tokInstanceOf
	tokNew
	tokNull
	tokReturn
	tokSuper
	tokSwitch
	tokThis
	tokThrow
	tokTrue
	tokTry
	tokTypeOf
	tokVar
	tokVoid
	tokWhile
	tokWith
)

func (k kind) isIdentifier() bool { return tokName <= k && k <= tokYield }
func (k kind) isWord() bool       { return k >= tokName }
func (k kind) isAssignment() bool { return tokAssign <= k && k <= tokCoalesceAssign }

// startsOperand reports whether k can begin an expression but not continue one.
func (k kind) startsOperand() bool {
	switch k {
	case tokNumber, tokString, tokPrivateName, tokOpenBrace, tokNot, tokTilde, tokAt:
		return true
	case tokIn, tokInstanceOf:
		return false
	}
	return k.isWord()
}

func (k kind) startsExpression() bool {
	switch k {
	case tokOpenParen, tokOpenBracket, tokBacktick, tokPlus, tokMinus, tokSlash, tokSlashAssign,
		tokIncrement, tokDecrement, tokLess:
		return true
	}
	return k.startsOperand()
}

// startsKey reports whether k can begin the name of a property.
func (k kind) startsKey() bool {
	return k.isWord() || k == tokString || k == tokNumber || k == tokPrivateName || k == tokOpenBracket
}

var spellings = [256]string{
	tokBacktick: "`", tokOpenParen: "(", tokCloseParen: ")", tokOpenBracket: "[", tokCloseBracket: "]",
	tokOpenBrace: "{", tokCloseBrace: "}", tokSemicolon: ";", tokComma: ",", tokColon: ":", tokDot: ".",
	tokEllipsis: "...", tokQuestion: "?", tokQuestionDot: "?.", tokArrow: "=>", tokAt: "@", tokNot: "!",
	tokTilde: "~", tokIncrement: "++", tokDecrement: "--", tokPlus: "+", tokMinus: "-", tokStar: "*",
	tokSlash: "/", tokPercent: "%", tokPower: "**", tokShiftLeft: "<<", tokShiftRight: ">>",
	tokShiftRightUnsigned: ">>>", tokAmpersand: "&", tokPipe: "|", tokCaret: "^", tokAnd: "&&", tokOr: "||",
	tokCoalesce: "??", tokEqual: "==", tokNotEqual: "!=", tokIdentical: "===", tokNotIdentical: "!==",
	tokLess: "<", tokLessOrEqual: "<=", tokGreater: ">", tokGreaterOrEqual: ">=", tokAssign: "=",
	tokPlusAssign: "+=", tokMinusAssign: "-=", tokStarAssign: "*=", tokSlashAssign: "/=", tokPercentAssign: "%=",
	tokPowerAssign: "**=", tokShiftLeftAssign: "<<=", tokShiftRightAssign: ">>=",
	tokShiftRightUnsignedAssign: ">>>=", tokAmpersandAssign: "&=", tokPipeAssign: "|=", tokCaretAssign: "^=",
	tokAndAssign: "&&=", tokOrAssign: "||=", tokCoalesceAssign: "??=",

	tokAsync: "async", tokAwait: "await", tokLet: "let", tokUndefined: "undefined", tokYield: "yield",
	tokBreak: "break", tokCase: "case", tokCatch: "catch", tokClass: "class", tokConst: "const",
	tokContinue: "continue", tokDebugger: "debugger", tokDefault: "default", tokDelete: "delete", tokDo: "do",
	tokElse: "else", tokExport: "export", tokExtends: "extends", tokFalse: "false", tokFinally: "finally",
	tokFor: "for", tokFunction: "function", tokIf: "if", tokImport: "import", tokIn: "in",
	tokInstanceOf: "instanceof", tokNew: "new", tokNull: "null", tokReturn: "return", tokSuper: "super",
	tokSwitch: "switch", tokThis: "this", tokThrow: "throw", tokTrue: "true", tokTry: "try", tokTypeOf: "typeof",
	tokVar: "var", tokVoid: "void", tokWhile: "while", tokWith: "with",
}

const (
	coalescePrecedence = iota + 1
	orPrecedence
	andPrecedence
	bitOrPrecedence
	bitXorPrecedence
	bitAndPrecedence
	equalityPrecedence
	relationPrecedence
	shiftPrecedence
	sumPrecedence
	productPrecedence
	powerPrecedence
)

// infixes gives the meaning of a token between operands. Assignments have no precedence.
var infixes = [256]struct {
	operator   ir.Operator
	precedence uint8
}{
	tokCoalesce: {ir.Coalesce, coalescePrecedence}, tokOr: {ir.Or, orPrecedence}, tokAnd: {ir.And, andPrecedence},
	tokPipe: {ir.BitOr, bitOrPrecedence}, tokCaret: {ir.BitXor, bitXorPrecedence}, tokAmpersand: {ir.BitAnd, bitAndPrecedence},
	tokEqual: {ir.Equal, equalityPrecedence}, tokNotEqual: {ir.NotEqual, equalityPrecedence},
	tokIdentical: {ir.Identical, equalityPrecedence}, tokNotIdentical: {ir.NotIdentical, equalityPrecedence},
	tokLess: {ir.Less, relationPrecedence}, tokLessOrEqual: {ir.LessOrEqual, relationPrecedence},
	tokGreater: {ir.Greater, relationPrecedence}, tokGreaterOrEqual: {ir.GreaterOrEqual, relationPrecedence},
	tokIn: {ir.In, relationPrecedence}, tokInstanceOf: {ir.InstanceOf, relationPrecedence},
	tokShiftLeft: {ir.ShiftLeft, shiftPrecedence}, tokShiftRight: {ir.ShiftRight, shiftPrecedence},
	tokShiftRightUnsigned: {ir.ShiftRightUnsigned, shiftPrecedence},

	tokPlus: {ir.Add, sumPrecedence}, tokMinus: {ir.Subtract, sumPrecedence},
	tokStar: {ir.Multiply, productPrecedence}, tokSlash: {ir.Divide, productPrecedence},
	tokPercent: {ir.Modulo, productPrecedence}, tokPower: {ir.Power, powerPrecedence},

	tokPlusAssign: {operator: ir.Add}, tokMinusAssign: {operator: ir.Subtract}, tokStarAssign: {operator: ir.Multiply},
	tokSlashAssign: {operator: ir.Divide}, tokPercentAssign: {operator: ir.Modulo}, tokPowerAssign: {operator: ir.Power},
	tokShiftLeftAssign: {operator: ir.ShiftLeft}, tokShiftRightAssign: {operator: ir.ShiftRight},
	tokShiftRightUnsignedAssign: {operator: ir.ShiftRightUnsigned},

	tokAmpersandAssign: {operator: ir.BitAnd}, tokPipeAssign: {operator: ir.BitOr}, tokCaretAssign: {operator: ir.BitXor},
	tokAndAssign: {operator: ir.And}, tokOrAssign: {operator: ir.Or}, tokCoalesceAssign: {operator: ir.Coalesce},
}

var prefixes = [256]ir.Operator{
	tokNot: ir.Not, tokMinus: ir.Negate, tokPlus: ir.Plus, tokTilde: ir.BitNot,
	tokTypeOf: ir.TypeOf, tokVoid: ir.Void, tokDelete: ir.Delete,
}

const (
	keywordSlots   = 512
	longestKeyword = len("instanceof")
)

var (
	// keywords is a hash table with linear probing; tokEOF marks a free slot.
	keywords [keywordSlots]kind
	// punctuators gives the token that a byte is by itself.
	punctuators [256]kind
	// extended gives the token that a punctuator becomes with one more byte.
	extended [tokName][128]kind
)

func init() {
	for k := tokName + 1; k <= tokWith; k++ {
		slot := keywordSlot(spellings[k])
		for keywords[slot] != tokEOF {
			slot = (slot + 1) % keywordSlots
		}
		keywords[slot] = k
	}
	for k := tokBacktick; k < tokName; k++ {
		spelling := spellings[k]
		last := len(spelling) - 1
		if last == 0 {
			punctuators[spelling[0]] = k
		} else if shorter := slices.Index(spellings[:], spelling[:last]); shorter >= 0 {
			extended[shorter][spelling[last]] = k
		}
	}
}

func keywordSlot(word string) uint {
	return (uint(word[0])*67 + uint(word[1])*13 + uint(len(word))*101) % keywordSlots
}

func kindOfWord(word string) kind {
	for slot := keywordSlot(word); ; slot = (slot + 1) % keywordSlots {
		k := keywords[slot]
		if k == tokEOF {
			return tokName
		}
		if spellings[k] == word {
			return k
		}
	}
}
