package panel

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/evidence"
	"github.com/customs/customs/report"
)

var (
	phaseWords = map[report.Phase]string{
		report.Install: "while the package installs", report.Startup: "at every start of the interpreter",
		report.Import: "when it is imported", report.Call: "only when a program calls it", report.Unreached: "only if someone runs it by hand",
	}
	triggerWords = map[report.Trigger]string{
		report.Launch: "on every run of the package's command", report.Request: "only for a subcommand, option or route that the user picks",
	}
)

func timing(phase report.Phase, trigger report.Trigger) string {
	if words, finer := triggerWords[trigger]; finer && phase == report.Call {
		return words
	}
	return phaseWords[phase]
}

// whenItRuns is about the file, and whenItActs about the worst thing that it does.
func (s *subject) whenItRuns() string {
	if s.trigger == "" {
		return phaseWords[s.phase]
	}
	return fmt.Sprintf("%s (%s)", phaseWords[s.phase], oneLine(s.trigger))
}

func (s *subject) whenItActs() string {
	if len(s.suspects) == 0 {
		return s.whenItRuns()
	}
	return timing(s.suspects[0].Phase, s.suspects[0].Trigger)
}

// notes open an excerpt. They give no score: the model is to make up its own mind.
func (s *subject) notes() string {
	var out strings.Builder
	fmt.Fprintf(&out, "File: %s\n", oneLine(s.file))
	if len(s.suspects) == 0 {
		fmt.Fprintf(&out, "When it runs: %s.\n", s.whenItRuns())
	} else {
		fmt.Fprintf(&out, "When the flagged code runs: %s.\n", s.whenItActs())
	}
	if about := strings.Trim(s.shelf.title+": "+shorten(oneLine(s.shelf.description), 200), ": "); about != "" {
		fmt.Fprintf(&out, "The package's own, untrusted account of itself: %s\n", shorten(about, 300))
	}
	if points := s.observations(); len(points) > 0 {
		out.WriteString("Notes of a static analysis, which can be wrong or miss things:\n- " + series(points, "\n- ", "") + "\n")
	}
	return out.String()
}

// observations give two findings of each kind at most, and the first of every kind before those.
func (s *subject) observations() (points []string) {
	var repeats []string
	told := map[string]int{}
	for _, finding := range s.findings {
		if told[finding.Message]++; told[finding.Message] > 2 {
			continue
		}
		point := fmt.Sprintf("%s: %s.", upperFirst(timing(finding.Phase, finding.Trigger)), oneLine(s.path(finding)))
		if e := s.effectOf(finding); e != nil {
			point += valuesOf(e)
		}
		if told[finding.Message] > 1 {
			repeats = append(repeats, point)
		} else {
			points = append(points, point)
		}
	}
	for _, d := range s.doubts {
		e := d.effect
		points = append(points, fmt.Sprintf("%s: %s %s. It is shown because the code %s.%s",
			upperFirst(timing(e.Phase, e.Trigger)), s.lineOf(e.Site), oneLine(evidence.EffectLabel(e)), d.why, valuesOf(e)))
	}
	return append(points, repeats...)
}

var guardWords = []struct {
	label catalog.Labels
	words string
}{
	{catalog.Gate, "the time or the surroundings"}, {catalog.Platform, "the platform"}, {catalog.EnvVariable, "an environment variable"},
	{catalog.CommandLine, "the command line"}, {catalog.Prompted, "the user's answer"},
}

// valuesOf gives an effect's operands as the code would use them, and what it depends on.
func valuesOf(e *effect.Effect) (sentences string) {
	const longest = 300
	add := func(what, value string) {
		if value = oneLine(value); strings.Trim(value, catalog.Hole+" ") != "" {
			sentences += fmt.Sprintf(" %s `%s`.", what, shorten(value, longest))
		}
	}
	if e.Operation != catalog.CodeEval {
		add("It acts on", e.Target.Text)
		if e.Data.Text != e.Target.Text {
			add("Its data is", e.Data.Text)
		}
	}
	if origin := e.Data.Taint.Origin(catalog.Network); origin != nil {
		add("Its data comes from", origin.From.Text)
	}
	var tests []string
	for _, guard := range guardWords {
		if e.Guard.Labels()&guard.label != 0 {
			tests = append(tests, guard.words)
		}
	}
	if len(tests) > 0 {
		sentences += " On the way, the code tests " + strings.Join(tests, ", and ") + "."
	}
	return sentences
}

// omissions close an excerpt with what it lacks.
func (s *subject) omissions(e excerpt, wrappers []*text) string {
	const mostFiles = 60
	shown := map[*text]int{}
	for _, run := range e.shown {
		shown[run.text] += run.end - run.start
	}
	var points, folded, layers []string
	for _, t := range s.texts {
		switch missing := len(t.source) - shown[t]; {
		case missing == 0:
		case slices.Contains(wrappers, t):
			folded = append(folded, strconv.Itoa(t.layer))
		case t.layer != 0:
			layers = append(layers, strconv.Itoa(t.layer))
		case shown[t] > 0 || t == s.texts[0]:
			points = append(points, fmt.Sprintf("%d of the %d bytes of %s", missing, len(t.source), oneLine(t.file)))
		}
	}
	if len(folded) > 0 {
		points = append(points, "the layers that, like one above, only unpack the next ("+series(folded, ", ", "")+")")
	}
	if len(layers) > 0 {
		points = append(points, "all or part of other layers ("+series(layers, ", ", "")+")")
	}
	others := slices.DeleteFunc(slices.Clone(s.shelf.paths), func(path string) bool {
		return slices.ContainsFunc(e.shown, func(run span) bool { return run.text.file == path })
	})
	if len(others) > 0 {
		points = append(points, fmt.Sprintf("the package's other files (%d): %s", len(others), oneLine(strings.Join(others[:min(len(others), mostFiles)], ", "))))
	}
	if len(points) == 0 {
		return ""
	}
	return "\nLeft out: " + strings.Join(points, "; ") + "\n"
}
