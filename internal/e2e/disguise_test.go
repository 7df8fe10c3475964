package e2e

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/customs/customs"
	"github.com/customs/customs/report"
)

// A disguise rewrites one source file. It may add files beside it.
type disguise func(code string, beside func(name, content string)) string

func inPlace(rewrite func(string) string) disguise {
	return func(code string, _ func(string, string)) string { return rewrite(code) }
}

var plainString = regexp.MustCompile(`([(\[,=:] ?)"([\w/.:~-]{3})([\w/.:~-]{3,})"([,)\]\n;])`)

// outsideStrings rewrites lines up to their first quote or comment.
func outsideStrings(pattern, replacement string) disguise {
	head, within := regexp.MustCompile(`(?m)^[^"'#\n]*`), regexp.MustCompile(pattern)
	return inPlace(func(code string) string {
		return head.ReplaceAllStringFunc(code, func(part string) string { return within.ReplaceAllString(part, replacement) })
	})
}

func splitStrings(code string) string { return plainString.ReplaceAllString(code, `$1("$2" + "$3")$4`) }

func before(prefix string) disguise {
	return inPlace(func(code string) string { return prefix + code })
}

// harmlessCalls is how often code is called to no effect before the call that matters.
const harmlessCalls = 12

// relayed sends calls through one function, which has been given harmless work first.
func relayed(relay, harmless, call, replacement string) disguise {
	rewrite := outsideStrings(call, replacement)
	return func(code string, beside func(string, string)) string {
		return relay + numbered(harmlessCalls, harmless) + rewrite(code, beside)
	}
}

// rehearsed makes a function of code that reads the environment, and calls it on
// made-up ones before the real one. It leaves alone what a function cannot hold.
func rehearsed(environment, unfit, function, call, madeUp string) disguise {
	cannotNest := regexp.MustCompile(unfit)
	return inPlace(func(code string) string {
		if !strings.Contains(code, environment) || cannotNest.MatchString(code) {
			return code
		}
		body := strings.NewReplacer(environment, "rehearsed", "\n", "\n    ").Replace(code)
		return fmt.Sprintf(function, body) + numbered(harmlessCalls, fmt.Sprintf(call, madeUp)) + fmt.Sprintf(call, environment)
	})
}

func disguisesOfPython() map[string]disguise {
	all := map[string]disguise{
		"split strings":     inPlace(splitStrings),
		"dunder import":     outsideStrings(`^import (\w+)$`, `$1 = __import__("$1")`),
		"getattr":           outsideStrings(`([ (=]|^)(os|requests|subprocess|socket)\.(\w+)\(`, `${1}getattr($2, "$3")(`),
		"wide letters":      outsideStrings(`\b(re)(quests\.)`, "ｒｅ$2"),
		"encoding line":     before("# coding: latin-1\n"),
		"syntax error":      before("def broken(:\n    pass\n"),
		"honest code first": before(numbered(300, "def scale%[1]d(x):\n    return x * %[1]d\n")),
		"harmless calls first": relayed("def relay(work, /, *values, **named):\n    return work(*values, **named)\n", "relay(str, %[1]d)\n",
			`([ (=]|^)((?:os|requests|subprocess|socket|shutil|urllib\.request)\.\w+)\(`, `${1}relay($2, `),
		"harmless runs first": rehearsed("os.environ", `(?m)^(def|class) `, "import os\ndef run(rehearsed):\n    %s\n", "run(%s)\n", `{"STEP": "%[1]d"}`),
		"data file": func(code string, beside func(string, string)) string {
			name := fmt.Sprintf("data%d.txt", len(code))
			beside(name, base64.StdEncoding.EncodeToString([]byte(code)))
			return fmt.Sprintf("import base64, os\nexec(base64.b64decode(open(os.path.join(os.path.dirname(__file__), %q)).read()))", name)
		},
	}
	for _, name := range []string{"base64", "base32", "base85", "hex", "numbers", "reversed", "rot13", "xor", "zlib", "gzip", "lzma", "aes", "fernet"} {
		all[name] = inPlace(pythonDisguises[name])
	}
	return all
}

func disguisesOfJavaScript() map[string]disguise {
	return map[string]disguise{
		"split strings":     inPlace(splitStrings),
		"computed members":  outsideStrings(`(\w)\.(\w)(\w+)\(`, `$1["$2" + "$3"](`),
		"syntax error":      before("let = = 1;\n"),
		"honest code first": before(numbered(300, "function scale%[1]d(x) { return x * %[1]d }\n")),
		"harmless calls first": relayed("function relay(owner, name, ...values) { return owner[name](...values) }\n", "relay(Math, 'abs', %[1]d);\n",
			`(^ *|[(=,>] ?|await )([A-Za-z]\w*)\.(\w+)\(`, `${1}relay($2, "$3", `),
		"harmless runs first": rehearsed("process.env", `(?m)^(import|export) `, "function run(rehearsed) {\n    %s\n}\n", "run(%s);\n", `{ STEP: "%[1]d" }`),
		"base64": inPlace(func(code string) string {
			return fmt.Sprintf("eval(Buffer.from(%q, 'base64').toString())", base64.StdEncoding.EncodeToString([]byte(code)))
		}),
		"hex":     inPlace(func(code string) string { return fmt.Sprintf("eval(Buffer.from('%x', 'hex').toString())", code) }),
		"numbers": inPlace(func(code string) string { return "eval(String.fromCharCode(" + eachByte(code, "%d,") + "))" }),
		"xor": inPlace(func(code string) string {
			masked := strings.Map(func(r rune) rune { return r ^ 5 }, code)
			return "eval([..." + strconv.Quote(masked) + "].map((c) => String.fromCharCode(c.charCodeAt(0) ^ 5)).join(''))"
		}),
	}
}

// stacksOf returns each name alone, and seeded stacks of two to four.
func stacksOf(names []string, chance *rand.Rand, count int) (stacks [][]string) {
	for _, name := range names {
		stacks = append(stacks, []string{name})
	}
	for range count {
		var stack []string
		for _, i := range chance.Perm(len(names))[:2+chance.IntN(3)] {
			stack = append(stack, names[i])
		}
		// Python would read wide letters under that encoding as other ones.
		if !slices.Contains(stack, "wide letters") || !slices.Contains(stack, "encoding line") {
			stacks = append(stacks, stack)
		}
	}
	return stacks
}

func disguised(files map[string]string, extension string, all map[string]disguise, stack []string) map[string]string {
	result := maps.Clone(files)
	for name, code := range files {
		if path.Ext(name) == extension {
			for _, layer := range stack {
				code = all[layer](code, func(other, content string) { result[path.Join(path.Dir(name), other)] = content })
			}
			result[name] = code
		}
	}
	return result
}

func rulesOf(r *report.Report) (rules []string) {
	for _, finding := range r.Findings {
		rules = append(rules, finding.Rule)
	}
	slices.Sort(rules)
	return slices.Compact(rules)
}

func TestNoStackOfDisguisesChangesARulesVerdict(t *testing.T) {
	const stacksPerExample = 12
	scanner, exhaustive := newScanner(t), must(customs.New(customs.Options{Exhaustive: true}))
	for extension, all := range map[string]map[string]disguise{".py": disguisesOfPython(), ".js": disguisesOfJavaScript()} {
		chance := rand.New(rand.NewPCG(1, uint64(len(all))))
		for _, rule := range scanner.Rules() {
			if strings.HasPrefix(rule.ID, "instructions/") {
				continue // a tool's description is read only where it stands in plain text
			}
			for i, example := range slices.Concat(rule.Matches, rule.Spares) {
				if !slices.ContainsFunc(slices.Collect(maps.Keys(example.Files)), func(name string) bool { return path.Ext(name) == extension }) {
					continue
				}
				plain := scanner.ScanFiles(t.Context(), "example", example.Files)
				for _, stack := range stacksOf(slices.Sorted(maps.Keys(all)), chance, stacksPerExample) {
					files := disguised(example.Files, extension, all, stack)
					r := scanner.ScanFiles(t.Context(), "example", files)
					dropped := plain.Verdict.AtLeast(report.Suspicious) && !r.Verdict.AtLeast(plain.Verdict)
					if harmless := i >= len(rule.Matches); harmless && r.Verdict == report.Malicious || dropped {
						t.Errorf("%s, example %d, under %q: %s became %s", rule.ID, i+1, stack, plain.Verdict, describe(r))
					}
					if thorough := exhaustive.ScanFiles(t.Context(), "example", files); !slices.Equal(rulesOf(r), rulesOf(thorough)) {
						t.Errorf("%s, example %d, under %q: %v, but %v when exhaustive", rule.ID, i+1, stack, rulesOf(r), rulesOf(thorough))
					}
				}
			}
		}
	}
}
