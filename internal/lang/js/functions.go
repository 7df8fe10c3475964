package js

import (
	"slices"

	"github.com/customs/customs/internal/engine/effect"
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

// callLowered takes owner[name].apply(owner, …) for the plain call that it was lowered from,
// where the method is not the package's own. Much is known of those only by their names.
func callLowered(m *interp.Machine, c *interp.Call) value.Value {
	name, lowered := loweredMethod(m, c.Node)
	if !lowered || !c.This.IsUnknown() {
		return m.CallUnknownMethod(c)
	}
	c.This = m.Bound(value.String(name), c.Arg(0))
	if c.API.LastName() == "apply" {
		return applyFunction(m, c)
	}
	return callFunction(m, c)
}

func loweredMethod(m *interp.Machine, call *ir.Node) (name string, lowered bool) {
	if call == nil || call.Op != ir.Call || call.Kids[0].Op != ir.Member {
		return "", false
	}
	switch method := call.Kids[0].Kids[0]; {
	case method.Op == ir.Member && isFirstArgument(method.Kids[0], call):
		name = method.Text
	case method.Op == ir.Index && method.Kids[1].Op == ir.Name && isFirstArgument(method.Kids[0], call):
		if key := m.Eval(method.Kids[1]); key.IsKnownText() {
			name = key.Text()
		}
	}
	return name, name != "" && name != "apply" && name != "call"
}

func isFirstArgument(owner, call *ir.Node) bool {
	return len(call.Kids) > 1 && owner.Op == ir.Name && call.Kids[1].Op == ir.Name && owner.Text == call.Kids[1].Text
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
	var traits []effect.Trait
	if slices.ContainsFunc(c.Args[:last], func(name value.Value) bool { return name.Text() == "require" }) {
		traits = append(traits, effect.LoadsModules)
	}
	return m.RunCode(c, ir.JavaScript, code, m.Scope.Module.Scope, traits...)
}

// reflectConstruct is Reflect.construct(class, arguments, newTarget). Compiled classes call their bases so.
func reflectConstruct(m *interp.Machine, c *interp.Call) value.Value {
	class, arguments, derived := c.Arg(0), c.Arg(1), c.Arg(2)
	c.Args = c.Args[:0]
	c.Spread(m.ItemsOf(c.Node, arguments))
	if class.As(value.FunctionShape) == nil || !derived.Object().IsCallable() {
		return m.Construct(c, class)
	}
	c.This = m.NewInstance(m.PrototypeOf(derived.Object()))
	instance := c.This
	if result := m.Invoke(c, class); result.Object() != nil {
		return result
	}
	return instance
}
