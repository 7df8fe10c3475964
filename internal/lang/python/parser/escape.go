package parser

import (
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/runenames"
)

var (
	simpleEscapes = [256]byte{
		'\\': '\\', '\'': '\'', '"': '"', 'a': '\a', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v',
	}
	lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// unescape returns the value of a string's text. An escape that is malformed
// stays as it is: Python 2 has fewer of them.
func unescape(text string, flags tokenFlags) string {
	if strings.IndexByte(text, '\r') >= 0 {
		text = lineEndings.Replace(text)
	}
	isRaw := flags&rawString != 0
	if isRaw && flags&unicodeString == 0 || strings.IndexByte(text, '\\') < 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for {
		backslash := strings.IndexByte(text, '\\')
		if backslash < 0 || backslash == len(text)-1 {
			out.WriteString(text)
			return out.String()
		}
		out.WriteString(text[:backslash])
		escape := text[backslash+1:]
		value, length := escapeValue(escape, flags)
		switch {
		case length == 0:
			length = 1
			out.WriteString(text[backslash : backslash+2])
		case value == noCharacter:
		case flags&bytesString != 0:
			out.WriteByte(byte(value))
		default:
			out.WriteRune(value)
		}
		text = escape[length:]
	}
}

const noCharacter = -1

// escapeValue reads what follows a backslash. Its length is 0 if that is no escape.
func escapeValue(escape string, flags tokenFlags) (value rune, length int) {
	isText := flags&bytesString == 0
	switch c := escape[0]; {
	case c == 'u' && isText:
		return hexEscape(escape, 4)
	case c == 'U' && isText:
		return hexEscape(escape, 8)
	case flags&rawString != 0: // ur"" has only the two above
		return 0, 0
	case c == 'x':
		return hexEscape(escape, 2)
	case simpleEscapes[c] != 0:
		return rune(simpleEscapes[c]), 1
	case c == '\n':
		return noCharacter, 1
	case c == 'N' && isText:
		if name, ok := bracedName(escape); ok {
			if r, known := runeNamed(strings.ToUpper(name)); known {
				return r, len("N{}") + len(name)
			}
		}
	}
	for length < min(3, len(escape)) && escape[length]-'0' < 8 {
		value = value*8 + rune(escape[length]-'0')
		length++
	}
	return value, length
}

func hexEscape(escape string, digits int) (value rune, length int) {
	if len(escape) <= digits {
		return 0, 0
	}
	code, err := strconv.ParseUint(escape[1:1+digits], 16, 32)
	if err != nil || code > unicode.MaxRune {
		return 0, 0
	}
	return rune(code), 1 + digits
}

// bracedName returns the name that text starts with, as in N{DIGIT ONE}.
func bracedName(text string) (name string, ok bool) {
	text, ok = strings.CutPrefix(text, "N{")
	for i := 0; ok && i < len(text); i++ {
		if c := text[i]; !isWordByte[c] && c != ' ' && c != '-' {
			return text[:i], c == '}'
		}
	}
	return "", false
}

func runeNamed(name string) (rune, bool) {
	if hex, ok := strings.CutPrefix(name, "CJK UNIFIED IDEOGRAPH-"); ok {
		code, err := strconv.ParseUint(hex, 16, 20)
		return rune(code), err == nil
	}
	r, ok := runesByName()[name]
	return r, ok
}

// controlAliases names the ASCII controls in order, which have no other names.
const controlAliases = "NULL,NUL;START OF HEADING,SOH;START OF TEXT,STX;END OF TEXT,ETX;" +
	"END OF TRANSMISSION,EOT;ENQUIRY,ENQ;ACKNOWLEDGE,ACK;ALERT,BEL;BACKSPACE,BS;" +
	"CHARACTER TABULATION,HORIZONTAL TABULATION,HT,TAB;LINE FEED,NEW LINE,END OF LINE,LF,NL,EOL;" +
	"LINE TABULATION,VERTICAL TABULATION,VT;FORM FEED,FF;CARRIAGE RETURN,CR"

var runesByName = sync.OnceValue(func() map[string]rune {
	runes := map[string]rune{
		"ESCAPE": 0x1b, "ESC": 0x1b, "SP": ' ', "DELETE": 0x7f, "DEL": 0x7f, "NBSP": 0xa0,
		"ZWSP": 0x200b, "ZWNJ": 0x200c, "ZWJ": 0x200d, "BYTE ORDER MARK": 0xfeff, "BOM": 0xfeff,
	}
	for code, aliases := range strings.Split(controlAliases, ";") {
		for alias := range strings.SplitSeq(aliases, ",") {
			runes[alias] = rune(code)
		}
	}
	// The other planes hold only ideographs and private characters.
	for _, planes := range [][2]rune{{0, 0x1ffff}, {0xe0000, 0xe01ef}} {
		for r := planes[0]; r <= planes[1]; r++ {
			if name := runenames.Name(r); name != "" && utf8.ValidRune(r) {
				runes[name] = r
			}
		}
	}
	return runes
})
