package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// noteHook reports the replacement of an API that other code's data goes
// through, and runs the replacement on such data.
func (m *machine) noteHook(n *ir.Node, o *object, name string, replacement value) {
	if o.api == nil || n == nil {
		return
	}
	api := o.api.Member(name)
	if api == nil || !api.Hookable || replacement.as(functionShape) == nil {
		return
	}
	outer := m.hook
	m.hook = &hook{}
	m.maybe(func() { m.callWithUnknowns(n, replacement, m.origin(n, catalog.Intercepted, api.Title(), unknown)) })
	m.emit(&call{node: n, api: api}, catalog.Hook, str(api.Title()), m.hook.wallet)
	m.hook = outer
}

// A hook is a replacement of an API, while it runs.
type hook struct {
	// wallet is an address that it stores or substitutes somewhere.
	wallet value
}

func (m *machine) noteWallet(v value) {
	if m.hook != nil && v.isKnownText() && len(v.text()) < 100 && catalog.ClassNamed("text.wallet").Holds(catalog.NewText(v.text())) {
		m.hook.wallet = v
	}
}
