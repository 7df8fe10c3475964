package builtin

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/codec"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// newCipher gathers a cipher's settings. Libraries spell its algorithm and mode
// in a string, in the name of a constant, or in other such objects.
func newCipher(m *interp.Machine, c *interp.Call) value.Value {
	cipher := m.NewHandle(c.API.Result, value.Undefined, c.ArgumentTaint())
	spelled := c.API.Name + " " + c.API.Codec
	for _, arg := range append([]value.Value{c.This, m.Pick(c, c.API.Args["mode"])}, c.Args...) {
		if part := arg.As(value.HandleShape); part != nil && part.API == cipher.API {
			for _, setting := range part.Slots {
				m.SetField(cipher, setting.Name, setting.Value)
			}
		} else if constant := arg.As(value.APIShape); constant != nil {
			spelled += " " + constant.API.Name
		}
	}
	spelled = strings.ToLower(spelled + " " + m.Pick(c, c.API.Args["mode"]).Text())
	for setting, names := range map[string][]string{
		"algorithm": {"fernet", "aes", "rc4", "des3"}, "mode": {"cbc", "ecb", "ctr", "cfb8", "cfb", "ofb", "gcm"},
	} {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.Contains(spelled, name) }); i >= 0 {
			m.SetField(cipher, "<"+setting+">", value.String(names[i]))
		}
	}
	for setting, selector := range map[string]catalog.Selector{"<key>": c.API.Args["key"], "<iv>": c.API.Args["iv"]} {
		if v := m.Pick(c, selector); !v.IsNullish() && v.As(value.HandleShape) == nil {
			m.SetField(cipher, setting, m.ToText(v))
		}
	}
	return cipher.Value()
}

func decrypt(m *interp.Machine, c *interp.Call) value.Value {
	input := c.Arg(0)
	if SpellsBytes(c.Arg(1)) {
		input = ConvertText(m, c, input, c.Args[1], true)
	}
	return decryptWith(m, c, c.This.As(value.HandleShape), input)
}

func decryptWith(m *interp.Machine, c *interp.Call, cipher *value.Object, input value.Value) value.Value {
	result := m.Fresh(nil)
	if cipher == nil {
		return result.With(c.Taint())
	}
	setting := func(name string) string {
		v, _ := cipher.Get(name)
		return v.Text()
	}
	settings := codec.Cipher{Algorithm: setting("<algorithm>"), Mode: setting("<mode>"), Key: setting("<key>"), IV: setting("<iv>"), Unpad: c.API.Options.Has(catalog.Unpads)}
	if input.Object().IsSequence() {
		input = m.ToBytes(input)
	}
	if input.IsKnownText() && m.Allocate(len(input.Text())) {
		if output, ok := codec.Decrypt(settings, input.Text()); ok {
			result = value.Bytes(output)
		}
	}
	if result = result.With(input.Carried()); input.Has(catalog.Argument) {
		return result
	}
	return MarkDecoded(m, c, result, settings.Algorithm)
}

// unpad takes off PKCS#7 padding.
func unpad(_ *interp.Machine, c *interp.Call) value.Value {
	text := c.Arg(0).Text()
	if !c.Arg(0).IsKnownText() || text == "" || int(text[len(text)-1]) > len(text) {
		return value.Unknown
	}
	return value.Bytes(text[:len(text)-int(text[len(text)-1])])
}

// digest starts or feeds a hash. A hash of something no longer discloses it.
func digest(m *interp.Machine, c *interp.Call) value.Value {
	hash := c.This.As(value.HandleShape)
	if hash == nil {
		hash = m.NewHandle(c.API.Result, value.Bytes(""), nil)
		name := c.API.Codec
		if name == "" && len(c.Args) > 0 {
			name, c.Args = strings.ToLower(c.Args[0].Text()), c.Args[1:]
		}
		m.AddSlot(&hash.Table, "<algorithm>", value.String(name))
	}
	if len(c.Args) > 0 {
		if hash.Rest.IsKnownText() && c.Args[0].IsKnownText() {
			hash.Rest = m.Concat(hash.Rest, c.Args[0]).Bare()
		} else {
			hash.Rest = value.Unknown
		}
	}
	return hash.Value()
}

func finishDigest(m *interp.Machine, c *interp.Call) value.Value {
	hash := c.This.As(value.HandleShape)
	if hash == nil {
		return value.Unknown
	}
	name, _ := hash.Get("<algorithm>")
	if !codec.Known(name.Text()) || !hash.Rest.IsKnownText() {
		m.Doubts++
		return m.Fresh(effect.Untraced(catalog.Hashed))
	}
	sum := Transcode(m, c, name.Text(), hash.Rest)
	if c.API.Codec != "" {
		return Transcode(m, c, c.API.Codec, sum)
	}
	return ConvertText(m, c, sum, c.Arg(0), false) // Node names the encoding
}

// deriveKey is PBKDF2.
func deriveKey(m *interp.Machine, c *interp.Call) value.Value {
	const defaultLength = 32
	password, salt := m.Pick(c, c.API.Args["password"]), m.Pick(c, c.API.Args["salt"])
	rounds, ok := m.PickOne(c, c.API.Args["rounds"][0]).Int()
	length, given := m.PickOne(c, c.API.Args["length"][0]).Int()
	if !given {
		length = defaultLength
	}
	if !ok || !password.IsKnownText() || !salt.IsKnownText() || m.Computed >= interp.PackageSteps {
		return value.Unknown
	}
	m.Computed += min(max(rounds, 0), codec.MaxPBKDF2Rounds) * interp.StepsPerCharacter
	if key, ok := codec.PBKDF2(m.PickOne(c, c.API.Args["hash"][0]).Text(), password.Text(), salt.Text(), rounds, length); ok {
		return value.Bytes(key)
	}
	return value.Unknown
}
