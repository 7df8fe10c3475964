package panel

import (
	"regexp"
	"strings"
	"sync"
)

// grammar holds the patterns that a report's English is read with.
type grammar struct {
	clause, aside, hedge                     *regexp.Regexp
	denial, denialEnd, lateDenial, exception *regexp.Regexp
	address, name, code, innocent, guilty    *regexp.Regexp
}

var english = sync.OnceValue(func() grammar {
	return grammar{
		clause: regexp.MustCompile(`[.!?;][*_]*(\s+|$)|\n|,? (but|however|although|whereas|yet) `),
		// An aside has a word of denial, or a behaviour's word, and claims neither.
		aside: regexp.MustCompile(`(without|with no) (\S+ ){0,3}?(consent|knowledge|permission|validation|verification|asking|notice|warning|interaction|prompt\w*)` +
			`( or (\S+ ){0,2}?(consent|knowledge|permission|validation|verification))?` +
			`|not (only|just)|no doubt|\w+ score|\b(no|not an?|not) (legitimate|honest|good|valid|ordinary|normal|obvious|apparent)( (reason|purpose|need))?` +
			`|(\b(not|never)|n't) (told|tells?|inform\w*|aware|notif\w+|warn\w*|disclos\w+|mention\w*|documented)( (the )?users?)?` +
			`|\bno (\w+ )?(reason|need|excuse|justification|warning|notice|(checks?|validation|verification) (on|of|for))`),
		exception: regexp.MustCompile(`apart from|aside from|except|besides|other than|the rest\b|otherwise|elsewhere|remaining|remainder|\b(no|any) (other|further|additional)\b`),
		hedge:     regexp.MustCompile(`\b(could|can|would|may|might|possibl[ey]|potential(ly)?|probabl[ey]|likely|presumably|perhaps|suggests?|appears?|seems?|assum\w+)\b`),
		denial:    regexp.MustCompile(`\b(no|not|never|nor|neither|nothing|none|zero|cannot|lacks?|without|absence of|free (of|from)|rather than|instead of)\b|n't\b`),
		// A denial covers a list of things, and ends where a new statement starts.
		denialEnd: regexp.MustCompile(`[:(—]| - |\b(then|while|because|since|so|instead|except|other than|apart from|besides|when|before|after)\b` +
			`|(,| and) (it|this|they|there|which|the (code|script|file|module|package|function|payload)|also|only|just|simply|is|was|has|will)\b| and \w+[^s\W]s (the|an?|it|them|its|every|all|to)\b`),
		lateDenial: regexp.MustCompile(`^\w*( \w+){0,2}\**(:[* ]*(none|no\b|0\b|not |absent|n/a)| (is|are|was|were|does|do)( absent| missing|(n't| not| never)` +
			`($| (present|there|found|seen|used|done|made|detected|observed|performed|involved|attempted|evident|employed|applied|established|touched|accessed|occur|happen|exist|take place|in the))))`),
		address: regexp.MustCompile(`(?i)\b[a-z]{2,6}://[^\s"'<>()\x60]+|\b\d{1,3}(\.\d{1,3}){3}\b` +
			`|\b([a-z0-9-]+\.)+(com|net|org|io|app|dev|xyz|ru|cn|top|site|fun|me|co|gg|invalid|example|test|onion)\b`),
		name:     regexp.MustCompile(`\b[A-Za-z_]\w+(\.[A-Za-z_]\w+)+`),
		code:     regexp.MustCompile("`([^`\n]+)`"),
		innocent: regexp.MustCompile(`\b(harmless|benign|safe|legitimate|clean|innocuous)\b`),
		guilty:   regexp.MustCompile(`\b(malicious|malware|harmful|trojan|stealer|backdoor)\b`),
	}
})

var refang = strings.NewReplacer("[.]", ".", "(.)", ".", "[:]", ":", "hxxp", "http", "’", "'")

// clausesOf never splits code between backticks, which has stops and semicolons of its own.
func clausesOf(prose string) (clauses []string) {
	g := english()
	masked := g.code.ReplaceAllStringFunc(prose, func(code string) string { return strings.Repeat("x", len(code)) })
	start := 0
	for _, at := range g.clause.FindAllStringIndex(masked, -1) {
		clauses, start = append(clauses, prose[start:at[0]]), at[1]
	}
	return append(clauses, prose[start:])
}

// isDenied reports whether the words at that place in a clause are said not to hold.
func isDenied(words string, at []int) bool {
	g := english()
	denials := g.denial.FindAllStringIndex(words[:at[1]], -1)
	if len(denials) > 0 {
		last := denials[len(denials)-1]
		if last[0] >= at[0] { // as in "sends no data"
			return true
		}
		// What ends a denial may be the very verb that is asked about, so the search runs on into it.
		scope := words[last[1]:min(at[1]+len(" every"), len(words))]
		end := g.denialEnd.FindStringIndex(scope)
		isOver := end != nil && last[1]+end[0] < at[0] || words[last[0]:last[1]] == "without" && isPastPhrase(words[min(last[1], at[0]):at[0]])
		if !isOver {
			return true
		}
	}
	return g.lateDenial.MatchString(words[at[1]:])
}

// isPastPhrase reports whether the words after "without" have gone on to something else than a list.
func isPastPhrase(between string) bool {
	const longestPhrase = 4
	items := strings.Split(strings.ReplaceAll(between, " or ", ","), ",")
	return len(strings.Fields(items[len(items)-1])) > longestPhrase || strings.Contains(between, " and ")
}
