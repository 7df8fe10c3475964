package lockfiles

import (
	"path"
	"regexp"
	"strings"

	"github.com/customs/customs/internal/ecosystem/pypi/naming"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

// pipOptions says of each option whether it takes a value.
var pipOptions = map[string]bool{
	"--requirement": true, "--constraint": true, "--editable": true, "--hash": true,
	"--index-url": true, "--pypi-url": true, "--extra-index-url": true, "--find-links": true, "--trusted-host": true,
	"--no-binary": true, "--only-binary": true, "--use-feature": true, "--all-releases": true, "--only-final": true,
	"--config-settings": true, "--global-option": true, "--install-option": true,
	"--no-index": false, "--pre": false, "--prefer-binary": false, "--require-hashes": false,
}

var shortPipOptions = map[string]string{
	"-r": "--requirement", "-c": "--constraint", "-e": "--editable", "-i": "--index-url", "-f": "--find-links", "-C": "--config-settings",
}

var (
	pipComment     = regexp.MustCompile(`(^|\s)#.*`)
	firstPipOption = regexp.MustCompile(`(^|\s)-`)
	shellWord      = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|[^\s"'])+`)
	// viaComment is how pip-compile and uv say which package needs the one above.
	viaComment = regexp.MustCompile(`^\s*#(?: via|  ) ([\w., -]+)$`)
)

// A requirementsReader reads a file and all that it includes, which share their options.
type requirementsReader struct {
	top                      *project.Source
	seen                     map[string]bool
	index                    string
	extraIndexes             []string
	requirements, constraint []*project.Package
	// neededBy holds the names in each package's "via" comments.
	neededBy map[*project.Package][]string
}

func readRequirements(s *project.Source) error {
	r := &requirementsReader{top: s, seen: map[string]bool{s.Path: true}, neededBy: map[*project.Package][]string{}}
	r.read(s, &r.requirements)

	constraints := map[string][]*project.Package{}
	for _, c := range r.constraint {
		constraints[c.Name] = append(constraints[c.Name], c)
	}
	unpinned := false
	for _, p := range r.requirements {
		for _, p := range constrained(p, constraints[p.Name]) {
			if p.Origin == project.Registry && (r.index != "" || r.extraIndexes != nil) {
				p.Indexes = append([]string{r.index}, r.extraIndexes...)
			}
			unpinned = unpinned || p.Origin == project.Registry && p.Version == ""
			s.Add(p.Name, p)
		}
	}
	for _, p := range r.requirements {
		for _, name := range r.neededBy[p] {
			if parent := s.ByKey[name]; parent != nil {
				parent.Needs = append(parent.Needs, p.Name)
			}
		}
	}
	if unpinned {
		s.AddNote(report.Unlocked, "it does not pin every version, so only the packages that it names are covered, and the rest went unchecked: "+
			"compile it with pip-compile or uv, and audit that")
	}
	return nil
}

// constrained returns what p may come to. Markers can pin it differently for different machines.
func constrained(p *project.Package, constraints []*project.Package) []*project.Package {
	if p.Origin != project.Registry || p.Version != "" {
		return []*project.Package{p}
	}
	var pinned []*project.Package
	for _, c := range constraints {
		if c.Origin == project.Registry && c.Version == "" {
			constrain(p, c.Range)
			continue
		}
		choice := *c
		choice.File, choice.Line = p.File, p.Line
		pinned = append(pinned, &choice)
	}
	if pinned == nil {
		return []*project.Package{p}
	}
	return pinned
}

func (r *requirementsReader) read(s *project.Source, into *[]*project.Package) {
	lines := strings.Split(s.Text, "\n")
	for i := 0; i < len(lines); i++ {
		number := i + 1
		var joined strings.Builder
		for ; i+1 < len(lines) && isContinued(lines[i]); i++ {
			joined.WriteString(strings.TrimSuffix(strings.TrimRight(lines[i], " \t"), `\`))
		}
		if joined.Len() > 0 && strings.HasPrefix(strings.TrimSpace(lines[i]), "#") {
			joined.WriteByte(' ')
		}
		joined.WriteString(strings.TrimSuffix(lines[i], `\`))
		line := strings.Map(plainSpace, joined.String())
		r.readLine(s, strings.TrimSpace(pipComment.ReplaceAllString(line, "")), number, into)
		if via := viaComment.FindStringSubmatch(pipComment.FindString(line)); via != nil && len(*into) > 0 {
			last := (*into)[len(*into)-1]
			for name := range strings.SplitSeq(via[1], ",") {
				r.neededBy[last] = append(r.neededBy[last], naming.Normalise(strings.TrimSpace(name)))
			}
		}
	}
}

// isContinued follows pip in that a comment line never continues, so it cannot swallow the next.
func isContinued(line string) bool {
	if code := pipComment.ReplaceAllString(line, ""); code != line {
		return strings.TrimSpace(code) != "" && strings.HasSuffix(line, `\`)
	}
	return strings.HasSuffix(strings.TrimRight(line, " \t"), `\`)
}

func plainSpace(r rune) rune {
	if r == '\u00a0' || r == '\u200b' {
		return ' '
	}
	return r
}

func (r *requirementsReader) readLine(s *project.Source, line string, number int, into *[]*project.Package) {
	wanted, options := line, ""
	if at := firstPipOption.FindStringIndex(line); at != nil {
		wanted, options = line[:at[0]], line[at[0]:]
	}
	var hashes []string
	for words := shellWord.FindAllString(options, -1); len(words) > 0; {
		option, value, rest := takeOption(words)
		words = rest
		switch option {
		case "":
			s.AddProblem(number, line, "has an option that pip does not take, or one without its value: mend the line")
			return
		case "--hash":
			hashes = append(hashes, value)
		case "--editable":
			if wanted = value; !strings.ContainsAny(value, `/\@`) && !strings.HasPrefix(value, "file:") {
				wanted = "./" + value
			}
		case "--requirement":
			r.include(s, value, number, &r.requirements)
		case "--constraint":
			r.include(s, value, number, &r.constraint)
		case "--index-url", "--pypi-url":
			r.index = value
		case "--extra-index-url":
			r.extraIndexes = append(r.extraIndexes, value)
		case "--find-links":
			s.Problems = append(s.Problems, project.NewProblem(report.Unsupported, s.Path, number,
				"pip may take any package from "+value+" in place of the index's, and those were not judged: scan them, or name each by its path or address"))
		}
	}
	if wanted == "" {
		return
	}
	parsed, ok := parseRequirement(s, wanted, number)
	switch {
	case !ok:
		s.AddProblem(number, wanted, "is not a requirement: write one a line, such as name==1.0")
	case !isOwn(s, parsed.Package):
		parsed.AddHashes(hashes...)
		*into = append(*into, parsed.Package)
	}
}

// takeOption returns the full name of the first option in words, or "" if it is wrong.
func takeOption(words []string) (option, value string, rest []string) {
	word, rest := words[0], words[1:]
	if short := shortPipOptions[word[:min(2, len(word))]]; short != "" {
		option, value = short, word[2:]
	} else {
		word, value, _ = strings.Cut(word, "=")
		option = fullOption(word)
	}
	if pipOptions[option] && value == "" {
		if len(rest) == 0 {
			return "", "", nil
		}
		value, rest = rest[0], rest[1:]
	}
	return option, strings.NewReplacer(`"`, "", "'", "").Replace(value), rest
}

// fullOption takes any start of an option that is not ambiguous, as pip does.
func fullOption(start string) string {
	if _, exact := pipOptions[start]; exact {
		return start
	}
	var matches []string
	for option := range pipOptions {
		if strings.HasPrefix(option, start) {
			matches = append(matches, option)
		}
	}
	if len(matches) != 1 {
		return ""
	}
	return matches[0]
}

func (r *requirementsReader) include(from *project.Source, name string, line int, into *[]*project.Package) {
	if project.IsWebAddress(name) {
		from.AddProblem(line, name, "is a list on the network, which is not fetched: save it in the project, and include that")
		return
	}
	file := from.Resolve(name)
	// One file can serve both as constraints and as requirements.
	key := file
	if into == &r.constraint {
		key = path.Join(file, "constraints")
	}
	if r.seen[key] {
		return
	}
	r.seen[key] = true
	text, err := project.ReadText(from.Files, file)
	if err != nil {
		problem := project.ProblemOf(file, err)
		if problem.Line == 0 {
			problem.File, problem.Line, problem.Detail = from.Path, line, name+": "+problem.Detail
		}
		from.Problems = append(from.Problems, problem)
		return
	}
	included := from.Another(file, text)
	r.read(included, into)
	r.top.Included = append(r.top.Included, file)
	from.Problems = append(from.Problems, included.Problems...)
}
