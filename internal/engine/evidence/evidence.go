// Package evidence writes up what the interpreter and the rules found, as the
// findings, capabilities, indicators and layers of a report.
package evidence

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/rules"
	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

// Bounds that keep a report readable. Findings come worst first, so none that
// decides a verdict is cut.
const (
	maxFindings   = 100
	maxIndicators = 100
)

// Fill completes a report that has its target, package and gaps.
func Fill(r *report.Report, result effect.Result, matches []rules.Match) {
	r.Gaps = append(r.Gaps, result.Gaps...)
	slices.SortStableFunc(r.Gaps, func(a, b report.Gap) int { return compareBool(b.Blocking, a.Blocking) })
	verdict.FromAnalysis(r, rules.ForScoring(matches))

	lines := locator{}
	shown := matches[:min(len(matches), maxFindings)]
	for _, match := range shown {
		r.Findings = append(r.Findings, finding(lines, match))
	}
	r.Capabilities = append(r.Capabilities, capabilities(lines, result.Effects)...)
	r.Indicators = append(r.Indicators, indicators(shown, result.Effects)...)
	r.Layers = append(r.Layers, CutLayers(layers(lines, result.Layers, func(*effect.Unit) int { return maxLayerBytes }), r.Findings)...)
	r.Summary = summary(r)
	r.Recommendations = append(r.Recommendations, recommendations(r, shown)...)
}

func compareBool(a, b bool) int {
	if a == b {
		return 0
	} else if a {
		return 1
	}
	return -1
}

func finding(lines locator, match rules.Match) report.Finding {
	e := match.Effect
	f := report.Finding{
		Rule: match.Rule.ID, Severity: severity(match), Phase: e.Phase, Trigger: e.Trigger, Fingerprint: fingerprint(match),
		Message: message(match), Location: lines.locate(e.Site), Scores: match.Scores,
	}
	// Steps at one place, as within a shell command, become one. It tells the whole
	// of the flow there, but only the last of the calls.
	flowing := false
	add := func(site effect.Site, label string) {
		step := lines.step(site, label)
		if last := len(f.Trace) - 1; last >= 0 && f.Trace[last].Location == step.Location {
			if earlier := f.Trace[last].Label; flowing && earlier != label {
				step.Label = earlier + ", then " + label
			}
			f.Trace = f.Trace[:last]
		}
		f.Trace = append(f.Trace, step)
	}
	for _, call := range e.Calls {
		add(call.Site, shorten(strings.TrimSpace(call.Verb+" "+call.Name), 100))
	}
	origins := match.Origins
	if origin := decodedAddress(match); origin != nil {
		origins = append([]*effect.Origin{origin}, origins...)
	}
	for _, origin := range origins {
		add(origin.Site, OriginLabel(origin))
		flowing = true
	}
	if match.Companion != nil {
		add(match.Companion.Site, EffectLabel(match.Companion))
		flowing = true
	}
	add(e.Site, EffectLabel(e))
	return f
}

// decodedAddress returns where the address that a finding is about was decoded.
func decodedAddress(match rules.Match) *effect.Origin {
	for _, address := range []effect.Operand{sourceOf(match), match.Effect.Target} {
		if origin := address.Taint.Origin(catalog.Decoded); address.Concealed && origin != nil && !slices.Contains(match.Origins, origin) {
			return origin
		}
	}
	return nil
}

func sourceOf(match rules.Match) effect.Operand {
	if match.Source == nil {
		return effect.Operand{}
	}
	return match.Source.From
}

// severity is the rule's, but for a case that is too mild to deserve it.
func severity(match rules.Match) report.Severity {
	switch severity := match.Rule.Severity; {
	case match.Scores.Malware < report.SuspiciousFrom && (severity == report.Critical || severity == report.High):
		return report.Medium
	case match.Scores.Malware < report.MaliciousFrom && severity == report.Critical:
		return report.High
	default:
		return severity
	}
}

// fingerprint leaves out positions and names of variables, which edits and bundlers change.
func fingerprint(match rules.Match) string {
	e := match.Effect
	target := e.Target.Text
	if host := catalog.NewText(target).Host; host != "" {
		target = host
	}
	parts := []string{match.Rule.ID, e.Site.Unit.File, e.API, target, catalog.NewText(sourceOf(match).Text).Host}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// capabilities lists each operation once for each phase.
func capabilities(lines locator, effects []*effect.Effect) (found []report.Capability) {
	for _, e := range effects {
		name := string(e.Operation)
		if strings.HasPrefix(name, "text.") {
			continue
		}
		if !slices.ContainsFunc(found, func(c report.Capability) bool { return c.Name == name && c.Phase == e.Phase }) {
			found = append(found, report.Capability{Name: name, Phase: e.Phase, Location: lines.locate(e.Site)})
		}
	}
	slices.SortStableFunc(found, func(a, b report.Capability) int {
		return cmp.Or(compareBool(b.Phase.Before(a.Phase), a.Phase.Before(b.Phase)), strings.Compare(a.Name, b.Name))
	})
	return found
}

// indicators lists what the findings name, what hidden code contacts, and
// the addresses in the programs that a flagged package starts.
func indicators(matches []rules.Match, effects []*effect.Effect) (found []report.Indicator) {
	add := func(indicator report.Indicator) {
		indicator.Value = shorten(indicator.Value, 2048)
		if indicator.Kind != "" && len(found) < maxIndicators && !slices.Contains(found, indicator) {
			found = append(found, indicator)
		}
	}
	for _, match := range matches {
		add(indicatorOf(match.Effect))
		if match.Source != nil && match.Source.Labels&catalog.Network != 0 {
			add(addressIndicator(match.Source.From.Text))
		}
		if match.Companion != nil {
			add(indicatorOf(match.Companion))
		}
	}
	flagged := len(matches) > 0 && matches[0].Scores.Malware >= report.SuspiciousFrom
	for _, e := range effects {
		hidden := e.Operation == catalog.NetSend && (e.Has(effect.InHiddenCode) || e.Target.Concealed)
		if hidden && len(matches) > 0 || e.Operation == catalog.EmbeddedText && flagged {
			add(indicatorOf(e))
		}
	}
	return found
}

func indicatorOf(e *effect.Effect) report.Indicator {
	text := e.Target.Text
	if strings.Trim(text, catalog.Hole+" /") == "" {
		return report.Indicator{}
	}
	switch e.Operation {
	case catalog.NetSend, catalog.NetConnect, catalog.DependencyURL, catalog.EmbeddedText, catalog.Order:
		return addressIndicator(text)
	case catalog.FileWrite, catalog.FileDelete, catalog.FileRead, catalog.RegistryWrite:
		return report.Indicator{Kind: "path", Value: text}
	case catalog.ProcessStart:
		if !strings.Contains(text, " ") {
			return report.Indicator{Kind: "path", Value: text}
		}
		return report.Indicator{Kind: "command", Value: text}
	}
	return report.Indicator{}
}

func addressIndicator(address string) report.Indicator {
	switch text := catalog.NewText(address); {
	case text.Host == "":
		return report.Indicator{}
	case strings.Contains(address, "/"):
		return report.Indicator{Kind: "url", Value: address}
	case text.IsIP():
		return report.Indicator{Kind: "ip", Value: address}
	default:
		return report.Indicator{Kind: "host", Value: address}
	}
}
