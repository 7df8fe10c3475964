package interp

import (
	"math"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/codec"
)

// transcode applies a codec to a value, and labels what a decoder gives.
func (m *machine) transcode(c *call, name string, input value) value {
	if input.as(choiceShape) != nil {
		return m.eachChoice(input, func(one value) value { return m.transcode(c, name, one) })
	}
	if input = m.contentOf(input); input.object().isSequence() {
		input = m.toBytes(input)
	}
	result, hides := m.fresh(nil), conceals(name)
	switch {
	case input.kind == partialKind && (name == "percent" || name == "to-percent" || name == "latin-1" || name == "to-latin-1"):
		result = input
	case input.isKnownText():
		m.earn(stepsPerCharacter)
		room := min(maxTextBytes, max(m.bytes, 1024))
		output, ok := codec.Apply(name, input.text(), room)
		if narrow, fits := latin1(input); fits && hides { // Python 2 and atob keep bytes in strings
			if other, better := codec.Apply(name, narrow, room); better {
				output, ok = other, true
			}
		}
		if ok && m.allocate(len(output)) {
			result = textOf(resultKind(name), output)
		}
	}
	if result.isUnknown() {
		m.doubts++
	}
	result = result.with(input.carried())
	switch {
	case name == "percent" && !result.same(input):
		return result.with(scrambled)
	case hides && !input.has(catalog.Argument):
		return m.decoded(c, result, name)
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

func resultKind(name string) kind {
	if strings.HasPrefix(name, "utf-") || slices.Contains([]string{"latin-1", "rot13", "percent", "to-percent", "unicode-escape", "to-hex"}, name) {
		return stringKind
	}
	return bytesKind
}

// latin1 returns a string's characters as bytes, if some need it and all fit.
func latin1(v value) (string, bool) {
	if v.kind != stringKind || utf8.RuneCountInString(v.text()) == len(v.text()) {
		return "", false
	}
	return codec.Apply("to-latin-1", v.text(), maxTextBytes)
}

// decoded labels v, adding a decoder to those that made it.
func (m *machine) decoded(c *call, v value, decoder string) value {
	const maxDecoders = 16
	origin := &Origin{Labels: catalog.Decoded, Site: m.site(c.node), What: decoder, decoded: v.text()}
	if earlier := v.taint.Origin(catalog.Decoded); earlier != nil && earlier.Site.Unit == origin.Site.Unit {
		origin.Decoders = slices.Clip(earlier.Decoders[:min(len(earlier.Decoders), maxDecoders)])
	}
	origin.Decoders = append(origin.Decoders, decoder)
	v.taint = origin.taint().union(v.taint)
	return v
}

var punctuation = strings.NewReplacer("-", "", "_", "", " ", "")

// convertText is str.encode, bytes.decode and codecs.decode, whose argument
// names a character set or a codec.
func (m *machine) convertText(c *call, text, encoding value, decodes bool) value {
	if !encoding.isKnownText() && !encoding.isNullish() {
		return m.fresh(text.carried())
	}
	if text.object().isSequence() {
		text = m.toBytes(text)
	}
	spelled := punctuation.Replace(strings.TrimSuffix(strings.ToLower(encoding.text()), "_codec"))
	if known := catalog.Modules(m.unit.dialect.language).Member("<encoding>").Member(spelled); known != nil {
		name := known.Codec
		switch {
		case decodes || name == "rot13":
			return m.transcode(c, name, text).with(encoding.taint.only(catalog.Uncertain))
		case codec.Known("to-" + name):
			return m.transcode(c, "to-"+name, text)
		case name != "unicode-escape":
			return m.fresh(text.carried())
		}
	}
	switch {
	case !text.isKnownText():
		return text
	case decodes:
		return str(text.text()).with(text.taint)
	}
	return bytesOf(text.text()).with(text.taint)
}

// toBytes packs a list of numbers.
func (m *machine) toBytes(list value) value {
	packed, ok := m.packBytes(list.object())
	if !ok {
		return m.fresh(list.carried())
	}
	return packed.with(list.taint)
}

func (m *machine) packBytes(list *object) (value, bool) {
	packed := make([]byte, len(list.items))
	for i, item := range list.items {
		if item.kind != numberKind {
			return unknown, false
		}
		packed[i] = byte(toInt32(item.number()))
	}
	m.spend(len(packed) / 16)
	return bytesOf(string(packed)).with(list.holds).with(scrambled), !list.hasRest
}

// onPackedBytes lets a mutable buffer use a method of bytes.
func onPackedBytes(method builtin) builtin {
	if method == nil {
		return nil
	}
	return func(m *machine, c *call) value {
		if c.this = m.toBytes(c.this); c.this.isUnknown() {
			return c.this
		}
		return method(m, c)
	}
}

// newCipher gathers a cipher's settings. Libraries spell its algorithm and mode
// in a string, in the name of a constant, or in other such objects.
func newCipher(m *machine, c *call) value {
	cipher := m.newHandle(c.api.Result, undefined, c.argumentTaint())
	spelled := c.api.Name + " " + c.api.Codec
	for _, arg := range append([]value{c.this, m.pick(c, c.api.With)}, c.args...) {
		if part := arg.as(handleShape); part != nil && part.api == cipher.api {
			for _, setting := range part.slots {
				m.setField(cipher, setting.name, setting.value)
			}
		} else if constant := arg.as(apiShape); constant != nil {
			spelled += " " + constant.api.Name
		}
	}
	spelled = strings.ToLower(spelled + " " + m.pick(c, c.api.With).text())
	for setting, names := range map[string][]string{
		"algorithm": {"fernet", "aes", "rc4", "des3"}, "mode": {"cbc", "ecb", "ctr", "cfb8", "cfb", "ofb", "gcm"},
	} {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.Contains(spelled, name) }); i >= 0 {
			m.setField(cipher, "<"+setting+">", str(names[i]))
		}
	}
	for setting, selector := range map[string]catalog.Selector{"<key>": c.api.Target, "<iv>": c.api.Data} {
		if v := m.pick(c, selector); !v.isNullish() && v.as(handleShape) == nil {
			m.setField(cipher, setting, m.toText(v))
		}
	}
	return cipher.value()
}

func decrypt(m *machine, c *call) value {
	input := c.arg(0)
	if spellsBytes(c.arg(1)) {
		input = m.convertText(c, input, c.args[1], true)
	}
	return m.decrypt(c, c.this.as(handleShape), input)
}

func (m *machine) decrypt(c *call, cipher *object, input value) value {
	result := m.fresh(nil)
	if cipher == nil {
		return result.with(c.taint())
	}
	setting := func(name string) string {
		v, _ := cipher.get(name)
		return v.text()
	}
	settings := codec.Cipher{Algorithm: setting("<algorithm>"), Mode: setting("<mode>"), Key: setting("<key>"), IV: setting("<iv>"), Unpad: c.api.Traits.Has("unpads")}
	if input.object().isSequence() {
		input = m.toBytes(input)
	}
	if input.isKnownText() && m.allocate(len(input.text())) {
		if output, ok := codec.Decrypt(settings, input.text()); ok {
			result = bytesOf(output)
		}
	}
	if result = result.with(input.carried()); input.has(catalog.Argument) {
		return result
	}
	return m.decoded(c, result, settings.Algorithm)
}

// unpad takes off PKCS#7 padding.
func unpad(_ *machine, c *call) value {
	text := c.arg(0).text()
	if !c.arg(0).isKnownText() || text == "" || int(text[len(text)-1]) > len(text) {
		return unknown
	}
	return bytesOf(text[:len(text)-int(text[len(text)-1])])
}

// digest starts or feeds a hash. A hash of something no longer discloses it.
func digest(m *machine, c *call) value {
	hash := c.this.as(handleShape)
	if hash == nil {
		hash = m.newHandle(c.api.Result, bytesOf(""), nil)
		name := c.api.Codec
		if name == "" && len(c.args) > 0 {
			name, c.args = strings.ToLower(c.args[0].text()), c.args[1:]
		}
		m.add(&hash.table, "<algorithm>", str(name))
	}
	if len(c.args) > 0 {
		if hash.rest.isKnownText() && c.args[0].isKnownText() {
			hash.rest = m.concat(hash.rest, c.args[0]).bare()
		} else {
			hash.rest = unknown
		}
	}
	return hash.value()
}

func finishDigest(m *machine, c *call) value {
	hash := c.this.as(handleShape)
	if hash == nil {
		return unknown
	}
	name, _ := hash.get("<algorithm>")
	if !codec.Known(name.text()) || !hash.rest.isKnownText() {
		m.doubts++
		return m.fresh(untraced(catalog.Hashed))
	}
	sum := m.transcode(c, name.text(), hash.rest)
	if c.api.Codec != "" {
		return m.transcode(c, c.api.Codec, sum)
	}
	return m.convertText(c, sum, c.arg(0), false) // Node names the encoding
}

// deriveKey is PBKDF2. The catalog's With lists the hash, the rounds and the length.
func deriveKey(m *machine, c *call) value {
	const defaultLength = 32
	password, salt := m.pick(c, c.api.Target), m.pick(c, c.api.Data)
	rounds, ok := m.pickOne(c, c.api.With[1]).int()
	length, given := m.pickOne(c, c.api.With[2]).int()
	if !given {
		length = defaultLength
	}
	if !ok || !password.isKnownText() || !salt.isKnownText() || m.computed >= packageSteps {
		return unknown
	}
	m.computed += min(max(rounds, 0), codec.MaxPBKDF2Rounds) * stepsPerCharacter
	if key, ok := codec.PBKDF2(m.pickOne(c, c.api.With[0]).text(), password.text(), salt.text(), rounds, length); ok {
		return bytesOf(key)
	}
	return unknown
}

// seedRandom is random.seed, after which the draws are known if the seed is.
func seedRandom(m *machine, c *call) value {
	m.random = nil
	if n, whole := c.arg(0).int(); whole {
		m.random = codec.NewTwister(big.NewInt(int64(n)).Bytes())
	} else if large := c.arg(0).as(handleShape); large != nil && large.api.Name == "<integer>" {
		m.random = codec.NewTwister([]byte(large.rest.text()))
	}
	m.spend(cheapSteps)
	return null
}

// randomInteger is random.randint. A draw within unknown bounds ends what is known.
func randomInteger(m *machine, c *call) value {
	low, knownLow := c.arg(0).int()
	high, knownHigh := c.arg(1).int()
	if m.random == nil || !knownLow || !knownHigh || high < low || high-low >= math.MaxUint32 {
		m.random = nil
		return unknown
	}
	return integer(low + int(m.random.Below(uint32(high-low+1)))).with(scrambled)
}
