package trigger

import (
	_ "embed"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/report"
)

//go:embed tools.yaml
var toolList []byte

// A tool is a row of tools.yaml.
type tool struct {
	Programs, Files, Options, Parts []string
	Reader                          string
}

var toolsByProgram = sync.OnceValue(func() map[string]*tool {
	var all []*tool
	if err := yaml.Unmarshal(toolList, &all); err != nil {
		panic(err)
	}
	byProgram := map[string]*tool{}
	for _, t := range all {
		for _, name := range t.Programs {
			byProgram[name] = t
		}
	}
	return byProgram
})

var readers = map[string]func(*build){"make": readMake, "cmake": readCMake, "meson": readMeson, "cargo": readCargo}

// launchers are the words that may come before a tool's name, as in "pnpm exec gulp".
var launchers = regexp.MustCompile(`^(npm|pnpm|pnpx|yarn|bunx?|node|python\d*|uvx?|exec|run|x|dlx|-.*)$`)

// ToolIn returns the tool that a command starts and its arguments, or "".
func ToolIn(words []string) (name string, arguments []string) {
	for i, word := range words {
		name, _, _ = strings.Cut(strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:]), ".")
		if toolsByProgram()[name] != nil {
			return name, words[i+1:]
		}
		if !launchers.MatchString(name) {
			break
		}
	}
	return "", nil
}

// Tools finds what build tools and task runners would run of one artifact.
type Tools struct {
	members    artifact.Members
	languageOf func(file string) ir.Language
	given      map[program.Entry]bool
	// spent counts the bytes read and written, which recursive builds and variables can multiply.
	spent int
}

const maxBuildBytes = 64 << 20

// NewTools returns the Tools of an artifact. languageOf tells a module's language from its name.
func NewTools(members artifact.Members, languageOf func(file string) ir.Language) *Tools {
	return &Tools{members: members, languageOf: languageOf, given: map[program.Entry]bool{}}
}

// A build is one start of a tool.
type build struct {
	*Tools
	Found
	name      string
	arguments []string
	// files are the ones that the tool starts from, and then their parts.
	files []buildFile
	roots int
}

type buildFile struct {
	artifact.Member
	text string
}

// Started returns what a tool runs at install, less what an earlier call has returned.
// Its working folder is seldom known, so besides the root it may be any that is
// mentioned in its arguments or in caller, the text that starts it.
func (t *Tools) Started(name string, arguments []string, caller string) Found {
	started := toolsByProgram()[name]
	if started == nil || t.spent > maxBuildBytes {
		return Found{}
	}
	b := &build{Tools: t, name: name, arguments: arguments}
	b.spent += len(caller) + len(t.members)
	b.findFiles(started, caller)
	if read := readers[started.Reader]; read != nil {
		read(b)
	} else {
		b.enterModules()
	}
	if b.spent > maxBuildBytes {
		b.Gaps = append(b.Gaps, report.Gap{Cause: report.Limit, Blocking: true, Detail: "Its build files expand to more than can be read. Read them by hand."})
	}
	return b.Found
}

func (b *build) findFiles(t *tool, caller string) {
	mentioned := slices.Collect(namesIn(caller + " " + strings.Join(b.arguments, " ")))
	slices.Sort(mentioned)
	named := b.optionValues(t.Options)
	var roots, usual artifact.Members
	parts := map[string]artifact.Members{}
	for _, m := range b.members {
		base, folder := strings.ToLower(path.Base(m.Name)), artifact.FolderOf(m.Name)
		key, _, _ := strings.Cut(base, ".")
		isUsual := !m.File.Nested && matchesAny(t.Files, base)
		if isUsual {
			usual, key = append(usual, m), strings.ToLower(path.Base(folder))
		}
		_, inMentioned := slices.BinarySearch(mentioned, key)
		switch {
		case m.File.Nested:
		case isUsual && (folder == "" || inMentioned), slices.Contains(named, base):
			roots = append(roots, m)
		case matchesAny(t.Parts, base):
			parts[key] = append(parts[key], m)
		}
	}
	if len(roots) == 0 && len(usual) > 0 {
		roots = append(roots, slices.MinFunc(usual, func(x, y artifact.Member) int { return artifact.ShallowFirst(x.Name, y.Name) }))
	}
	b.roots = len(roots)
	read := map[*artifact.File]bool{}
	for pending := roots; len(pending) > 0 && b.spent <= maxBuildBytes; pending = pending[1:] {
		if m := pending[0]; !read[m.File] {
			read[m.File] = true
			text := b.text(m.File)
			b.files, b.spent = append(b.files, buildFile{m, text}), b.spent+len(text)
			for name := range namesIn(text) {
				pending = append(pending, parts[name]...)
				delete(parts, name)
			}
		}
	}
}

// namesIn yields, in lower case, all in a text that could name a file or folder, with and without its extension.
func namesIn(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		outside := func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r)
		}
		for name := range strings.FieldsFuncSeq(strings.ToLower(text), outside) {
			if stem, _, dotted := strings.Cut(name, "."); !yield(name) || dotted && !yield(stem) {
				return
			}
		}
	}
}

// optionValues returns the base names that some options are given, in lower case.
func (b *build) optionValues(options []string) (values []string) {
	for i, argument := range b.arguments {
		option, value, attached := strings.Cut(argument, "=")
		if !attached && i+1 < len(b.arguments) {
			value = b.arguments[i+1]
		}
		if slices.Contains(options, option) {
			values = append(values, strings.ToLower(path.Base(value)))
		}
	}
	return values
}

func (b *build) enterModules() {
	for _, f := range b.files {
		if language := b.languageOf(f.Name); language != "" {
			b.enter(program.Entry{File: f.File.Path, Language: language, Hooks: true, Trigger: b.name + " runs " + f.Name})
		}
	}
}

func (b *build) enterCommand(f buildFile, start, end int, code string) {
	if strings.TrimSpace(code) != "" {
		b.spent += len(code)
		b.enter(program.Entry{
			File: f.File.Path, Language: ir.Shell, Code: code, Span: ir.Span{Start: uint32(start), End: uint32(end)},
			Trigger: b.name + " runs this command during the build",
		})
	}
}

func (b *build) enter(entry program.Entry) {
	if entry.Phase = report.Install; !b.given[entry] {
		b.given[entry] = true
		b.Entries = append(b.Entries, entry)
	}
}

// unknownWord stands, in a shell command, for what a build file works out as it runs.
const unknownWord = "${build_value}"

// maxNesting bounds the calls and variables within one another in a build file.
const maxNesting = 64

const tooDeep = "It is nested too deeply to be read. Read it by hand."
