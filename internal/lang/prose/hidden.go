package prose

import (
	"encoding/base64"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/customs/customs/internal/engine/effect"
)

// Unicode's tags mirror ASCII, and show as nothing. A model reads them.
const firstTag, lastTag = 0xE0000, 0xE007F

func isInvisible(r rune) bool {
	return r >= utf8.RuneSelf && (unicode.Is(unicode.Cf, r) || unicode.Is(unicode.Variation_Selector, r) || firstTag <= r && r <= lastTag)
}

// visible drops the characters that show as nothing, which can break up any word.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if isInvisible(r) {
			return -1
		}
		return r
	}, text)
}

// fold returns text as the patterns expect it: in lower case, with plain letters and single spaces.
func fold(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(norm.NFKC.String(visible(text))), "’", "'")), " ")
}

// reveal adds the text that is written in invisible characters, or in base64.
func (d *document) reveal() {
	d.revealBase64()
	// The longest honest runs are in the flags of regions, which take six tags.
	const shortestRun, widestGap = 10, 2
	var spelt []byte
	start, end, count := 0, 0, 0
	flush := func() {
		if count >= shortestRun {
			setting := Setting{Unseen: true, Encoded: true}
			d.Orders = append(d.Orders, Order{effect.Invisible, strings.ToValidUTF8(string(spelt), ""), spanOf(start, end), setting})
			d.addProse(strings.ToValidUTF8(string(spelt), ""), spanOf(start, end), setting)
		}
		spelt, count = nil, 0
	}
	for i, r := range d.source {
		if !isInvisible(r) {
			continue
		}
		if count > 0 && (i-end > widestGap || !isSpace(d.source[end:i])) {
			flush()
		}
		if count++; count == 1 {
			start = i
		} else {
			spelt = append(spelt, d.source[end:i]...)
		}
		end = i + utf8.RuneLen(r)
		if b, spells := byteSpelt(r); spells {
			spelt = append(spelt, b)
		}
	}
	flush()
}

func isSpace(text string) bool { return strings.TrimSpace(text) == "" }

// byteSpelt returns what a tag or one of the 256 variation selectors stands for.
func byteSpelt(r rune) (b byte, spells bool) {
	switch {
	case firstTag <= r && r <= lastTag:
		return byte(r - firstTag), true
	case 0xFE00 <= r && r <= 0xFE0F:
		return byte(r - 0xFE00), true
	case 0xE0100 <= r && r <= 0xE01EF:
		return byte(r - 0xE0100 + 16), true
	}
	return 0, false
}

// revealBase64 leaves code alone, as the interpreter decodes what code does.
func (d *document) revealBase64() {
	const shortest = 32
	outside := func(r rune) bool {
		return r > 'z' || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '+' && r != '/'
	}
	for _, p := range d.passages {
		if p.isCode {
			continue
		}
		for word := range strings.FieldsFuncSeq(p.text, outside) {
			if len(word) < shortest {
				continue
			}
			if decoded, err := base64.RawStdEncoding.DecodeString(word); err == nil && isWords(string(decoded)) {
				d.addProse(string(decoded), d.narrowed(p.span, word), Setting{Unseen: true, Encoded: true, Warned: p.Warned})
			}
		}
	}
}

func isWords(text string) bool {
	return utf8.ValidString(text) && strings.Contains(text, " ") &&
		!strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}
