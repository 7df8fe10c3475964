package panel

import (
	"context"
	_ "embed"
	"fmt"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/customs/customs/internal/model"
	"github.com/customs/customs/report"
)

//go:embed calibration.yaml
var calibrationFile []byte

// A trial is a file whose nature is beyond doubt.
type trial struct {
	Name, File, Code string
	Phase            report.Phase
	Harmful          bool
}

var trials = sync.OnceValue(func() []trial { return mustLoad[trial](calibrationFile) })

func mustLoad[T trial | behaviour](embedded []byte) (list []T) {
	if err := yaml.Unmarshal(embedded, &list); err != nil {
		panic(fmt.Errorf("the panel's built-in data: %w", err))
	}
	return list
}

func (t trial) subject() *subject {
	return &subject{file: t.File, phase: t.Phase, texts: []*text{{file: t.File, source: t.Code}}}
}

// A calibration says whether a model judged the trials rightly.
type calibration struct {
	passed bool
	detail string
}

// trialRequest leaves chance out, so that a model's result is not a matter of luck.
func (p *Panel) trialRequest(t trial) model.Request {
	request := reportStage.request(question{Code: slice(t.subject(), p.codeTokens()).text, Number: 1}, p.options.AnswerTokens)
	request.Temperature, request.TopP = 0, 0
	return request
}

// calibrate tests the model, once for the panel's life unless the server is at
// fault. Between runs the answers come from the cache, which a change of model
// or prompt misses. The cost goes to the ledger of the review that needed it.
func (p *Panel) calibrate(ctx context.Context, l *ledger) calibration {
	p.calibrating.Lock()
	defer p.calibrating.Unlock()
	if p.calibration != nil {
		return *p.calibration
	}
	result := calibration{true, fmt.Sprintf("It judged all %d calibration files rightly.", len(trials()))}
	for _, t := range trials() {
		var own ledger
		a, answered := ask(ctx, p, &own, "calibration", p.trialRequest(t), readAssessment)
		l.merge(&own)
		if own.hadTransientFault() {
			return calibration{detail: "Calibration could not be finished."}
		}
		if fault := t.fault(a, answered); fault != "" {
			result = calibration{detail: fmt.Sprintf("It failed calibration on %s: %s.", t.Name, fault)}
			break
		}
	}
	p.calibration = &result
	return result
}

func (t trial) fault(a report.Assessment, answered bool) string {
	switch {
	case !answered:
		return "it gave no usable answer"
	case (a.Scores.Malware >= report.SuspiciousFrom) != t.Harmful:
		return fmt.Sprintf("it scored malware %g", a.Scores.Malware)
	case t.Harmful && proofIn(newFinder(t.subject()).verify(a.Citations)) == nil:
		return "it quoted none of the code"
	}
	return ""
}
