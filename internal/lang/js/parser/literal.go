package parser

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/customs/customs/internal/engine/ir"
)

func (p *parser) stringValue() string {
	value := p.src[p.start+1 : p.end-1]
	if p.escaped {
		return unescape(value)
	}
	return value
}

func (p *parser) regexp() *ir.Node {
	if !p.rescanRegexp() {
		return p.missing("the regular expression is not closed")
	}
	return p.leaf(ir.Regexp, p.text())
}

// template reads a template literal, as a call if it has a tag.
func (p *parser) template(start int, tag *ir.Node) *ir.Node {
	base, open := len(p.stack), p.start
	var texts []*ir.Node
	if tag != nil {
		p.push(tag)
		p.push(nil)
	}
	for {
		span, last, closed := p.rescanTemplate()
		if !closed {
			p.fail("the template is not closed")
			break
		}
		if tag != nil || span.End > span.Start {
			text := p.build.Leaf(ir.String, span, unescape(p.src[span.Start:span.End]))
			if tag != nil {
				texts = append(texts, text)
			} else {
				p.push(text)
			}
		}
		if p.next(); last {
			break
		}
		if p.push(p.expression(0)); !p.at(tokCloseBrace) {
			p.expect(tokCloseBrace)
			break
		}
	}
	if tag == nil {
		return p.gather(ir.Template, start, base)
	}
	p.stack[base+1] = p.node(ir.List, open, texts...)
	return p.gather(ir.Call, start, base)
}

// unescape gives the value of a string, a name or a template's text.
func unescape(s string) string {
	if strings.IndexByte(s, '\\') < 0 && strings.IndexByte(s, '\r') < 0 {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	for i := 0; i < len(s); {
		switch c := s[i]; {
		case c == '\r':
			out.WriteByte('\n')
			if i++; strings.HasPrefix(s[i:], "\n") {
				i++
			}
		case c == '\\' && i+1 < len(s):
			r, width := escape(s[i:])
			if r != noRune {
				out.WriteRune(r) // which makes U+FFFD of a lone surrogate
			}
			i += width
		default:
			out.WriteByte(c)
			i++
		}
	}
	return out.String()
}

const noRune = -1

// escape decodes the escape that s, of two bytes or more, starts with.
func escape(s string) (r rune, width int) {
	c := s[1]
	if at := strings.IndexByte("nrtbfv", c); at >= 0 {
		return rune("\n\r\t\b\f\v"[at]), 2
	}
	switch {
	case strings.HasPrefix(s[1:], "\r\n"):
		return noRune, 3
	case c == '\n' || c == '\r':
		return noRune, 2
	case startsWithSeparator(s[1:]):
		return noRune, 1 + len("\u2028")
	case c == 'x' && len(s) >= 4 && digitValue(s[2]) < 16 && digitValue(s[3]) < 16:
		return digitValue(s[2])<<4 | digitValue(s[3]), 4
	case c == 'u':
		if r, width = unicodeEscape(s); width == 0 {
			break
		}
		if utf16.IsSurrogate(r) {
			low, lowWidth := unicodeEscape(s[width:])
			if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
				return pair, width + lowWidth
			}
		}
		return r, width
	case digitValue(c) < 8:
		for width = 1; width < min(len(s), 4) && digitValue(s[width]) < 8 && r < 32; width++ {
			r = r<<3 | digitValue(s[width])
		}
		return r, width
	}
	r, width = utf8.DecodeRuneInString(s[1:])
	return r, 1 + width
}

// unicodeEscape decodes a leading \uXXXX or \u{X…}. The width is 0 if there is none.
func unicodeEscape(s string) (r rune, width int) {
	if strings.HasPrefix(s, `\u{`) {
		for width = 3; width < len(s) && digitValue(s[width]) < 16 && r <= utf8.MaxRune; width++ {
			r = r<<4 | digitValue(s[width])
		}
		if width == 3 || !strings.HasPrefix(s[width:], "}") {
			return 0, 0
		}
		return r, width + 1
	}
	if len(s) < 6 || !strings.HasPrefix(s, `\u`) {
		return 0, 0
	}
	for width = 2; width < 6; width++ {
		if digitValue(s[width]) >= 16 {
			return 0, 0
		}
		r = r<<4 | digitValue(s[width])
	}
	return r, width
}

// digitValue returns 16 for what is no hexadecimal digit.
func digitValue(c byte) rune {
	switch {
	case isDigit(c):
		return rune(c - '0')
	case 'a' <= c|0x20 && c|0x20 <= 'f':
		return rune(c|0x20-'a') + 10
	}
	return 16
}

func isLegacyOctal(digits string) bool {
	return len(digits) > 1 && digits[0] == '0' && strings.TrimLeft(digits, "01234567") == ""
}

func numberValue(text string) float64 {
	if len(text) == 1 {
		return float64(text[0] - '0')
	}
	text = strings.TrimSuffix(text, "n")
	if text[0] == '0' && len(text) > 1 {
		switch text[1] | 0x20 {
		case 'x':
			return integerValue(text[2:], 16)
		case 'o':
			return integerValue(text[2:], 8)
		case 'b':
			return integerValue(text[2:], 2)
		}
		if isLegacyOctal(text) {
			return integerValue(text, 8)
		}
	}
	const exactDigits = 15
	plain := len(text) <= exactDigits
	for i := 0; plain && i < len(text); i++ {
		plain = isDigit(text[i])
	}
	if plain {
		return integerValue(text, 10)
	}
	value, _ := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64) // too large is infinite, as in JavaScript
	return value
}

func integerValue(digits string, radix float64) (value float64) {
	for i := range len(digits) {
		if digits[i] != '_' {
			value = value*radix + float64(digitValue(digits[i]))
		}
	}
	return value
}

// numberKey spells a number as the name of a property.
func numberKey(value float64) string {
	switch {
	case math.IsInf(value, 0):
		return "Infinity"
	case value == 0 || 1e-6 <= value && value < 1e21:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return strings.Replace(strconv.FormatFloat(value, 'e', -1, 64), "e-0", "e-", 1)
}
