package js

import (
	"math"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

func characterAt(m *interp.Machine, c *interp.Call) value.Value {
	i, known := c.Arg(0).Int()
	if !c.This.IsKnownText() || !known && len(c.Args) > 0 {
		m.Doubts++
		return value.Value{Taint: c.Taint()}
	}
	if character := m.Item(c.This, i); !character.IsNullish() {
		return character.With(c.Arg(0).Taint)
	}
	return value.String("").With(c.This.Taint)
}

func characterCodeAt(m *interp.Machine, c *interp.Call) value.Value {
	character := characterAt(m, c)
	if character.IsKnownText() && character.Text() == "" {
		return value.Number(math.NaN())
	}
	return builtin.CodeOf(m, character).With(character.Taint)
}

func sliceReceiver(m *interp.Machine, c *interp.Call) value.Value {
	result := m.Slice(c.This, c.Arg(0), c.Arg(1), value.Null)
	if result.IsUnknown() {
		m.Doubts++
	}
	return result
}

func substring(m *interp.Machine, c *interp.Call) value.Value {
	from, knownFrom := c.Arg(0).Int()
	to, knownTo := c.Arg(1).Int()
	if c.Arg(1).IsNullish() {
		to, knownTo = interp.MaxTextBytes, true
	}
	if !knownFrom || !knownTo {
		return value.Unknown
	}
	return m.Slice(c.This, value.Int(max(min(from, to), 0)), value.Int(max(from, to, 0)), value.Null)
}

func substr(m *interp.Machine, c *interp.Call) value.Value {
	rest := m.Slice(c.This, c.Arg(0), value.Null, value.Null)
	return m.Slice(rest, value.Null, c.Arg(1), value.Null)
}

func repeatText(m *interp.Machine, c *interp.Call) value.Value {
	if times, known := c.Arg(0).Int(); known {
		return builtin.Repeat(m, c.This, times)
	}
	return value.Unknown
}

func padStart(m *interp.Machine, c *interp.Call) value.Value {
	width, known := c.Arg(0).Int()
	if !known || !c.This.IsKnownText() || len(c.Arg(1).Text()) != 1 {
		return value.Unknown
	}
	return m.Concat(builtin.Repeat(m, c.Args[1], width-m.TextLength(c.This)), c.This)
}

func numberToString(m *interp.Machine, c *interp.Call) value.Value {
	n, whole := c.This.Int()
	if radix, given := c.Arg(0).Int(); given && whole && radix >= 2 && radix <= 36 {
		return value.String(strconv.FormatInt(int64(n), radix))
	}
	return m.ToText(c.This)
}

func parseInteger(m *interp.Machine, c *interp.Call) value.Value {
	text := m.ToText(c.Arg(0))
	radix, given := c.Arg(1).Int()
	if !text.IsKnownText() || !given && !c.Arg(1).IsNullish() {
		return value.Unknown
	}
	m.Earn(interp.StepsPerCharacter)
	digits, negative := strings.CutPrefix(strings.TrimSpace(text.Text()), "-")
	if (radix == 0 || radix == 16) && len(digits) > 1 && digits[0] == '0' && digits[1]|' ' == 'x' {
		digits, radix = digits[2:], 16
	} else if radix == 0 {
		radix = 10
	}
	n := math.NaN()
	for i := range len(digits) {
		digit := strings.IndexByte("0123456789abcdefghijklmnopqrstuvwxyz", digits[i]|' ')
		if digit < 0 || digit >= radix || digits[i] < '0' {
			break
		}
		if i == 0 {
			n = 0
		}
		n = n*float64(radix) + float64(digit)
	}
	if negative {
		n = -n
	}
	return value.Number(n)
}

func toNumber(m *interp.Machine, c *interp.Call) value.Value {
	if n, known := m.ToNumber(c.Arg(0)); known {
		return value.Number(n)
	}
	return value.Unknown
}

func toBoolean(m *interp.Machine, c *interp.Call) value.Value {
	taint := c.Arg(0).Taint.Only(value.ConditionLabels)
	if holds, known := m.Truth(c.Arg(0)); known {
		return value.Bool(holds).With(taint)
	}
	return value.Value{Taint: taint}
}
