package world

import (
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// ifAddressed takes post("https://…") for a request, whatever library it is of.
func ifAddressed(m *interp.Machine, c *interp.Call) value.Value {
	if target := m.Pick(c, c.API.Target); strings.HasPrefix(target.Text(), "http") && m.HostOf(target) != "" {
		return behave(m, c, target)
	}
	return m.CallUnknown(c)
}

// ifConnected is a method of something that came out of a connection, such as a
// channel that is handed to a callback. It acts on that connection's peer.
func ifConnected(m *interp.Machine, c *interp.Call) value.Value {
	if origin := c.This.Carried().Origin(catalog.Network); origin != nil {
		return behave(m, c, value.String(origin.From.Text))
	}
	return m.CallUnknown(c)
}

// hosted acts on a bucket or an account at a service that many share. The
// service's address is given only when the code names the account, as otherwise
// the author has not chosen who receives the data.
func hosted(m *interp.Machine, c *interp.Call) value.Value {
	return m.EachChoice(AddressOf(m, m.Pick(c, c.API.Target)), func(account value.Value) value.Value {
		api, elsewhere := c.API, *c.API
		defer func() { c.API = api }()
		client := c.This.As(value.HandleShape)
		switch hasEndpoint := client != nil && client.HasRest; {
		case strings.Contains(account.Text(), "://"):
		case hasEndpoint && account.IsNullish():
			account = client.Rest
		case hasEndpoint:
			account = below(m, AddressOf(m, client.Rest), account)
		case account.IsText():
			return behave(m, c, account)
		default:
			account = m.Fresh(account.Taint.Without(catalog.EnvSecret | catalog.KeyArgument))
		}
		elsewhere.Address, c.API = "", &elsewhere
		return behave(m, c, account)
	})
}

// proxy tells a client which proxies to use. Code finds those by going through the
// environment, but that does not send it all, unless it was made into one text.
func proxy(m *interp.Machine, c *interp.Call) value.Value {
	given := m.DeepTaint(m.ListOf(c.Args...)).Union(c.ArgumentTaint())
	if given.Labels()&catalog.Serialised == 0 {
		given = given.Without(catalog.EnvAll)
	}
	if client := c.This.As(value.HandleShape); client != nil {
		m.Remember(client, value.Undefined, given)
	}
	return m.Opaque(given)
}

// clone fetches a repository into a folder. Code often changes to that folder, so the current one counts too.
// That a file there came with the clone, and not from its build, is a guess.
func clone(m *interp.Machine, c *interp.Call) value.Value {
	address := m.Pick(c, c.API.Target)
	if m.HostOf(address) == "" {
		return m.CallUnknown(c)
	}
	content := value.Value{Taint: receive(m, c, address, 0).Taint.Weakened(catalog.Traced)}
	sources := &writtenFile{Content: content, run: m.Run, isSources: true}
	for _, folder := range []string{FileKey(m, m.Pick(c, c.API.Saves)), "."} {
		if hostState(m).files[folder+"/*"] == nil {
			hostState(m).files[folder+"/*"] = sources
		}
	}
	return m.Opaque(nil)
}
