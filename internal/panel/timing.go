package panel

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/report"
)

// A moment is a time at which reports say that code runs.
type moment struct {
	name  string
	words *regexp.Regexp
	// phases bear it out. If only is set, no other may be among the code's.
	phases []report.Phase
	only   bool
}

var moments = sync.OnceValue(func() []moment {
	const when, subject = `\b(during|upon|on|at|while|when(ever)?|as soon as|once|after) `, `((the|a|this|it|is|being|gets|you|someone|package|module|file|script|library|user|pip|npm|first|simply) )*`
	return []moment{
		{"running at install", regexp.MustCompile(when + subject + `install|install(ation)?[- ]time|(pre|post)-?install`), []report.Phase{report.Install}, false},
		{"running at import", regexp.MustCompile(when + subject + `(import(ed|s|ing)?\b|load(ed|ing)?\b|required\b)|(import|load)[- ]time`), []report.Phase{report.Import, report.Startup}, false},
		{"running at every start of the interpreter", regexp.MustCompile(`(every|each|any) (python|interpreter) (start|launch)|(interpreter|python) start-?up`), []report.Phase{report.Startup}, false},
		{"running only when called", regexp.MustCompile(`only (runs |happens |fires )?(when|if|once|after) .{0,50}\b(call|invok)|must (be |first )?(explicitly |manually )?(call|invok)|only on (demand|request)`),
			[]report.Phase{report.Call, report.Unreached}, true},
		{"running by itself", regexp.MustCompile(`\b(runs?|execut\w+|happens?|triggered) automatically|automatically (runs|execut)`), []report.Phase{report.Install, report.Startup, report.Import}, false},
		{"never running", regexp.MustCompile(`dead code|unreachable|only in (the )?tests|test-only`), []report.Phase{report.Unreached}, true},
	}
})

// timingIn checks when a clause says that code runs: that of the behaviours it names, or else the flagged code.
func (f *facts) timingIn(words string, hedged bool, named []claim) (found []claim) {
	phases := f.phasesOf(named)
	for _, m := range moments() {
		at := m.words.FindStringIndex(words)
		if at == nil || hedged {
			continue
		}
		// "It sends nothing at install" does not say that nothing runs then.
		denied := isDenied(words, at)
		isOpen := phases[0] == report.Import && f.mayBeAHook()
		if denied && (isOpen || slices.ContainsFunc(named, func(c claim) bool { return c.isDenial })) {
			continue
		}
		c := claim{status: refuted, what: m.name, why: fmt.Sprintf("it runs %s", phaseWords[phases[0]])}
		fits := func(phase report.Phase) bool { return slices.Contains(m.phases, phase) }
		switch {
		case m.only && !slices.ContainsFunc(phases, func(phase report.Phase) bool { return !fits(phase) }), !m.only && slices.ContainsFunc(phases, fits):
			c.status, c.why = confirmed, "the trace starts there"
		case f.unread && !m.only:
			c.status, c.why = unchecked, "some of the code could not be followed"
		case m.phases[0] == report.Install && isOpen:
			c.status, c.why = unchecked, "only this file was given, and its package could start it then"
		}
		if denied {
			c = c.denied()
		}
		found = append(found, c)
	}
	return found
}

// phasesOf is never empty.
func (f *facts) phasesOf(named []claim) (phases []report.Phase) {
	for _, c := range named {
		if c.status == confirmed && !c.isDenial {
			phases = append(phases, c.phases...)
		}
	}
	if lead := f.lead(); lead != nil && (len(phases) == 0 || slices.Contains(phases, lead.Phase)) {
		phases = nil
		for _, finding := range f.findings {
			if finding.Phase == lead.Phase || finding.Scores.Malware >= report.SuspiciousFrom {
				phases = append(phases, finding.Phase)
			}
		}
	}
	if len(phases) > 0 {
		return phases
	}
	for _, e := range f.effects {
		phases = append(phases, e.Phase)
	}
	if len(phases) == 0 { // its functions wait to be called
		return []report.Phase{report.Call}
	}
	return phases
}

// mayBeAHook reports whether the file came alone, and is of a kind that manifests
// start by its path, or is a build script under another name.
func (f *facts) mayBeAHook() bool {
	return len(f.shelf.paths) <= 1 && (path.Ext(f.file) != ".py" || strings.Contains(f.written, "setup("))
}
