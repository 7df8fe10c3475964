package trigger

import (
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/lang/prose"
)

// Holds reports whether an artifact has a file that some tool would run, or an agent obey.
func Holds(a *artifact.Artifact) bool {
	if a.Kind == artifact.Single {
		found := inLoneFile(artifact.MembersOf(a))
		return len(found.Entries)+len(found.Instructions)+len(found.Gaps) > 0
	}
	return slices.ContainsFunc(a.Files, func(f *artifact.File) bool {
		names := namesFrom(f.Path, func(folder string) bool { return folder == "" })
		isOwn := !IsAside(f.Path)
		return !f.Nested && (isOwn && (IsSkill(f.Path) || IsAction(f.Path) || isInstruction(f.Path)) ||
			slices.ContainsFunc(All(), func(t Trigger) bool { return t.hasAny(names) || isOwn && t.hasAnywhere(f.Path) }))
	})
}

// inLoneFile goes by the base name and the content, as the folder that the file came from is not known.
func inLoneFile(members artifact.Members) (found Found) {
	for _, m := range members {
		name := strings.ToLower(m.Name)
		switch {
		case m.File.Nested || IsAction(name):
		case IsSkill(name) || isInstruction(name) || isMarkdown(name) && describesItself(found.text(m.File)):
			found.readInstructions(m.File, true, false)
		case artifact.Extension(name) == ".json" && found.readToolList(m.File):
		case mayBeSettings(name) && artifact.Extension(name) != ".sh" && artifact.Extension(name) != ".ps1":
			for _, t := range All() {
				if t.hasBaseName(name, m.File) {
					found.read(t, m.File)
				}
			}
		}
	}
	return found
}

// describesItself reports whether Markdown starts as rules, commands and prompts for agents do.
func describesItself(text string) bool {
	yaml, _ := prose.FrontMatter(text)
	return strings.Contains(yaml, "description:")
}

// hasBaseName takes a file under a pattern such as workflows/*.yml only if it gives commands.
func (t Trigger) hasBaseName(name string, f *artifact.File) bool {
	return slices.ContainsFunc(t.Files, func(pattern string) bool {
		base := path.Base(pattern)
		if matched, _ := path.Match(base, name); !matched || base == pattern {
			return matched
		}
		if t.Read == nil {
			return base != "*"
		}
		text, _ := f.Text() // if that fails there are no commands, and the file stays unsupported
		commands, _ := t.Read(text)
		return len(commands) > 0
	})
}
