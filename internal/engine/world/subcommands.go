package world

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// subcommand is a program whose first words say what it does, as in gh auth token.
// With words that the catalog does not list, it is like any unknown program.
func subcommand(m *interp.Machine, c *interp.Call) value.Value {
	api := c.API
	for i, word := range c.Args {
		if api = api.Member(word.Text()); api != nil && !api.IsBare() {
			c.Args = c.Args[i+1:]
			return m.CallAPI(c, api)
		}
	}
	return unknownOutput(m, c)
}

func unknownOutput(m *interp.Machine, c *interp.Call) value.Value {
	words := slices.Concat([]value.Value{value.String(c.API.Name)}, c.Args)
	line := m.JoinTexts(words, value.String(" "))
	for _, option := range c.Keywords {
		words = append(words, option.Value)
	}
	return outputOf(m, c, words, line)
}

// transfer copies its first operand to its second, of which one is in a bucket,
// as in s3://name/key. A dash is its input or output.
func transfer(m *interp.Machine, c *interp.Call) value.Value {
	inBucket := func(operand value.Value) (value.Value, bool) {
		_, name, found := strings.Cut(operand.Text(), "://")
		return m.Retext(name).With(operand.Taint), found
	}
	api := *c.API
	api.Effect = catalog.NetSend
	name, uploads := inBucket(c.Arg(1))
	if source, downloads := inBucket(c.Arg(0)); downloads {
		name, api.Saves = source, catalog.Selector{{Position: 1}}
	} else if !uploads {
		return unknownOutput(m, c)
	} else if c.Arg(0).Text() != "-" {
		api.Reads = catalog.Selector{{Position: 0}}
	}
	if endpoint := m.Pick(c, api.Args["endpoint"]); !endpoint.IsNullish() {
		name, api.Address = below(m, endpoint, name), ""
	}
	c.API = &api
	return behave(m, c, name)
}
