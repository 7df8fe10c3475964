package panel

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed behaviours.yaml
var behavioursFile []byte

// A behaviour is something that reports say code does. behaviours.yaml explains the fields.
type behaviour struct {
	Name, Words, Written, Near, Absent string
	Shown, Against                     []string
	Possible                           [][]string
	Excuse                             bool
	pattern                            *regexp.Regexp
}

var behaviours = sync.OnceValue(func() []behaviour {
	all := mustLoad[[]behaviour](behavioursFile)
	for i := range all {
		all[i].pattern = regexp.MustCompile(all[i].Words)
	}
	return all
})

func holdsPattern(pattern, text string) bool {
	return pattern != "" && regexp.MustCompile(pattern).MatchString(text)
}

// check says whether the code has a behaviour.
func (f *facts) check(b *behaviour) claim {
	c := claim{status: unchecked, what: b.Name, behaviour: b}
	switch w := f.witness(b.Shown...); {
	case w != nil:
		c.status, c.why, c.phases = confirmed, w.where, w.phases
	case holdsPattern(b.Written, f.written) || holdsPattern(b.Written, f.computed):
		c.status, c.why = confirmed, "the code has it"
	case b.Excuse && f.lead() == nil:
		c.why = "nothing is flagged that needs one"
	case f.witness(b.Against...) != nil:
		c.status, c.why = refuted, b.Absent
	case f.unread:
		c.why = "the analysis shows none, but could not follow all of the code"
	case slices.ContainsFunc(b.Possible, f.holdAll) || holdsPattern(b.Near, f.nearby):
		c.why = "the analysis neither shows it nor rules it out"
	default:
		c.status, c.why = refuted, b.Absent
	}
	return c
}

// behavioursIn checks those that a clause, in lower case, asserts or denies.
func (f *facts) behavioursIn(words string, hedged bool) (found []claim) {
	all := behaviours()
	for i := range all {
		b := &all[i]
		at := b.pattern.FindStringIndex(words)
		if at == nil {
			continue
		}
		c := f.check(b)
		switch denied := isDenied(words, at) != strings.HasSuffix(words[at[0]:at[1]], "offline"); {
		case b.Excuse && (denied || f.lead() == nil || isDisowned(words)):
			continue
		case denied && english().exception.MatchString(words):
			continue // it is about some of the code, and does not say which
		case denied:
			c = c.denied()
		case hedged && c.status != confirmed && !b.Excuse:
			continue // a guess, which is listed as such
		}
		// A narrower behaviour comes first, and says the broader one too.
		if !slices.ContainsFunc(found, func(narrower claim) bool {
			return strings.HasPrefix(narrower.what, c.what) && narrower.status == c.status
		}) {
			found = append(found, c)
		}
	}
	return found
}

var pretence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`disguis|masquerad|pos(es|ing) as|pretend|guise|claims? to|purport|supposed|fake|so-called|mimic|dressed|unlike|should|lack`)
})

// isDisowned reports whether a clause names an excuse only to reject it.
func isDisowned(words string) bool { return pretence().MatchString(words) }
