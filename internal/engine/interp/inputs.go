package interp

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/value"
)

// inputs describe the arguments of a call.
type inputs struct {
	// shape is a hash of all that could lead to an effect: labels, functions, APIs
	// and notable texts. exact also covers the other constants and objects.
	shape, exact uint64
	// gist, details and constants are hashes of less than shape, for a settled function.
	gist, details, constants uint64
	labels                   catalog.Labels
	// known says that all are constants or containers, and notable that one
	// looks like an address, a command, a path or an encoded text.
	known, notable bool
	// callable says that one is a function or an API.
	callable bool
	// addressed says that one is a web address, or was hidden.
	addressed bool
	// objects is a hash of the objects among them.
	objects uint64
	// acts says that the callee has effects, so that it matters which address a label came from,
	// and sinks that some are more than reads.
	acts, sinks bool
}

const mixer = 0x9E3779B97F4A7C15

// inputSeed differs between processes, which is harmless: hashes are only
// compared, and a collision is too unlikely to be seen.
var inputSeed = maphash.MakeSeed()

func (m *Machine) inputsOf(c *Call, f *closure) inputs {
	in := inputs{shape: 1, known: !c.HasMore, acts: f.summary.acts, sinks: len(f.summary.sinks) > 0}
	m.addCaptured(&in, f)
	if f.summary.acts {
		in.shape += uint64(m.guard.Labels()) + uint64(len(m.Context))<<1
	}
	if this := c.This.Object(); this != nil && this.Shape != value.ModuleShape && !c.constructs && (c.bound || f.home != nil) {
		known := in.known
		m.addInput(&in, c.This, 0)
		in.known = known
	} else if c.constructs && this != nil && this.Parent != nil {
		in.mixShape(uint64(this.Parent.Serial))
	}
	for _, arg := range c.Args {
		m.addInput(&in, arg, 0)
	}
	for _, keyword := range c.Keywords {
		in.mixShape(maphash.String(inputSeed, keyword.Name))
		m.addInput(&in, keyword.Value, 0)
	}
	if c.HasMore {
		m.addInput(&in, c.More, 0)
	}
	in.exact = in.exact ^ in.shape | 1
	return in
}

func mix(hash, part uint64) uint64 { return bits.RotateLeft64((hash^part)*mixer, 23) }

func (in *inputs) mixShape(part uint64) { in.shape = mix(in.shape, part) }
func (in *inputs) mixExact(part uint64) { in.exact = mix(in.exact, part) }

func (m *Machine) addInput(in *inputs, v value.Value, depth int) {
	taint := v.Carried()
	labels := m.labelsThatMatter(taint)
	if in.labels |= labels; labels != 0 && (!m.exploring() || in.acts && labels&catalog.Network != 0) {
		in.mixShape(taint.Signature())
	} else {
		in.mixShape(uint64(labels))
	}
	if labels != 0 {
		in.addLabelsToGist(taint)
	}
	switch o := v.Object(); {
	case v.IsText():
		m.Spend(len(v.Text()) / 1024)
		hash := maphash.String(inputSeed, v.Text())
		if in.mixExact(hash); m.isNotable(v) {
			addressed := v.Has(catalog.Decoded) || strings.Contains(v.Text()[:min(len(v.Text()), 16)], "://")
			in.notable, in.addressed = true, in.addressed || addressed
			if in.mixShape(hash); addressed || in.sinks {
				known, _, _ := strings.Cut(v.Text(), value.HoleStart)
				in.details = mix(in.details, maphash.String(inputSeed, known))
			}
		}
		if depth == 0 {
			in.constants = mix(in.constants, hash)
		}
		in.known = in.known && v.Kind != value.PartialKind
	case o != nil:
		m.addObjectInput(in, o, depth)
	case v.IsUnknown():
		// An unknown with a name, such as $TEMP, can be part of a path.
		in.known = false
		in.mixExact(uint64(len(m.NameOf(v.Identity()))) + uint64(v.Taint.Labels()))
	default:
		in.mixExact(v.Bits + uint64(v.Kind))
		in.constants = mix(in.constants+1, v.Bits)
	}
}

func (m *Machine) addObjectInput(in *inputs, o *value.Object, depth int) {
	const maxParts = 8
	in.mixExact(uint64(o.Serial))
	if depth == 0 && o.Shape != value.FunctionShape {
		in.objects = (in.objects ^ uint64(o.Serial)) * mixer
	}
	in.known = in.known && !o.Open && (o.IsSequence() || o.Shape == value.RecordShape)
	switch {
	case o.IsCallable() || o.Shape == value.HandleShape || o.Shape == value.ModuleShape || o.Definition != nil:
		if in.addCodeToGist(o); m.exploring() && !leadsToEffects(o) {
			break
		}
		if in.callable = true; !m.exploring() {
			in.mixShape(uint64(o.Serial))
		} else if o.Shape == value.FunctionShape {
			in.mixShape(uint64(ClosureOf(o).Node.Mark()))
		} else if o.API != nil {
			in.mixShape(maphash.String(inputSeed, o.API.Name) + maphash.String(inputSeed, o.Rest.Text()))
		}
	case depth == 0:
		if o.Parent != nil && !m.exploring() {
			in.mixShape(uint64(o.Parent.Serial))
		}
		known, exact := in.known, in.exact
		add := func(part value.Value) {
			if inner := part.Object(); inner != nil && (inner.IsCallable() || inner.Shape == value.HandleShape || inner.Shape == value.InstanceShape && inner.Holds != nil) || part.IsText() && m.isNotable(part) {
				m.addInput(in, part, 1)
			}
		}
		for _, item := range o.Items[:min(len(o.Items), maxParts)] {
			add(item)
		}
		for _, field := range o.Slots[:min(len(o.Slots), maxParts)] {
			add(field.Value)
		}
		in.known, in.exact = known, exact
	}
}

// IsNotable reports whether v could be an address, a command, a path or an
// encoded text, or is a small container of one.
func IsNotable(v value.Value) bool {
	if o := v.Object(); o != nil {
		const looked = 6
		notableText := func(v value.Value) bool { return v.IsText() && IsNotable(v) }
		return (o.Shape == value.ListShape || o.Shape == value.ChoiceShape) && slices.ContainsFunc(o.Items[:min(len(o.Items), looked)], notableText) ||
			o.Shape == value.RecordShape && len(o.Slots) <= looked && slices.ContainsFunc(o.Slots, func(s value.Slot) bool { return notableText(s.Value) })
	}
	const shortest, encoded = 6, 16
	text := v.Text()
	if len(text) < shortest {
		return false
	}
	dots, spaced, underscored := 0, false, false
	for i := range min(len(text), 256) {
		switch text[i] {
		case '/', '\\', '|':
			return true
		case '-':
			if i > 0 && text[i-1] == ' ' {
				return true
			}
		case '.':
			dots++
		case ' ':
			spaced = true
		case '_':
			underscored = true
		}
	}
	return v.Has(catalog.Decoded|catalog.Scrambled) || !spaced && (dots >= 2 || len(text) >= encoded && !underscored)
}

// addCaptured tells the closures of one function apart: by identity, or while exploring by what matters of their variables.
func (m *Machine) addCaptured(in *inputs, f *closure) {
	const maxScopes, maxVariables = 2, 24
	if in.mixExact(uint64(f.self.Serial)); f == f.summary.first {
		return
	}
	if !m.exploring() {
		in.mixShape(uint64(f.self.Serial))
		if !m.isSettled(f.summary) {
			return
		}
	}
	known := in.known
	for s, depth := f.Scope, 0; s.parent != nil && depth < maxScopes; s, depth = s.parent, depth+1 {
		for _, variable := range s.Vars.Slots[:min(len(s.Vars.Slots), maxVariables)] {
			if m.matters(variable.Value) {
				m.addInput(in, variable.Value, 1)
			}
		}
	}
	in.known = known
}

// isNotable is IsNotable, but while exploring it leaves out the many texts that only have a slash or a few dots.
func (m *Machine) isNotable(v value.Value) bool {
	if !IsNotable(v) {
		return false
	}
	text := v.Text()[:min(len(v.Text()), 256)]
	if !m.exploring() || v.Object() != nil || v.Has(catalog.Decoded|catalog.Scrambled) || strings.Contains(text, "://") {
		return true
	}
	return v.Kind != value.PartialKind || strings.Contains(text, "/.") || strings.Contains(text, " -")
}
