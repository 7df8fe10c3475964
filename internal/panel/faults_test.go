package panel_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/model/modeltest"
	"github.com/customs/customs/report"
)

var (
	apis   = []string{"openai", "anthropic"}
	atOnce = http.Header{"Retry-After": {"0"}}
	// stages are the words that mark one call of each stage.
	stages = []string{"Write report 2", "Write critique 2", "Write the final"}
)

// The model here is calibrated, and every sound answer calls the file harmless:
// only the fault stands between the file and a clean verdict.
func TestNoFaultClearsAFindingOrGoesUnseen(t *testing.T) {
	harmless := answer(0, listens)
	for name, c := range map[string]struct {
		reply  modeltest.Reply
		cause  report.Cause
		detail string
	}{
		"429":                {modeltest.Reply{Status: 429, Header: atOnce}, report.ModelFailed, "answered 429"},
		"503":                {modeltest.Reply{Status: 503, Header: atOnce}, report.ModelFailed, "answered 503"},
		"hang":               {modeltest.Reply{Hang: true}, report.ModelFailed, "timed out"},
		"rejected parameter": {modeltest.Reply{Status: 400, Text: "unknown parameter: messages"}, report.ModelFailed, "unknown parameter"},
		"refusal":            {modeltest.Reply{Text: harmless, Refuse: true}, report.ModelFailed, "refused"},
		"cut-off answer":     {modeltest.Reply{Text: harmless, CutOff: true}, report.ModelAnswer, "cut off"},
		"cut-off prompt":     {modeltest.Reply{Text: harmless, PromptTokens: 9}, report.ModelContext, "did not fit"},
		"broken JSON":        {modeltest.Reply{Text: "```json\n" + harmless[:len(harmless)-1] + "\n```"}, report.ModelAnswer, "valid JSON"},
		"prose":              {modeltest.Reply{Text: "It is safe."}, report.ModelAnswer, "valid JSON"},
		"two answers":        {modeltest.Reply{Text: harmless + answer(1, listens)}, report.ModelAnswer, "more than one"},
		"score below range":  {modeltest.Reply{Text: answer(-1, listens)}, report.ModelAnswer, "out of the range"},
		"score above range":  {modeltest.Reply{Text: answer(9, listens)}, report.ModelAnswer, "out of the range"},
		"missing score":      {modeltest.Reply{Text: `{"summary": "Safe.", "obfuscated": 0}`}, report.ModelAnswer, "malware is missing"},
		"invented quote":     {modeltest.Reply{Text: answer(0, "if user.agrees():")}, report.ModelAnswer, "struck"},
	} {
		for _, api := range apis {
			for _, stage := range stages {
				t.Run(name+"/"+api+"/"+stage, func(t *testing.T) {
					t.Parallel()
					options := customs.ModelOptions{API: api}
					if c.reply.Hang {
						options.Timeout = time.Second
					}
					faulty := func(modeltest.Call) modeltest.Reply { return c.reply }
					scanner, _ := withModel(t, options, calibrated(except(stage, faulty, says(0, listens))))
					r := scanCode(t, scanner, doubtful)
					if r.Verdict != report.Suspicious || r.DecidedBy != report.ByAnalysis || !r.Complete || !hasGap(r, c.cause, c.detail) {
						t.Error(describe(r))
					}
				})
			}
		}
	}
}

func TestTroubleThatIsOvercomeIsNoted(t *testing.T) {
	agrees := answer(0.6, listens)
	for note, reply := range map[string]modeltest.Reply{
		"answered 429":         {Status: 429, Header: atOnce},
		"answered 500":         {Status: 500, Header: atOnce},
		"rejected temperature": {Status: 400, Text: "`temperature` is deprecated for this model."},
		"fence":                {Text: "Here it is:\n```json\n" + agrees + "\n```"},
	} {
		for _, api := range apis {
			var happened atomic.Bool
			scanner, _ := withModel(t, customs.ModelOptions{API: api}, calibrated(func(modeltest.Call) modeltest.Reply {
				if !happened.Swap(true) {
					return reply
				}
				return modeltest.Reply{Text: agrees}
			}))
			r := scanCode(t, scanner, doubtful)
			review := r.Reviews[0]
			if r.Verdict != report.Suspicious || review.Outcome != report.Agreed || len(review.Reports) != 3 || !strings.Contains(strings.Join(review.Notes, " "), note) {
				t.Errorf("%s, %s: %s", api, note, describe(r))
			}
		}
	}
}

func TestAnUnreadableAnswerIsAskedForOnceMore(t *testing.T) {
	scanner, _ := withModel(t, customs.ModelOptions{}, calibrated(except("could not be used: the score malware is 6", says(0.6, listens), says(6, listens))))
	r := scanCode(t, scanner, doubtful)
	if r.Reviews[0].Outcome != report.Agreed || r.Panel.Usage.Calls != calibrationCalls+2*panelCalls {
		t.Error(describe(r))
	}
}

func TestAStruckClaimIsNotPassedOn(t *testing.T) {
	const invented = "pty.spawn(shell)"
	scanner, server := withModel(t, customs.ModelOptions{}, calibrated(except("Write report", says(1, invented), says(0.6, listens))))
	first := scanCode(t, scanner, doubtful).Reviews[0].Reports[0]
	if len(first.Evidence) > 0 || len(first.Struck) != 1 {
		t.Errorf("the report cites %+v", first.Citations)
	}
	for _, call := range server.Calls() {
		if strings.Contains(call.Prompt, invented) {
			t.Errorf("a prompt repeats the invented quote:\n%s", call.Prompt)
		}
	}
}

func TestTheBuiltInReviewerStandsInForADeadModel(t *testing.T) {
	const key = "key-that-must-not-leak"
	scanner, _ := withModel(t, customs.ModelOptions{Key: key}, func(call modeltest.Call) modeltest.Reply {
		return modeltest.Reply{Status: 401, Text: "Incorrect key: " + call.Header.Get("Authorization")}
	})
	r := must(scanner.Review(t.Context(), stealer, nil))
	review := r.Reviews[0]
	if r.Verdict != report.Malicious || review.Outcome != report.Unfinished || review.Critiques[0].Model != report.BuiltIn || !hasGap(r, report.ModelFailed, "Bearer [key]") {
		t.Error(describe(r))
	}
	if strings.Contains(asJSON(r), key) {
		t.Errorf("the report holds the key: %s", asJSON(r))
	}
}
