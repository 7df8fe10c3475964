package interp

// A State is data that code outside the interpreter keeps for the length of
// one analysis, such as the files that the package has written.
type State[T any] struct{ index int }

var stateCount int

// NewState is for the initialiser of a package-level variable.
func NewState[T any]() State[T] {
	stateCount++
	return State[T]{stateCount - 1}
}

// Of returns the data of an analysis, which is at first the zero value.
func (s State[T]) Of(m *Machine) *T {
	kept, ok := m.states[s.index].(*T)
	if !ok {
		kept = new(T)
		m.states[s.index] = kept
	}
	return kept
}
