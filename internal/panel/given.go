package panel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/internal/textfile"
	"github.com/customs/customs/report"
)

// ReadReports reads reports that were written elsewhere: one JSON object, an
// array, JSON Lines, or an object that lists them under "reports".
func ReadReports(in io.Reader) ([]report.Assessment, error) {
	text, err := textfile.Read(in)
	if err != nil {
		return nil, err
	}
	text = withoutFences(text)
	var reports []report.Assessment
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, explainSyntax(text, err)
		}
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
		return nil, errors.New("it holds no report: give a JSON object, an array of them or JSON Lines")
	}
	return reports, nil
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

func explainSyntax(text string, err error) error {
	offset := len(text)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = min(int(syntax.Offset), offset)
	}
	line := 1 + strings.Count(strings.TrimRight(text[:offset], "\n"), "\n")
	return fmt.Errorf("it is not valid JSON near line %d (%w): give a JSON object, an array of them or JSON Lines", line, err)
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
	readScoresFromProse(&a)
	if proseOf(a) == "" && len(a.Unscored) == len(scoreNames) {
		return a, errors.New("it has neither text nor scores: give it fields such as analysis, conclusion and malware")
	}
	return a, nil
}

var statedScore = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(malware|obfuscat\w+|risk|confidence) score(?: estimate)?[*\s]*[:=][*\s]*(\d+(?:[.,]\d+)?(?: ?%| ?/ ?[1-9]\d*)?)`)
})

// readScoresFromProse serves reports that are only Markdown. The last mention counts.
func readScoresFromProse(a *report.Assessment) {
	missing := slices.Clone(a.Unscored)
	for _, found := range statedScore().FindAllStringSubmatch(proseOf(*a), -1) {
		for i, name := range scoreNames {
			if slices.Contains(missing, name) && strings.Contains(name, strings.ToLower(found[1][:4])) {
				*scoreFields(&a.Scores)[i], _ = numberOf(found[2])
				a.Unscored = slices.DeleteFunc(a.Unscored, func(other string) bool { return other == name })
			}
		}
	}
}
