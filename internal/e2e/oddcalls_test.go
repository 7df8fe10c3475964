package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/lang"
	"github.com/customs/customs/internal/lang/languages"
	"github.com/customs/customs/report"
)

// A vocabulary is what random calls in one language are made of.
type vocabulary struct {
	file, importer  string
	values, methods []string
}

var vocabularies = map[ir.Language]vocabulary{
	ir.Python: {
		"setup.py", "__import__(%q)",
		strings.Split(`a|b|x|None|(0)|(-1)|(2**40)|(1.5)|""|"a b"|"%s{0}"|b"\xff"|"é/."|[]|[1, "a"]|[[]]|{}|{"a": a}|f|C|C()|(x or "a")|(a if x else b)|("a" + x)|range(3)|open(x)|[*x]|a[x]|a[-3:9]|(a * b)|(a % b)|*x|**x|k=a`, "|"),
		strings.Fields("join split rsplit format replace decode encode pop insert append extend update get setdefault items index find translate strip partition zfill sort reverse copy remove to_bytes"),
	},
	ir.JavaScript: {
		"index.js", "require(%q)",
		strings.Split(`a|b|x|null|undefined|(0)|(-1)|(2**40)|NaN|""|"a b"|"é/."|/(a)?/g|[]|[1, "a"]|[[]]|({})|({a, get: f})|f|C|(new C)|(x ?? "a")|(x ? a : b)|("a" + x)|Buffer.from("ab")|[...x]|a[x]|(a[b] = a)|...x`, "|"),
		strings.Fields("join split slice splice substr substring replace match repeat padStart charAt charCodeAt at concat map flat flatMap reduce find indexOf pop shift unshift push call apply bind toString then on emit pipe"),
	},
}

func libraryOf(name ir.Language) *catalog.API {
	i := slices.IndexFunc(languages.All, func(l *lang.Language) bool { return l.Dialect.Language == name })
	return languages.All[i].Dialect.Library.Root()
}

// namesOf returns expressions for the APIs of a language, and the names of its types' methods.
func namesOf(language ir.Language, importer string) (functions, methods []string) {
	identifier := regexp.MustCompile(`^\w+$`)
	var walk func(expression string, api *catalog.API, depth int)
	walk = func(expression string, api *catalog.API, depth int) {
		if api.Model != "" || api.Effect != "" || api.Codec != "" {
			functions = append(functions, expression)
		}
		for _, name := range api.MemberNames() {
			if depth < 3 && identifier.MatchString(name) && api.Member(name) != api {
				walk(expression+"."+name, api.Member(name), depth+1)
			}
		}
	}
	for _, name := range libraryOf(language).MemberNames() {
		if module := libraryOf(language).Member(name); name[0] == '<' {
			methods = append(methods, slices.DeleteFunc(module.MemberNames(), func(method string) bool { return !identifier.MatchString(method) })...)
		} else {
			walk(fmt.Sprintf(importer, name), module, 1)
		}
	}
	return functions, methods
}

// Byte-wise fuzzing seldom spells an API's name. CUSTOMS_TEST_ROUNDS asks for more programs.
func TestNoOddCallBreaksTheInterpreter(t *testing.T) {
	rounds, _ := strconv.Atoi(os.Getenv("CUSTOMS_TEST_ROUNDS"))
	scanner := newScanner(t)
	for language, words := range vocabularies {
		functions, typeMethods := namesOf(language, words.importer)
		chance, faults := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
		pick := func(from []string) string { return from[chance.IntN(len(from))] }
		acting := 0
		for range max(rounds, 1000) {
			source := "def f(p): return p\nclass C: pass\na = b = 'text'\n"
			if language == ir.JavaScript {
				source = "function f(p) { return p }; class C {}; a = b = 'text';\n"
			}
			for range 6 {
				receiver := strings.TrimLeft(pick(words.values[:len(words.values)-1]), "*")
				callee := pick([]string{pick(functions), pick(functions), receiver + "." + pick(words.methods), "a." + pick(typeMethods), "b." + pick(words.methods)})
				arguments := make([]string, chance.IntN(4))
				for i := range arguments {
					arguments[i] = pick(words.values)
				}
				source += fmt.Sprintf("%s = %s(%s);\n", pick([]string{"a", "b"}), callee, strings.Join(arguments, ", "))
			}
			r := scanner.ScanFiles(t.Context(), "odd", map[string]string{words.file: source})
			if len(r.Gaps) > 0 && r.Gaps[0].Cause == report.Internal && !faults[r.Gaps[0].Detail] {
				faults[r.Gaps[0].Detail] = true
				t.Errorf("%s\n%s", r.Gaps[0].Detail, source)
			}
			acting += min(len(r.Capabilities), 1)
		}
		if acting < 250 {
			t.Errorf("only %d programs in %s did anything", acting, language)
		}
	}
}
