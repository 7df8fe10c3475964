package panel

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/report"
)

//go:embed vocabulary.yaml
var vocabularyFile []byte

// A glossary is what vocabulary.yaml holds.
type glossary struct {
	Kinds []struct {
		Noun, File string
		Words      []string
	}
	Stakes    map[string]stake
	Addresses map[string]string
}

type stake struct{ Harm, Assumed string }

var vocabulary = sync.OnceValue(func() glossary { return mustLoad[glossary](vocabularyFile) })

// lead returns the finding that the critique is about, or nil if none is worth that.
func (f *facts) lead() *report.Finding {
	if i := slices.IndexFunc(f.findings, func(finding report.Finding) bool { return finding.Scores.Malware >= possibleFrom || finding.IsFlaw() }); i >= 0 {
		return &f.findings[i]
	}
	return nil
}

func (f *facts) stake() stake {
	lead := f.lead()
	if lead == nil {
		return stake{}
	}
	family, _, _ := strings.Cut(lead.Rule, "/")
	return cmp.Or(vocabulary().Stakes[lead.Rule], vocabulary().Stakes[family])
}

// portrait says what the file is, and how the flagged lines sit in it.
func (f *facts) portrait() string {
	first, last := f.payloadLines()
	total, sentence := f.texts[0].lineCount(), fmt.Sprintf("%s is %s", codeSpan(f.file), f.kind())
	switch {
	case first == 0:
		sentence += fmt.Sprintf(", %s long.", counted(total, "line"))
	case f.isInjected():
		sentence += fmt.Sprintf(", with %s added%s.", counted(last-first+1, "line"), f.placeOf(first))
	case f.isFlagged():
		sentence += fmt.Sprintf(", %s long, with a payload in %s.", counted(total, "line"), lineRange(first, last))
	default:
		sentence += fmt.Sprintf(", %s long, in which %s could do harm.", counted(total, "line"), lineRange(first, last))
	}
	if found := openingComment().FindStringSubmatch(f.texts[0].source); found != nil {
		sentence += fmt.Sprintf(" It describes itself as “%s”.", shorten(strings.TrimRight(oneLine(found[1]), `."' */`), 140))
	}
	return sentence
}

var (
	openingComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(?:"""|'''|/\*\*?)[\s*]*([A-Za-z][^\n]{10,})`) })
	classHead      = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(?:export (?:default )?)?class (\w+)([^\n:{]*)`)
	})
	importLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(import|from)\b|= require\(`) })
)

func (f *facts) kind() string {
	code, noun, best := strings.ToLower(f.texts[0].source), "", 0.49
	for _, kind := range vocabulary().Kinds {
		if kind.File != "" && regexp.MustCompile(kind.File).MatchString(f.file) {
			return kind.Noun
		}
		found := slices.DeleteFunc(slices.Clone(kind.Words), func(word string) bool { return !strings.Contains(code, word) })
		if share := float64(len(found)) / float64(max(len(kind.Words), 1)); share > best {
			noun, best = kind.Noun, share
		}
	}
	name, isApplication := largestClass(f.texts[0].source)
	switch {
	case noun != "" && isApplication:
		return fmt.Sprintf("%s's application class, `%s`", noun, name)
	case name != "":
		return fmt.Sprintf("the class `%s` of %s", name, cmp.Or(noun, "a library"))
	case noun != "":
		return "part of " + noun
	}
	return "a module that runs " + phaseWords[f.phase]
}

// largestClass returns the class that takes up most of a file, if it is a fair part of it.
func largestClass(source string) (name string, isApplication bool) {
	heads, longest := classHead().FindAllStringSubmatchIndex(source, -1), len(source)/5
	for i, head := range heads {
		end := len(source)
		if i+1 < len(heads) {
			end = heads[i+1][0]
		}
		if end-head[0] > longest {
			name, longest = shorten(source[head[2]:head[3]], 60), end-head[0]
			isApplication = strings.Contains(source[head[2]:head[5]], "App")
		}
	}
	return name, isApplication
}

// payloadLines returns the first and last line of the file that hold the sources
// and sinks of the lead finding, or that run the layer which does. Both are 0 if there is none.
func (f *facts) payloadLines() (first, last int) {
	lead := f.lead()
	if lead == nil {
		return 0, 0
	}
	var lines []int
	for _, step := range lead.Trace {
		switch {
		case step.File != f.file || step.Layer != 0 || step.Line == 0:
		case f.isCall(step):
			last = step.Line
		default:
			lines = append(lines, step.Line)
		}
	}
	if len(lines) == 0 {
		return last, last
	}
	return slices.Min(lines), slices.Max(lines)
}

// isCall reports whether a step of the lead finding only leads to the payload.
func (f *facts) isCall(step report.Step) bool {
	e := f.effectOf(*f.lead())
	return step.Line == 0 || e != nil && step.Location != f.lead().Location &&
		slices.ContainsFunc(e.Calls, func(call effect.Step) bool {
			return isAt(call.Site, step.Location) && strings.HasPrefix(step.Label, call.Verb)
		})
}

func (f *facts) isInjected() bool {
	const leastHonestLines = 40
	first, last := f.payloadLines()
	total := f.texts[0].lineCount()
	rest := total - (last - first + 1)
	return f.isFlagged() && first > 0 && rest >= leastHonestLines && rest > total*3/4
}

func (f *facts) isFlagged() bool {
	return f.scores.Malware >= report.SuspiciousFrom && len(f.findings) > 0
}

func (f *facts) placeOf(line int) string {
	const reach = 4
	t := f.texts[0]
	for before := range strings.Lines(t.lines(max(line-reach, 1), line-1).code()) {
		if importLine().MatchString(before) && line < t.lineCount()/2 {
			return " just after its imports"
		}
	}
	return ""
}

// quotePayload gives each line of the payload once, with what it does, and then what the lines leave unsaid.
func (f *facts) quotePayload() (points []string) {
	const mostLines = 8
	lead := f.lead()
	if lead == nil {
		return []string{"No line of it is flagged."}
	}
	steps := slices.DeleteFunc(slices.Clone(lead.Trace), f.isCall)
	if first, last := f.payloadLines(); first > 0 && last-first < mostLines {
		for line := first; line <= last; line++ {
			code := strings.TrimSpace(f.texts[0].lines(line, line).code())
			if code != "" && !slices.ContainsFunc(steps, func(s report.Step) bool { return s.Layer == 0 && s.File == f.file && s.Line == line }) {
				step := report.Step{Location: report.Location{File: f.file, Line: line}, Code: code}
				if lead.Layer != 0 && first == last {
					step.Label = "unpacks it"
				}
				steps = append(steps, step)
			}
		}
		slices.SortStableFunc(steps, func(a, b report.Step) int { return cmp.Or(cmp.Compare(a.Layer, b.Layer), cmp.Compare(a.Line, b.Line)) })
	}
	for i, step := range steps {
		if i > 0 && f.where(step.Location) == f.where(steps[i-1].Location) && step.Code == steps[i-1].Code {
			head, code, _ := strings.Cut(points[len(points)-1], ": `")
			points[len(points)-1] = head + ", and " + step.Label + ": `" + code
			continue
		}
		points = append(points, strings.TrimSpace(upperFirst(f.where(step.Location))+" "+step.Label)+": "+codeSpan(step.Code))
	}
	points = append(points, f.aboutAddress()...)
	if first, last := f.payloadLines(); f.isInjected() {
		points = append(points, fmt.Sprintf("The other %d lines are not flagged, which is the pattern of a payload injected into honest code: a supply-chain attack.",
			f.texts[0].lineCount()-(last-first+1)))
	}
	return points
}

// aboutAddress says who chose the address of the lead finding, and what kind it is.
func (f *facts) aboutAddress() []string {
	e := f.effectOf(*f.lead())
	if e == nil {
		return nil
	}
	address := addressOf(e)
	text := catalog.NewText(address.Text)
	if text.Host == "" || text.IsLoopback() {
		return nil
	}
	sentence := fmt.Sprintf("The address %s is hard-coded", codeSpan(address.Text))
	if address.Concealed {
		sentence += ", and encoded so that a search would not find it"
	}
	for name, remark := range vocabulary().Addresses {
		if class := catalog.ClassNamed(name); class == catalog.Classify("site.", text) {
			sentence += fmt.Sprintf("; it is %s, %s", class.Noun, remark)
		}
	}
	return []string{sentence + "."}
}

func lineRange(first, last int) string {
	if first == last {
		return fmt.Sprint("line ", first)
	}
	return fmt.Sprintf("lines %d to %d", first, last)
}

func counted(n int, noun string) string {
	words := []string{"no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"}
	if n != 1 {
		noun += "s"
	}
	if n < len(words) {
		return words[n] + " " + noun
	}
	return fmt.Sprint(n, " ", noun)
}
