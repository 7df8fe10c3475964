package interp

import (
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

type layerKey struct {
	site effect.Site
	text string
	// state tells apart runs that can see different labels.
	state uint64
}

const (
	// maxLayerRuns bounds how often one place runs one text.
	maxLayerRuns = 3
	// maxLayerStates bounds how often it does so with other labels in sight.
	maxLayerStates = 12
	// maxTemplateRuns bounds how often it runs texts with holes and no labels.
	maxTemplateRuns = 64
	// Packers run thousands of scraps. Within hidden code, those up to shortLayer
	// bytes are run but not listed, like any after the first maxLayers.
	shortLayer = 64
	maxLayers  = 500
	// longLayer is a text that may be obfuscated although it is spelled out.
	longLayer           = 4096
	bytesLoweredPerStep = 32
)

// EvalCode is exec, eval and their kin. The second argument, if a dictionary,
// holds the code's variables.
func (m *Machine) EvalCode(c *Call, code value.Value) value.Value {
	in := m.Scope
	if names := c.Arg(1).Object(); names != nil && names.Shape == value.ModuleShape {
		in = ModuleOf(names).Scope
	} else if names != nil && names.Shape == value.RecordShape {
		in = &scope{Vars: &names.Table, parent: m.Scope.capture(), Module: m.Scope.Module, captured: true, isContext: true}
	}
	language := m.Unit.Dialect.Language
	if c.API != nil && c.API.Runs != "" {
		language = c.API.Runs
	}
	return m.RunCode(c, language, code, in)
}

// RunCode reports that code is run, and then runs as much of it as is known.
func (m *Machine) RunCode(c *Call, language ir.Language, code value.Value, in *scope, traits ...effect.Trait) value.Value {
	if o := code.Object(); o != nil && o.Shape == value.BufferShape {
		code = m.ToText(code)
	} else if o.IsCallable() {
		return m.CallWithUnknowns(c.Node, code, nil)
	}
	if code.IsConstant() && !code.IsText() {
		return code
	}
	if m.IsShell(language) {
		traits = append(traits, effect.ByShell)
	}
	if !code.IsText() || !m.IsShell(language) && m.isOnlyHoles(code) {
		if traits = append(traits, effect.Unresolved); m.Detector.IsPacked(m, m.Site(c.Node), code) {
			traits = append(traits, effect.Packed)
		}
	}
	m.Emit(c, catalog.CodeEval, code, code, traits...)
	if code.Has(catalog.Overflowed) && !code.Has(catalog.Argument) {
		m.AddGap(report.Limit, m.Trigger != report.API, m.Unit.File, "It runs a text that is too long to work out. Read it by hand.")
	}
	if !code.IsText() {
		code = m.Detector.Salvage(m, c, code)
	}
	if !code.IsText() {
		if !code.Has(catalog.Argument) && m.Phase.Unasked() {
			m.AddGap(report.DynamicCode, false, m.Unit.File, "It runs code that is only known at run time.")
		}
		return m.Fresh(code.Carried())
	}
	return m.RunText(c, language, code, in).With(code.Taint.Only(catalog.Decoded | catalog.Scrambled))
}

// RunText parses and runs a text, which may have holes.
func (m *Machine) RunText(c *Call, language ir.Language, code value.Value, in *scope) value.Value {
	site := m.Site(c.Node)
	key := layerKey{site, code.Text(), m.stateSeenFrom(in)}
	if m.Dialects[language] == nil || m.isRerun(key, code) {
		return m.Fresh(code.Taint)
	}
	if m.layersRun++; m.Unit.Depth >= maxLayerDepth || m.layersRun > maxLayersRun {
		m.AddGap(report.Limit, true, m.Unit.File, "It unpacks more layers of code than can be followed. Treat it as hostile.")
		return m.Fresh(code.Taint)
	}
	m.spreadOverHoles(code)
	tree := m.treeOf(language, key.text)
	if tree.Unread != "" {
		m.AddGap(report.Limit, true, m.Unit.File, "Code that it builds was not read in full: "+tree.Unread)
	}
	unit := m.newUnit(tree.Language, site.Unit.File, tree.Source)
	unit.Depth, unit.holes, unit.Hidden = m.Unit.Depth+1, code.Kind == value.PartialKind, m.Unit.Hidden
	switch {
	case code.SameBytes(m.LastRead.Content):
		unit.File = m.LastRead.Name
	case (len(key.text) > shortLayer || !unit.Hidden) && len(m.Result.Layers) < maxLayers && code.Has(catalog.Decoded|catalog.Scrambled) && m.Operand(code).Concealed:
		if m.addLayer(unit, site, code); unit.holes {
			unit.FillHoles(value.PlaceholdersIn(unit.Source), m.fillHoles)
		}
	default:
		if unit.Anchor = site; len(key.text) > longLayer {
			m.Units = append(m.Units, unit)
		}
	}
	if unit.Dialect != m.Unit.Dialect || in == nil {
		in = m.newModule(unit, true).Scope
	}
	if unit.Anchor.Unit == nil {
		m.Calls = append(m.Calls, effect.Step{Site: site, Verb: "runs the code that it has unpacked"})
		defer func() { m.Calls = m.Calls[:len(m.Calls)-1] }()
	}
	return m.runTree(tree, unit, in)
}

type layerText struct {
	language ir.Language
	text     string
}

// treeOf lowers a text once, so that its functions are the same ones wherever it is run.
func (m *Machine) treeOf(language ir.Language, text string) *ir.Tree {
	tree := m.layerTrees[layerText{language, text}]
	if tree == nil {
		m.Spend(len(text) / bytesLoweredPerStep)
		tree = m.Loader.LowerText(language, text)
		m.layerTrees[layerText{language, text}] = tree
	}
	return tree
}

// isRerun counts a run of a text, and reports whether it can tell nothing new.
// A template compiler makes a text with other holes each time that it is called,
// and each would bring steps for yet more calls.
func (m *Machine) isRerun(key layerKey, code value.Value) bool {
	if code.Kind == value.PartialKind {
		key.text = m.fillHoles(key.text) + code.Taint.Traced().Name()
		template := layerKey{site: key.site}
		runs, plain := m.layerRuns[template], code.Taint.Traced() == 0
		m.layerRuns[template] += 1 + len(key.text)/longLayer
		if runs >= maxTemplateRuns && (m.exploring() || plain && code.Has(catalog.Uncertain)) || runs >= 4*maxTemplateRuns && !code.Has(catalog.Decoded) {
			m.noteSpent()
			return true
		}
	}
	if everywhere := (layerKey{text: key.text}); len(key.text) > longLayer {
		if m.layerRuns[everywhere]++; m.layerRuns[everywhere] > maxLayerStates {
			m.noteSpent()
			return true
		}
	}
	if m.layerRuns[key]++; m.layerRuns[key] > maxLayerRuns {
		return true
	}
	anyState := layerKey{key.site, key.text, math.MaxUint64}
	if m.layerRuns[anyState]++; m.layerRuns[anyState] > maxLayerStates {
		m.noteSpent()
		return true
	}
	return false
}

func (m *Machine) addLayer(unit *Unit, site effect.Site, code value.Value) {
	unit.Hidden, unit.Parent = true, site
	if origin := code.Taint.Origin(catalog.Decoded); origin != nil {
		unit.Decoders = origin.Decoders
	} else {
		unit.Decoders = []string{"characters"}
	}
	known := slices.IndexFunc(m.Result.Layers, func(other *effect.Unit) bool { return other.Parent == site && other.Source == unit.Source })
	if known >= 0 {
		unit.Layer = m.Result.Layers[known].Layer
		return
	}
	unit.Layer = len(m.Result.Layers) + 1
	m.Result.Layers = append(m.Result.Layers, &unit.Unit)
	m.Units = append(m.Units, unit)
}

// IsShell reports whether code in a language is a command line. That of a program with no front end counts as one.
func (m *Machine) IsShell(language ir.Language) bool {
	d := m.Dialects[language]
	return d == nil || d.IsShell
}

// stateSeenFrom sums up the labels and addresses that code in a scope could read.
func (m *Machine) stateSeenFrom(in *scope) (state uint64) {
	const maxVariables = 64
	if in == nil {
		return 0
	}
	if !m.exploring() {
		state = uint64(m.Spreads)
	}
	for _, variable := range in.Vars.Slots[:min(len(in.Vars.Slots), maxVariables)] {
		if v := variable.Value; m.labelsThatMatter(v.Carried())&^catalog.Decoded != 0 || v.IsKnownText() && strings.Contains(v.Text()[:min(len(v.Text()), 16)], "://") {
			state = state*31 + uint64(m.labelsThatMatter(v.Carried())) + maphash.String(inputSeed, v.Text())
		}
	}
	return state
}
