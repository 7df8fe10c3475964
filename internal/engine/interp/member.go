package interp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// member reads an attribute.
func (m *machine) member(n *ir.Node, v value, name string) value {
	o := v.object()
	if o == nil {
		return m.scalarMember(v, name)
	}
	if o.shape == choiceShape {
		return m.eachChoice(v, func(one value) value { return m.member(n, one, name) })
	}
	found, from := m.findMember(n, v, name)
	switch from {
	case nowhere:
		return m.missingMember(v, name)
	case fromClass:
		found = m.bindSelf(found, v)
	case fromType:
		if api := found.as(apiShape); api != nil {
			found = m.bound(found, v)
		}
	}
	return found.with(v.taint.only(m.passedOn(o)))
}

// passedOn returns the labels of a reference that its members share.
func (*machine) passedOn(o *object) catalog.Labels {
	if o.shape == environmentShape {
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
func (m *machine) findMember(n *ir.Node, v value, name string) (found value, from place) {
	o, receiver := v.object(), v
	ok := false
	switch {
	case o.shape == superShape:
		receiver = o.items[1]
		found, ok = inherited(o.items[0].object(), name)
		from = fromClass
	case o.shape == recordShape && !m.unit.dialect.prototypes:
		return unknown, nowhere // a dictionary's keys are not its attributes
	default:
		if found, ok = m.ownMember(n, o, name); ok {
			from = fromSelf
		} else if found, ok = inherited(o, name); ok {
			from = fromClass
		}
	}
	if !ok && o.shape == recordShape {
		// Compilers wrap a module in an object that has it as its default and copies its members.
		if wrapped, _ := o.get("default"); wrapped.as(apiShape) != nil {
			return m.findMember(n, wrapped, name)
		}
	}
	if !ok {
		if api := typeOf(o).Member(name); api != nil {
			if api.Property {
				return m.callAPIWith(n, api, receiver), fromSelf
			}
			return m.apiObject(api).value(), fromType
		}
		return unknown, nowhere
	}
	if accessor := found.as(accessorShape); accessor != nil && (o.shape != classShape || m.unit.dialect.prototypes) {
		return m.callOn(n, accessor.items[0], receiver), fromSelf
	}
	return found, from
}

// ownMember looks in an object alone.
func (m *machine) ownMember(n *ir.Node, o *object, name string) (value, bool) {
	if o.shape == environmentShape && !m.unit.dialect.prototypes {
		return unknown, false
	}
	found, ok := o.get(name)
	switch o.shape {
	case apiShape:
		// Code can replace an API, but hardly be rid of it: the replacement
		// usually calls it, and may not have been installed at all.
		if api := o.api.Member(name); api != nil && ok && api.Effect != "" {
			return m.join(m.apiValue(n, api), found), true
		} else if api != nil && !ok {
			return m.apiValue(n, api), true
		}
	case moduleShape:
		if !ok {
			return m.moduleMember(n, o.module, name)
		}
	case environmentShape:
		if !ok && m.unit.dialect.recordMethods[name] == nil {
			return m.readVariable(n, name), true
		}
	case functionShape, classShape:
		if !ok && name == "prototype" && m.unit.dialect.prototypes {
			return m.prototypeOf(o).value(), true
		}
	}
	return found, ok
}

// inherited looks in an object's class, prototypes or bases.
func inherited(o *object, name string) (value, bool) {
	return inheritedWithin(o, name, new(int))
}

func inheritedWithin(o *object, name string, visited *int) (value, bool) {
	const maxVisited = 64 // prototypes can form a ring
	look := func(parent *object) (value, bool) {
		if *visited++; parent == nil || *visited > maxVisited {
			return unknown, false
		}
		if found, ok := parent.get(name); ok {
			return found, true
		}
		return inheritedWithin(parent, name, visited)
	}
	if o == nil {
		return unknown, false
	}
	if o.shape == classShape {
		for _, base := range o.items {
			if found, ok := look(base.object()); ok {
				return found, true
			}
		}
	}
	return look(o.parent)
}

// typeOf returns the catalog type of a handle, or the one that a class extends.
func typeOf(o *object) *catalog.API {
	switch o.shape {
	case handleShape:
		return o.api
	case instanceShape:
		if o.parent != nil {
			return o.parent.api
		}
	case superShape:
		return o.items[0].object().api
	}
	return nil
}

func (m *machine) missingMember(v value, name string) value {
	o, d := v.object(), m.unit.dialect
	if !d.prototypes && strings.HasPrefix(name, "__") {
		if special, found := m.specialAttribute(v, name); found {
			return special
		}
	}
	switch {
	case name == "length" && o.isSequence() && d.prototypes:
		return m.length(v)
	case name == "default" && o.shape == apiShape:
		return v
	case name == "__esModule" && o.shape == apiShape:
		return undefined
	case o.shape == apiShape && !d.prototypes && catalog.Modules(d.language).Member(name) != nil:
		return m.apiValue(nil, catalog.Modules(d.language).Member(name)) // a module that it imports, as in shutil.os
	case name == "constructor" && o.isCallable() && d.prototypes:
		return m.member(nil, m.globals().value(), "Function")
	case d.method(v, name) != nil:
		return m.bound(str(name), v)
	case o.shape == handleShape || o.shape == promiseShape:
		return m.scalarMember(identified(uint64(o.serial)<<8).with(v.carried()), name)
	case o.hasRest && !o.isSequence():
		return m.guessed(o.rest).with(v.taint)
	case o.isSequence() && d.prototypes && len(name) > 0 && name[0] <= '9':
		if i, err := strconv.Atoi(name); err == nil {
			return m.item(v, i)
		}
		return undefined
	case o.shape == recordShape && !o.open && o.parent == nil || o.shape == functionShape && !o.open:
		return d.missing.with(v.taint)
	}
	return identified(partOf(uint64(o.serial)<<8, name)).with(v.taint)
}

// guessed returns a value stored under an unknown key, for a key that may not be that one.
func (m *machine) guessed(v value) value {
	if v.isUnknown() {
		return m.fresh(v.taint.weakened(^(catalog.Network | catalog.Socket | catalog.Decoded)))
	}
	if v.isTelling() && v.object() == nil {
		return m.fresh(v.taint.weakened(catalog.Traced))
	}
	v.taint = v.taint.weakened(catalog.Traced)
	return v.with(uncertain)
}

func (m *machine) scalarMember(v value, name string) value {
	if v.isText() {
		if name == "length" {
			return m.length(v)
		}
		if m.unit.dialect.textMethods[name] != nil {
			return m.bound(str(name), v)
		}
	}
	if v.has(catalog.KeyArgument) {
		if part := m.unit.dialect.anyType().Member(name); part != nil {
			v.taint = v.taint.without(part.Hides)
		}
	}
	// One named part of something made from the environment is not all of it.
	return identified(partOf(v.identity(), name)).with(v.taint.weakened(catalog.EnvAll))
}

// numberKey marks a dictionary key that is a number, in languages where 1 and "1" differ.
const numberKey = "\x00#"

// keyName returns the name under which a key is stored.
func (m *machine) keyName(key value) (string, bool) {
	switch {
	case key.isKnownText():
		return key.text(), true
	case key.kind == numberKind && !m.unit.dialect.prototypes:
		return numberKey + formatNumber(key.number()), true
	case key.isConstant():
		return m.toText(key).text(), true
	}
	return "", false
}

func keyValue(name string) value {
	if digits, ok := strings.CutPrefix(name, numberKey); ok {
		n, _ := strconv.ParseFloat(digits, 64)
		return number(n)
	}
	return str(name)
}

// index reads v[key].
func (m *machine) index(n *ir.Node, v, key value) value {
	o := v.object()
	if i, ok := key.int(); ok && (o.isSequence() || v.isKnownText()) {
		return m.item(v, i).with(key.taint.only(^catalog.Gate))
	}
	if key.as(choiceShape) != nil {
		return m.eachChoice(key, func(one value) value { return m.index(n, v, one) })
	}
	name, known := m.keyName(key)
	m.noteLookup(n, known)
	switch {
	case o != nil && o.shape == choiceShape:
		return m.eachChoice(v, func(one value) value { return m.index(n, one, key) })
	case o != nil && o.shape == instanceShape && !m.unit.dialect.prototypes:
		if item, found := m.callSpecial(n, v, "__getitem__", key); found {
			return item
		}
	case o != nil && (o.shape == apiShape || o.shape == handleShape) && o.api.Member("[]") != nil:
		return m.callAPIWith(n, o.api.Member("[]"), v, key)
	}
	switch {
	case !known:
		return m.anyMember(v, key)
	case o == nil || m.unit.dialect.prototypes || o.shape != recordShape && o.shape != environmentShape:
		return m.computedMember(n, v, key, name)
	}
	if found, ok := o.get(name); ok {
		return found.with(v.taint.only(m.passedOn(o))).with(key.taint.only(catalog.Uncertain | catalog.Decoded | catalog.Scrambled))
	}
	if o.shape == environmentShape {
		return m.readVariable(n, name)
	}
	return m.guessed(o.rest).with(v.taint)
}

// computedMember reads an attribute whose name is a value, and marks an API
// whose name the source hides.
func (m *machine) computedMember(n *ir.Node, v, key value, name string) value {
	found := m.member(n, v, name)
	if api := found.as(apiShape); api != nil && api.api.Effect != "" && !strings.Contains(m.unit.Source, name) {
		return found.with(scrambled)
	}
	return found.with(key.taint.only(catalog.Uncertain))
}

// anyMember reads under a key that is not known.
func (m *machine) anyMember(v, key value) value {
	o := v.object()
	taint := key.carried().only(^(catalog.Gate | catalog.Uncertain))
	switch {
	case o == nil:
		return m.fresh(v.taint.union(taint))
	case o.shape == environmentShape:
		return m.fresh(taint.union(untraced(catalog.EnvVariable)))
	case o.isSequence():
		candidates := o.items[:min(len(o.items), maxChoices)]
		if o.hasRest {
			candidates = append(slices.Clip(candidates), o.rest)
		}
		item := m.anyOf(candidates)
		if len(o.items) > maxChoices || !item.isTelling() {
			return m.fresh(v.carried().union(taint))
		}
		return item.with(v.taint).with(taint.only(catalog.Network))
	case o.shape == handleShape:
		return m.fresh(v.carried())
	case o.hasRest && len(o.slots) == 0:
		return o.rest.with(v.taint).with(uncertain)
	case o.shape == recordShape && len(o.slots) > 0 && len(o.slots) <= 2*maxChoices:
		// A small table, such as of addresses by platform.
		var candidates []value
		for i := range o.slots {
			candidates = append(candidates, o.slots[i].value)
		}
		if item := m.anyOf(candidates); item.isTelling() {
			item.taint = item.taint.weakened(catalog.Traced)
			return item.with(v.taint).with(taint.only(catalog.Platform))
		}
	}
	return m.fresh(v.taint.union(o.holds.weakened(catalog.Traced)).union(taint.only(^catalog.Traced | catalog.Decoded)))
}

// item reads a list or a known text at a known position.
func (m *machine) item(v value, i int) value {
	d := m.unit.dialect
	if v.isKnownText() {
		m.earn(stepsPerCharacter)
		if length := m.textLength(v); i < 0 && !d.prototypes {
			i += length
		} else if i >= length {
			i = -1
		}
		switch {
		case i < 0:
			return d.missing.with(v.taint)
		case v.kind == bytesKind:
			return integer(int(v.text()[i])).with(v.taint)
		}
		return m.substring(v, i, i+1)
	}
	list := v.object()
	if i < 0 && !d.prototypes {
		i += len(list.items)
	}
	switch {
	case i >= 0 && i < len(list.items) && list.hasRest:
		return list.items[i].with(v.taint).with(list.rest.carried().weakened(catalog.Traced)).with(uncertain)
	case i >= 0 && i < len(list.items):
		return list.items[i].with(v.taint)
	case list.hasRest && !list.rest.isUnknown():
		return list.rest.with(v.taint).with(uncertain)
	case list.open:
		return m.fresh(list.rest.taint.union(v.taint))
	}
	return d.missing.with(v.taint)
}

// length has no traced labels: a count gives little away.
func (m *machine) length(v value) value {
	taint := v.taint.only(^catalog.Traced)
	if v.isKnownText() {
		m.longestLength = max(m.longestLength, len(v.text()))
		return integer(m.textLength(v)).with(taint)
	}
	if o := v.object(); o != nil && !o.open && (o.isSequence() || o.shape == recordShape) {
		if o.isSequence() {
			m.longestLength = max(m.longestLength, len(o.items))
			return integer(len(o.items)).with(taint)
		}
		return integer(len(o.slots)).with(taint)
	}
	return value{taint: taint}
}
