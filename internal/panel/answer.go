package panel

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/customs/customs/report"
)

// objectIn finds the one answer in what a model wrote, and says whether fences or
// prose stood around it. Its errors go back to the model, so they quote nothing.
func objectIn(text string) (answer record, wrapped bool, err error) {
	const maxAttempts = 64
	text = strings.TrimSpace(text)
	rest := text
	if !strings.HasPrefix(text, "{") {
		if _, after, thought := strings.Cut(text, "</think>"); thought {
			rest = after
		}
	}
	err = errors.New("it holds no valid JSON object")
	for range maxAttempts {
		start := strings.IndexByte(rest, '{')
		if start < 0 {
			return answer, wrapped, err
		}
		var object json.RawMessage
		if json.NewDecoder(strings.NewReader(rest[start:])).Decode(&object) != nil {
			rest = rest[start+1:]
			continue
		}
		rest = rest[start+len(object):]
		r := recordOf(object)
		if _, missing, _ := r.scores(); len(missing) == len(scoreNames) && len(r.requests()) == 0 {
			continue
		}
		// The code may hold a ready-made answer, in the hope that it is echoed.
		if answer != nil {
			return nil, false, errors.New("it holds more than one set of scores")
		}
		answer, wrapped, err = r, len(object) < len(text), nil
	}
	return nil, false, errors.New("it holds too many stray braces")
}

// checkScores rejects rather than clamps: 9 may mean 0.9 or 0.09.
func checkScores(scores report.Scores, missing []string) error {
	if len(missing) > 0 {
		return fmt.Errorf("the score %s is missing", missing[0])
	}
	for i, score := range scoreFields(&scores) {
		if !inRange(*score) {
			return fmt.Errorf("the score %s is %g, out of the range 0 to 1", scoreNames[i], *score)
		}
	}
	return nil
}

// errNoReasons is also what broken JSON gives, when only its scores can be read.
var errNoReasons = errors.New("it is not a valid JSON object with the keys asked for")

func readAssessment(r record) (report.Assessment, error) {
	a, err := r.assessment()
	switch {
	case err != nil:
		return a, err
	case proseOf(a) == "":
		return a, errNoReasons
	}
	return a, checkScores(a.Scores, a.Unscored)
}

func readCritique(r record) (c critique, err error) {
	c = critique{
		consent: r.text("without_consent"), payload: r.text("payload"), summary: r.text("summary", "review", "conclusion"),
		recommendations: sentencesOf(r.field("recommendations")), Citations: r.quotes(),
	}
	said := c.summary != ""
	for i := range c.checks {
		c.checks[i] = sentencesOf(r.field(critiqueStage.prose[i]))
		said = said || len(c.checks[i]) > 0
	}
	var missing []string
	switch c.scores, missing, err = r.scores(); {
	case err != nil:
		return c, err
	case !said:
		return c, errNoReasons
	}
	return c, checkScores(c.scores, missing)
}
