package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/report"
)

type layerKey struct {
	site Site
	text string
}

const (
	// maxLayerRuns bounds how often one place runs one text.
	maxLayerRuns = 3
	// maxTemplateRuns bounds how often it runs texts with holes and no labels.
	maxTemplateRuns = 64
	// Packers run thousands of scraps. Within hidden code, those up to shortLayer
	// bytes are run but not listed, like any after the first maxLayers.
	shortLayer = 64
	maxLayers  = 500
	// longLayer is a text that may be obfuscated although it is spelled out.
	longLayer = 4096
)

// evalCode is exec, eval and their kin. The second argument, if a dictionary,
// holds the code's variables.
func (m *machine) evalCode(c *call, code value) value {
	in := m.scope
	if names := c.arg(1).object(); names != nil && names.shape == moduleShape {
		in = names.module.scope
	} else if names != nil && names.shape == recordShape && !m.unit.dialect.prototypes {
		in = &scope{vars: &names.table, parent: m.scope.capture(), module: m.scope.module, captured: true}
	}
	language := m.unit.dialect.language
	if c.api != nil && c.api.Runs != "" {
		language = c.api.Runs
	}
	return m.runCode(c, language, code, in)
}

// runCode reports that code is run, and then runs as much of it as is known.
func (m *machine) runCode(c *call, language ir.Language, code value, in *scope, traits ...Trait) value {
	if o := code.object(); o != nil && o.shape == bufferShape {
		code = m.toText(code)
	} else if o.isCallable() {
		return m.callWithUnknowns(c.node, code, nil)
	}
	if code.isConstant() && !code.isText() {
		return code
	}
	if language != ir.Python && language != ir.JavaScript {
		traits = append(traits, ByShell)
	}
	if !code.isText() {
		if traits = append(traits, Unresolved); code.has(catalog.Scrambled) && holdsData(m.site(c.node).Unit.Source) {
			traits = append(traits, Packed)
		}
	}
	m.emit(c, catalog.CodeEval, code, code, traits...)
	if !code.isText() {
		code = m.salvage(c, code)
	}
	if !code.isText() {
		if !code.has(catalog.Argument) && m.phase.Unasked() {
			m.addGap(report.DynamicCode, false, m.unit.File, "It runs code that is only known at run time.")
		}
		return m.fresh(code.carried())
	}
	return m.runText(c, language, code, in).with(code.taint.only(catalog.Decoded | catalog.Scrambled))
}

// runText parses and runs a text, which may have holes.
func (m *machine) runText(c *call, language ir.Language, code value, in *scope) value {
	site := m.site(c.node)
	key := layerKey{site, code.text()}
	if dialects[language] == nil || m.isRerun(key, code) {
		return m.fresh(code.taint)
	}
	if m.layersRun++; m.unit.depth >= maxLayerDepth || m.layersRun > maxLayersRun || !m.allocate(len(key.text)) {
		m.addGap(report.Limit, true, m.unit.File, "It unpacks more layers of code than can be followed. Treat it as hostile.")
		return m.fresh(code.taint)
	}
	m.spreadOverHoles(code)
	tree := m.loader.LowerText(language, key.text)
	if tree.Unread != "" {
		m.addGap(report.Limit, true, m.unit.File, "Code that it builds was not read in full: "+tree.Unread)
	}
	unit := m.newUnit(tree.Language, site.Unit.File, tree.Source)
	unit.depth, unit.holes, unit.hidden = m.unit.depth+1, code.kind == partialKind, m.unit.hidden
	switch {
	case code.sameBytes(m.lastRead.content):
		unit.File = m.lastRead.name
	case (len(key.text) > shortLayer || !unit.hidden) && len(m.result.Layers) < maxLayers && code.has(catalog.Decoded|catalog.Scrambled) && m.operand(code).Concealed:
		if m.addLayer(unit, site, code); unit.holes {
			unit.filled = m.fillUnit(unit)
		}
	default:
		if unit.anchor = site; len(key.text) > longLayer {
			m.units = append(m.units, unit)
		}
	}
	if unit.dialect != m.unit.dialect || in == nil {
		in = m.newModule(unit, true).scope
	}
	if unit.anchor.Unit == nil {
		m.calls = append(m.calls, Step{Site: site, Verb: "runs the code that it has unpacked"})
		defer func() { m.calls = m.calls[:len(m.calls)-1] }()
	}
	return m.runTree(tree, unit, in)
}

// isRerun counts a run of a text, and reports whether it can tell nothing new.
// A template compiler makes a text with other holes each time that it is called,
// and each would bring steps for yet more calls.
func (m *machine) isRerun(key layerKey, code value) bool {
	if code.kind == partialKind {
		key.text = m.fillHoles(key.text) + code.taint.traced().Name()
		template := layerKey{site: key.site}
		if m.layerRuns[template]++; m.layerRuns[template] > maxTemplateRuns && code.taint.traced() == 0 && code.has(catalog.Uncertain) {
			m.noteSpent()
			return true
		}
	}
	m.layerRuns[key]++
	return m.layerRuns[key] > maxLayerRuns
}

func (m *machine) addLayer(unit *Unit, site Site, code value) {
	unit.hidden, unit.Parent = true, site
	if origin := code.taint.Origin(catalog.Decoded); origin != nil {
		unit.Decoders = origin.Decoders
	} else {
		unit.Decoders = []string{"characters"}
	}
	known := slices.IndexFunc(m.result.Layers, func(other *Unit) bool { return other.Parent == site && other.Source == unit.Source })
	if known >= 0 {
		unit.Layer = m.result.Layers[known].Layer
		return
	}
	unit.Layer = len(m.result.Layers) + 1
	m.result.Layers = append(m.result.Layers, unit)
	m.units = append(m.units, unit)
}
