package python

import (
	"math"
	"math/big"

	"github.com/customs/customs/internal/engine/codec"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// generator is the state of the module random, if it is known.
var generator = interp.NewState[*codec.Twister]()

// seedRandom is random.seed, after which the draws are known if the seed is.
func seedRandom(m *interp.Machine, c *interp.Call) value.Value {
	random := generator.Of(m)
	*random = nil
	if n, whole := c.Arg(0).Int(); whole {
		*random = codec.NewTwister(big.NewInt(int64(n)).Bytes())
	} else if large := c.Arg(0).As(value.HandleShape); large != nil && large.API.Name == "<integer>" {
		*random = codec.NewTwister([]byte(large.Rest.Text()))
	}
	m.Spend(interp.CheapSteps)
	return value.Null
}

// randomInteger is random.randint. A draw within unknown bounds ends what is known.
func randomInteger(m *interp.Machine, c *interp.Call) value.Value {
	random := generator.Of(m)
	low, knownLow := c.Arg(0).Int()
	high, knownHigh := c.Arg(1).Int()
	if *random == nil || !knownLow || !knownHigh || high < low || high-low >= math.MaxUint32 {
		*random = nil
		return value.Unknown
	}
	return value.Int(low + int((*random).Below(uint32(high-low+1)))).With(value.Scrambled)
}
