package detect

import (
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/codec"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// Salvage tries for the text of code whose decoding could not be followed: the
// longest encoded run in the source, if evident decoders turn it into text.
func (Detector) Salvage(m *interp.Machine, c *interp.Call, code value.Value) value.Value {
	const shortestBlob = 200
	if !code.Has(catalog.Decoded|catalog.Scrambled) || code.Has(catalog.Network|catalog.Argument) || notesOn(m, m.Unit).salvaged {
		return code
	}
	notesOn(m, m.Unit).salvaged = true
	blob := longestEncodedRun(m.Unit.Source)
	if len(blob) < shortestBlob {
		return code
	}
	text, decoders := codec.Guess(blob, interp.MaxTextBytes)
	if len(decoders) == 0 {
		return code
	}
	return value.String(text).With((&effect.Origin{Labels: catalog.Decoded, Site: m.Site(c.Node), Decoders: decoders, Made: m.Now()}).Taint())
}

// IsPacked implements interp.Detector.
func (Detector) IsPacked(m *interp.Machine, site effect.Site, code value.Value) bool {
	return code.Has(catalog.Overflowed) || code.Has(catalog.Bulky) && m.MetBulkLately() || code.Has(catalog.Bulky|catalog.Scrambled) && holdsData(site.Unit.Source)
}

// holdsData reports whether source has a line, or an unbroken word, that nobody would type.
func holdsData(source string) bool {
	const longLine, longWord = 200, 60
	for line := range strings.Lines(source) {
		if len(line) > longLine || len(line) > longWord && (len(longestEncodedRun(strings.Trim(line, " #-=\r\n"))) > longWord || strings.Count(line, ",") > longWord/5) {
			return true
		}
	}
	return false
}

func longestEncodedRun(source string) (longest string) {
	outside := func(r rune) bool {
		inside := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("+/=-_", r)
		return !inside
	}
	for run := range strings.FieldsFuncSeq(source, outside) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	return longest
}
