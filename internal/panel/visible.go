package panel

import (
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/customs/customs/internal/model"
)

var padding = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[ \t]{80,}`) })

// turnMarkers breaks the tokens that end a turn in common chat templates. Local
// servers obey those even in the middle of a message.
var turnMarkers = strings.NewReplacer("<|", "<¦", "<｜", "<¦", "[INST]", "[¦INST]", "[/INST]", "[¦/INST]",
	"<start_of_turn>", "<¦start_of_turn>", "<end_of_turn>", "<¦end_of_turn>", "</s>", "<¦/s>")

// visible makes package text mere text: nothing in it is unseen, acts on a chat
// template, or passes for one of our «remarks».
func visible(code string) string {
	var out strings.Builder
	code = padding().ReplaceAllStringFunc(code, func(blanks string) string { return fmt.Sprintf(" [%d blanks] ", len(blanks)) })
	for _, r := range turnMarkers.Replace(code) {
		if r == '\n' || r == '\t' || unicode.IsPrint(r) && r != '«' && r != '»' {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

// remarkOn returns what follows an expression to say what it comes to, or "" if that is no text.
func remarkOn(value string) string {
	if strings.ContainsFunc(value, func(r rune) bool { return r == unicode.ReplacementChar || !unicode.IsPrint(r) && !unicode.IsSpace(r) }) {
		return ""
	}
	return "«" + strings.ReplaceAll(visible(value), "\n", `\n`) + "»"
}

var (
	remarks        = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`«[^»]*»`) })
	escapedLiteral = sync.OnceValue(func() *regexp.Regexp {
		const escape = `\\x[[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\[0-3][0-7]{2}`
		return regexp.MustCompile(`['"][^'"\\]*(?:(?:` + escape + `)[^'"\\]*){2,}['"]`)
	})
)

// withEscapesRead adds a remark to each string in visible code that is spelled in escapes.
func withEscapesRead(code string) string {
	if !strings.Contains(code, `\`) {
		return code
	}
	return escapedLiteral().ReplaceAllStringFunc(code, func(literal string) string {
		value, err := strconv.Unquote(`"` + literal[1:len(literal)-1] + `"`)
		if err != nil {
			return literal
		}
		return literal + remarkOn(value)
	})
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// clip shortens text to that many tokens.
func clip(text string, tokens int) string {
	const mark = "...\n"
	if model.Tokens(text) <= tokens {
		return text
	}
	fits := sort.Search(len(text), func(n int) bool { return model.Tokens(text[:n]+mark) > tokens })
	return strings.ToValidUTF8(text[:max(fits-1, 0)], "") + mark
}
