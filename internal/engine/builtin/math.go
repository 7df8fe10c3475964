package builtin

import (
	"cmp"
	"math"
	"strconv"

	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

var (
	functionsOfOne = map[string]func(float64) float64{
		"floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc, "abs": math.Abs, "sqrt": math.Sqrt,
		"round": func(x float64) float64 { return math.Floor(x + 0.5) }, "round-to-even": math.RoundToEven,
	}
	operatorsByName = map[string]ir.Operator{
		"add": ir.Add, "sub": ir.Subtract, "mul": ir.Multiply, "floordiv": ir.FloorDivide, "mod": ir.Modulo, "pow": ir.Power, "xor": ir.BitXor,
	}
	prefixedBases = map[string]struct {
		prefix string
		base   int
	}{"bin": {"0b", 2}, "oct": {"0o", 8}, "hex": {"0x", 16}}
)

// calculate is a function of numbers, of those that decoders use. The API's text, or else its name, says which.
func calculate(m *interp.Machine, c *interp.Call) value.Value {
	name := cmp.Or(c.API.Text, c.API.LastName())
	x, knownX := m.ToNumber(c.Arg(0))
	y, knownY := m.ToNumber(c.Arg(1))
	operator, isOperator := operatorsByName[name]
	spelling, isSpelling := prefixedBases[name]
	var result value.Value
	switch arithmetic := m.Unit.Dialect.Arithmetic; {
	case !knownX || c.HasMore || len(c.Args) == 2 && !knownY:
		return m.CallUnknown(c)
	case len(c.Args) != 2 && functionsOfOne[name] != nil: // a second argument may be a precision, but map passes three
		return value.Number(functionsOfOne[name](x)).With(c.Arg(0).Taint)
	case len(c.Args) == 1 && isSpelling && x >= 0:
		result = value.String(spelling.prefix + strconv.FormatInt(int64(x), spelling.base))
	case len(c.Args) == 2 && isOperator:
		result = arithmetic(operator, x, y)
	case len(c.Args) == 2 && name == "divmod":
		result = m.ListOf(arithmetic(ir.FloorDivide, x, y), arithmetic(ir.Modulo, x, y))
	default:
		return m.CallUnknown(c)
	}
	return result.With(c.ArgumentTaint())
}
