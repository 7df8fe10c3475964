package js

import (
	"net/url"
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/internal/engine/world"
)

// newURL is new URL(address, base), url.parse and url.fileURLToPath.
func newURL(m *interp.Machine, c *interp.Call) value.Value {
	address := world.AddressOf(m, c.Arg(0).OrUnknown())
	if base := world.AddressOf(m, c.Arg(1)); base.IsText() && !strings.Contains(address.Text(), "://") {
		if folder := world.ParentFolder(m, c, base); strings.HasPrefix(base.Text(), "file://") {
			base = folder
		}
		address = builtin.AppendPath(m, []value.Value{base, address})
	}
	if file, local := strings.CutPrefix(address.Text(), "file://"); local {
		address = builtin.TextLike(m, address, file).With(address.Taint)
	}
	return world.AsResult(m, c, address)
}

// partOfURL is a URL's hostname or path.
func partOfURL(m *interp.Machine, c *interp.Call) value.Value {
	whole := value.PathOf(c.This)
	parsed, err := url.Parse(whole.Text())
	switch {
	case !whole.IsText() || err != nil:
		return m.Fresh(c.This.Carried())
	case strings.HasPrefix(c.API.LastName(), "host"):
		return m.Retext(parsed.Host).With(whole.Taint.Only(^catalog.Traced | catalog.Decoded))
	}
	return m.Retext(parsed.RequestURI()).With(c.This.Carried())
}
