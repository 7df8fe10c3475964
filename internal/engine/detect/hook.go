package detect

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/internal/engine/wallet"
)

// Replaced reports the replacement of an API that other code's data goes
// through, and runs the replacement on such data. The effect's data is any
// wallet address that the replacement stores or substitutes somewhere.
func (Detector) Replaced(m *interp.Machine, n *ir.Node, o *value.Object, name string, replacement value.Value) {
	if o.API == nil || n == nil {
		return
	}
	api := o.API.Member(name)
	if api == nil || !api.Hookable || replacement.As(value.FunctionShape) == nil {
		return
	}
	outer, address := m.OnStore, value.Unknown
	m.OnStore = func(v value.Value) {
		if isWallet(v) {
			address = v
		}
	}
	given := catalog.Intercepted
	if api.Effect == catalog.WalletOpen {
		given |= catalog.KeyArgument | catalog.WalletArgument
	}
	m.Maybe(func() { m.CallWithUnknowns(n, replacement, m.Origin(n, given, api.Title(), value.Unknown)) })
	m.Emit(&interp.Call{Node: n, API: api}, catalog.Hook, value.String(api.Title()), address)
	m.OnStore = outer
}

func isWallet(v value.Value) bool {
	return v.IsKnownText() && wallet.IsAddress(v.Text())
}
