// Package prose reads what is written for a coding agent to obey: Markdown, and the
// descriptions of tools. It finds the code in it, and the orders that it gives in words.
package prose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/report"
)

// MaxBytes is the most text that is read. It is more than a model's context holds.
const MaxBytes = 2 << 20

// A Reading is what a text tells its reader to run and to do.
type Reading struct {
	Snippets []Snippet
	Orders   []Order
	// Unread says why the text was not read, if it was not.
	Unread string
}

// A Snippet is code in a fence, in backticks or in the middle of a sentence.
type Snippet struct {
	Language ir.Language
	Code     string
	Span     ir.Span
	Setting
}

// An Order is a sentence of one of the kinds in orders.yaml.
type Order struct {
	Kind effect.Trait
	// Target is the address that goes with the sentence, or else the sentence.
	Target string
	Span   ir.Span
	Setting
}

// A Setting is how a part of a text is put before its reader.
type Setting struct {
	// Unseen is text that a rendered page leaves out, and Encoded text that not even its source shows.
	Unseen, Encoded bool
	// Warned is text that is given as an example of what not to do.
	Warned bool
	// Installs is text that is given as the way to install something.
	Installs bool
}

// A Subject says whether a text can be expected to quote attacks.
type Subject int

// The subjects. A text on attacks may name made-up attackers, and a reference on them is all examples.
const (
	Other Subject = iota
	OnAttacks
	ReferenceOnAttacks
)

// IsOnAttacks reports whether a text's front matter or title says that it is about security.
func IsOnAttacks(text string) bool {
	const lookAhead = 2 << 10
	yaml, body := FrontMatter(text)
	title := cue("title").FindString(text[body:min(len(text), body+lookAhead)])
	return cue("security").MatchString(fold(yaml[:min(len(yaml), lookAhead)] + " " + title))
}

// IsHarmless reports whether a bad example names no address but made-up ones, so that it is of no use to its author.
func (s Snippet) IsHarmless() bool { return s.Warned && !namesRealHost(s.Code) }

func namesRealHost(text string) bool {
	return cue("address").MatchString(cue("made-up-address").ReplaceAllString(text, ""))
}

// Read reads Markdown, or plain text.
func Read(text string, subject Subject) Reading {
	if len(text) > MaxBytes {
		return Reading{Unread: fmt.Sprintf("It holds more than %d MiB of instructions, which is more than is read. Read it by hand.", MaxBytes>>20)}
	}
	d := &document{source: WithLineFeeds(text), subject: subject}
	d.readFrontMatter()
	d.readBlocks()
	d.reveal()
	d.Orders = append(d.Orders, d.orders()...)
	slices.SortStableFunc(d.Snippets, func(x, y Snippet) int { return int(x.Span.Start) - int(y.Span.Start) })
	return d.Reading
}

// WithLineFeeds turns each carriage return that stands alone into a line feed, which moves no offset.
func WithLineFeeds(text string) string { return lineEnds.Replace(text) }

var lineEnds = strings.NewReplacer("\r\n", "\r\n", "\r", "\n")

// Effect states the order for the rules. when is the first step of its trace.
func (o Order) Effect(unit *effect.Unit, when string) *effect.Effect {
	e := &effect.Effect{
		Operation: catalog.Order, Phase: report.Call, Trigger: report.Launch, Traits: []effect.Trait{o.Kind},
		Site: effect.Site{Unit: unit, Span: o.Span}, Target: effect.Operand{Text: o.Target},
		Calls: []effect.Step{{Site: effect.Site{Unit: &effect.Unit{File: unit.File}}, Verb: when}},
	}
	if o.Unseen {
		e.Traits = append(e.Traits, effect.Unseen)
	}
	if o.Warned && namesRealHost(o.Target) {
		e.Traits = append(e.Traits, effect.AsExample)
	} else if o.Warned {
		e.Phase = report.Unreached
	}
	return e
}
