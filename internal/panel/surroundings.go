package panel

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// What a flagged place depends on is found in its text, whatever the language:
// a wrong guess costs only a few tokens.

var (
	names       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"\n]*"|'[^'\n]*'|\.?[A-Za-z_$][\w$]*`) })
	declaration = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(def|function\*?|class|import|as) +$`) })
	assignment  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^( *[,}\]][\w$, }\]]*)? *\+?=[^=>]`) })
	condition   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(\} *)?(if|elif|else if|unless|assert)\b`) })
)

// definitionsFor returns where the names in some code were last given their values.
func definitionsFor(uses []span) (definitions []span) {
	const mostUses, mostNames, readBytes = 12, 10, 600
	for _, use := range uses[:min(len(uses), mostUses)] {
		var sought []string
		for _, name := range names().FindAllString(use.text.source[use.start:min(use.end, use.start+readBytes)], -1) {
			if !isWordByte(name[0]) || slices.Contains(sought, name) || len(sought) == mostNames {
				continue
			}
			sought = append(sought, name)
			if at, found := definitionBefore(use, name); found && !slices.Contains(definitions, at) {
				definitions = append(definitions, at)
			}
		}
	}
	return definitions
}

func definitionBefore(use span, name string) (span, bool) {
	const lookBack, mostTries = 256 << 10, 2000
	t, from := use.text, max(use.start-lookBack, 0)
	for end, tries := use.start, 0; tries < mostTries; tries++ {
		i := strings.LastIndex(t.source[from:end], name)
		if i < 0 {
			break
		}
		if end = from + i; definesAt(t.source, end, name) {
			return definitionAt(t, end), true
		}
	}
	// A function may be defined after its use.
	if i := slices.IndexFunc(t.functions, func(f function) bool { return f.name == name }); i >= 0 {
		return span{t, t.functions[i].start, t.functions[i].end}, true
	}
	return span{}, false
}

func definesAt(source string, offset int, name string) bool {
	const near = 80
	end := offset + len(name)
	return isWordAt(source, offset, name) &&
		(assignment().MatchString(source[end:min(end+near, len(source))]) || declaration().MatchString(source[max(offset-len("function* "), 0):offset]))
}

// definitionAt returns the function that is named at an offset, or else the statement that starts there.
func definitionAt(t *text, offset int) span {
	const head = len("async function* ")
	for _, f := range t.functions {
		if f.name != "" && f.start <= offset && offset <= f.start+head && strings.HasPrefix(t.source[offset:], f.name) {
			return span{t, f.start, f.end}
		}
	}
	return span{t, offset, statementEnd(t.source, offset)}
}

// statementEnd goes on past the end of a line while a bracket or a string of many lines is open.
func statementEnd(source string, start int) int {
	const longest = 8000
	source = source[:min(len(source), start+longest)]
	depth := 0
	for i := start; i < len(source); i++ {
		switch b := source[i]; b {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth < 0 {
				return i
			}
		case '\n', ';':
			if depth == 0 {
				return i
			}
		case '"', '\'', '`':
			i = stringEnd(source, i)
		}
	}
	return len(source)
}

// stringEnd returns the offset of the last byte of the string that opens at start.
func stringEnd(source string, start int) int {
	quote := source[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(source[start:], triple) {
		quote = triple
	}
	for i := start + len(quote); i < len(source); i++ {
		switch {
		case source[i] == '\\':
			i++
		case strings.HasPrefix(source[i:], quote):
			return i + len(quote) - 1
		case source[i] == '\n' && len(quote) == 1 && quote != "`":
			return i - 1
		}
	}
	return len(source)
}

// guards returns the pieces that decide whether a place is reached: the heads of
// the blocks around it, and the tests before it with the line that each leads to.
func (sh *sheet) guards(at span) (pieces []int) {
	const lookBack, mostTests = 400, 6
	indentOf := func(i int) (indent int, isCode bool) {
		line := sh.source[sh.starts[i]:sh.end(i)]
		code := strings.TrimLeft(line, " \t")
		return len(line) - len(code), sh.startsLine(i) && strings.TrimSpace(code) != ""
	}
	first, _ := sh.pieces(at, 0)
	top := max(first-lookBack, 0)
	if f, found := at.function(); found {
		head, _ := sh.pieces(f, 0)
		pieces, top = append(pieces, head), max(top, head)
	}
	if len(sh.starts) == 0 {
		return nil
	}
	level, _ := indentOf(first)
	for i, tests := first-1, 0; i >= top; i-- {
		switch indent, isCode := indentOf(i); {
		case !isCode || indent > level:
		case indent < level:
			pieces, level = append(pieces, i), indent
		case tests < mostTests && condition().MatchString(sh.source[sh.starts[i]:sh.end(i)]):
			pieces, tests = append(pieces, i, i+1), tests+1
		}
	}
	return pieces
}

var lexeme = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"\n]*"|'[^'\n]*'|[\w$]+(\s*,\s*[\w$]+)*|\s+`) })

// shapeOf returns the start of some code without its names, numbers and strings. Repeats have one shape.
func shapeOf(code string) string {
	const read = 4000
	var kept strings.Builder
	from := 0
	for _, run := range dataRuns(code, pieceBytes) {
		kept.WriteString(code[from:run[0]] + "0")
		from = run[1]
	}
	code = kept.String() + code[from:]
	return lexeme().ReplaceAllString(code[:min(len(code), read)], "_")
}
