package panel

import (
	"context"
	_ "embed"
	"fmt"
	"sync"

	"go.yaml.in/yaml/v3"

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

var trials = sync.OnceValue(func() []trial { return mustLoad[[]trial](calibrationFile) })

func mustLoad[T []trial | []behaviour | glossary](embedded []byte) (loaded T) {
	if err := yaml.Unmarshal(embedded, &loaded); err != nil {
		panic(fmt.Errorf("the panel's built-in data: %w", err))
	}
	return loaded
}

func (t trial) subject() *subject {
	return &subject{file: t.File, shelf: &shelf{}, phase: t.Phase, texts: []*text{{file: t.File, source: t.Code}}}
}

// A calibration says whether a model judged the trials rightly.
type calibration struct {
	passed bool
	detail string
}

// inquiry leaves chance out, so that a model's result is not a matter of luck.
func (t trial) inquiry(w window) inquiry {
	st := reportStage
	st.temperature, st.topP = 0, 0
	return inquiry{"calibration", st, question{Code: slice(t.subject(), nil, w.codeTokens()).text, Number: 1}, w}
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
	unfinished := false
	for _, t := range trials() {
		var own *ledger
		var o opinion[report.Assessment]
		p.inWindow(l, func(w window) *ledger {
			own = &ledger{}
			o = ask(ctx, p, own, t.inquiry(w), readAssessment)
			return own
		})
		l.merge(own)
		if fault := t.fault(o.value, o.given); own.hadTransientFault() {
			unfinished = true
		} else if fault != "" && result.passed {
			result = calibration{detail: fmt.Sprintf("It failed calibration on %s: %s.", t.Name, fault)}
		}
		// A batch takes all of the files at once, or calibration would take six of them.
		if (unfinished || !result.passed) && !p.client.IsBatch() {
			break
		}
	}
	if unfinished {
		return calibration{detail: "Calibration could not be finished."}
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
