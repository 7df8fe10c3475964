package advisory

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/internal/textfile"
	"github.com/customs/customs/report"
)

// A List is what a pasted text names.
type List struct {
	Records []Record
	// Skipped are the lines that were not understood, or only in part. Show them to the user.
	Skipped []Line
	byKey   map[string][]Record
}

// A Line is numbered from 1.
type Line struct {
	Number int
	Text   string
}

// ParseList reads name@version, name==version, purls and hashes out of text as
// textfile.Read returns it: lines, bullets or the rows of a table. A name
// without a version stands for all only as name@*, npm:name, pypi:name or a
// purl, since any word of prose could be a name. Each ID is source:line.
func ParseList(source, text string) *List {
	list := &List{byKey: map[string][]Record{}}
	var columns *table
	for i, line := range strings.Split(text, "\n") {
		line = textfile.Trim(line)
		content := listPatterns().markup.ReplaceAllString(line, " ")
		if header := tableUnder(content); header != nil {
			columns = header
			continue
		}
		content = listPatterns().comment.ReplaceAllString(columns.row(content), "")
		if !strings.ContainsFunc(content, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			continue
		}
		var reader lineReader
		reader.read(content)
		if len(reader.records) == 0 || reader.stray {
			list.Skipped = append(list.Skipped, Line{i + 1, line})
		}
		for _, record := range reader.records {
			record.ID = fmt.Sprintf("%s:%d", source, i+1)
			list.Records = append(list.Records, record)
			list.byKey[record.key()] = append(list.byKey[record.key()], record)
		}
	}
	return list
}

// Match returns the records that list a subject.
func (l *List) Match(subject Subject) (matches []Match) {
	for _, key := range subject.keys() {
		for _, record := range l.byKey[key] {
			if match, ok := record.match(subject); ok {
				matches = append(matches, match)
			}
		}
	}
	return matches
}

type patterns struct{ markup, comment, bullet, link, operator, span, tightSpan, colons, every, date, archive *regexp.Regexp }

var listPatterns = sync.OnceValue(func() patterns {
	return patterns{
		markup:    regexp.MustCompile(`\x1b\[[\d;]*m|</?[a-z]+( [^<>]*)?/?>|&nbsp;`),
		comment:   regexp.MustCompile("(^|\\s)(#|//|```).*"),
		bullet:    regexp.MustCompile(`^([-*+•–>]\s+|\d+[.)]\s+|\|?\s*"?\d+"? *[|,;\t]\s*)+`),
		link:      regexp.MustCompile(`(^|\s)https?://\S+`),
		operator:  regexp.MustCompile(`@?\s*(===?|[<>~!]=|[<>])\s*(v?\d)`),
		span:      regexp.MustCompile(`(\d\.[\w.]+)(?:\s+(?:-|to|through)\s+|\s*[–—]\s*)(v?\d+\.\d)`),
		tightSpan: regexp.MustCompile(`([\s@(]v?\d+\.\d+\.\d+)-(\d+\.\d+\.\d+)`),
		colons:    regexp.MustCompile(`(?i)(\b(?:` + strings.Join(ecosystems.Names(), "|") + `):@?[\w./-]+):\s?(v?\d|\*)`),
		every:     regexp.MustCompile(`(?i)\b(all|any) versions?\b`),
		date:      regexp.MustCompile(`^\d{4}-\d\d-\d\d`),
		archive:   regexp.MustCompile(`^(.+?)-(\d+\.\d+.*?)(\.tgz|\.tar\.gz|(-[\w.]+){3}\.whl)$`),
	}
})

// A lineReader gives each version on a line to the name before it.
type lineReader struct {
	records   []Record
	ecosystem report.Ecosystem
	// open is the record that further versions go to, if it has a name.
	open Record
	// everything says that the open record stands for all versions if none follows.
	everything bool
	// previous is a word within the line, which is only a name if == follows.
	previous string
	// stray says that something like a version was given to no name.
	stray bool
}

var fillers = []string{"version", "versions", "v", "and", "or", "at", "@", "=", "-", "–", "—", ""}

func (l *lineReader) read(line string) {
	p := listPatterns()
	line = strings.NewReplacer("[.]", ".", "[@]", "@", "**", "", "\u200b", "", "‑", "-", `\_`, "_", "≥", ">=", "≤", "<=").Replace(line)
	line = p.link.ReplaceAllString(withoutLinkTargets(p.bullet.ReplaceAllString(line, "")), " ")
	line = p.colons.ReplaceAllString(line, "$1@$2")
	line = p.span.ReplaceAllString(p.operator.ReplaceAllString(line, " $1$2"), "$1 …$2")
	line = p.every.ReplaceAllString(p.tightSpan.ReplaceAllString(line, "$1 …$2"), "*")
	words := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;|()[]{}\"'`“”‘’", r) })
	first := true
	for _, word := range l.readListedEcosystem(words) {
		word = strings.TrimRight(word, ".:")
		lower := strings.ToLower(word)
		if slices.Contains(ecosystems.Names(), lower) && len(words) > 2 {
			l.ecosystem = report.Ecosystem(lower)
		} else if !slices.Contains(fillers, lower) && !p.date.MatchString(word) {
			l.readWord(word, first)
			first = false
		}
	}
	l.finish()
}

// withoutLinkTargets drops the addresses of Markdown links, which may hold brackets of their own.
func withoutLinkTargets(line string) string {
	text, target, found := strings.Cut(line, "](http")
	if !found {
		return line
	}
	depth := 1
	end := strings.IndexFunc(target, func(r rune) bool {
		depth += map[rune]int{'(': 1, ')': -1}[r]
		return depth == 0 || unicode.IsSpace(r)
	})
	if end < 0 {
		return text
	}
	return text + " " + withoutLinkTargets(target[end:])
}

func (l *lineReader) readWord(word string, first bool) {
	if l.readVersion(word) {
		return
	}
	l.finish()
	name, version := release.SplitAt(word)
	if hash, ok := release.ParseHash(word); ok {
		l.records = append(l.records, Record{Hash: hash})
	} else if l.readListed(word, first) {
		return
	} else if ecosystems.IsSpec(word) {
		spec, err := ecosystems.ParseSpec(word)
		if err != nil {
			l.stray = true
			return
		}
		l.open, l.everything = Record{Ecosystem: spec.Ecosystem, Name: spec.Name}, spec.Version == ""
		l.stray = l.stray || spec.Version != "" && !l.readVersion(spec.Version)
	} else if parts := listPatterns().archive.FindStringSubmatch(word); parts != nil {
		l.open = Record{Name: parts[1], Versions: []string{parts[2]}}
	} else if version != "" && isName(name) {
		l.open.Name = name
		l.stray = !l.readVersion(version) || l.stray
	} else if name, version, paired := strings.Cut(word, ":"); paired && isName(name) {
		l.open.Name = name
		l.stray = !l.readVersion(version) || l.stray
	} else if isName(word) && first {
		l.open.Name = word
	} else {
		l.previous = word
	}
}

// readVersion reports whether word is a version or a clause of a range. The
// operator … marks the end of a run, as read has rewritten it.
func (l *lineReader) readVersion(word string) bool {
	word = strings.TrimPrefix(word, "@")
	bound := strings.TrimLeft(word, "=<>!~^…")
	operator, version := strings.TrimSuffix(word, bound), strings.TrimPrefix(strings.ToLower(bound), "v")
	series, wildcard := seriesOf(version)
	exact := (isVersion(version) || l.takesVersion(version)) && (strings.Contains(version, ".") || operator != "")
	if !exact && version != "*" && !wildcard {
		return false
	}
	if keepsCase(bound) {
		version = strings.TrimPrefix(bound, "v")
	}
	r := &l.open
	if naming := pinnedBy(operator); naming != nil {
		if r.Name == "" && naming.ValidName(l.previous) {
			r.Name = l.previous
		}
		r.Ecosystem = cmp.Or(r.Ecosystem, l.ecosystem, naming.Ecosystem)
	}
	switch last := len(r.Versions) - 1; {
	case r.Name == "":
		l.stray = true
	case version == "*":
		r.Spans = append(r.Spans, Span{})
	case wildcard:
		r.Spans = append(r.Spans, series)
	case operator == "…" && last >= 0:
		r.Spans = append(r.Spans, Span{From: r.Versions[last], Through: version})
	case strings.Trim(operator, "=…") == "":
		r.Versions = append(r.Versions, version)
	default:
		r.Range = append(r.Range, operator+version)
	}
	return true
}

// A list seldom says which ecosystem it is about, so a word counts if it does in any.

func isName(word string) bool {
	return ecosystems.FindNaming(func(n *release.Naming) bool { return n.ValidName(word) }) != nil
}

func isVersion(word string) bool {
	return ecosystems.FindNaming(func(n *release.Naming) bool { return n.IsExact(word) }) != nil
}

func keepsCase(version string) bool {
	return ecosystems.FindNaming(func(n *release.Naming) bool { return n.CaseSensitiveVersions && n.IsExact(version) }) != nil
}

// pinnedBy returns the naming whose way it is to pin a version with operator, or nil.
func pinnedBy(operator string) *release.Naming {
	return ecosystems.FindNaming(func(n *release.Naming) bool { return n.PinOperator != "" && strings.HasPrefix(operator, n.PinOperator) })
}

// seriesOf reads 1.x or 1.2.*.
func seriesOf(version string) (Span, bool) {
	var major, minor int
	numbers, _ := fmt.Sscanf(version, "%d.%d", &major, &minor)
	if numbers == 1 {
		return Span{From: fmt.Sprintf("%d.0.0", major), Before: fmt.Sprintf("%d.0.0", major+1)}, isWildcard(version)
	}
	return Span{From: fmt.Sprintf("%d.%d.0", major, minor), Before: fmt.Sprintf("%d.%d.0", major, minor+1)}, numbers == 2 && isWildcard(version)
}

func isWildcard(version string) bool {
	return strings.HasSuffix(version, ".x") || strings.HasSuffix(version, ".*")
}

func (l *lineReader) finish() {
	r := l.open
	if empty := len(r.Versions)+len(r.Spans)+len(r.Range) == 0; r.Name != "" && (!empty || l.everything) {
		if r.Ecosystem = cmp.Or(r.Ecosystem, l.ecosystem); empty {
			r.Spans = []Span{{}}
		}
		l.records = append(l.records, r)
		// Write-ups drop the @ of a scope, and the rest reads like another ecosystem's name.
		if r.Name = "@" + r.Name; strings.Contains(r.Name, "/") && isName(r.Name) && !ecosystems.IsListedOnly(r.Ecosystem) {
			l.records = append(l.records, r)
		}
	}
	l.open, l.everything, l.previous = Record{}, false, ""
}
