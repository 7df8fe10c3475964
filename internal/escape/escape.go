// Package escape makes text from a package safe to show.
package escape

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/customs/customs/report"
)

// Text makes untrusted text safe to print on one line: control, bidirectional
// and invisible characters are spelled out, and URLs cannot be clicked.
func Text(text string) string { return Defanger{}.Escape(text) }

// Refang restores the addresses in text that was copied from an escaped one.
func Refang(text string) string {
	return strings.NewReplacer("[.]", ".", "[:]", ":", "hxxp", "http").Replace(text)
}

// IsHidden reports whether r would act on a terminal, or not be seen on one.
func IsHidden(r rune) bool {
	const brailleBlank = '\u2800'
	return !unicode.IsPrint(r) || r > unicode.MaxASCII &&
		(r == brailleBlank || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point))
}

// A Defanger also knows the hosts of a report, which may appear without a scheme.
type Defanger struct{ hosts []string }

// NewDefanger returns one for the hosts among indicators.
func NewDefanger(indicators []report.Indicator) Defanger {
	var d Defanger
	for _, indicator := range indicators {
		if indicator.Kind != "url" && indicator.Kind != "host" && indicator.Kind != "ip" {
			continue
		}
		host := lowerASCII(indicator.Value)
		if _, rest, ok := strings.Cut(host, "://"); ok {
			host = rest
		}
		host = host[:hostLength(host)]
		host = host[strings.LastIndexByte(host, '@')+1:]
		if host, _, _ = strings.Cut(host, ":"); strings.Contains(host, ".") {
			d.hosts = append(d.hosts, host)
		}
	}
	return d
}

// Hosts returns, in lower case and sorted, the hosts that a report's findings name or its code contacts.
func Hosts(r *report.Report) []string {
	hosts := NewDefanger(r.Indicators).hosts
	if r.Profile != nil {
		hosts = append(hosts, ForHosts(r.Profile.Addresses).hosts...)
	}
	return slices.Compact(slices.Sorted(slices.Values(hosts)))
}

// ForHosts returns a Defanger for hosts.
func ForHosts(hosts []string) Defanger {
	var indicators []report.Indicator
	for _, host := range hosts {
		indicators = append(indicators, report.Indicator{Kind: "host", Value: host})
	}
	return NewDefanger(indicators)
}

// Escape is Text that also breaks the report's hosts.
func (d Defanger) Escape(text string) string { return strings.Join(d.Cells(text), "") }

// Cells returns what to print for each character of text, so that a position
// in the text can still be found in the output.
func (d Defanger) Cells(text string) []string {
	replacements := d.replacements(text)
	cells := make([]string, 0, len(text))
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		cell := text[i : i+size]
		switch {
		case replacements[i] != "":
			cell = replacements[i]
		case r == '\t':
			cell = " "
		case r == '\n':
			cell = `\n`
		case r == '\r':
			cell = `\r`
		case size == 1 && (r == utf8.RuneError || IsHidden(r)):
			cell = fmt.Sprintf(`\x%02x`, text[i])
		case r > 0xffff && IsHidden(r):
			cell = fmt.Sprintf(`\U%08x`, r)
		case IsHidden(r):
			cell = fmt.Sprintf(`\u%04x`, r)
		}
		cells = append(cells, cell)
		i += size
	}
	return cells
}

// replacements maps byte offsets to what defangs the addresses in text.
func (d Defanger) replacements(text string) map[int]string {
	lower := lowerASCII(text)
	found := map[int]string{}
	breakDots := func(start, length int) {
		for i := start; i < start+length-1; i++ {
			if lower[i] == '.' {
				found[i] = "[.]"
			}
		}
	}
	eachIndex(lower, "://", func(i int) {
		switch scheme := strings.TrimSuffix(lower[:i], "s"); {
		case strings.HasSuffix(scheme, "http"):
			found[len(scheme)-3], found[len(scheme)-2] = "x", "x"
		default:
			found[i] = "[:]"
		}
		breakDots(i+3, hostLength(lower[i+3:]))
	})
	eachIndex(lower, "www.", func(i int) { breakDots(i, hostLength(lower[i:])) })
	for _, host := range d.hosts {
		eachIndex(lower, host, func(i int) { breakDots(i, len(host)) })
	}
	return found
}

func eachIndex(text, part string, visit func(int)) {
	for start := 0; ; start += len(part) {
		i := strings.Index(text[start:], part)
		if i < 0 {
			return
		}
		start += i
		visit(start)
	}
}

// hostLength returns the bytes that the user, host and port at the start of text take.
func hostLength(text string) int {
	const longest = 512
	text = text[:min(len(text), longest)]
	if i := strings.IndexAny(text, "/?#\\ \t\r\n\"'`<>),;"); i >= 0 {
		return i
	}
	return len(text)
}

// lowerASCII keeps every byte in its place, unlike strings.ToLower.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}
