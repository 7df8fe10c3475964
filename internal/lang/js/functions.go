package js

import (
	"slices"

	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

func callFunction(m *interp.Machine, c *interp.Call) value.Value {
	function := c.This
	c.This = c.Arg(0)
	c.Args = slices.Delete(c.Args, 0, min(1, len(c.Args)))
	return m.Invoke(c, function)
}

func applyFunction(m *interp.Machine, c *interp.Call) value.Value {
	function, arguments := c.This, c.Arg(1)
	c.This, c.Args = c.Arg(0), c.Args[:0]
	if !arguments.IsNullish() {
		c.Spread(m.ItemsOf(c.Node, arguments))
	}
	return m.Invoke(c, function)
}

// reflectApply is Reflect.apply(function, receiver, arguments).
func reflectApply(m *interp.Machine, c *interp.Call) value.Value {
	c.This = c.Arg(0)
	c.Args = slices.Delete(c.Args, 0, min(1, len(c.Args)))
	return applyFunction(m, c)
}

// borrowedMethod is Array.prototype.slice and the like, called on something else.
func borrowedMethod(m *interp.Machine, c *interp.Call) value.Value {
	if method := m.Unit.Dialect.Method(c.This, c.API.LastName()); method != nil {
		return m.CallBuiltin(c, method)
	}
	return m.CallUnknown(c)
}

// newFunction is the Function constructor: code, after any parameter names.
func newFunction(m *interp.Machine, c *interp.Call) value.Value {
	if len(c.Args) == 0 {
		return m.Fresh(c.More.Taint)
	}
	last := len(c.Args) - 1
	code := c.Args[last]
	if code.IsText() {
		head := m.Concat(m.Concat(value.String("(function("), m.JoinTexts(c.Args[:last], value.String(","))), value.String("){"))
		code = m.Concat(m.Concat(head.Bare(), code), value.String("\n})"))
	}
	return m.RunCode(c, ir.JavaScript, code, m.Scope.Module.Scope)
}
