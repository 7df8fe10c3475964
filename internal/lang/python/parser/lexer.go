package parser

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/customs/customs/internal/engine/ir"
)

const (
	tabWidth      = 8
	byteOrderMark = "\ufeff"
)

// A cursor is all that changes as the lexer advances: a copy of it is a bookmark.
type cursor struct {
	tok      token
	pos      int // where the search for the next token starts
	lastEnd  int // the end of the last token consumed, newlines aside
	brackets int
	// indent is the column of the current logical line, or on a tokNewline of
	// the next one. The parser compares columns, so there are no indent tokens.
	indent    int
	lineStart int
	joined    bool // an open bracket has carried this logical line past a newline
}

type lexer struct {
	cursor
	src               string
	hasCarriageReturn bool
	comments          []ir.Span
	unread            string
	// Between these offsets a bracket is known to be left open, so a line that
	// is not indented further ends the statement.
	unclosedFrom, unclosedTo int
	// rereadBudget is how many more bytes error recovery may read a second
	// time, which keeps parsing linear.
	rereadBudget int
}

func (l *lexer) text() string { return l.src[l.tok.start:l.tok.end] }

// byteAt returns 0 past the end.
func (l *lexer) byteAt(i int) byte {
	if i < len(l.src) {
		return l.src[i]
	}
	return 0
}

func (l *lexer) mayReread(bytes int) bool {
	l.rereadBudget -= bytes
	return l.rereadBudget >= 0
}

func (l *lexer) emit(k kind, start, end int) {
	l.tok = token{kind: k, start: start, end: end}
	l.pos = end
}

// peek returns the kind of the token after the current one.
func (l *lexer) peek() kind {
	saved, comments := l.cursor, len(l.comments)
	l.next()
	k := l.tok.kind
	l.cursor, l.comments = saved, l.comments[:comments]
	return k
}

func (l *lexer) next() {
	if l.tok.kind > tokNewline {
		l.lastEnd = l.tok.end
	}
	src := l.src
	for i := l.pos; i < len(src); {
		c := src[i]
		if isWordByte[c] && !isDigit(c) {
			l.scanWord(i)
			return
		}
		switch c {
		case ' ', '\t', '\f':
			i++
			continue
		case '#':
			i = l.skipComment(i)
			continue
		case '\n', '\r':
			end, indent := l.skipToCode(i)
			if l.brackets > 0 && !l.abandonsBrackets(i, end, indent) {
				i, l.joined = end, true
				continue
			}
			l.emit(tokNewline, i, i+1)
			l.pos, l.lineStart, l.indent, l.brackets, l.joined = end, end, indent, 0, false
		case '\\':
			if isNewline(l.byteAt(i + 1)) {
				i = l.afterNewline(i + 1)
				continue
			}
			l.emit(tokInvalid, i, i+1)
		case '(', '[', '{':
			l.brackets++
			l.emit(singleByteTokens[c], i, i+1)
		case ')', ']', '}':
			l.brackets = max(l.brackets-1, 0)
			l.emit(singleByteTokens[c], i, i+1)
		case ',', ';', '~', '`':
			l.emit(singleByteTokens[c], i, i+1)
		case '.':
			l.scanDot(i)
		case '"', '\'':
			l.scanString(i, i, 0)
		case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
			l.scanNumber(i)
		default:
			l.scanOperator(i)
		}
		return
	}
	l.emit(tokEOF, len(src), len(src))
}

func (l *lexer) abandonsBrackets(newline, code, indent int) bool {
	return newline < l.unclosedTo && newline >= l.unclosedFrom && indent <= l.indent &&
		strings.IndexByte(")]}", l.byteAt(code)) < 0
}

func (l *lexer) afterNewline(i int) int {
	if l.src[i] == '\r' && l.byteAt(i+1) == '\n' {
		return i + 2
	}
	return i + 1
}

// skipToCode passes blank lines, comments and indentation.
func (l *lexer) skipToCode(i int) (end, indent int) {
	src := l.src
	// As in CPython, the first backslash in an indentation fixes its width.
	continuedAt := 0
scan:
	for i < len(src) {
		start := i
		for i < len(src) && src[i] == ' ' {
			i++
		}
		indent += i - start
		switch l.byteAt(i) {
		case '\n', '\r':
			i, indent, continuedAt = i+1, 0, 0
		case '#':
			i = l.skipComment(i)
		case '\t':
			i, indent = i+1, (indent/tabWidth+1)*tabWidth
		case '\f':
			i, indent = i+1, 0
		case '\\':
			if !isNewline(l.byteAt(i + 1)) {
				break scan
			}
			if continuedAt == 0 {
				continuedAt = indent
			}
			i = l.afterNewline(i + 1)
		default:
			break scan
		}
	}
	if continuedAt != 0 {
		return i, continuedAt
	}
	return i, indent
}

func (l *lexer) skipComment(start int) (end int) {
	rest := l.src[start:]
	var length int
	if l.hasCarriageReturn {
		length = strings.IndexAny(rest, "\r\n")
	} else {
		length = strings.IndexByte(rest, '\n')
	}
	if length < 0 {
		length = len(rest)
	}
	l.comments = append(l.comments, spanOf(start, start+length))
	return start + length
}

func (l *lexer) scanWord(start int) {
	src, end := l.src, start+1
	for end < len(src) && isWordByte[src[end]] {
		end++
	}
	switch c := l.byteAt(end); {
	case c >= utf8.RuneSelf && l.scanUnicodeName(start, end):
		return
	case c == '"' || c == '\'':
		if flags, ok := stringPrefix(src[start:end]); ok {
			l.scanString(start, end, flags)
			return
		}
	}
	l.emit(wordKind(src[start:end]), start, end)
}

// scanUnicodeName takes nearly any character into a name, since each release of
// Unicode allows more. It reports false if the one at from does not belong.
func (l *lexer) scanUnicodeName(start, from int) bool {
	end := from
	for end < len(l.src) {
		r, size := utf8.DecodeRuneInString(l.src[end:])
		if r < utf8.RuneSelf && !isWordByte[r] || unicode.IsSpace(r) || r == '\ufeff' {
			break
		}
		end += size
	}
	if end == from {
		return false
	}
	l.emit(tokName, start, end)
	l.tok.flags = needsDecoding
	return true
}

func (l *lexer) scanDot(i int) {
	switch c := l.byteAt(i + 1); {
	case isDigit(c):
		l.scanNumber(i)
	case c == '.' && l.byteAt(i+2) == '.':
		l.emit(tokEllipsis, i, i+3)
	default:
		l.emit(tokDot, i, i+1)
	}
}

func (l *lexer) scanOperator(start int) {
	k, end := singleByteTokens[l.src[start]], start+1
	if k == tokEOF {
		if !l.scanUnicodeName(start, start) {
			_, size := utf8.DecodeRuneInString(l.src[start:])
			l.emit(tokInvalid, start, start+size)
		}
		return
	}
	if singleByteTokens[l.byteAt(end)] != tokEOF {
		if longer, ok := twoByteToken(l.src[start : end+1]); ok {
			k, end = longer, end+1
		}
	}
	if l.byteAt(end) == '=' && infixes[k].precedence > precComparison {
		l.emit(tokUpdate, start, end+1)
		l.tok.updates = k
		return
	}
	l.emit(k, start, end)
}

func (l *lexer) skipAll(set *[256]bool, i int) int {
	for i < len(l.src) && set[l.src[i]] {
		i++
	}
	return i
}

// scanNumber stops where Python does, as a keyword may follow at once: 1if, 0or, 1else.
func (l *lexer) scanNumber(start int) {
	const lowerCase = 0x20
	end := l.skipAll(&isDecimalByte, start)
	hasRadix := end == start+1 && l.src[start] == '0'
	switch radix := l.byteAt(end) | lowerCase; {
	case hasRadix && radix == 'x':
		end = l.skipAll(&isHexByte, end+1)
	case hasRadix && (radix == 'o' || radix == 'b') && isDecimalByte[l.byteAt(end+1)]:
		end = l.skipAll(&isDecimalByte, end+1)
	default:
		if l.byteAt(end) == '.' {
			end = l.skipAll(&isDecimalByte, end+1)
		}
		if l.byteAt(end)|lowerCase == 'e' {
			exponent := end + 1
			if sign := l.byteAt(exponent); sign == '+' || sign == '-' {
				exponent++
			}
			if isDigit(l.byteAt(exponent)) {
				end = l.skipAll(&isDecimalByte, exponent)
			}
		}
	}
	if suffix := l.byteAt(end) | lowerCase; suffix == 'j' || suffix == 'l' {
		end++
	}
	l.emit(tokNumber, start, end)
}

func stringPrefix(word string) (flags tokenFlags, ok bool) {
	if len(word) > 2 {
		return 0, false
	}
	for i := range len(word) {
		switch word[i] {
		case 'r', 'R':
			flags |= rawString
		case 'b', 'B':
			flags |= bytesString
		case 'u', 'U':
			flags |= unicodeString
		case 'f', 'F', 't', 'T':
			flags |= formattedString
		default:
			return 0, false
		}
	}
	return flags, true
}

func (l *lexer) scanString(start, quoteAt int, flags tokenFlags) {
	quote, body := l.src[quoteAt], quoteAt+1
	if l.tripled(quoteAt) {
		flags, body = flags|tripleQuoted, quoteAt+3
	}
	end := body
	if flags&formattedString == 0 {
		var closed bool
		if end, flags, closed = l.scanStringBody(body, quote, flags); !closed {
			l.emit(tokInvalid, start, l.afterUnterminated(body, end))
			return
		}
	}
	l.tok = token{kind: tokString, flags: flags, opening: uint8(body - start), start: start, end: end}
	l.pos = end
}

func (l *lexer) tripled(i int) bool { return l.byteAt(i+1) == l.src[i] && l.byteAt(i+2) == l.src[i] }

func (l *lexer) scanStringBody(i int, quote byte, flags tokenFlags) (end int, _ tokenFlags, closed bool) {
	src := l.src
	for {
		for i < len(src) && !endsPlainText[src[i]] {
			i++
		}
		if i >= len(src) {
			return len(src), flags, false
		}
		switch c := src[i]; {
		case c == '\\':
			flags |= needsDecoding
			i = l.afterEscaped(i)
			continue
		case flags&tripleQuoted == 0 && c == quote:
			return i + 1, flags, true
		case flags&tripleQuoted == 0 && isNewline(c):
			return i, flags, false
		case c == quote && l.tripled(i):
			return i + 3, flags, true
		case c == '\r':
			flags |= needsDecoding
		}
		i++
	}
}

// afterEscaped passes the backslash at i and the byte or line ending after it.
func (l *lexer) afterEscaped(i int) int {
	if l.byteAt(i+1) == '\r' {
		return l.afterNewline(i + 1)
	}
	return min(i+2, len(l.src))
}

// afterUnterminated says where to go on after a string that never closes: at
// its text, which may well be code.
func (l *lexer) afterUnterminated(text, end int) int {
	if l.mayReread(end - text) {
		return text
	}
	l.unread = "too many unterminated strings"
	return end
}

func spanOf(start, end int) ir.Span { return ir.Span{Start: uint32(start), End: uint32(end)} }
