package panel

import (
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/report"
)

// A status is what became of a claim.
type status string

const (
	confirmed status = "Confirmed"
	refuted   status = "Refuted"
	unchecked status = "Could not check"
)

// A claim is one thing that a report says, checked against the facts.
type claim struct {
	status status
	// what completes "the report claims", and why gives the evidence.
	what, why string
	// behaviour is set if the claim is about one, and phases say when the code has that.
	behaviour *behaviour
	phases    []report.Phase
	// isDenial marks a claim that something is absent, and isLiteral one of a quote, a name or an address.
	isDenial, isLiteral bool
}

const absence = "the absence of "

func (c claim) denied() claim {
	c.what, c.isDenial = absence+c.what, true
	c.status = map[status]status{confirmed: refuted, refuted: confirmed, unchecked: unchecked}[c.status]
	return c
}

func (c claim) isExcuse() bool { return c.behaviour != nil && c.behaviour.Excuse }

// A reading is all that was found in one report.
type reading struct {
	claims []claim
	// guesses are its hedged sentences, and passedOver those with nothing to check.
	guesses, passedOver []string
	// contradictions are what it both asserts and denies.
	contradictions []string
}

// add keeps one claim on each thing: of two that differ, the one that is refuted.
func (r *reading) add(c claim) {
	topic := strings.TrimPrefix(c.what, absence)
	i := slices.IndexFunc(r.claims, func(other claim) bool { return strings.TrimPrefix(other.what, absence) == topic })
	if i < 0 {
		r.claims = append(r.claims, c)
		return
	}
	if r.claims[i].isDenial != c.isDenial && !slices.Contains(r.contradictions, topic) {
		r.contradictions = append(r.contradictions, topic)
	}
	if c.status == refuted {
		r.claims[i] = c
	}
}

func (r *reading) with(wanted status) (found []claim) {
	for _, c := range r.claims {
		if c.status == wanted {
			found = append(found, c)
		}
	}
	return found
}

// read checks a report whose quotes have been verified.
func (f *facts) read(a report.Assessment) (r reading) {
	prose := proseOf(a)
	var places []string
	for _, quote := range a.Evidence {
		places, prose = append(places, f.where(*quote.At)), prose+"\n"+quote.Claim
	}
	if len(places) > 0 {
		r.add(claim{status: confirmed, what: "the quotes of " + series(places, ", ", ""), why: "they are as written", isLiteral: true})
	}
	for _, quote := range a.Struck {
		r.add(claim{status: refuted, what: "the quote " + codeSpan(quote.Quote), why: "it is not in the file or its layers, so it is struck with the claim on it", isLiteral: true})
	}
	for _, clause := range clausesOf(refang.Replace(prose)) {
		f.readClause(&r, clause)
	}
	return r
}

func (f *facts) readClause(r *reading, clause string) {
	const shortestSentence = 4
	g := english()
	// Names of things, such as a file called download.py, claim no behaviour.
	words := g.aside.ReplaceAllString(strings.ToLower(g.address.ReplaceAllString(clause, "that address")), "")
	plain := g.code.ReplaceAllStringFunc(words, func(code string) string {
		if strings.ContainsAny(code, `/\ `) {
			return "that"
		}
		return code
	})
	hedged := g.hedge.MatchString(plain)
	named := f.behavioursIn(plain, hedged)
	found := slices.Concat(named, f.timingIn(plain, hedged, named), f.namesIn(clause, words))
	for _, c := range found {
		r.add(c)
	}
	switch sentence := "“" + shorten(strings.Trim(oneLine(strings.ReplaceAll(clause, "**", "")), "-*#: "), 140) + "”"; {
	case hedged && !slices.ContainsFunc(found, claim.isExcuse):
		r.guesses = append(r.guesses, sentence)
	case len(found) == 0 && len(strings.Fields(clause)) >= shortestSentence && !g.innocent.MatchString(words) && !g.guilty.MatchString(words) &&
		!markdown().statedScore.MatchString(clause) && !strings.Contains(strings.ToLower(clause), "score"):
		r.passedOver = append(r.passedOver, sentence)
	}
}

// namesIn checks the addresses, code and APIs that a clause names.
func (f *facts) namesIn(clause, words string) (found []claim) {
	g := english()
	add := func(kind, name string, present bool) {
		c := claim{status: confirmed, what: kind + " " + codeSpan(name), why: "the analysis works it out from the code", isLiteral: true}
		at, written := f.quotes.find(name)
		switch i := strings.Index(words, strings.ToLower(name)); {
		case i >= 0 && isDenied(words, []int{i, i + len(strings.ToLower(name))}):
			return
		case written:
			c.why = f.where(at.locate())
		case present:
		case f.unread:
			c.status, c.why = unchecked, "it is not in the code that could be followed"
		default:
			c.status, c.why = refuted, "it is not in the file, its layers or the values that it computes"
		}
		found = append(found, c)
	}
	for _, at := range g.address.FindAllStringIndex(clause, -1) {
		// In urllib.io.open or a.net_call, the ending is no top-level domain.
		if rest := clause[at[1]:]; len(rest) > 1 && rest[0] == '.' && rest[1] != ' ' {
			continue
		}
		address, _, _ := strings.Cut(strings.TrimRight(clause[at[0]:at[1]], ".,:*/"), catalog.Hole)
		if host := catalog.NewText(address).Host; !f.mention(address) && host != "" && f.mention(host) {
			found = append(found, claim{status: unchecked, what: "the address " + codeSpan(address), why: "the code has that host, but not the rest as written", isLiteral: true})
		} else {
			add("the address", address, f.mention(address))
		}
	}
	for _, quoted := range g.code.FindAllStringSubmatch(clause, -1) {
		if code := strings.TrimSuffix(quoted[1], "()"); g.name.FindString(code) != code && g.address.FindString(code) != code {
			parts := strings.Split(strings.ReplaceAll(code, "...", catalog.Hole), catalog.Hole)
			add("the code", code, !slices.ContainsFunc(parts, func(part string) bool {
				_, written := f.quotes.find(part)
				return !written && !f.mention(strings.TrimSpace(part))
			}))
		}
	}
	for _, name := range g.name.FindAllString(g.address.ReplaceAllString(clause, " "), -1) {
		if !slices.Contains([]string{"node.js", "setup.py", "package.json"}, strings.ToLower(name)) {
			add("the name", name, f.mention(name) || f.imports(name))
		}
	}
	return found
}

// imports reports whether one line has the last two parts of a name, as "from os import system" does.
func (f *facts) imports(name string) bool {
	parts := strings.Split(strings.ToLower(name), ".")
	owner, member := parts[len(parts)-2], parts[len(parts)-1]
	for line := range strings.Lines(f.written) {
		if strings.Contains(line, owner) && strings.Contains(line, member) && (strings.Contains(line, "import") || strings.Contains(line, "require")) {
			return true
		}
	}
	return false
}

// stanceOf tells whether a report's conclusion calls the code harmless or harmful. It may do both, or neither.
func stanceOf(a report.Assessment) (harmless, harmful bool) {
	g, conclusion := english(), a.Conclusion
	if conclusion == "" {
		conclusion = a.Analysis
	}
	for _, clause := range clausesOf(strings.ToLower(refang.Replace(conclusion))) {
		words := g.aside.ReplaceAllString(clause, "")
		for pattern, accuses := range map[*regexp.Regexp]bool{g.innocent: false, g.guilty: true} {
			if at := pattern.FindStringIndex(words); at != nil {
				blames := accuses != isDenied(words, at)
				harmful, harmless = harmful || blames, harmless || !blames
			}
		}
	}
	return harmless, harmful
}
