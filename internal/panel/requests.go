package panel

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/customs/customs/internal/engine/effect"
)

const (
	// maxRounds is how often the reviewers of one file are shown more.
	maxRounds = 2
	// maxRequests bounds those of one answer, and maxPlaces the places that one request brings.
	maxRequests, maxPlaces = 4, 12
)

// A request is a reviewer's wish to see more. Its name is only ever looked up
// in what was read of the package: it opens no file, and no address.
type request struct{ kind, name string }

// A grant is what a request came to.
type grant struct {
	request
	spans []span
	// withheld says that the package has it, but that it is no text or was too large to keep.
	withheld bool
}

// requests reads objects of kind and name, or strings such as "file setup.py".
func (r record) requests() (found []request) {
	for _, item := range listOf(r.field("requests")) {
		kind, name, _ := strings.Cut(strings.Join(sentencesOf(item), " "), " ")
		if fields := recordOf(item); fields != nil {
			kind, name = fields.text("kind", "type"), strings.Trim(string(fields.field("name")), `"`)
		}
		name = strings.TrimPrefix(strings.TrimSpace(name), "of ")
		wish := request{fold(kind), strings.TrimSuffix(strings.Trim(name, "`'\" "), "()")}
		if wish.name != "" && !slices.Contains(found, wish) && len(found) < maxRequests {
			found = append(found, wish)
		}
	}
	return found
}

func (s *subject) look(wish request) grant {
	g := grant{request: wish}
	member := wish.name[strings.LastIndexByte(wish.name, '.')+1:]
	switch wish.kind {
	case "file":
		g.spans, g.withheld = s.fileNamed(wish.name)
	case "layer":
		number, _ := strconv.Atoi(strings.TrimPrefix(wish.name, "layer "))
		if i := slices.IndexFunc(s.shelf.layers, func(layer *effect.Unit) bool { return layer.Layer == number }); i >= 0 {
			g.spans = []span{s.textOf(s.shelf.layers[i]).whole()}
		}
	case "function":
		g.spans = s.mentions(member, definitionOf)
	case "callers":
		g.spans = s.mentions(member, callOf)
	}
	return g
}

var lineSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+):(\d+)(?:-(\d+))?$`) })

// fileNamed takes a path from the root or from the subject's folder, perhaps with lines, as in a.py:10-40.
func (s *subject) fileNamed(name string) (spans []span, withheld bool) {
	const linesShown = 120
	first, last := 0, 0
	if parts := lineSuffix().FindStringSubmatch(name); parts != nil {
		first, _ = strconv.Atoi(parts[2])
		if last, _ = strconv.Atoi(parts[3]); last < first {
			last = first + linesShown
		}
		name = parts[1]
	}
	for _, file := range []string{path.Clean(name), path.Join(path.Dir(s.file), name)} {
		switch t := s.textNamed(file); {
		case t != nil && first > 0:
			return []span{t.lines(first, last)}, false
		case t != nil:
			return []span{t.whole()}, false
		case slices.Contains(s.shelf.paths, file):
			return nil, true
		}
	}
	return nil, false
}

// textNamed returns a file of the package, or nil if it was not kept.
func (s *subject) textNamed(file string) *text {
	if source := s.shelf.sources[file]; source != "" && file != s.file {
		return s.textOf(&effect.Unit{File: file, Source: source})
	} else if _, isEmpty := s.shelf.sources[file]; isEmpty && file != s.file {
		return &text{file: file}
	}
	if i := slices.IndexFunc(s.texts, func(t *text) bool { return t.file == file && t.layer == 0 }); i >= 0 {
		return s.texts[i]
	}
	return nil
}

func (t *text) lines(first, last int) span {
	at, number := span{t, 0, 0}, 0
	for line := range strings.SplitAfterSeq(t.source, t.lineEnding()) {
		if number++; number < first {
			at.start += len(line)
		}
		if number <= last {
			at.end += len(line)
		}
	}
	return at
}

// mentions returns what pick makes of the places where a name stands, in the subject's texts and then in the other files.
func (s *subject) mentions(name string, pick func(t *text, offset int, name string) (span, bool)) (spans []span) {
	const mostTries = 5000
	var searched []*text
	search := func(t *text) {
		if name == "" || slices.Contains(searched, t) {
			return
		}
		searched = append(searched, t)
		for from, tries := 0, 0; len(spans) < maxPlaces && tries < mostTries; tries++ {
			i := strings.Index(t.source[from:], name)
			if i < 0 {
				return
			}
			if at, picked := pick(t, from+i, name); picked && isWordAt(t.source, from+i, name) && !slices.Contains(spans, at) {
				spans = append(spans, at)
			}
			from += i + len(name)
		}
	}
	for _, t := range s.texts {
		search(t)
	}
	for _, file := range s.shelf.paths {
		if len(spans) < maxPlaces && name != "" && strings.Contains(s.shelf.sources[file], name) {
			search(s.textNamed(file))
		}
	}
	return spans
}

func definitionOf(t *text, offset int, name string) (span, bool) {
	// A method, or a function in a record, has no keyword before its name.
	const reach = len(": async ")
	for _, f := range t.functions {
		if f.start == offset || f.name == name && offset < f.start && f.start <= offset+len(name)+reach {
			return span{t, offset, f.end}, true
		}
	}
	if !definesAt(t.source, offset, name) {
		return span{}, false
	}
	return definitionAt(t, offset), true
}

// callOf returns a use of a name that is no definition, with its function if that is short, and else its neighbours.
func callOf(t *text, offset int, name string) (span, bool) {
	const shortFunction, neighbours = 1500, 200
	if _, defines := definitionOf(t, offset, name); defines {
		return span{}, false
	}
	if f, found := (span{t, offset, offset}).function(); found && f.end-f.start <= shortFunction {
		return f, true
	}
	return span{t, max(offset-neighbours, 0), min(offset+neighbours, len(t.source))}, true
}

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w$@./:-]{1,80}$`) })

// repliesTo says what became of each request. A reviewer's words are repeated only if they are a plain name.
func repliesTo(grants []grant) (replies string) {
	for _, g := range grants {
		what, reply := "something", "the package has nothing of that kind and name"
		if plainName().MatchString(g.kind + g.name) {
			what = g.kind + " " + g.name
		}
		if g.withheld {
			reply = "it is there, but is no text or is too large to show"
		} else if len(g.spans) > 0 {
			reply = "it is below, as far as it fits"
		}
		replies += fmt.Sprintf("Asked for %s: %s.\n", what, reply)
	}
	return replies
}
