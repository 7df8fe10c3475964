package parser

import (
	"errors"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/engine/ir"
)

// maxExactInteger is the last integer before a float64 starts to round.
const maxExactInteger = 1 << 53

func (p *parser) number() *ir.Node {
	text, span := p.text(), p.tokenSpan()
	p.next()
	value, err := numberValue(text)
	if err == nil {
		return p.build.Number(span, value)
	}
	if errors.Is(err, errImaginary) {
		return p.build.Leaf(ir.Opaque, span, "")
	}
	if !errors.Is(err, strconv.ErrRange) {
		p.report(span, "invalid number")
	}
	return p.build.Leaf(ir.Opaque, span, text)
}

var errImaginary = errors.New("imaginary number")

func numberValue(text string) (float64, error) {
	if text[0] != '0' || len(text) == 1 {
		if value, ok := shortDecimal(text); ok {
			return float64(value), nil
		}
	}
	switch text[len(text)-1] {
	case 'j', 'J':
		return 0, errImaginary
	case 'l', 'L':
		text = text[:len(text)-1]
	}
	text = strings.ReplaceAll(text, "_", "")
	isHex := len(text) > 1 && (text[1] == 'x' || text[1] == 'X')
	if !isHex && strings.ContainsAny(text, ".eE") {
		value, _ := strconv.ParseFloat(text, 64) // out of range is infinity, as in Python
		return value, nil
	}
	value, err := strconv.ParseUint(text, 0, 64) // Go's prefixes are those of Python 2 and 3 together
	if value > maxExactInteger {
		err = strconv.ErrRange
	}
	return float64(value), err
}

func shortDecimal(text string) (value int, ok bool) {
	const digitsThatFit = 9
	if len(text) > digitsThatFit {
		return 0, false
	}
	for i := range len(text) {
		if !isDigit(text[i]) {
			return 0, false
		}
		value = value*10 + int(text[i]-'0')
	}
	return value, true
}

// A textRun joins adjacent pieces of text, copying only if there are several.
type textRun struct {
	first      string
	joined     []byte
	start, end int
}

func (r *textRun) add(text string, start, end int) {
	switch {
	case text == "":
		return
	case r.first == "":
		r.first, r.start = text, start
	case r.joined == nil:
		r.joined = append(append(make([]byte, 0, 2*(len(r.first)+len(text))), r.first...), text...)
	default:
		r.joined = append(r.joined, text...)
	}
	r.end = end
}

func (r *textRun) text() string {
	if r.joined != nil {
		return string(r.joined)
	}
	return r.first
}

// flush pushes the text so far as a part of a Template.
func (p *parser) flush(run *textRun) {
	if run.first != "" {
		p.push(p.build.Leaf(ir.String, spanOf(run.start, run.end), repairUTF8(run.text())))
		*run = textRun{}
	}
}

// strings reads adjacent literals as one String, Bytes or Template.
func (p *parser) strings() *ir.Node {
	start, base := p.tok.start, len(p.stack)
	var run textRun
	op, formatted, hasBytes := ir.Bytes, false, false
	for p.at(tokString) {
		if p.tok.flags&bytesString == 0 {
			op = ir.String
		} else {
			hasBytes = true
		}
		if p.tok.flags&formattedString != 0 {
			formatted = true
			p.formatted(&run)
			continue
		}
		run.add(p.stringValue(), p.tok.start, p.tok.end)
		p.next()
	}
	if formatted {
		p.flush(&run)
		return p.gather(ir.Template, start, base)
	}
	text := run.text()
	if hasBytes && op == ir.String { // Python 2 lets them mix
		text = repairUTF8(text)
	}
	return p.build.Leaf(op, p.since(start), text)
}

func (p *parser) stringValue() string {
	flags, closing := p.tok.flags, 1
	if flags&tripleQuoted != 0 {
		closing = 3
	}
	body := p.src[p.tok.start+int(p.tok.opening) : p.tok.end-closing]
	// Python 2 encodes a plain string back to the file's encoding.
	if p.rot13 && flags&unicodeString == 0 {
		body = rot13(body)
	}
	if flags&needsDecoding == 0 {
		return body
	}
	return unescape(body, flags)
}
