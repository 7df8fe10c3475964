// Package engine joins the languages, the interpreter, the world and the
// detectors, and turns the files of a package into a list of effects.
package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/detect"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/engine/world"
	"github.com/customs/customs/internal/lang"
	"github.com/customs/customs/report"
)

// An Engine works out what packages do. It is safe for concurrent use.
type Engine struct {
	options    Options
	setup      interp.Setup
	languages  map[ir.Language]*lang.Language
	extensions map[string]ir.Language
	libraries  []*catalog.Library
}

// Options bound and widen an analysis.
type Options struct {
	// MaxNodes bounds the parsed code of one package.
	MaxNodes int
	// Exhaustive settles no function, and also explores those that have run with no effect and no source.
	Exhaustive bool
	// TakesNotes keeps decoded texts and the places of functions, for a reviewer.
	TakesNotes bool
}

// New returns an Engine that reads those languages.
func New(languages []*lang.Language, options Options) *Engine {
	e := &Engine{options: options, languages: map[ir.Language]*lang.Language{}, extensions: map[string]ir.Language{}, setup: interp.Setup{
		Dialects: map[ir.Language]*interp.Dialect{}, Models: builtin.Models(), World: world.World{}, Detector: detect.Detector{},
		TakesNotes: options.TakesNotes,
	}}
	maps.Copy(e.setup.Models, world.Models())
	var programs []string
	for _, language := range languages {
		name := language.Dialect.Language
		e.languages[name], e.setup.Dialects[name] = language, language.Dialect
		for _, extension := range language.Extensions {
			e.extensions[extension] = name
		}
		maps.Copy(e.setup.Models, language.Models)
		e.libraries, programs = append(e.libraries, language.Dialect.Library), append(programs, language.Programs)
	}
	e.setup.Programs = catalog.NewPrograms(programs...)
	e.libraries = append(e.libraries, e.setup.Programs)
	return e
}

// Digest identifies all that the engine knows from data.
func (e *Engine) Digest() []byte { return catalog.Digest(e.libraries...) }

// An Analysis is what the engine found in one artifact.
type Analysis struct {
	effect.Result
	// SourceGaps are those that reading and parsing left.
	SourceGaps []report.Gap
	// FilesRead are the artifact's files that its code reads as data.
	FilesRead []string
	// Lowered holds the language of each file that was read as code.
	Lowered map[string]ir.Language
}

// Analyse runs an artifact's code, in the abstract, from those entry points. The resolver may be nil.
func (e *Engine) Analyse(ctx context.Context, a *artifact.Artifact, entries []program.Entry, declarations []program.Declaration, resolver program.Resolver) Analysis {
	sources := &loader{
		Engine: e, artifact: a, spareNodes: e.options.MaxNodes,
		resolvers: map[ir.Language]program.Resolver{}, started: map[string]bool{}, lowered: map[string]ir.Language{},
	}
	if resolver != nil {
		sources.resolvers[resolver.Language()] = resolver
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry program.Entry) bool {
		if e.languages[entry.Language] == nil {
			sources.addGap(report.Unsupported, true, entry.File, fmt.Sprintf("It is written in %q, which customs cannot read. Read it by hand.", entry.Language))
		}
		return e.languages[entry.Language] == nil
	})
	result := e.setup.Analyze(ctx, sources, entries, declarations, e.options.Exhaustive)
	result.Effects = append(result.Effects, sources.describedOrders(entries)...)
	sources.release()
	return Analysis{result, sources.gaps, sources.read, sources.lowered}
}
