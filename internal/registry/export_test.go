package registry

// The tests need the ecosystems, which import this package, and so are outside it.
const (
	MaxHeldBytes      = maxHeldBytes
	FailuresForOutage = failuresForOutage
)

var (
	AuthorizationFor = (*Settings).authorization
	Put              = Question.put
)
