package npm

import (
	"path"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/report"
)

// A lifecycle follows a manifest's scripts into the others that they run.
type lifecycle struct {
	*manifest
	scripts map[string]*document.Node
	names   []string
	visited map[string]bool
	pending []scriptRun
}

type scriptRun struct{ name, trigger string }

func (m *manifest) enterLifecycle() {
	l := &lifecycle{manifest: m, scripts: map[string]*document.Node{}, visited: map[string]bool{}}
	for _, script := range m.root.Members("scripts") {
		l.scripts[script.Key], l.names = script, append(l.names, script.Key)
	}
	l.run(report.Install, "install", "npm runs the NAME script while it installs")
	switch {
	case m.bundled:
	case m.checkout:
		l.run(report.Install, "prepare", "npm runs the NAME script when it installs from a folder or from git")
	default:
		l.run(report.Unreached, "prepare", "the NAME script only runs in a checkout of the package")
	}
}

// run enters a script with its hooks, and all that they run. In trigger, NAME stands for each name.
func (l *lifecycle) run(phase report.Phase, name, trigger string) {
	l.queue(name, trigger)
	for ; len(l.pending) > 0; l.pending = l.pending[1:] {
		next := l.pending[0]
		script := l.scripts[next.name]
		l.enterCommand(phase, l.path, ir.Span(script.Span), script.Quoted(), strings.Replace(next.trigger, "NAME", next.name, 1))
		for _, called := range scriptsRunBy(script.Quoted()) {
			for _, match := range l.matching(called) {
				l.queue(match, "the "+next.name+" script runs the NAME script")
			}
		}
	}
}

func (l *lifecycle) queue(name, trigger string) {
	for _, hook := range []string{"pre" + name, name, "post" + name} {
		if l.scripts[hook] != nil && !l.visited[hook] {
			l.visited[hook] = true
			l.pending = append(l.pending, scriptRun{hook, trigger})
		}
	}
}

// matching returns the scripts that a name or a pattern such as build:* stands for.
func (l *lifecycle) matching(pattern string) (names []string) {
	if l.scripts[pattern] != nil {
		return []string{pattern}
	}
	if !strings.Contains(pattern, "*") {
		return nil
	}
	// Past the budget, one last pattern matches everything.
	if l.wildcardWork += len(l.names); l.wildcardWork > maxWildcardWork {
		names, l.names = l.names, nil
		return names
	}
	for _, name := range l.names {
		if matched, _ := path.Match(pattern, name); matched {
			names = append(names, name)
		}
	}
	return names
}

var (
	runVerbs = setOf("run run-script rum urn --run")
	// shortcuts are the scripts that npm runs without the word run.
	shortcuts = setOf("start stop restart test")
	unquoter  = strings.NewReplacer(`"`, " ", "'", " ")
)

// scriptsRunBy returns the words of a script that may name other scripts.
func scriptsRunBy(script string) (names []string) {
	for command := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune(";&|()`\n", r) }) {
		// wanted says that the next word names a script, and many that all do.
		runner, wanted, many := false, false, false
		for word := range strings.FieldsSeq(unquoter.Replace(command)) {
			switch program := strings.TrimSuffix(path.Base(word), ".cmd"); {
			case runner && runVerbs[word]:
				runner, wanted = false, true
			case strings.HasPrefix(word, "-"):
			case strings.HasPrefix(word, "npm:"): // as concurrently writes it
				names = append(names, word[len("npm:"):])
			case wanted || many || runner && shortcuts[word]:
				names, runner, wanted = append(names, word), false, false
			case program == "npm" || program == "node" || strings.Contains(word, "npm_execpath"):
				runner = true
			case program == "yarn" || program == "pnpm" || program == "bun":
				runner, wanted = true, true
			case program == "run-s" || program == "run-p" || program == "npm-run-all" || program == "npm-run-all2":
				many = true
			}
		}
	}
	return names
}
