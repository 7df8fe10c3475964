package builtin

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/codec"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// SpellsBytes reports whether an encoding turns bytes to text, as base64 does,
// where a character set turns text to bytes.
func SpellsBytes(encoding value.Value) bool {
	name := strings.ToLower(encoding.Text())
	return name == "hex" || strings.HasPrefix(name, "base64")
}

// Transcode applies a codec to a value, and labels what a decoder gives.
func Transcode(m *interp.Machine, c *interp.Call, name string, input value.Value) value.Value {
	if input.As(value.ChoiceShape) != nil {
		return m.EachChoice(input, func(one value.Value) value.Value { return Transcode(m, c, name, one) })
	}
	if input = m.ContentOf(input); input.Object().IsSequence() {
		input = m.ToBytes(input)
	}
	result, hides := m.Fresh(nil), conceals(name)
	switch {
	case input.Kind == value.PartialKind && (name == "percent" || name == "to-percent" || name == "latin-1" || name == "to-latin-1"):
		result = input
	case input.IsKnownText():
		m.Earn(interp.StepsPerCharacter)
		room := min(interp.MaxTextBytes, max(m.Bytes, 1024))
		output, ok := codec.Apply(name, input.Text(), room)
		if narrow, fits := latin1(input); fits && hides { // Python 2 and atob keep bytes in strings
			if other, better := codec.Apply(name, narrow, room); better {
				output, ok = other, true
			}
		}
		if ok && m.Allocate(len(output)) {
			result = value.Text(resultKind(name), output)
		}
	}
	if result.IsUnknown() {
		m.Doubts++
	}
	result = result.With(input.Carried())
	switch {
	case name == "percent" && !result.Same(input), name == "to-utf-16":
		return result.With(value.Scrambled)
	case hides && !input.Has(catalog.Argument):
		return MarkDecoded(m, c, result, name)
	}
	return result
}

// conceals tells decoders from encoders, digests and character sets.
func conceals(name string) bool {
	for _, prefix := range []string{"to-", "utf-", "latin-", "md5", "sha", "percent"} {
		if strings.HasPrefix(name, prefix) {
			return false
		}
	}
	return true
}

func resultKind(name string) value.Kind {
	if strings.HasPrefix(name, "utf-") || slices.Contains([]string{"latin-1", "rot13", "percent", "to-percent", "unicode-escape", "to-hex"}, name) {
		return value.StringKind
	}
	return value.BytesKind
}

// latin1 returns a string's characters as bytes, if some need it and all fit.
func latin1(v value.Value) (string, bool) {
	if v.Kind != value.StringKind || utf8.RuneCountInString(v.Text()) == len(v.Text()) {
		return "", false
	}
	return codec.Apply("to-latin-1", v.Text(), interp.MaxTextBytes)
}

// MarkDecoded labels v, adding a decoder to those that made it.
func MarkDecoded(m *interp.Machine, c *interp.Call, v value.Value, decoder string) value.Value {
	const maxDecoders = 16
	origin := &effect.Origin{Labels: catalog.Decoded, Site: m.Site(c.Node), What: decoder, Output: v.Text(), Made: m.Now()}
	if earlier := v.Taint.Origin(catalog.Decoded); earlier != nil && earlier.Site.Unit == origin.Site.Unit {
		origin.Decoders = slices.Clip(earlier.Decoders[:min(len(earlier.Decoders), maxDecoders)])
	}
	origin.Decoders = append(origin.Decoders, decoder)
	v.Taint = origin.Taint().Union(v.Taint)
	return v
}

var punctuation = strings.NewReplacer("-", "", "_", "", " ", "")

// ConvertText is str.encode, bytes.decode and codecs.decode, whose argument
// names a character set or a codec.
func ConvertText(m *interp.Machine, c *interp.Call, text, encoding value.Value, decodes bool) value.Value {
	if !encoding.IsKnownText() && !encoding.IsNullish() {
		return m.Fresh(text.Carried())
	}
	if text.Object().IsSequence() {
		text = m.ToBytes(text)
	}
	spelled := punctuation.Replace(strings.TrimSuffix(strings.ToLower(encoding.Text()), "_codec"))
	if known := m.Unit.Dialect.API("<encoding>").Member(spelled); known != nil {
		name := known.Codec
		switch {
		case decodes || name == "rot13":
			return Transcode(m, c, name, text).With(encoding.Taint.Only(catalog.Uncertain))
		case codec.Known("to-" + name):
			return Transcode(m, c, "to-"+name, text)
		case name != "unicode-escape":
			return m.Fresh(text.Carried())
		}
	}
	switch {
	case !text.IsKnownText():
		return text
	case decodes:
		return value.String(text.Text()).With(text.Taint)
	}
	return value.Bytes(text.Text()).With(text.Taint)
}
