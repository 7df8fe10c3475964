package value

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
)

// ConditionLabels survive in the answer to a question about a value. The rest
// do not: one bit is no leak.
const ConditionLabels = ^catalog.Traced

// The taints of single labels that keep no origin; see catalog.Labels.
var (
	Uncertain   = effect.Untraced(catalog.Uncertain)
	Overridable = effect.Untraced(catalog.Uncertain | catalog.Overridable)
	Argument    = effect.Untraced(catalog.Argument)
	Scrambled   = effect.Untraced(catalog.Scrambled)
	Serialised  = effect.Untraced(catalog.Serialised)
	Bulky       = effect.Untraced(catalog.Bulky)
	Overflowed  = effect.Untraced(catalog.Overflowed)
	Started     = effect.Untraced(catalog.Started)
	Bundled     = effect.Untraced(catalog.Bundled)
)
