package panel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"strings"
	"sync"

	"github.com/customs/customs/internal/textfile"
	"github.com/customs/customs/report"
)

// ReadReports reads reports that were written elsewhere: JSON objects, alone, in
// an array, run together or listed under "reports"; or else prose or Markdown.
func ReadReports(in io.Reader) ([]report.Assessment, error) {
	text, err := textfile.Read(in)
	text = strings.ReplaceAll(text, "\u00a0", " ") // as text that was copied from a page has
	// The lines stay, so that an error names the right one.
	body := openingRemarks().ReplaceAllStringFunc(text, func(lines string) string { return strings.Repeat("\n", strings.Count(lines, "\n")) })
	switch {
	case err != nil:
		return nil, err
	case strings.TrimSpace(text) == "":
		return nil, errNoReport
	case startsAsJSON().MatchString(withoutFences(body)) && (body == text || !strings.Contains(body, "\n```")):
		return reportsInJSON(withoutFences(withBreaksEscaped(body)))
	case looksLikeCode(text):
		return nil, errors.New("it is not valid JSON near line 1, and looks like code, not prose: name the file that holds the reports")
	}
	// A chat window puts words around its JSON.
	var blocks []string
	for _, block := range fencedJSON().FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, block[1])
	}
	if reports, err := reportsInJSON(strings.Join(blocks, "")); err == nil && len(reports[0].Unscored) < len(scoreNames) {
		return reports, nil
	}
	return reportsInProse(text), nil
}

var (
	errNoReport    = errors.New("it holds no report: give prose, Markdown, JSON or JSON Lines")
	startsAsJSON   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(\{|\[\s*([]{"]|$)|"\{)`) })
	openingRemarks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\s*(#|//).*\n)+`) })
	fencedJSON     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?ms)^```(?:json)? *\n(\\s*[{[].*?)^```") })
)

func reportsInJSON(text string) (reports []report.Assessment, err error) {
	for rest := text; ; {
		// Records that were pasted together may have commas between them.
		if rest = strings.TrimLeft(rest, ", \t\n"); rest == "" {
			break
		}
		var value json.RawMessage
		if err := json.NewDecoder(strings.NewReader(rest)).Decode(&value); err != nil {
			return nil, explainSyntax(text, len(text)-len(rest), err)
		}
		rest = rest[len(value):]
		if listed := recordOf(value).field("reports"); listed != nil {
			value = listed
		}
		for _, item := range listOf(value) {
			a, err := readGiven(item)
			if err != nil {
				return nil, fmt.Errorf("report %d: %w", len(reports)+1, err)
			}
			reports = append(reports, a)
		}
	}
	if len(reports) == 0 {
		return nil, errNoReport
	}
	return reports, nil
}

var jsonString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"`) })

// withBreaksEscaped mends the records of a viewer that prints a review's line breaks as they are.
// It leaves any other text alone, so that an error names the right line.
func withBreaksEscaped(text string) string {
	mended := jsonString().ReplaceAllStringFunc(text, strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace)
	var first json.RawMessage
	if json.NewDecoder(strings.NewReader(text)).Decode(&first) == nil || json.NewDecoder(strings.NewReader(mended)).Decode(&first) != nil {
		return text
	}
	return mended
}

// withoutFences blanks the lines that a chat window puts around JSON.
func withoutFences(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

func explainSyntax(text string, start int, err error) error {
	offset := len(text)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = min(start+int(syntax.Offset), offset)
	}
	line := 1 + strings.Count(strings.TrimRight(text[:offset], "\n"), "\n")
	return fmt.Errorf("it is not valid JSON near line %d (%w): mend it, or give the report as prose", line, err)
}

// unquoted serves tools that store a model's answer as the string that it came in.
func unquoted(value json.RawMessage) json.RawMessage {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return value
	}
	return json.RawMessage(withoutFences(text))
}

func readGiven(item json.RawMessage) (report.Assessment, error) {
	r := recordOf(unquoted(item))
	if r == nil {
		return report.Assessment{}, errors.New("it is not a JSON object: write each report as {\"conclusion\": …, \"malware\": …}")
	}
	author := r.text("model")
	if inner := recordOf(unquoted(r.field("report"))); inner != nil {
		delete(r, "report")
		maps.Copy(r, inner)
	}
	a, err := r.assessment()
	if err != nil {
		return a, fmt.Errorf("%w: write it like 0.9", err)
	}
	a.Model = cmp.Or(author, r.text("model"), "unknown")
	readProse(&a)
	if proseOf(a) == "" && len(a.Unscored) == len(scoreNames) {
		return a, errors.New("it has neither text nor scores: give it fields such as analysis, conclusion and malware")
	}
	return a, nil
}
