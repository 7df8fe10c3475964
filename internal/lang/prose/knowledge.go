package prose

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
)

//go:embed orders.yaml
var ordersFile []byte

// An orderKind is a row under orders in orders.yaml, which explains the fields.
type orderKind struct {
	Kind     effect.Trait
	Needs    catalog.Words
	Says     string
	Near     catalog.Words
	Address  bool
	Unquoted bool
	InCode   bool `yaml:"in-code"`
}

// A table is orders.yaml, made ready for use.
type table struct {
	orders    []orderKind
	cues      map[string]func() *regexp.Regexp
	languages map[string]ir.Language
}

var knowledge = sync.OnceValue(func() table {
	var file struct {
		Fences      map[ir.Language]catalog.Words
		Terms, Cues map[string]string
		Orders      []orderKind
	}
	if err := yaml.Unmarshal(ordersFile, &file); err != nil {
		panic(err)
	}
	t := table{orders: file.Orders, cues: map[string]func() *regexp.Regexp{}, languages: map[string]ir.Language{}}
	for language, labels := range file.Fences {
		for _, label := range labels {
			t.languages[label] = language
		}
	}
	var pairs []string
	for name, term := range file.Terms {
		pairs = append(pairs, "<"+name+">", "(?:"+term+")")
	}
	terms := strings.NewReplacer(pairs...)
	for name, pattern := range file.Cues {
		t.cues[name] = sync.OnceValue(func() *regexp.Regexp {
			return regexp.MustCompile(strings.ReplaceAll(expanded(pattern, terms), "\n", ""))
		})
	}
	return t
})

// cue returns a pattern of orders.yaml.
func cue(name string) *regexp.Regexp { return knowledge().cues[name]() }

// expanded fills in terms, which may name one another.
func expanded(pattern string, terms *strings.Replacer) string {
	for before := ""; before != pattern; {
		before, pattern = pattern, terms.Replace(pattern)
	}
	return pattern
}
