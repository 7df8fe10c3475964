package signals

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/report"
)

const (
	// imitated is how many of a list's names are worth imitating. The rest
	// only keep well-known neighbours, such as preact, from being pointed at.
	imitated = 1500
	// shortestImitated leaves out names so short that every other is one slip away.
	shortestImitated = 5
)

type popular struct {
	list string
	// targets hold the imitated names, by the length of their skeleton.
	targets map[int][]target
}

type target struct{ name, skeleton string }

// populars holds each ecosystem's list, read on first use.
var populars = sync.OnceValue(func() map[report.Ecosystem]func() popular {
	lists := map[report.Ecosystem]func() popular{}
	for _, e := range ecosystems.All {
		lists[e.Name()] = sync.OnceValue(func() popular { return readPopular(e.Popular) })
	}
	return lists
})

func readPopular(list string) popular {
	p, count := popular{list: list, targets: map[int][]target{}}, 0
	for line := range strings.Lines(list) {
		if name := strings.TrimSpace(line); len(name) >= shortestImitated && name[0] != '#' {
			t := target{name, skeleton(name)}
			p.targets[len(t.skeleton)] = append(p.targets[len(t.skeleton)], t)
		}
		if count++; count == imitated {
			break
		}
	}
	return p
}

// skeleton drops what the eye passes over: separators, case, and digits for letters.
func skeleton(name string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '-', '_', '.', '/', '@':
			return -1
		case '0':
			return 'o'
		case '1':
			return 'l'
		}
		return r
	}, strings.ToLower(name))
}

// SimilarName notices a little-known name that is one slip away from a popular one.
func SimilarName(p report.Package) []report.Signal {
	if populars()[p.Ecosystem] == nil || p.Name == "" {
		return nil
	}
	known, name := populars()[p.Ecosystem](), ecosystems.Naming(p.Ecosystem).Normalise(p.Name)
	shape := skeleton(name)
	for _, length := range []int{len(shape), len(shape) + 1, len(shape) - 1} {
		i := slices.IndexFunc(known.targets[length], func(t target) bool {
			// Only a scope's owner can publish in it.
			return withinOneSlip(shape, t.skeleton) && (name[0] != '@' || path.Dir(name) != path.Dir(t.name))
		})
		if i >= 0 && !strings.Contains(known.list, "\n"+name+"\n") {
			return signal(report.SimilarName, "Its name is close to that of the popular package %s.", known.targets[length][i].name)
		}
	}
	return nil
}

// withinOneSlip allows one character added, dropped or changed, or two swapped.
func withinOneSlip(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

func sameIdentity(listed, own report.Package) bool {
	naming := ecosystems.Naming(listed.Ecosystem)
	return naming.Normalise(listed.Name) == naming.Normalise(own.Name) &&
		(!naming.IsExact(own.Version) || !naming.IsExact(listed.Version) || naming.Satisfies(own.Version, listed.Version) ||
			naming.Compare(own.Version, listed.Version) == 0)
}
