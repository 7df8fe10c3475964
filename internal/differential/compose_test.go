package differential

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// depth is the number of constructs in a composed program.
const depth = 3

// A language says how to write and run programs in it.
type language struct {
	name string
	// file is the name under which a program is scanned.
	file string
	// declaration is the format of a statement that gives a new variable its value.
	declaration string
	// command runs the files that are added to it. It ends in a script in testdata.
	command []string
}

var languages = []language{
	{"python", "module.py", "%s = %s", []string{"python3", "-I", "-B", "run.py"}},
	{"javascript", "index.js", "const %s = %s;", []string{"node", "run.js"}},
}

type snippet struct {
	name, code string
	innermost  bool
}

// A grammar holds the parts of a language's programs.
type grammar struct {
	sources, constructs, sinks []snippet
}

func (l language) grammar(t *testing.T) grammar {
	t.Helper()
	load := func(kind string) (snippets []snippet) {
		archive, err := txtar.ParseFile(filepath.Join("testdata", l.name, kind+".txtar"))
		if err != nil {
			t.Fatal(err)
		}
		for _, section := range archive.Files {
			name, innermost := strings.CutSuffix(section.Name, "/innermost")
			snippets = append(snippets, snippet{name, string(section.Data), innermost})
		}
		return snippets
	}
	return grammar{load("sources"), load("constructs"), load("sinks")}
}

// A program is the plan of a leaking module and of its twin.
type program struct {
	source, sink snippet
	constructs   []snippet
}

func (p program) String() string {
	var names []string
	for _, construct := range p.constructs {
		names = append(names, construct.name)
	}
	return strings.Join(names, " > ")
}

// singles returns a program for each construct alone.
func (g grammar) singles() (programs []program) {
	for _, construct := range g.constructs {
		programs = append(programs, program{g.sources[0], g.sinks[0], []snippet{construct}})
	}
	return programs
}

// compose returns seeded programs. The constructs take turns at being in one,
// so as many programs as there are constructs use them all.
func (g grammar) compose(count int, seed uint64) (programs []program) {
	chance := rand.New(rand.NewPCG(seed, 0))
	pick := func(from []snippet) snippet { return from[chance.IntN(len(from))] }
	for i := range count {
		due, place := g.constructs[i%len(g.constructs)], chance.IntN(depth)
		if due.innermost {
			place = depth - 1
		}
		p := program{source: pick(g.sources), sink: pick(g.sinks)}
		for len(p.constructs) < depth {
			construct := pick(g.constructs)
			if len(p.constructs) == place {
				construct = due
			}
			if !construct.innermost || len(p.constructs) == depth-1 {
				p.constructs = append(p.constructs, construct)
			}
		}
		programs = append(programs, p)
	}
	return programs
}

var (
	placeholder  = regexp.MustCompile(`\$[A-Za-z]\w*`)
	continuation = regexp.MustCompile(`^( *)\$next\((.*)\)$`)
)

// write returns the source of a program that leaks, or of its twin.
func (l language) write(p program, leaks bool) string {
	// The source declares value1.
	passed, other := "value1", "status"
	if !leaks {
		passed, other = other, passed
	}
	var imports []string
	var nest func(snippets []snippet, level int, input string) []string
	nest = func(snippets []snippet, level int, input string) (lines []string) {
		for line := range strings.Lines(snippets[level].code) {
			line = placeholder.ReplaceAllStringFunc(strings.TrimSuffix(line, "\n"), func(name string) string {
				switch name {
				case "$in":
					return input
				case "$other":
					return other
				case "$next":
					return name
				}
				return name[1:] + "_" + strconv.Itoa(level)
			})
			if parts := continuation.FindStringSubmatch(line); parts != nil {
				output := fmt.Sprint("value", level+1)
				lines = append(lines, parts[1]+fmt.Sprintf(l.declaration, output, parts[2]))
				if level == 0 {
					output = passed
				}
				for _, inner := range nest(snippets, level+1, output) {
					lines = append(lines, parts[1]+inner)
				}
			} else if !strings.HasPrefix(line, "import ") {
				lines = append(lines, line)
			} else if !slices.Contains(imports, line) {
				// Inside a function, an import would shadow that of an outer snippet.
				imports = append(imports, line)
			}
		}
		return lines
	}
	body := nest(slices.Concat([]snippet{p.source}, p.constructs, []snippet{p.sink}), 0, "")
	status := fmt.Sprintf(l.declaration, "status", strconv.Quote(plainText))
	return strings.Join(slices.Concat(imports, []string{status}, body), "\n") + "\n"
}
