package catalog

import (
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed data/*.yaml
var data embed.FS

// A Library is a tree of APIs. It is loaded on first use, so that a scan pays only
// for the languages that it meets. Its data is embedded and tested, so a fault in it is a bug.
type Library struct {
	source string
	root   func() *API
}

// NewLibrary takes YAML that maps names, written as Words, to Behaviours.
func NewLibrary(source string) *Library {
	return &Library{source, sync.OnceValue(func() *API {
		root, err := parseTree([]byte(source))
		if err != nil {
			panic(fmt.Errorf("catalog: %w", err))
		}
		return root
	})}
}

// NewPrograms returns the programs and cmdlets, by their lower-case names, with further rows.
func NewPrograms(more ...string) *Library {
	return NewLibrary(string(embedded("data/programs.yaml")) + strings.Join(more, ""))
}

// Root returns the API whose members are modules and, in angle brackets, types.
func (l *Library) Root() *API { return l.root() }

// Module returns what an import of a dotted name gives, or nil.
func (l *Library) Module(name string) *API {
	if name == "" || name[0] == '.' || name[0] == '<' {
		return nil
	}
	return l.root().Find(name)
}

// Source returns the library's YAML.
func (l *Library) Source() string { return l.source }

// Digest identifies the classes and those libraries.
func Digest(libraries ...*Library) []byte {
	digest := sha256.New()
	digest.Write(classFiles())
	for _, library := range libraries {
		digest.Write([]byte(library.source))
	}
	return digest.Sum(nil)
}

func classFiles() []byte {
	return append(embedded("data/classes.yaml"), embedded("data/tools.yaml")...)
}

func embedded(name string) []byte {
	content, err := data.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return content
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
	for root.markLeads(map[*API]bool{}) {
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
			a.adopt(name, &API{Name: path[:end], title: brackets.Replace(path[:end])})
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
	if name == anyMember {
		for i := range a.sieve {
			a.sieve[i] = ^uint64(0)
		}
	}
}

// markLeads works out LeadsToEffects below a, and reports whether another pass is needed, as names form rings.
func (a *API) markLeads(visited map[*API]bool) (changed bool) {
	if visited[a] {
		return false
	}
	visited[a] = true
	leads := a.Effect != "" || a.Labels&Traced != 0 || a.Target != nil && a.Codec == "" || a.Data != nil || a.Result != nil && a.Result.leads
	for _, member := range a.members {
		changed = member.markLeads(visited) || changed
		leads = leads || member.leads
	}
	changed, a.leads = changed || leads && !a.leads, leads || a.leads
	return changed
}
