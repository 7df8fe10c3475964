package effect

import (
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
)

// A Taint says where a value came from. What it says never changes, and nil is none.
type Taint struct {
	labels catalog.Labels
	// weak are the labels that only a guess supports, such as a look-up by an
	// unknown key, which may have found any field.
	weak catalog.Labels
	// origins hold one witness for each traced label.
	origins []*Origin
	// part, weaker and sum are the last results of Only, Weakened and a Union with added. Only a
	// taint with traced labels has them, as it belongs to one analysis.
	part, weaker, sum, added *Taint
}

// An Origin is a place where a value got its labels.
type Origin struct {
	Labels catalog.Labels
	Site   Site
	// What names the API, variable or kind of file that was read.
	What string
	// From is the address or path that was read, if any.
	From Operand
	// Decoders are those applied so far, for the label decoded.
	Decoders []string
	// Output is what they gave, if that is known.
	Output string
	// Made is the interpreter's count of steps when it was made.
	Made     int
	fromHash uint64
}

// untracedTaints holds every set of untraced labels, so that the commonest
// unions allocate nothing.
var untracedTaints = func() []Taint {
	taints := make([]Taint, 2*catalog.Overridable/catalog.EnvVariable)
	for i := range taints {
		taints[i].labels = catalog.Labels(i) * catalog.EnvVariable
	}
	return taints
}()

// Untraced returns the taint of labels that keep no origin.
func Untraced(labels catalog.Labels) *Taint {
	if labels == 0 {
		return nil
	}
	return &untracedTaints[labels/catalog.EnvVariable]
}

// Taint returns the taint of a value that has just been obtained here.
func (o *Origin) Taint() *Taint {
	if o.From.Text != "" {
		o.fromHash = maphash.String(fromSeed, o.From.Text)
	}
	return &Taint{labels: o.Labels, origins: []*Origin{o}}
}

// FromHash tells apart the addresses and paths that were read.
func (o *Origin) FromHash() uint64 { return o.fromHash }

var fromSeed = maphash.MakeSeed()

// Labels returns all of the labels.
func (t *Taint) Labels() catalog.Labels {
	if t == nil {
		return 0
	}
	return t.labels
}

// Firm returns the labels that rest on no guess.
func (t *Taint) Firm() catalog.Labels {
	if t == nil {
		return 0
	}
	return t.labels &^ t.weak
}

// Origin returns the witness of a traced label, or nil.
func (t *Taint) Origin(label catalog.Labels) *Origin {
	if t.Labels()&label != 0 {
		for _, origin := range t.origins {
			if origin.Labels&label != 0 {
				return origin
			}
		}
	}
	return nil
}

// Traced returns the labels that keep their origin.
func (t *Taint) Traced() catalog.Labels { return t.Labels() & catalog.Traced }

// Signature tells apart taints that differ in a traced label, its firmness or the address that it came from.
func (t *Taint) Signature() uint64 {
	if t.Traced() == 0 {
		return 0
	}
	signature := uint64(t.Traced())<<32 ^ uint64(t.Firm()&catalog.Traced)
	for _, origin := range t.origins {
		signature = signature*31 + origin.fromHash
	}
	return signature
}

// Adds reports whether t has a traced label that known lacks, or has only as a guess.
func (t *Taint) Adds(known *Taint) bool {
	return t.Traced()&^known.Labels() != 0 || t.Firm()&catalog.Traced&^known.Firm() != 0
}

func (t *Taint) covers(other *Taint) bool {
	return other.labels&^t.labels == 0 && other.Firm()&t.weak == 0
}

// Union prefers the origins of t.
func (t *Taint) Union(other *Taint) *Taint {
	switch {
	case t == nil:
		return other
	case other == nil || t.covers(other):
		return t
	case t.Traced() == 0 && other.covers(t):
		return other
	}
	labels := t.labels | other.labels
	if labels&catalog.Traced == 0 {
		return Untraced(labels)
	}
	if t.Traced() == 0 {
		t, other = other, t
	}
	if t.added != other {
		t.added, t.sum = other, t.join(other)
	}
	return t.sum
}

// join is Union for a t with traced labels.
func (t *Taint) join(other *Taint) *Taint {
	labels := t.labels | other.labels
	sum := &Taint{labels: labels, weak: labels &^ (t.Firm() | other.Firm()), origins: t.origins}
	firmer := other.Firm() & t.weak & catalog.Traced
	if firmer == 0 && other.Traced()&^t.labels == 0 {
		return sum
	}
	// Each witness that is kept is the first for some label, which bounds their number.
	sum.origins = make([]*Origin, 0, min(len(t.origins)+len(other.origins), bits.OnesCount64(uint64(sum.Traced()))))
	var witnessed catalog.Labels
	keep := func(from *Taint, wanted catalog.Labels) {
		for _, origin := range from.origins {
			if offered := origin.Labels & from.Traced() & wanted &^ witnessed; offered != 0 {
				sum.origins, witnessed = append(sum.origins, origin), witnessed|offered
			}
		}
	}
	keep(other, firmer)
	keep(t, catalog.Traced)
	keep(other, catalog.Traced)
	return sum
}

// Only keeps the labels given.
func (t *Taint) Only(labels catalog.Labels) *Taint {
	kept := t.Labels() & labels
	if kept == t.Labels() {
		return t
	}
	if kept&catalog.Traced == 0 {
		return Untraced(kept)
	}
	if t.part.Labels() != kept {
		origins, isDropped := t.origins, func(o *Origin) bool { return o.Labels&kept == 0 }
		if slices.ContainsFunc(origins, isDropped) {
			origins = slices.DeleteFunc(slices.Clone(origins), isDropped)
		}
		t.part = &Taint{labels: kept, weak: t.weak & kept, origins: origins}
	}
	return t.part
}

// Without drops the labels given.
func (t *Taint) Without(labels catalog.Labels) *Taint { return t.Only(^labels) }

// Weakened marks the traced labels among those given as guesses.
func (t *Taint) Weakened(labels catalog.Labels) *Taint {
	if t.Firm()&labels&catalog.Traced == 0 {
		return t
	}
	if weak := t.weak | t.Traced()&labels; t.weaker == nil || t.weaker.weak != weak {
		t.weaker = &Taint{labels: t.labels, weak: weak, origins: t.origins}
	}
	return t.weaker
}

// UnlessSmeared weakens the labels of code that seems to come from everywhere at
// once. Such a value is the join of all that a large program ever ran.
func (t *Taint) UnlessSmeared() *Taint {
	const places, most = catalog.EnvAll | catalog.CommandOutput | catalog.FileContent | catalog.FileListing | catalog.Network, 3
	if t.Labels()&(catalog.Uncertain|catalog.Overridable) == 0 || bits.OnesCount64(uint64(t.Labels()&places)) <= most {
		return t
	}
	return t.Weakened(catalog.Traced)
}
