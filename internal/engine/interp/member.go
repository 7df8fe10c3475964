package interp

import (
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// Member reads an attribute.
func (m *Machine) Member(n *ir.Node, v value.Value, name string) value.Value {
	o := v.Object()
	if o == nil {
		return m.scalarMember(v, name)
	}
	if o.Shape == value.ChoiceShape {
		return m.EachChoice(v, func(one value.Value) value.Value { return m.Member(n, one, name) })
	}
	found, from := m.findMember(n, v, name)
	switch from {
	case nowhere:
		return m.missingMember(v, name)
	case fromSelf:
		if f := found.As(value.FunctionShape); f != nil && o.Shape == value.ClassShape && ClosureOf(f).Binding == BindsClass {
			found = m.Bound(found, v)
		}
	case fromClass:
		found = m.bindSelf(found, v)
	case fromType:
		if api := found.As(value.APIShape); api != nil {
			found = m.Bound(found, v)
		}
	}
	return found.With(v.Taint.Only(m.passedOn(o)))
}

// passedOn returns the labels of a reference that its members share.
func (*Machine) passedOn(o *value.Object) catalog.Labels {
	if o.Shape == value.EnvironmentShape {
		return ^catalog.EnvAll
	}
	return ^catalog.Labels(0)
}

// A place says where a member was found.
type place uint8

const (
	nowhere place = iota
	fromSelf
	fromClass
	// fromType is a member of the catalog's type for a handle.
	fromType
)

// findMember looks in an object and in what it inherits from, and runs getters.
func (m *Machine) findMember(n *ir.Node, v value.Value, name string) (found value.Value, from place) {
	o, receiver := v.Object(), v
	ok := false
	switch {
	case o.Shape == value.SuperShape:
		receiver = o.Items[1]
		found, ok = value.Inherited(o.Items[0].Object(), name)
		from = fromClass
	case o.Shape == value.RecordShape && !m.Unit.Dialect.KeysAreMembers:
		return value.Unknown, nowhere // a dictionary's keys are not its attributes
	default:
		if found, ok = m.ownMember(n, o, name); ok {
			from = fromSelf
		} else if found, ok = value.Inherited(o, name); ok {
			from = fromClass
		}
	}
	if !ok {
		if supplied, has := m.Unit.Dialect.Objects.Missing(m, n, v, name); has {
			return supplied, fromSelf
		}
		if api := value.TypeOf(o).Member(name); api != nil {
			if api.Property {
				return m.CallAPIWith(n, api, receiver), fromSelf
			}
			return m.APIObject(api).Value(), fromType
		}
		return value.Unknown, nowhere
	}
	if accessor := found.As(value.AccessorShape); accessor != nil && (o.Shape != value.ClassShape || m.Unit.Dialect.Prototypes) {
		return m.CallOn(n, accessor.Items[0], receiver), fromSelf
	}
	if from == fromClass && found.As(value.InstanceShape) != nil {
		if described, has := m.Unit.Dialect.Objects.Describe(m, n, found, receiver); has {
			return described, fromSelf
		}
	}
	return found, from
}

// ownMember looks in an object alone.
func (m *Machine) ownMember(n *ir.Node, o *value.Object, name string) (value.Value, bool) {
	if o.Shape == value.EnvironmentShape && !m.Unit.Dialect.KeysAreMembers {
		return value.Unknown, false
	}
	found, ok := o.Get(name)
	switch o.Shape {
	case value.APIShape:
		// Code can replace an API, but hardly be rid of it: the replacement
		// usually calls it, and may not have been installed at all.
		if api := o.API.Member(name); api != nil && ok && api.Effect != "" {
			return m.Join(m.APIValue(n, api), found), true
		} else if api != nil && !ok {
			return m.APIValue(n, api), true
		}
	case value.ModuleShape:
		m.noteVariableRead(&o.Table, name, found)
		if !ok {
			return m.moduleMember(n, ModuleOf(o), name)
		}
	case value.EnvironmentShape:
		if !ok && m.Unit.Dialect.RecordMethods[name] == nil {
			return m.World.Variable(m, n, name), true
		}
	case value.FunctionShape, value.ClassShape:
		if !ok && name == "prototype" && m.Unit.Dialect.Prototypes {
			return m.PrototypeOf(o).Value(), true
		}
	}
	return found, ok
}

func (m *Machine) missingMember(v value.Value, name string) value.Value {
	o, d := v.Object(), m.Unit.Dialect
	if computed, found := d.Objects.Member(m, v, name); found {
		return computed
	}
	switch {
	case d.Method(v, name) != nil:
		return m.Bound(value.String(name), v)
	case o.Shape == value.HandleShape || o.Shape == value.PromiseShape:
		return m.scalarMember(value.Identified(uint64(o.Serial)<<8).With(v.Carried()), name)
	case o.Cell != nil && o.Cell.Absorbed != nil:
		return m.scalarMember(m.Fresh(v.Taint).In(o.Cell), name)
	case o.HasRest && !o.IsSequence():
		return m.guessed(o.Rest).With(v.Taint.Weakened(catalog.EnvAll))
	case o.Shape == value.RecordShape && !o.Open && o.Parent == nil || o.Shape == value.FunctionShape && !o.Open:
		return d.Missing.With(v.Taint)
	}
	missing := value.Identified(value.PartOf(uint64(o.Serial)<<8, name)).With(v.Taint)
	if o.Shape == value.APIShape {
		return missing.In(value.Library)
	}
	return missing
}

// guessed returns a value stored under an unknown key, for a key that may not be that one.
func (m *Machine) guessed(v value.Value) value.Value {
	if v.IsUnknown() {
		return m.Fresh(v.Taint.Weakened(^(catalog.Network | catalog.Socket | catalog.Decoded)))
	}
	if v.IsSpecific() && v.Object() == nil {
		return m.Fresh(v.Taint.Weakened(catalog.Traced))
	}
	v.Taint = v.Taint.Weakened(catalog.Traced)
	return v.With(value.Uncertain)
}

func (m *Machine) scalarMember(v value.Value, name string) value.Value {
	if v.IsText() {
		if name == "length" {
			return m.Length(v)
		}
		if m.Unit.Dialect.TextMethods[name] != nil {
			return m.Bound(value.String(name), v)
		}
	}
	if field, found := fieldInCell(v, name); found {
		return field.With(value.Uncertain)
	}
	taint, cell := v.Taint, v.Cell()
	if cell != nil {
		taint = taint.Union(cell.Absorbed)
	}
	if taint.Traced() != 0 {
		part := m.Unit.anyType.Member(name)
		if part != nil {
			taint = taint.Without(part.Hides)
		}
		taint = withoutKeys(taint, name)
		// One named part of something made from the environment is not all of it.
		if isWhole := part != nil && part.Options.Has(catalog.Whole) || isPosition(name); !isWhole {
			if taint.Labels()&catalog.Serialised == 0 || strings.ToUpper(name) == name {
				taint = taint.Weakened(catalog.EnvAll)
			}
			if cell != nil {
				taint = taint.Weakened(cell.Absorbed.Firm() &^ (catalog.Network | catalog.Socket | catalog.Decoded))
			}
		}
	}
	return value.Identified(value.PartOf(v.Identity(), name)).In(cell).With(taint)
}

// withoutKeys drops the labels of a private key from a member whose name says that it is public, such as an address.
func withoutKeys(taint *effect.Taint, name string) *effect.Taint {
	const keys = catalog.KeyArgument | catalog.WalletArgument
	if taint.Labels()&keys != 0 && catalog.ClassNamed("member.public").Holds(catalog.Text{Folded: strings.ToLower(name)}) {
		return taint.Without(keys)
	}
	return taint
}

func isPosition(name string) bool {
	return strings.HasPrefix(name, value.NumberKey) || name != "" && name[0] >= '0' && name[0] <= '9'
}
