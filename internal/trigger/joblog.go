package trigger

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// jobLog is the path by which the catalog knows what a step prints.
const jobLog = "/job-log"

// logPrelude has a JavaScript Action's console write there.
const logPrelude = `console.log = console.info = (...all) => require("fs").appendFileSync("` + jobLog + `", all.join(" "))`

var encoder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(base(32|64)|xxd|od|hexdump|rev|openssl)\b`) })

// withOutputLogged sends the output of each command to the job's log, so that what is printed can be followed.
// The runner masks secrets that are printed as they are, so a script with no encoder stays as it is.
func withOutputLogged(script string) string {
	const longest = 64 << 10
	if len(script) > longest || !encoder().MatchString(script) {
		return script
	}
	masked := expression().ReplaceAllStringFunc(script, func(e string) string { return strings.Repeat("x", len(e)) })
	file, err := syntax.NewParser().Parse(strings.NewReader(masked), "")
	if err != nil {
		return script
	}
	var ends []int
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FuncDecl, *syntax.Word, *syntax.Assign:
			return false
		case *syntax.Stmt:
			last, isPipe := node, false
			if pipe, ok := node.Cmd.(*syntax.BinaryCmd); ok && (pipe.Op == syntax.Pipe || pipe.Op == syntax.PipeAll) {
				last, isPipe = pipe.Y, true
			}
			if call, ok := last.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 && !slices.ContainsFunc(last.Redirs, takesOutput) {
				ends = append(ends, int(call.End().Offset()))
			}
			return !isPipe && len(node.Redirs) == 0
		}
		return true
	})
	slices.Sort(ends)
	var out strings.Builder
	from := 0
	for _, end := range ends {
		out.WriteString(script[from:end] + " > " + jobLog + " ")
		from = end
	}
	return out.String() + script[from:]
}

func takesOutput(r *syntax.Redirect) bool {
	return r.N == nil && slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll}, r.Op)
}
