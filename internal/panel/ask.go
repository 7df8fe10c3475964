package panel

import (
	"context"
	"errors"

	"github.com/customs/customs/internal/model"
	"github.com/customs/customs/report"
)

// An inquiry is one question to one member.
type inquiry struct {
	// call is such as "critique 2".
	call     string
	stage    stage
	question question
	window   window
}

func (in inquiry) request() model.Request { return in.stage.request(in.question, in.window.answer) }

// An opinion is a member's answer, if one was given, and what that member wants to see.
type opinion[T report.Assessment | critique] struct {
	value    T
	given    bool
	requests []request
}

// ask makes one call, and one more if the answer cannot be read.
func ask[T report.Assessment | critique](ctx context.Context, p *Panel, l *ledger, in inquiry, read func(record) (T, error)) (o opinion[T]) {
	request := in.request()
	for range 2 {
		answer, err := p.call(ctx, l, request, in.window)
		if err != nil {
			f := faultOf(in.call, err)
			f.window = answer.Window
			l.faults = append(l.faults, f)
			break
		}
		object, wrapped, err := objectIn(answer.Text)
		if err == nil {
			o.value, err = read(object)
			o.given, o.requests = err == nil, object.requests()
		}
		if o.given || in.question.MayAsk && len(o.requests) > 0 {
			if wrapped {
				l.note("An answer had a fence or prose around its JSON, which was ignored.")
			}
			return o
		}
		l.faults = append(l.faults, fault{cause: report.ModelAnswer, call: in.call, detail: "an answer was set aside, as " + err.Error()})
		request.User += fill("repair", err.Error())
	}
	return o
}

// call gives a model that thought until it was cut off one more try, with what room the window has.
func (p *Panel) call(ctx context.Context, l *ledger, request model.Request, w window) (model.Answer, error) {
	const mostTokens = 32_000
	send := func() (model.Answer, error) {
		answer, err := p.client.Ask(ctx, request)
		l.usage.Add(answer.Usage)
		l.note(answer.Notes...)
		return answer, err
	}
	answer, err := send()
	room := min(w.context-request.InputTokens(), mostTokens)
	if !errors.Is(err, model.ErrThinking) || p.options.AnswerTokens > 0 || room < request.MaxOutput*3/2 {
		return answer, err
	}
	l.note("Thinking used up the tokens of an answer, which was asked for again with more.")
	request.MaxOutput = room
	if again, retryErr := send(); !errors.Is(retryErr, model.ErrPromptCut) {
		return again, retryErr
	}
	return answer, err // a smaller window would leave even less
}
