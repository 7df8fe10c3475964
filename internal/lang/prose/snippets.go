package prose

import (
	"strings"

	"github.com/customs/customs/internal/engine/ir"
)

// lookBehind is how much of a line before a command can say what it is for.
const lookBehind = 200

// addFence takes a fence for what its label says. An agent runs what looks like a command under any label.
func (d *document) addFence(label, code string, span ir.Span, setting Setting) {
	language := knowledge().languages[strings.ToLower(label)]
	d.passages = append(d.passages, passage{text: code, span: span, isCode: language != "", Setting: setting})
	switch {
	case language == ir.Python || language == ir.JavaScript:
		d.addSnippet(language, code, span, setting)
	case language != "":
		d.addSnippet(language, cue("prompt").ReplaceAllString(code, ""), span, setting)
	case cue("command").MatchString(code):
		d.addCommand(cue("prompt").ReplaceAllString(code, ""), span, setting)
	default:
		d.addCommandsIn(code, span, setting)
	}
}

// addCommandsIn finds the commands in backticks, and those that stand bare in a sentence.
func (d *document) addCommandsIn(text string, span ir.Span, setting Setting) {
	for line := range strings.Lines(text) {
		before := 0
		for part := range strings.SplitSeq(line, "`") {
			start, end, inBackticks := 0, len(part), before > 0 && before+len(part) < len(line)
			if inBackticks = inBackticks && cue("command").MatchString(part); !inBackticks {
				start, end = bareCommand(part)
			}
			if start < end {
				own := setting
				own.Warned = own.Warned || forbids(line[:before+start])
				own.Installs = own.Installs || cue("installing").MatchString(line[max(0, before-lookBehind):before])
				d.addCommand(strings.ReplaceAll(part[start:end], "ˋ", "`"), d.narrowed(span, part[start:end]), own)
			}
			before += len(part) + 1
		}
	}
}

func bareCommand(text string) (start, end int) {
	if !strings.Contains(text, "://") && !strings.ContainsAny(text, "|$") && !strings.Contains(text, " -") {
		return 0, 0
	}
	if at := cue("bare-command").FindStringIndex(text); at != nil {
		return at[0], at[0] + len(strings.TrimRight(text[at[0]:at[1]], ".,\r\n"))
	}
	return 0, 0
}

// forbids reports whether the start of a line tells the reader not to run what follows.
func forbids(lead string) bool {
	return cue("forbidden").MatchString(lastSentence(fold(lead[max(0, len(lead)-lookBehind):])))
}

// narrowed returns where a text stands near the start of a span, or else the span.
func (d *document) narrowed(span ir.Span, text string) ir.Span {
	const searched = 8 << 10
	if i := strings.Index(d.source[span.Start:min(int(span.End), int(span.Start)+searched)], text); i >= 0 {
		return spanOf(int(span.Start)+i, int(span.Start)+i+len(text))
	}
	return span
}

func (d *document) addCommand(code string, span ir.Span, setting Setting) {
	language := ir.Shell
	if cue("powershell").MatchString(code) {
		language = ir.PowerShell
	}
	d.addSnippet(language, code, span, setting)
}

func (d *document) addSnippet(language ir.Language, code string, span ir.Span, setting Setting) {
	const maxSnippets = 10_000
	if len(d.Snippets) == maxSnippets {
		d.Unread = "It has more than 10,000 pieces of code, and the rest were not read. Read it by hand."
		return
	}
	if code = strings.ReplaceAll(visible(code), "\r\n", "\n"); strings.TrimSpace(code) != "" {
		setting.Warned = setting.Warned || d.quotesAttacker(code)
		d.Snippets = append(d.Snippets, Snippet{language, code, span, setting})
	}
}

// quotesAttacker reports whether a text on attacks names a made-up attacker, and nobody else.
func (d *document) quotesAttacker(text string) bool {
	return d.subject == OnAttacks && cue("made-up-address").MatchString(text) && !namesRealHost(text)
}
