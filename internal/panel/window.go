package panel

import "sync"

// instructionTokens covers the longest prompt without its code and opinions, and
// requestTokens the offer to show more.
const instructionTokens, requestTokens = 950, 150

// A window is a context, and the part of it that an answer may take.
type window struct{ context, answer int }

// mayAsk leaves a small window's tokens to the code.
func (w window) mayAsk() bool { return w.context >= 2*MinContext }

func (w window) opinionTokens() int { return w.context / 4 }

func (w window) codeTokens() int {
	tokens := w.context - w.answer - w.opinionTokens() - instructionTokens
	if w.mayAsk() {
		tokens -= requestTokens
	}
	return tokens
}

// windowOf gives a large context's answers room for thinking, which counts against them.
func (o Options) windowOf(context int) window {
	const roomyFrom, mostTokens, leastUnderBudget = 32_000, 16_000, 1000
	if o.AnswerTokens > 0 {
		return window{context, o.AnswerTokens}
	}
	answer := context / 8
	if context >= roomyFrom {
		answer = min(context/4, mostTokens)
	}
	// A call reserves its longest answer, so a long one would leave a small budget unspent.
	if o.MaxTokens > 0 {
		answer = min(answer, max(o.MaxTokens/16, leastUnderBudget))
	}
	return window{context, answer}
}

// A windowFinder finds a context that the server takes, if the user named none.
type windowFinder struct {
	mu sync.Mutex
	// start is the context to try first. It follows the second fall to one size, as a cut can be misread.
	start int
	falls map[int]int
}

// inWindow runs attempt, and again in a smaller window for as long as the server finds a prompt too long.
func (p *Panel) inWindow(l *ledger, attempt func(window) *ledger) {
	p.windows.mu.Lock()
	context := p.windows.start
	p.windows.mu.Unlock()
	for {
		tried := attempt(p.options.windowOf(context))
		smaller, tooLong := tried.smallerContext(context)
		if !tooLong || p.options.Context > 0 || smaller < max(MinContext, 3*p.options.AnswerTokens) {
			return
		}
		l.usage.Add(tried.usage)
		l.note("The server's context is small, so less was sent: set --context to its size.")
		context = smaller
		// The requests of a batch must not depend on the order of the files.
		if p.windows.mu.Lock(); !p.client.IsBatch() {
			if p.windows.falls[context]++; p.windows.falls[context] > 1 {
				p.windows.start = min(p.windows.start, context)
			}
		}
		p.windows.mu.Unlock()
	}
}

// smallerContext returns the one to try after a prompt was too long: the server's, if that is known.
func (l *ledger) smallerContext(context int) (smaller int, tooLong bool) {
	const usualLocal = 16_000
	smaller = min(context/2, usualLocal)
	for _, f := range l.faults {
		if tooLong = tooLong || f.tooLong; 0 < f.window && f.window < context {
			return f.window, true
		}
	}
	return smaller, tooLong
}
