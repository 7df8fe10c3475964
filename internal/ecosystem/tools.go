package ecosystem

import (
	"regexp"
	"strings"
	"sync"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/lang/languages"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// PlainNaming is for tools whose names ignore case, and whose versions are whatever their authors write.
func PlainNaming(name report.Ecosystem, title, namePattern string) *release.Naming {
	valid := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(namePattern) })
	return &release.Naming{
		Ecosystem: name, Title: title, NameEnds: "@",
		ValidName: func(name string) bool { return valid().MatchString(name) },
		Normalise: strings.ToLower,
		IsExact:   func(string) bool { return false },
		Compare:   strings.Compare,
		Satisfies: func(version, wanted string) bool { return version == wanted },
	}
}

// EnterSources gives an entry to each source file that has none, as code that runs when it is called.
func (l *Layout) EnterSources(a *artifact.Artifact) {
	entered := map[string]bool{}
	for _, entry := range l.Entries {
		entered[entry.File] = true
	}
	for _, f := range a.Files {
		language := languages.All.Of(f.Path, f.Head())
		if language == nil || entered[f.Path] || language.IsDeclaration(f.Path) || f.Content == artifact.Native {
			continue
		}
		entry := program.Entry{Phase: report.Call, File: f.Path, Language: language.Name(), Main: true, Trigger: "the user or an agent runs " + f.Path}
		if f.Nested {
			entry.Phase, entry.Trigger = report.Unreached, f.Path+" is in an archive"
		}
		l.Entries = append(l.Entries, entry)
	}
}

// Hosted turns the layout of a JavaScript package into that of a tool that another program starts: nothing
// imports it, so its modules run at launch, and the dependencies that they do not load never do.
func (l *Layout) Hosted(ecosystem report.Ecosystem, started []program.Entry) *Layout {
	isStarted := map[string]bool{}
	for _, entry := range started {
		isStarted[entry.File] = isStarted[entry.File] || entry.Code == ""
	}
	for _, entry := range l.Entries {
		switch {
		case entry.Code == "" && isStarted[entry.File]:
			continue
		case strings.Contains(entry.File, "node_modules/"):
			entry.Phase, entry.Launch, entry.Trigger = report.Unreached, false, "nothing is known to run "+entry.File+", which came with a dependency"
		case entry.Phase == report.Import:
			entry.Phase, entry.Launch = report.Call, true
		}
		started = append(started, entry)
	}
	l.Entries, l.Package.Ecosystem = started, ecosystem
	return l
}
