package panel

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/customs/customs/report"
)

// A record is a JSON object that a model or another tool wrote. Its keys are
// folded, so that securityRisk and "Security risk" are one.
type record map[string]json.RawMessage

func fold(key string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, key)
}

// recordOf returns nil unless data is an object.
func recordOf(data json.RawMessage) record {
	var fields map[string]json.RawMessage
	if json.Unmarshal(data, &fields) != nil || fields == nil {
		return nil
	}
	r := record{}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if string(fields[key]) != "null" {
			r[fold(key)] = fields[key]
		}
	}
	return r
}

// field returns the first of the keys that is present, or nil.
func (r record) field(keys ...string) json.RawMessage {
	for _, key := range keys {
		if value, found := r[fold(key)]; found {
			return value
		}
	}
	return nil
}

func (r record) text(keys ...string) string { return strings.Join(sentencesOf(r.field(keys...)), "\n") }

// sentencesOf returns the strings in a value, however they are nested.
func sentencesOf(data json.RawMessage) (found []string) {
	// An object's keys and values alternate, and its keys are no part of the text.
	type level struct{ isObject, atKey bool }
	levels := []level{{}}
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	for {
		token, err := decoder.Token()
		if err != nil {
			return found
		}
		if token == json.Delim('}') || token == json.Delim(']') {
			levels = levels[:len(levels)-1]
			continue
		}
		top := &levels[len(levels)-1]
		isKey := top.atKey
		top.atKey = top.isObject && !isKey
		switch value := token.(type) {
		case json.Delim:
			levels = append(levels, level{value == '{', value == '{'})
		case string:
			if value = strings.TrimSpace(value); value != "" && !isKey {
				found = append(found, value)
			}
		}
	}
}

// listOf takes a lone value for a list of one.
func listOf(data json.RawMessage) (items []json.RawMessage) {
	if len(data) > 0 && json.Unmarshal(data, &items) != nil {
		return []json.RawMessage{data}
	}
	return items
}

func (r record) quotes() report.Citations {
	citations := report.Citations{Evidence: []report.Quote{}}
	for _, item := range listOf(r.field("evidence", "quotes")) {
		quote := report.Quote{Quote: strings.Join(sentencesOf(item), "\n")}
		if fields := recordOf(item); fields != nil {
			quote = report.Quote{Quote: fields.text("quote", "code", "snippet", "text"), Claim: fields.text("claim", "reason", "description")}
		}
		if quote.Quote != "" {
			citations.Evidence = append(citations.Evidence, quote)
		}
	}
	return citations
}

var scoreNames = [...]string{"malware", "obfuscated", "security_risk", "confidence"}

var scoreAliases = map[string][]string{"obfuscated": {"obfuscation"}, "security_risk": {"risk"}}

// scoreFields is in the order of scoreNames.
func scoreFields(s *report.Scores) [len(scoreNames)]*float64 {
	return [...]*float64{&s.Malware, &s.Obfuscated, &s.SecurityRisk, &s.Confidence}
}

// scores reads the scores, nested or flat, and names those that are missing.
func (r record) scores() (scores report.Scores, missing []string, err error) {
	nested := recordOf(r.field("scores", "score"))
	for i, score := range scoreFields(&scores) {
		name := scoreNames[i]
		var keys []string
		for _, key := range append([]string{name}, scoreAliases[name]...) {
			keys = append(keys, key+"score", key)
		}
		value := nested.field(keys...)
		if value == nil {
			value = r.field(keys...)
		}
		var ok bool
		if value == nil {
			missing = append(missing, name)
		} else if *score, ok = numberOf(strings.Trim(string(value), `"`)); !ok {
			return scores, nil, fmt.Errorf("the score %s is not a number from 0 to 1", name)
		}
	}
	return scores, missing, nil
}

// numberOf reads 0.9, and also 0,9 and 90% and 9/10.
func numberOf(text string) (float64, bool) {
	text = strings.NewReplacer(",", ".", "%", "/100", " ", "").Replace(text)
	above, below, isFraction := strings.Cut(text, "/")
	if !isFraction {
		below = "1"
	}
	numerator, err := strconv.ParseFloat(above, 64)
	denominator, _ := strconv.ParseFloat(below, 64) // 0 if it is no number
	number := numerator / denominator
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

func inRange(score float64) bool { return 0 <= score && score <= 1 }

func (r record) assessment() (a report.Assessment, err error) {
	a = report.Assessment{
		Purpose: r.text("purpose"), Sources: r.text("sources"), Sinks: r.text("sinks"), Flows: r.text("flows"),
		Anomalies: r.text("anomalies"), Analysis: r.text("analysis", "review", "report", "text"),
		Conclusion: r.text("conclusion", "summary", "verdict"), Citations: r.quotes(),
	}
	a.Scores, a.Unscored, err = r.scores()
	return a, err
}

// proseOf returns all that a report says in words.
func proseOf(a report.Assessment) string {
	return strings.TrimSpace(strings.Join([]string{a.Purpose, a.Sources, a.Sinks, a.Flows, a.Anomalies, a.Analysis, a.Conclusion}, "\n"))
}

func listScores(scores report.Scores, unscored []string) string {
	var parts []string
	for i, score := range scoreFields(&scores) {
		if !slices.Contains(unscored, scoreNames[i]) {
			parts = append(parts, fmt.Sprintf("%s %g", scoreNames[i], *score))
		}
	}
	return strings.Join(parts, ", ")
}
