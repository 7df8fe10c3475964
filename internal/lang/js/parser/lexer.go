package parser

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/customs/customs/internal/engine/ir"
)

// A cursor is the current token, and all that is needed to go back to it.
type cursor struct {
	kind kind
	// newline says that a line ends between the last token and this one.
	newline bool
	// escaped says that a name or string has a backslash in it.
	escaped             bool
	start, end, lastEnd int
}

// A lexer reads one token at a time. What a slash, a backtick or an angle
// bracket begins depends on the grammar, so the parser reads those further.
type lexer struct {
	cursor
	src          string
	comments     []ir.Span
	htmlComments bool
	// rereadBudget is how many bytes may still be read in vain.
	rereadBudget int
	unread       string
}

const (
	startsName = 1 << iota
	continuesName
	interruptsString
)

var byteClasses = func() (classes [256]uint8) {
	for c := range classes {
		switch {
		case 'a' <= c|0x20 && c|0x20 <= 'z', c == '_', c == '$':
			classes[c] = startsName | continuesName
		case isDigit(byte(c)):
			classes[c] = continuesName
		case strings.ContainsRune("'\"\\\r\n", rune(c)):
			classes[c] = interruptsString
		}
	}
	return classes
}()

func isDigit(c byte) bool { return c-'0' < 10 }

func spanOf(start, end int) ir.Span { return ir.Span{Start: uint32(start), End: uint32(end)} }

func (l *lexer) text() string { return l.src[l.start:l.end] }

// byteAt returns 0 past the end.
func (l *lexer) byteAt(i int) byte {
	if i < len(l.src) {
		return l.src[i]
	}
	return 0
}

func (l *lexer) emit(k kind, start, end int) { l.kind, l.start, l.end = k, start, end }

func (l *lexer) next() {
	src, i := l.src, l.end
	l.lastEnd, l.newline, l.escaped = i, false, false
	for uint(i) < uint(len(src)) {
		c := src[i]
		if byteClasses[c]&startsName != 0 {
			end := i + 1
			for uint(end) < uint(len(src)) && byteClasses[src[end]]&continuesName != 0 {
				end++
			}
			l.emit(tokName, i, end)
			if after := l.byteAt(end); after >= utf8.RuneSelf || after == '\\' {
				if l.unusualName(i); l.end > end {
					return
				}
			}
			if length := end - i; length > 1 && length <= longestKeyword && c >= 'a' {
				l.kind = kindOfWord(src[i:end])
			}
			return
		}
		switch c {
		case '(', ')', '[', ']', '{', '}', ',', ';', ':':
			l.emit(punctuators[c], i, i+1)
			return
		case '\n', '\r':
			l.newline = true
			fallthrough
		case ' ', '\t', '\v', '\f':
			for i++; uint(i) < uint(len(src)) && src[i] == ' '; i++ {
			}
			continue
		case '"', '\'':
			l.quoted(i)
			return
		case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
			l.numeral(i)
			return
		case '.':
			switch after := l.byteAt(i + 1); {
			case isDigit(after):
				l.numeral(i)
			case after == '.' && l.byteAt(i+2) == '.':
				l.emit(tokEllipsis, i, i+3)
			default:
				l.emit(tokDot, i, i+1)
			}
			return
		case '/', '<', '-', '#':
			if end := l.comment(i); end > i {
				i = end
				continue
			}
		}
		if k := punctuators[c]; k != tokEOF {
			end := i + 1
			for uint(end) < uint(len(src)) && src[end] < utf8.RuneSelf && extended[k][src[end]] != tokEOF {
				k = extended[k][src[end]]
				end++
			}
			if k == tokQuestionDot && isDigit(l.byteAt(end)) {
				k, end = tokQuestion, end-1
			}
			l.emit(k, i, end)
			return
		}
		r, width := utf8.DecodeRuneInString(src[i:])
		if !isSpace(r) {
			l.unusualName(i)
			return
		}
		l.newline = l.newline || r == '\u2028' || r == '\u2029'
		i += width
	}
	l.emit(tokEOF, len(src), len(src))
}

func isSpace(r rune) bool { return r == '\ufeff' || r >= utf8.RuneSelf && unicode.Is(unicode.Z, r) }

// unusualName reads a name that is private, escaped or not ASCII. Any letter
// that a later Unicode adds must pass, so all but spaces do.
func (l *lexer) unusualName(start int) {
	k, i := tokName, start
	if l.src[i] == '#' {
		k, i = tokPrivateName, i+1
	}
	first := i
	for i < len(l.src) {
		c := l.src[i]
		if byteClasses[c]&continuesName != 0 {
			i++
		} else if c == '\\' && l.byteAt(i+1) == 'u' {
			_, width := unicodeEscape(l.src[i:])
			if width == 0 {
				break
			}
			i, l.escaped = i+width, true
		} else if r, width := utf8.DecodeRuneInString(l.src[i:]); width > 1 && !isSpace(r) {
			i += width
		} else {
			break
		}
	}
	if i == first {
		k, i = tokInvalid, start+1
	}
	l.emit(k, start, i)
}

// comment records the comment at start and returns its end, or else start.
func (l *lexer) comment(start int) int {
	rest, end := l.src[start:], start
	switch {
	case strings.HasPrefix(rest, "/*"):
		length := strings.Index(rest[2:], "*/")
		if length >= 0 {
			end += length + len("/**/")
			l.newline = l.newline || lineEnd(l.src[:end], start) < end
		} else if !l.reread(len(rest)) {
			end = len(l.src)
		}
	case strings.HasPrefix(rest, "//"),
		strings.HasPrefix(rest, "#!") && (start == 0 || l.src[:start] == byteOrderMark),
		strings.HasPrefix(rest, "<!--") && l.htmlComments,
		strings.HasPrefix(rest, "-->") && l.htmlComments && (l.newline || l.lastEnd == 0):
		end = lineEnd(l.src, start)
	}
	if end > start {
		l.comments = append(l.comments, spanOf(start, end))
	}
	return end
}

// lineEnd returns where the first line terminator from i on is, or len(src).
func lineEnd(src string, i int) int {
	// A window keeps a file without line feeds from being searched to its end each time.
	const window = 256
	for ; i < len(src); i += window {
		part := src[i:min(i+window, len(src))]
		whole := len(part)
		if at := strings.IndexByte(part, '\n'); at >= 0 {
			part = part[:at]
		}
		if at := strings.IndexByte(part, '\r'); at >= 0 {
			part = part[:at]
		}
		if at := strings.IndexByte(part, "\u2028"[0]); at >= 0 {
			for ; at < len(part); at++ {
				if startsWithSeparator(src[i+at:]) {
					return i + at
				}
			}
		}
		if len(part) < whole {
			return i + len(part)
		}
	}
	return len(src)
}

func startsWithSeparator(s string) bool {
	return strings.HasPrefix(s, "\u2028") || strings.HasPrefix(s, "\u2029")
}

// reread reports whether bytes that were read in vain may be read again.
func (l *lexer) reread(bytes int) bool {
	if l.rereadBudget -= bytes; l.rereadBudget < 0 {
		l.unread = "its syntax is too broken or ambiguous"
	}
	return l.rereadBudget >= 0
}

// unclosed makes an invalid token of a delimiter that nothing up to end closes,
// so that what follows it is read as code.
func (l *lexer) unclosed(start, end int) {
	if end = min(end, len(l.src)); l.reread(end - start) {
		end = start + 1
	}
	l.emit(tokInvalid, start, end)
}

func (l *lexer) quoted(start int) {
	src, i := l.src, start+1
	for ; uint(i) < uint(len(src)); i++ {
		c := src[i]
		if byteClasses[c]&interruptsString == 0 {
			continue
		}
		if c == src[start] {
			l.emit(tokString, start, i+1)
			return
		}
		if c == '\\' {
			l.escaped = true
			if i++; l.byteAt(i) == '\r' && l.byteAt(i+1) == '\n' {
				i++
			}
		} else if c == '\n' || c == '\r' {
			break
		}
	}
	l.unclosed(start, i)
}

func (l *lexer) numeral(start int) {
	i := l.skipDigits(start)
	zero := l.src[start] == '0'
	switch radix := l.byteAt(i) | 0x20; {
	case zero && i == start+1 && (radix == 'x' || radix == 'o' || radix == 'b'):
		for i++; digitValue(l.byteAt(i)) < 16 || l.byteAt(i) == '_'; i++ {
		}
	case zero && isLegacyOctal(l.src[start:i]):
	default:
		if l.byteAt(i) == '.' {
			i = l.skipDigits(i + 1)
		}
		if l.byteAt(i)|0x20 == 'e' {
			digits := i + 1
			if sign := l.byteAt(digits); sign == '+' || sign == '-' {
				digits++
			}
			if isDigit(l.byteAt(digits)) {
				i = l.skipDigits(digits)
			}
		}
	}
	if l.byteAt(i) == 'n' {
		i++
	}
	l.emit(tokNumber, start, i)
}

func (l *lexer) skipDigits(i int) int {
	for i < len(l.src) && (isDigit(l.src[i]) || l.src[i] == '_') {
		i++
	}
	return i
}

// rescanRegexp extends the current slash to a whole literal, if it is closed.
func (l *lexer) rescanRegexp() bool {
	src, i, inClass := l.src, l.start+1, false
	for ; i < len(src) && src[i] != '\n' && src[i] != '\r'; i++ {
		switch src[i] {
		case '\\':
			i++
		case '[':
			inClass = true
		case ']':
			inClass = false
		case '/':
			if !inClass {
				for i++; byteClasses[l.byteAt(i)]&continuesName != 0; i++ {
				}
				l.end = i
				return true
			}
		}
	}
	l.unclosed(l.start, i)
	return false
}

// rescanTemplate extends the current backtick or closing brace over the text
// after it and the delimiter that ends that text, if there is one.
func (l *lexer) rescanTemplate() (text ir.Span, last, closed bool) {
	src := l.src
	for i := l.start + 1; i < len(src); i++ {
		switch src[i] {
		case '\\':
			i++
		case '`':
			l.end = i + 1
			return spanOf(l.start+1, i), true, true
		case '$':
			if l.byteAt(i+1) == '{' {
				l.end = i + 2
				return spanOf(l.start+1, i), false, true
			}
		}
	}
	l.unclosed(l.start, len(src))
	return ir.Span{}, true, false
}

// peek returns the token after the current one.
func (l *lexer) peek() cursor {
	current, comments := l.cursor, len(l.comments)
	l.next()
	next := l.cursor
	l.cursor, l.comments = current, l.comments[:comments]
	return next
}
