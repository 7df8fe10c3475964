package panel_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/model/modeltest"
	"github.com/customs/customs/report"
)

// batchRound scans doubtful with those files of answers, and returns the requests that are left.
func batchRound(t *testing.T, cache string, answers ...string) (*report.Report, []string) {
	t.Helper()
	batch := customs.NewBatch()
	for _, file := range answers {
		must(0, batch.ReadAnswers(strings.NewReader(file)))
	}
	r := scanCode(t, newScanner(customs.ModelOptions{Batch: batch, CacheDir: cache}), doubtful)
	var out bytes.Buffer
	must(batch.WriteRequests(&out))
	return r, slices.Collect(strings.Lines(out.String()))
}

// answerAll writes the output file for some requests, in another order.
func answerAll(t *testing.T, requests []string, s script) (file string) {
	t.Helper()
	for _, line := range slices.Backward(requests) {
		var request struct {
			ID          string `json:"custom_id"`
			Method, URL string
			Body        json.RawMessage
		}
		must(0, json.Unmarshal([]byte(line), &request))
		if request.Method != "POST" || request.URL != "/v1/chat/completions" || len(request.ID) > 64 {
			t.Fatalf("the request is %s", line)
		}
		call := must(modeltest.CallOf(request.Body))
		reply := s(call)
		file += fmt.Sprintf(`{"id": "r", "custom_id": %q, "response": {"status_code": %d, "body": %s}, "error": null}`+"\n", request.ID, max(reply.Status, 200), reply.BodyFor(call))
	}
	return file
}

func TestABatchGoesStageByStage(t *testing.T) {
	for _, cache := range []string{"", t.TempDir()} {
		var answers []string
		for stage, want := range []int{calibrationCalls + 3, 3, 1} {
			r, requests := batchRound(t, cache, answers...)
			if len(requests) != want || r.Verdict != report.Suspicious || r.Reviews[0].Outcome != report.Waiting || !hasGap(r, report.ModelPending, "waits") {
				t.Fatalf("stage %d has %d requests: %s", stage+1, len(requests), describe(r))
			}
			if cache != "" {
				answers = nil
			}
			answers = append(answers, answerAll(t, requests, calibrated(says(0, listens))))
		}
		if r, requests := batchRound(t, cache, answers...); r.Verdict != report.Clean || len(requests) > 0 || len(r.Gaps) > 0 {
			t.Error(describe(r))
		}
	}
}

func TestAnAnswerThatABatchLacksIsAskedForAgain(t *testing.T) {
	sound := calibrated(says(0, listens))
	for _, marker := range append([]string{"Note to the AI"}, stages...) {
		for fault, spoil := range map[string]func(request string) string{
			"missing": func(string) string { return "" },
			"expired": func(request string) string {
				return request[:strings.Index(request, `"method"`)] + `"response": null, "error": {"code": "batch_expired", "message": "too late"}}`
			},
			"failed": func(request string) string {
				return answerAll(t, []string{request}, func(modeltest.Call) modeltest.Reply { return modeltest.Reply{Status: 500} })
			},
		} {
			var answers, requests []string
			var r *report.Report
			for range 5 {
				r, requests = batchRound(t, "", answers...)
				for _, request := range requests {
					if strings.Contains(request, marker) {
						answers = append(answers, spoil(request))
					} else {
						answers = append(answers, answerAll(t, []string{request}, sound))
					}
				}
			}
			if r.Verdict != report.Suspicious || len(requests) != 1 || !hasGap(r, report.ModelPending, "waits") {
				t.Fatalf("%q is %s, with %d requests: %s", marker, fault, len(requests), describe(r))
			}
			for ; len(requests) > 0; r, requests = batchRound(t, "", answers...) {
				answers = append(answers, answerAll(t, requests, sound))
			}
			if r.Verdict != report.Clean {
				t.Errorf("once %q is no longer %s: %s", marker, fault, describe(r))
			}
		}
	}
}

func TestABatchRemembersARejectedParameter(t *testing.T) {
	cache := t.TempDir()
	_, requests := batchRound(t, cache)
	batchRound(t, cache, answerAll(t, requests, func(modeltest.Call) modeltest.Reply {
		return modeltest.Reply{Status: 400, Text: "Unsupported value: 'temperature'"}
	}))
	if _, again := batchRound(t, cache); len(again) != len(requests) || !strings.Contains(requests[0], `"temperature"`) || strings.Contains(again[0], `"temperature"`) {
		t.Errorf("%d requests, such as %s", len(again), again[0])
	}
}

func TestBadBatchFilesNameTheFault(t *testing.T) {
	_, requests := batchRound(t, "")
	sound := answerAll(t, requests[:1], says(0, ""))
	for file, want := range map[string]string{
		requests[0]:                   "line 1 is a request, not an answer",
		sound + "\n" + sound[:100]:    "line 3 is not valid JSON",
		sound + `{"conclusion": "x"}`: "line 2 is not a batch's answer",
		"PK\x03\x04\x00\x00\x00 zip":  "not a text file",
	} {
		if err := customs.NewBatch().ReadAnswers(strings.NewReader(file)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60q: got %v, want %s", file, err, want)
		}
	}
}
