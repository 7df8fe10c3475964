package panel

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/report"
)

//go:embed behaviours.yaml
var behavioursFile []byte

// A behaviour is something that reports say code does. behaviours.yaml explains the fields.
type behaviour struct {
	Name, Words, Absent string
	Shown               []string
	Possible            [][]string
	pattern             *regexp.Regexp
}

// grammar holds the patterns that claims are found with.
type grammar struct {
	behaviours                               []behaviour
	clause, aside, denial, lateDenial, hedge *regexp.Regexp
	address, name, code, innocent, guilty    *regexp.Regexp
}

var language = sync.OnceValue(func() grammar {
	g := grammar{
		behaviours: mustLoad[behaviour](behavioursFile),
		clause:     regexp.MustCompile(`[.!?;](\s+|$)|\n|,? (but|however|although|whereas) `),
		// An aside has a word of denial, or a behaviour's word, and claims neither.
		aside:      regexp.MustCompile(`(without|with no) (\S+ ){0,3}?(consent|knowledge|permission|validation|verification|asking|notice)|not only|no doubt|\w+ score`),
		denial:     regexp.MustCompile(`(\b(no|not|never|nor|neither|nothing|none|lacks?|absence of|free of)\b|n't\b)[^:]{0,90}$|\bwithout (\S+ ){0,2}$`),
		lateDenial: regexp.MustCompile(`^\w*( \w+)?(: (none|no\b|0\b)| (is|are|was|were)(n't| not| never| absent))`),
		hedge:      regexp.MustCompile(`\b(could|may|might|possibl[ey]|potential(ly)?|probabl[ey]|likely|presumably|perhaps|suggests?|appears?|seems?|assum\w+)\b`),
		address: regexp.MustCompile(`(?i)\b[a-z]{2,6}://[^\s"'<>()\x60]+|\b\d{1,3}(\.\d{1,3}){3}\b` +
			`|\b([a-z0-9-]+\.)+(com|net|org|io|app|dev|xyz|ru|cn|top|site|fun|me|co|gg|invalid|example|test|onion)\b`),
		name:     regexp.MustCompile(`\b[A-Za-z_]\w+(\.[A-Za-z_]\w+)+`),
		code:     regexp.MustCompile("`([^`\n]+)`"),
		innocent: regexp.MustCompile(`\b(harmless|benign|safe|legitimate|clean|innocuous)\b`),
		guilty:   regexp.MustCompile(`\b(malicious|malware|harmful|trojan|stealer|backdoor)\b`),
	}
	for i := range g.behaviours {
		g.behaviours[i].pattern = regexp.MustCompile(g.behaviours[i].Words)
	}
	return g
})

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
	// behaviour is set if the report asserts one.
	behaviour *behaviour
}

// A reading is all that was found in one report.
type reading struct {
	claims []claim
	// guesses are its hedged sentences, and passedOver those with nothing to check.
	guesses, passedOver []string
}

func (r *reading) add(c claim) {
	if !slices.ContainsFunc(r.claims, func(other claim) bool { return other.what == c.what }) {
		r.claims = append(r.claims, c)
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

var refang = strings.NewReplacer("[.]", ".", "(.)", ".", "[:]", ":", "hxxp", "http", "’", "'")

// read checks a report whose quotes have been verified.
func (f *facts) read(a report.Assessment) (r reading) {
	g, prose := language(), proseOf(a)
	for _, quote := range a.Evidence {
		r.add(claim{status: confirmed, what: "the quote " + codeSpan(quote.Quote), why: f.where(*quote.At)})
		prose += "\n" + quote.Claim
	}
	for _, quote := range a.Struck {
		r.add(claim{status: refuted, what: "the quote " + codeSpan(quote.Quote), why: "it is not in the file or its layers, so it is struck with the claim on it"})
	}
	for _, clause := range clausesOf(refang.Replace(prose)) {
		// Names of things, such as a file called download.py, claim no behaviour.
		words := g.aside.ReplaceAllString(strings.ToLower(g.address.ReplaceAllString(clause, "that address")), "")
		hedged := g.hedge.MatchString(words)
		found := slices.Concat(f.behavioursIn(words, hedged), f.namesIn(clause, words))
		for _, c := range found {
			r.add(c)
		}
		const shortestSentence = 4
		switch sentence := "“" + shorten(strings.Trim(oneLine(clause), "-*#: "), 140) + "”"; {
		case hedged:
			r.guesses = append(r.guesses, sentence)
		case len(found) == 0 && len(strings.Fields(clause)) >= shortestSentence && !g.innocent.MatchString(words) && !g.guilty.MatchString(words):
			r.passedOver = append(r.passedOver, sentence)
		}
	}
	return r
}

// clausesOf never splits code between backticks, which has stops and semicolons of its own.
func clausesOf(prose string) (clauses []string) {
	g := language()
	masked := g.code.ReplaceAllStringFunc(prose, func(code string) string { return strings.Repeat("x", len(code)) })
	start := 0
	for _, at := range g.clause.FindAllStringIndex(masked, -1) {
		clauses, start = append(clauses, prose[start:at[0]]), at[1]
	}
	return append(clauses, prose[start:])
}

// isDenied reports whether the words at that place in a clause are said not to hold.
func isDenied(words string, at []int) bool {
	g, before := language(), words[:at[0]]
	// In "does not ask, and sends it", the denial ends at the conjunction.
	if i := strings.LastIndex(before, " and "); i >= 0 {
		before = before[i:]
	}
	return g.denial.MatchString(before) || g.lateDenial.MatchString(words[at[1]:]) || strings.Contains(words[at[0]:at[1]], " not ")
}

func (f *facts) behavioursIn(words string, hedged bool) (found []claim) {
	behaviours := language().behaviours
	words = language().code.ReplaceAllStringFunc(words, func(code string) string {
		if strings.ContainsAny(code, `/\ `) {
			return "that"
		}
		return code
	})
	for i := range behaviours {
		b := &behaviours[i]
		at := b.pattern.FindStringIndex(words)
		if at == nil {
			continue
		}
		c := claim{status: refuted, what: b.Name, why: "by the analysis, " + b.Absent, behaviour: b}
		if witness, shown := f.witness(b.Shown...); shown {
			c.status, c.why = confirmed, witness
		} else if f.unread {
			c.status, c.why = unchecked, "the analysis shows none, but could not follow all of the code"
		} else if slices.ContainsFunc(b.Possible, f.holdAll) {
			c.status, c.why = unchecked, "the analysis neither shows it nor rules it out"
		}
		if isDenied(words, at) {
			c.what, c.behaviour = "the absence of "+b.Name, nil
			c.status = map[status]status{confirmed: refuted, refuted: confirmed, unchecked: unchecked}[c.status]
		} else if hedged && c.status != confirmed {
			continue // a guess, which is listed as such
		}
		found = append(found, c)
	}
	return found
}

// namesIn checks the addresses, code and APIs that a clause names.
func (f *facts) namesIn(clause, words string) (found []claim) {
	g := language()
	add := func(kind, name string, present bool) {
		c := claim{status: confirmed, what: kind + " " + codeSpan(name), why: "the analysis works it out from the code"}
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
			found = append(found, claim{status: unchecked, what: "the address " + codeSpan(address), why: "the code has that host, but not the rest as written"})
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
	g, conclusion := language(), a.Conclusion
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

func (c claim) sentence(author string) string {
	return fmt.Sprintf("%s (%s): %s; %s.", c.status, author, c.what, c.why)
}
