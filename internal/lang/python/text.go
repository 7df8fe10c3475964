package python

import (
	"strconv"
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

func splitLines(m *interp.Machine, c *interp.Call) value.Value {
	return builtin.ListLike(m, c.This, strings.Split(strings.TrimSuffix(strings.ReplaceAll(c.This.Text(), "\r\n", "\n"), "\n"), "\n"))
}

func partition(m *interp.Machine, c *interp.Call) value.Value {
	if !c.Arg(0).IsKnownText() {
		return value.Unknown
	}
	before, after, found := strings.Cut(c.This.Text(), c.Args[0].Text())
	if !found {
		return builtin.ListLike(m, c.This, []string{before, "", ""})
	}
	return builtin.ListLike(m, c.This, []string{before, c.Args[0].Text(), after})
}

func fillWithZeros(m *interp.Machine, c *interp.Call) value.Value {
	width, known := c.Arg(0).Int()
	if !known || !c.This.IsKnownText() || !m.Allocate(width) {
		return value.Unknown
	}
	sign, digits := "", c.This.Text()
	if strings.HasPrefix(digits, "-") || strings.HasPrefix(digits, "+") {
		sign, digits = digits[:1], digits[1:]
	}
	return value.Text(c.This.Kind, sign+strings.Repeat("0", max(width-len(c.This.Text()), 0))+digits)
}

// translate is str.translate, with a table of codes or of bytes.
func translate(m *interp.Machine, c *interp.Call) value.Value {
	table := c.Arg(0)
	if !c.This.IsKnownText() || !m.Allocate(len(c.This.Text())*interp.ValueBytes) || table.As(value.RecordShape) == nil {
		return value.Value{Taint: value.Scrambled}
	}
	translated := strings.Map(func(r rune) rune {
		switch to, found := table.Object().Get(value.NumberKey + value.FormatNumber(float64(r))); {
		case !found:
			return r
		case to.IsKnownText():
			code, _ := builtin.CodeOf(m, to).Int()
			return rune(code)
		case to.IsNumeric():
			return rune(to.Number())
		}
		return -1
	}, c.This.Text())
	return value.Text(c.This.Kind, translated).With(value.Scrambled)
}

// makeTranslation is str.maketrans.
func makeTranslation(m *interp.Machine, c *interp.Call) value.Value {
	from, to := []rune(c.Arg(0).Text()), []rune(c.Arg(1).Text())
	if len(from) != len(to) || len(from) == 0 {
		return value.Unknown
	}
	table := m.NewObject(value.RecordShape)
	for i := range from {
		m.SetField(table, value.NumberKey+value.FormatNumber(float64(from[i])), value.Int(int(to[i])))
	}
	return table.Value()
}

const (
	lowerLetters = "abcdefghijklmnopqrstuvwxyz"
	upperLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func swapCase(text string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r|' ' && r|' ' <= 'z' {
			return r ^ ' '
		}
		return r
	}, text)
}

// consistsOf answers for one character, which is how ciphers ask.
func consistsOf(characters string) interp.Builtin {
	return func(_ *interp.Machine, c *interp.Call) value.Value {
		if len(c.This.Text()) != 1 {
			return value.Unknown
		}
		return value.Bool(strings.Contains(characters, c.This.Text()))
	}
}

func splitFromRight(m *interp.Machine, c *interp.Call) value.Value {
	if splits, ok := c.Arg(1).Int(); ok && splits == 1 && c.Args[0].IsKnownText() {
		if at := strings.LastIndex(c.This.Text(), c.Args[0].Text()); at >= 0 {
			return builtin.ListLike(m, c.This, []string{c.This.Text()[:at], c.This.Text()[at+len(c.Args[0].Text()):]})
		}
	}
	return builtin.SplitText(m, c)
}

// toBytes is bytes, and with the trait mutable bytearray.
func toBytes(m *interp.Machine, c *interp.Call) value.Value {
	v := c.Arg(0)
	if size, ok := v.Int(); ok {
		v = builtin.Repeat(m, value.Bytes("\x00"), size)
	} else if v.IsNullish() {
		v = value.Bytes("")
	} else if v.Object().IsSequence() {
		v = m.ToBytes(v)
	} else {
		v = builtin.ConvertText(m, c, v, c.Arg(1), false)
	}
	if !c.API.Options.Has(catalog.Mutable) || !v.IsKnownText() || !m.Allocate(len(v.Text())*interp.ValueBytes) {
		return v
	}
	return m.BufferOf(v)
}

func toInteger(m *interp.Machine, c *interp.Call) value.Value {
	v := c.Arg(0)
	if v.IsNumeric() {
		n, _ := v.Int()
		return value.Int(n)
	}
	base, given := c.Option(1, "base").Int()
	if !given {
		base = 10
	}
	digits := strings.TrimSpace(v.Text())
	if len(digits) > 2 && digits[0] == '0' && (base == 16 && digits[1]|' ' == 'x' || base == 2 && digits[1]|' ' == 'b' || base == 8 && digits[1]|' ' == 'o') {
		digits = digits[2:]
	}
	if n, err := strconv.ParseInt(digits, base, 54); err == nil && v.IsKnownText() {
		m.Earn(interp.StepsPerCharacter)
		return value.Number(float64(n))
	}
	return value.Unknown
}

func toFloat(_ *interp.Machine, c *interp.Call) value.Value {
	if n, err := strconv.ParseFloat(strings.TrimSpace(c.Arg(0).Text()), 64); err == nil {
		return value.Number(n)
	} else if c.Arg(0).IsNumeric() {
		return value.Number(c.Args[0].Number())
	}
	return value.Unknown
}

// substitutePattern is Python's re.sub(pattern, replacement, text).
func substitutePattern(m *interp.Machine, c *interp.Call) value.Value {
	if len(c.Args) == 3 && c.Args[0].IsKnownText() && !strings.ContainsAny(c.Args[1].Text(), `\$`) && c.Args[1].IsKnownText() {
		literal := m.NewHandle(m.RegexpType(), value.String("/"+c.Args[0].Text()+"/"), nil).Value()
		if pattern, _ := builtin.PatternFor(m, literal, c.Args[2]); pattern != nil {
			c.This = c.Args[2]
			return builtin.ReplaceMatches(m, c, pattern, interp.MaxItems).With(c.ArgumentTaint())
		}
	}
	return m.CallUnknown(c)
}
