package catalog

import (
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/customs/customs/internal/engine/ir"
)

//go:embed data/*.yaml
var data embed.FS

// Each tree is loaded on first use, so that a scan pays only for the languages
// that it meets. The data is embedded and tested, so a fault in it is a bug.
var (
	python     = lazyTree("python")
	javascript = lazyTree("javascript")
	powershell = lazyTree("powershell")
	programs   = lazyTree("programs")
)

// Modules returns the root of a language's APIs. Its members are modules and,
// in angle brackets, types.
func Modules(language ir.Language) *API {
	switch language {
	case ir.Python:
		return python()
	case ir.JavaScript:
		return javascript()
	}
	return powershell() // the only shell with a library
}

// Program returns what a program or cmdlet does, by its lower-case name, or nil.
func Program(name string) *API { return programs().Member(name) }

// Programs returns the root of the programs.
func Programs() *API { return programs() }

// Digest identifies the content of the catalog.
func Digest() []byte {
	digest := sha256.New()
	names, _ := fs.Glob(data, "data/*")
	for _, name := range names {
		digest.Write(embedded(name))
	}
	return digest.Sum(nil)
}

func embedded(name string) []byte {
	content, err := data.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return content
}

func lazyTree(name string) func() *API {
	return sync.OnceValue(func() *API {
		root, err := parseTree(embedded("data/" + name + ".yaml"))
		if err != nil {
			panic(fmt.Errorf("catalog %s.yaml: %w", name, err))
		}
		return root
	})
}

// parseTree reads a mapping from names, written as Words, to behaviours.
func parseTree(content []byte) (*API, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(content, &document); err != nil {
		return nil, err
	}
	root := &API{}
	var defined []*API
	rows := document.Content[0].Content
	for i := 0; i < len(rows); i += 2 {
		var names Words
		var behaviour Behaviour
		if err := errors.Join(rows[i].Decode(&names), rows[i+1].Decode(&behaviour)); err != nil {
			return nil, err
		}
		for _, name := range names {
			api := root.grow(name)
			if api.defined {
				return nil, fmt.Errorf("line %d: %s is defined twice", rows[i].Line, name)
			}
			api.Behaviour, api.defined = behaviour, true
			defined = append(defined, api)
		}
	}
	for _, api := range defined {
		if err := root.link(api); err != nil {
			return nil, err
		}
	}
	return root, nil
}

// link resolves the names by which one API refers to others.
func (a *API) link(api *API) error {
	for _, name := range []string{api.Same, api.Like, api.Returns} {
		if name != "" && a.Find(name) == nil {
			return fmt.Errorf("%s refers to %s, which is not defined", api.Name, name)
		}
	}
	if api.Returns != "" {
		api.Result = a.Find(api.Returns)
	}
	if api.Like != "" {
		for name, member := range a.Find(api.Like).members {
			if api.members[name] == nil {
				api.adopt(name, member)
			}
		}
	}
	if api.Same != "" {
		parent, name := a, api.Name
		if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
			parent, name = a.Find(name[:dot]), name[dot+1:]
		}
		parent.adopt(name, a.Find(api.Same))
	}
	return nil
}

// Find returns the API at a dotted path below a, or nil.
func (a *API) Find(path string) *API {
	for name := range strings.SplitSeq(path, ".") {
		a = a.Member(name)
	}
	return a
}

func (a *API) grow(path string) *API {
	end := 0
	for name := range strings.SplitSeq(path, ".") {
		end += len(name)
		if a.members[name] == nil {
			a.adopt(name, &API{Name: path[:end]})
		}
		a = a.members[name]
		end++
	}
	return a
}

func (a *API) adopt(name string, member *API) {
	if a.members == nil {
		a.members = map[string]*API{}
	}
	word, bit := sievePlace(name)
	a.members[name], a.sieve[word] = member, a.sieve[word]|bit
}
