package value

import (
	"math"
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
)

// MaxChoices bounds the alternatives that a value keeps apart.
const MaxChoices = 4

// maxCallableChoices is higher, as a function that is dropped is never called.
const maxCallableChoices = 8

// Offer adds v to a choice. A full one turns open, and keeps the longest texts
// and the taint of all.
func (o *Object) Offer(v Value) {
	if inner := v.As(ChoiceShape); inner != nil {
		o.Holds, o.Open = o.Holds.Union(inner.Holds), o.Open || inner.Open
		for _, item := range inner.Items {
			o.Offer(item.With(v.Taint))
		}
		return
	}
	o.Holds = o.Holds.Union(v.Carried())
	shortest, least := 0, math.MaxInt
	for i, item := range o.Items {
		if item.Same(v) {
			o.Items[i] = item.With(v.Taint)
			return
		}
		if weight := item.weight(); weight < least {
			shortest, least = i, weight
		}
	}
	if len(o.Items) < MaxChoices || len(o.Items) < maxCallableChoices && v.Object().IsCallable() {
		o.Items = append(o.Items, v)
		return
	}
	o.Open = true
	if v.weight() > o.Items[shortest].weight() {
		v, o.Items[shortest] = o.Items[shortest], v
	}
	lost := v.Carried()
	if v.As(RecordShape) != nil || v.As(InstanceShape) != nil { // what one field held must not become certain of all the other's
		lost = v.Taint.Union(lost.Weakened(catalog.Traced))
	}
	o.Items[shortest] = o.Items[shortest].With(lost)
}

// weight ranks the alternatives of a choice by how likely they are to matter.
func (v Value) weight() int {
	const heaviest = 64 << 20 // as the longest text
	switch o := v.Object(); {
	case o == nil:
		return len(v.Text())
	case o.API != nil:
		return heaviest
	}
	return heaviest / 2
}

// Includes reports whether a choice already has v, with all its labels.
func (o *Object) Includes(v Value) bool {
	return slices.ContainsFunc(o.Items, func(item Value) bool { return item.Same(v) && item.Taint.Union(v.Taint) == item.Taint })
}
